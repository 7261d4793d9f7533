import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
ALLOWED = {requirement.name: requirement.specifier for requirement in map(Requirement, PROJECT["dependencies"])}


def test_the_opencv_that_has_no_cascades_cannot_be_installed():
    versions = ["4.14.0.94", "5.0.0.93", "5.1.0.95"]
    assert list(ALLOWED["opencv-contrib-python-headless"].filter(versions)) == ["4.14.0.94", "5.1.0.95"]


def test_every_dependency_has_a_floor():
    assert [name for name, allowed in ALLOWED.items() if ">=" not in str(allowed)] == []
