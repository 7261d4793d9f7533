import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def unavailable(reason):
    """Skip on a user's machine; in CI everything must run."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def data():
    """The folder of real video, texts, truth and networks."""
    folder = os.environ.get("FACETRACKS_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        unavailable("set FACETRACKS_TEST_DATA to the folder of evaluation data")
    return Path(folder)


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The OUT of a finished demo, with the drawn episode in `episode/`. Copy it before changing it."""
    from facetracks.demo import run_demo

    return run_demo(tmp_path_factory.mktemp("demo")).out


@pytest.fixture(scope="session")
def demo_episode(demo_run):
    """The demo's folder of video, subtitles, transcript and truth. Copy it before changing it."""
    return demo_run / "episode"
