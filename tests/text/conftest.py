from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[2] / "fixtures" / "text"


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Save text or bytes under a file name, and give the path."""
    folder = tmp_path_factory.mktemp("texts")

    def save(name, content):
        path = folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
