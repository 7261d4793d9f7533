import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from facetracks.learn import METRICS, ConstrainedAgglomerative, ConstrainedKMeans, JointClassifier, dissimilar_pairs

EXAMPLES = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/learning.md").read_text("utf-8"), re.S)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [JointClassifier, ConstrainedKMeans, ConstrainedAgglomerative, *METRICS.values()])
def test_scikit_learn_checks(estimator):
    results = check_estimator(estimator(), on_fail=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


def test_grid_search_over_a_pipeline(blobs):
    X, y = blobs(90, gap=5, noisy=3)
    pipeline = Pipeline([("metric", "passthrough"), ("name", JointClassifier(l2=0.01))])
    grid = {"metric": [metric() for metric in METRICS.values()], "name__kernel": ["linear", "rbf"]}
    assert GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, y).best_score_ > 0.9


def test_a_pipeline_passes_pairs_on(blobs):
    X, y = blobs()
    pairs = dissimilar_pairs(y, 50)
    pipeline = Pipeline([("metric", METRICS["itml"]()), ("name", JointClassifier())])
    pipeline.fit(X, np.where(np.arange(120) < 20, y, -1), metric__dissimilar=pairs, name__cannot_link=pairs)
    assert pipeline["name"].loss_history_["cannot_link"][-1] > 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("number", range(1, len(EXAMPLES)))
def test_documented_example_prints_what_it_says(number, capsys):
    exec(EXAMPLES[0] + EXAMPLES[number], {})
    promised = " ".join(re.findall(r"print\(.*\)  # (.*)", EXAMPLES[number]))
    printed, promised = (
        [float(n) for n in re.findall(r"[\d.]+", text)] for text in (capsys.readouterr().out, promised)
    )
    assert printed
    assert printed == pytest.approx(promised, abs=0.015)  # Another BLAS may tip a row over a boundary.
