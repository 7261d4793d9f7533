"""Time and peak memory of each learner with default settings on 128 features, each in a process of its own.

python pipelines/benchmarks/learn_scale.py [--rows 50000] [--classes 200] [LEARNER ...]
"""

import argparse
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from facetracks.learn import (
    METRICS,
    ConstrainedAgglomerative,
    ConstrainedKMeans,
    JointClassifier,
    dissimilar_pairs,
    similar_pairs,
)

LEARNERS = [*METRICS, "joint", "kmeans", "agglomerative"]
NOISE = 1.5  # Two rows of a class have a cosine distance near 0.7; two of different classes, near 1.
LABELLED_SHARE = 0.3


def measure(name: str, n_rows: int, n_classes: int) -> str:
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=n_rows)
    X = rng.standard_normal((n_classes, 128), np.float32)[y] + NOISE * rng.standard_normal((n_rows, 128), np.float32)
    cannot, must = dissimilar_pairs(y, n_rows), similar_pairs(y, n_rows)
    few = np.where(rng.random(n_rows) < LABELLED_SHARE, y, -1)
    fits = {
        "joint": lambda: JointClassifier().fit(X, few, cannot_link=cannot, must_link=must),
        "kmeans": lambda: ConstrainedKMeans(n_classes).fit(X, cannot_link=cannot),
        "agglomerative": lambda: ConstrainedAgglomerative(distance_threshold=0.8, metric="cosine").fit(
            X, cannot_link=cannot
        ),
    }
    start = time.perf_counter()
    model = fits[name]() if name in fits else METRICS[name]().fit(X, y)
    seconds = time.perf_counter() - start
    peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{name:14}{seconds:6.1f} s {peak_bytes / 1e6:6.0f} MB  converged: {getattr(model, 'converged_', True)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learners", nargs="*", default=LEARNERS, help=", ".join(LEARNERS))
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--classes", type=int, default=200)
    arguments = parser.parse_args()
    for name in arguments.learners:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(pool.submit(measure, name, arguments.rows, arguments.classes).result(), flush=True)


if __name__ == "__main__":
    main()
