"""JointClassifier's accuracy with default settings: on the Lost faces, and on synthetic classes with few labels.

python pipelines/benchmarks/learn_accuracy.py DATA
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.io import loadmat
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale

from facetracks.learn import JointClassifier, dissimilar_pairs, similar_pairs

# Classes, features, the distance between class means in deviations, and labels for each class.
PROBLEMS = [(3, 10, 4, 2), (4, 20, 3.5, 3), (10, 128, 6, 3), (4, 10, 2.5, 5), (5, 20, 3, 40)]
N_ROWS, N_SEEDS = 600, 10


def lost_accuracy(path: Path, kernel: str, seed: int) -> float:
    lost = loadmat(path, simplify_cells=True)["lost"]
    truth, candidates = (sparse.csr_array(lost[name]).toarray().T > 0 for name in ("target", "partial_target"))
    X, right = scale(lost["data"]), 0
    for train, test in KFold(10, shuffle=True, random_state=seed).split(X):
        model = JointClassifier(kernel=kernel).fit(X[train], None, candidates=candidates[train])
        right += truth[test, model.predict(X[test])].sum()
    return right / len(X)


def few_label_accuracies(classes: int, features: int, gap: float, per_class: int, seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    means = np.linalg.qr(rng.normal(size=(features, classes)))[0].T * gap / np.sqrt(2)
    y = np.arange(N_ROWS) % classes
    X, test = means[y] + rng.normal(size=(2, N_ROWS, features))
    known = np.arange(N_ROWS) < classes * per_class
    few = np.where(known, y, -1)
    cannot, must = dissimilar_pairs(y, 200, random_state=seed), similar_pairs(y, 100, random_state=seed)
    models = [
        JointClassifier().fit(X[known], y[known]),
        JointClassifier().fit(X, few),
        JointClassifier().fit(X, few, cannot_link=cannot),
        JointClassifier().fit(X, few, cannot_link=cannot, must_link=must),
    ]
    return [model.score(test, y) for model in models]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lost.mat")
    path = parser.parse_args().data / "lost.mat"
    for kernel in ("auto", "linear"):
        print(f"Lost, kernel={kernel}:", *(f"{lost_accuracy(path, kernel, seed):.1%}" for seed in range(3)))
    print("classes, features, gap, labels a class: labels alone, + unlabelled, + cannot-links, + must-links")
    for problem in PROBLEMS:
        means = np.mean([few_label_accuracies(*problem, seed) for seed in range(N_SEEDS)], axis=0)
        print(f"{problem}:", *(f"{mean:.1%}" for mean in means))


if __name__ == "__main__":
    main()
