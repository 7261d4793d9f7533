import numpy as np
import pytest


@pytest.fixture
def blobs():
    """Gaussian classes with unit variance, their means `gap` apart, then `noisy` features that say nothing."""

    def make(n=120, classes=3, features=5, gap=3.0, noisy=0, seed=0):
        rng = np.random.default_rng(seed)
        y = rng.permutation(n) % classes
        means = np.linalg.qr(rng.normal(size=(features, classes)))[0].T * gap / np.sqrt(2)
        return np.hstack([means[y] + rng.normal(size=(n, features)), 4 * rng.normal(size=(n, noisy))]), y

    return make


@pytest.fixture
def assert_gradient():
    """Compare a function's gradient with central differences along random directions."""

    def check(function, point, step=1e-6, rel=1e-5):
        gradient = function(point)[1]
        for direction in np.random.default_rng(0).normal(size=(5, *point.shape)):
            slope = (function(point + step * direction)[0] - function(point - step * direction)[0]) / (2 * step)
            assert np.vdot(gradient, direction) == pytest.approx(slope, rel=rel)

    return check
