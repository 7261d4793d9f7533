"""The metrics beside metric-learn, which needs an older scikit-learn and so an environment of its own.

python -m venv peer && peer/bin/pip install metric-learn==0.7.0 scikit-learn==1.7.2
python pipelines/benchmarks/learn_peer.py peer/bin/python
"""

import argparse
import json
import subprocess
import sys
import time
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer

N_ROWS, N_CLASSES, N_INFORMATIVE, N_FEATURES, NOISE = 2000, 10, 16, 128, 3


def measure(model: Any, seed: int) -> tuple[float, float]:
    """Seconds to fit, and 3-NN accuracy on as many new rows."""
    rng = np.random.default_rng(seed)
    y = rng.integers(N_CLASSES, size=2 * N_ROWS)
    X = rng.normal(size=(len(y), N_FEATURES))
    X[:, N_INFORMATIVE:] *= NOISE
    X[:, :N_INFORMATIVE] += rng.normal(size=(N_CLASSES, N_INFORMATIVE))[y]
    start = time.perf_counter()
    model.fit(X[:N_ROWS], y[:N_ROWS])
    seconds = time.perf_counter() - start
    mapped = model.transform(X)
    return seconds, KNeighborsClassifier(3).fit(mapped[:N_ROWS], y[:N_ROWS]).score(mapped[N_ROWS:], y[N_ROWS:])


def measure_peer(seed: int, skip: list[str]) -> dict[str, tuple[float, float]]:
    import metric_learn

    models = {
        "mmc": metric_learn.MMC_Supervised(max_iter=1, random_state=seed),
        "lmnn": metric_learn.LMNN(n_neighbors=3, random_state=seed),
        "itml": metric_learn.ITML_Supervised(random_state=seed),
    }
    return {name: measure(model, seed) for name, model in models.items() if name not in skip}


def compare(python: str, seed: int) -> None:
    from facetracks.learn import METRICS

    peer = json.loads(subprocess.check_output([python, "-W", "ignore", __file__, *sys.argv[1:], "--as-peer"]))
    print(f"euclidean {measure(FunctionTransformer(), seed)[1]:.1%}")
    for name, metric in METRICS.items():
        seconds, accuracy = measure(metric(), seed)
        line = f"{name:9} {accuracy:.1%} in {seconds:.2f} s"
        if name in peer:
            line += f"; metric-learn {peer[name][1]:.1%} in {peer[name][0]:.2f} s, {peer[name][0] / seconds:.0f} times"
        print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="an interpreter that has metric-learn")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--skip", action="append", default=[], help="leave one of theirs out; lmnn takes a minute")
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_peer:
        print(json.dumps(measure_peer(arguments.seed, arguments.skip)))
    else:
        compare(arguments.python, arguments.seed)


if __name__ == "__main__":
    main()
