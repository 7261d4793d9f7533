"""The rule for writing: only our own unchanged files are replaced or deleted."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.errors import InputError, OutputError
from facetracks.files.atomic import check_target, free_name, is_ours, mark_input, remove, write_text


def new_out(folder):
    (folder / ".facetracks").mkdir(parents=True)
    return folder


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*")}


@given(st.lists(st.sampled_from(["write", "edit", "remove", "copy OUT", "kill 1", "kill 2", "kill 3"]), max_size=10))
def test_every_edit_survives_and_nothing_else_is_kept(tmp_path_factory, steps):
    out, edits, rename = new_out(tmp_path_factory.mktemp("out")), [], Path.replace
    for number, step in enumerate(steps):
        path = out / "tracks.csv"
        if step == "edit":
            if path.exists() and path.read_text() in edits and list(contents(out).values()).count(path.read_text()) < 2:
                edits.remove(path.read_text())  # The user's own doing.
            path.write_text(edit := f"edit {number}")
            edits.append(edit)
        elif step == "remove":
            remove(path)
        elif step == "copy OUT":
            out = shutil.copytree(out, tmp_path_factory.mktemp("copy") / "out", copy_function=shutil.copyfile)
        else:
            renames = iter(range(int(step[-1]) - 1 if "kill" in step else 9))
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(Path, "replace", lambda old, new, left=renames: (next(left), rename(old, new)))
                try:
                    write_text(path, f"ours {number}")
                    assert path.read_text() == f"ours {number}"
                except (StopIteration, RuntimeError):
                    assert "kill" in step
        kept = {text for name, text in contents(out).items() if name != path.name}
        assert kept <= set(edits) <= set(contents(out).values())


def test_a_line_says_where_an_edit_is_kept_and_what_to_do(tmp_path, caplog):
    write_text(path := new_out(tmp_path) / "tracks.csv", "ours")
    for edit in ("first", "second"):
        path.write_text(edit)
        write_text(path, "ours")
    assert contents(tmp_path) == {"tracks.csv": "ours", "tracks (kept).csv": "first", "tracks (kept 2).csv": "second"}
    assert all(words in caplog.messages[0] for words in ("edited", "tracks (kept).csv", "facetracks review"))


def test_an_earlier_versions_file_is_kept_only_if_it_differs(tmp_path):
    for name in ("same.csv", "other.csv"):
        (new_out(tmp_path / name) / name).write_text(name)
        write_text(tmp_path / name / name, "same.csv")
    assert contents(tmp_path / "same.csv") == {"same.csv": "same.csv"}
    assert contents(tmp_path / "other.csv") == {"other.csv": "same.csv", "other (kept).csv": "other.csv"}


def test_writers_at_once_take_none_of_each_others_files_for_edits(tmp_path):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write_text, [new_out(tmp_path) / "report.html"] * 20, map(str, range(20))))
    assert list(contents(tmp_path)) == ["report.html"] and is_ours(tmp_path / "report.html")


def test_an_input_is_never_a_target_even_if_we_wrote_it(tmp_path):
    write_text(path := new_out(tmp_path) / "Film/Film.srt", "exported")
    mark_input(path)
    (neighbour := path.with_suffix(".vtt")).write_text("mine")
    with pytest.raises(OutputError, match="is an input"):
        write_text(path, "again")
    assert not remove(path)
    assert (free_name(path).name, free_name(neighbour).name) == ("Film (2).srt", "Film (2).vtt")


def test_a_link_is_kept_and_its_target_untouched(tmp_path):
    (mine := tmp_path / "mine.txt").write_text("mine")
    (link := new_out(tmp_path / "out") / "faces.csv").symlink_to(mine)
    write_text(link, "ours")
    assert (mine.read_text(), link.with_stem("faces (kept)").readlink()) == ("mine", mine)


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_private_file_stays_private(tmp_path):
    write_text(path := tmp_path / "report.html", "first")
    path.chmod(0o600)
    write_text(path, "second")
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_named_target_must_be_free_or_our_own(tmp_path):
    write_text(path := tmp_path / "cut.edl", "ours")
    check_target(path)
    with pytest.raises(InputError, match="is an input"):
        check_target(path, inputs=[path])
    with pytest.raises(InputError, match="cannot be written"):
        check_target(path / "below.edl")
    path.write_text("edited")
    with pytest.raises(InputError, match="not as facetracks wrote it"):
        check_target(path)
