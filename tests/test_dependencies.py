import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
ALLOWED = {requirement.name: requirement.specifier for requirement in map(Requirement, PROJECT["dependencies"])}


@pytest.mark.parametrize(
    ("name", "working", "failing"),
    [
        ("opencv-contrib-python-headless", ["4.14.0.94", "5.1.0.95"], ["5.0.0.93"]),
        ("av", ["18.1.1", "19.1.0"], ["18.0.0", "18.1.0", "19.0.2"]),
        ("openvino", ["2026.5.0"], ["2026.1.0", "2026.4.1"]),
        ("msgspec", ["0.21.0"], ["0.20.0"]),
        ("numpy", ["2.0.1"], ["2.0.0"]),
        ("opentimelineio", ["0.18.1"], ["0.18.0"]),
    ],
)
def test_releases_that_are_known_to_fail_cannot_be_installed(name, working, failing):
    assert list(ALLOWED[name].filter(working + failing)) == working


def test_every_dependency_has_a_floor():
    assert [name for name, allowed in ALLOWED.items() if ">=" not in str(allowed)] == []
