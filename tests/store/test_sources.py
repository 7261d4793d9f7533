import shutil
from importlib.metadata import version

import grimp
import pytest

from facetracks.store import sources
from facetracks.store.stages import stage_key


def module_of(path):
    return ".".join(path.relative_to(sources.PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("facetracks", cache_dir=None)


@pytest.mark.parametrize("stage", sources.STAGES)
def test_nothing_that_a_stage_imports_is_left_out_of_its_digest(stage, imports):
    assert all((sources.PACKAGE / root).exists() for root in sources.STAGES[stage][0])
    covered = {module_of(path) for path in sources.source_files(stage) if path.suffix == ".py"}
    imported = {other for module in covered for other in imports.find_modules_directly_imported_by(module)}
    assert imported <= covered


@pytest.fixture
def keys(tmp_path, monkeypatch):
    """Gives every stage's key for a copy of the package, as a new process would."""

    def forget():
        for cached in (sources.source_digest, sources._read, sources._modules):
            cached.cache_clear()

    def keys():
        forget()
        return {stage: stage_key(stage, "input") for stage in sources.STAGES}

    copy = shutil.copytree(sources.PACKAGE, tmp_path / "facetracks", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(sources, "PACKAGE", copy)
    yield keys
    forget()


@pytest.mark.parametrize(
    ("file", "stale", "kept"),
    [
        ("learn/loss.py", {"naming"}, {"features", "video_info"}),
        ("text/matching.py", {"aligned", "script"}, {"features", "video_info"}),
        ("vision/tracker.py", {"features", "video_info"}, {"digest"}),
        ("output/report/templates/report.html", {"written"}, {"features", "naming"}),
    ],
)
def test_changed_code_gives_new_keys_to_the_stages_that_use_it(keys, file, stale, kept):
    before = keys()
    with (sources.PACKAGE / file).open("a") as source:
        source.write("changed = True\n")
    changed = {stage for stage, key in keys().items() if key != before[stage]}
    assert stale <= changed and not kept & changed


def test_another_version_of_a_library_gives_a_new_key(keys, monkeypatch):
    before, versions = keys(), sources._library_versions()
    assert all(versions[name] == version(name) for _, libraries in sources.STAGES.values() for name in libraries)
    monkeypatch.setitem(versions, "scipy", "0")
    assert keys()["naming"] != before["naming"] and keys()["features"] == before["features"]
