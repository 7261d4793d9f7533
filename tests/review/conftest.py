import shutil

import pytest

from facetracks.review.session import Session


@pytest.fixture
def out(demo_run, tmp_path):
    return shutil.copytree(demo_run, tmp_path / "out")


@pytest.fixture
def session(out):
    return Session(out)
