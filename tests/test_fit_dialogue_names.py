"""pipelines/fit_dialogue_names.py"""

import importlib
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize

from facetracks.naming.dialogue import fitted_weights
from tests.talk import by_speaker, conversation


def test_the_fit_has_true_gradients_and_names_another_show(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "pipelines")
    script = importlib.import_module("fit_dialogue_names")

    def checked(function, start, **options):
        if options.get("jac"):
            point = np.random.default_rng(0).normal(0, 0.1, len(start))
            expected = approx_fprime(point, lambda weights: function(weights)[0], 1e-6)
            assert function(point)[1] == pytest.approx(expected, rel=1e-3, abs=1e-2)
        return minimize(function, start, **options)

    def examples(seed, names):
        episodes = {str(n): conversation(names, scenes=8, seed=seed + n) for n in range(3)}
        truth = {speaker: frozenset([name.lower()]) for speaker, name in by_speaker(names).items()}
        return script.examples_of(script.Season(str(seed), True, episodes, truth))

    monkeypatch.setattr(script, "minimize", checked)
    weights, _ = script.fit(examples(0, ("Margot", "Tobias", "Ivo", "Odile", None, None)))
    assert weights.cues.keys() == fitted_weights(False).cues.keys()
    assert weights.roles.shape == fitted_weights(False).roles.shape
    _, accepted, right, _ = script.judge(examples(10, ("Casimir", "Nell", "Ada", "Uwe"))[0], weights).T
    assert (accepted * right).tolist() == [1] * 4
