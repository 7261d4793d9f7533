import shutil

import pytest

from facetracks.review.session import Session
from tests.browsing import chromium


@pytest.fixture
def out(demo_run, tmp_path):
    return shutil.copytree(demo_run, tmp_path / "out")


@pytest.fixture
def session(out):
    return Session(out)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running
