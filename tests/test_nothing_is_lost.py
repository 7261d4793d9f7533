"""Every command that writes, run where the user's own files and edited outputs lie in its way."""

import shlex
import shutil
from pathlib import Path

import pytest
import requests
from click.testing import CliRunner

import facetracks
from facetracks.cli import main
from facetracks.demo.episode import SUBTITLES, TRANSCRIPT, TRUTH, VIDEO
from facetracks.networks.downloads import YUNET
from facetracks.output.exports import FORMATS
from facetracks.review.editions import edition_of
from facetracks.review.server import serving
from facetracks.review.session import Session, track_ref

RUN = "run Film --out . --front-end classic"
FIND = "find . --with Cleo --without Ada --without Bruno --speaking Cleo"
EXPORT = "export . " + " ".join(f"--format {name}" for name in FORMATS)
WRITING = [RUN, EXPORT, "render . --end 0.2 --max-height 64", "evaluate . --truth Film/Film.truth.csv", "constraints ."]
NAMED_TARGETS = {
    "show.cast": f"{RUN} --save-cast",
    **{f"cut.{kind}": f"{FIND} --save" for kind in ("otio", "edl", "mp4")},
}
PRINTING = [
    "align Film/Film.srt Film/Film.txt",
    "label Film/faces.csv Film/speech.csv",
    "name-speakers Film/speech.csv",
]


@pytest.fixture
def home(demo_run, tmp_path, monkeypatch):
    """As after `run Film --out .`: the episode's results lie among its inputs."""
    shutil.copytree(demo_run / ".facetracks/stages", tmp_path / ".facetracks/stages")
    (tmp_path / "Film").mkdir()
    for name, ending in ((VIDEO, "mp4"), (SUBTITLES, "srt"), (TRANSCRIPT, "txt"), (TRUTH, "truth.csv")):
        shutil.copy(demo_run / "episode" / name, tmp_path / f"Film/Film.{ending}")
    (tmp_path / "Film/cast.toml").write_text("# Mine\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


class Commands:
    def __init__(self):
        self.tried, self.said = set(), ""

    def __call__(self, line, status=0):
        done = CliRunner().invoke(main, words := shlex.split(line))
        assert done.exit_code == status, f"{line}: {done.stderr}"
        self.tried.add(words[0])
        self.said += done.stderr
        return done.stderr

    def review(self, name):
        """A correction, a "cannot tell" and an answer to Check accuracy."""
        show = facetracks.load(".").show()
        with serving(".") as address, requests.Session() as browser:
            browser.trust_env = False
            browser.get(address)
            for index, (verb, answer) in enumerate((("name", name), ("check", None), ("check", "Ada"))):
                body = {"show": show.name, "tracks": [[edition_of(show.episodes[0]), index]], "name": answer}
                browser.post(f"{address.partition('/?')[0]}/api/{verb}", json=body).raise_for_status()
        self.tried.add("review")


def files():
    found = (path for path in Path().rglob("*") if path.is_file() and not path.parts[0].startswith("."))
    return {path: path.read_bytes() for path in found}


def put(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"my {path}")


def edit_all_but(mine):
    """Each file gets bytes that no other has. Corrections are records that the user may edit, and so must parse."""
    edited = {}
    for number, (path, content) in enumerate(files().items()):
        if content not in mine.values() and path.name not in ("corrections.json", "checks.json"):
            edited[path] = b"edited" if path.suffix == ".cast" else content + b"\n" * (number + 1)
            path.write_bytes(edited[path])
    return edited


def lost(before):
    after = set(files().values())
    return [path for path, content in before.items() if content not in after]


def test_every_byte_of_the_users_is_found_afterwards(home, monkeypatch):
    command = Commands()
    put("report.html", "shots.csv", "Film/Film.rttm", "crops/Ada/mine.jpg", "constraints/index.html", "Film/notes.odt")
    put(f"models/{YUNET.name}")
    mine = files()
    in_place = {path: content for path, content in mine.items() if path.parts[0] in ("Film", "crops")}
    for line in WRITING + PRINTING + [f"{line} {target}" for target, line in NAMED_TARGETS.items()]:
        command(line)
    command.review("Zed")
    command(RUN)
    (episode,) = facetracks.load(".").episodes
    assert {path.name for path in episode.episode.files} == {"Film.mp4", "Film.srt", "Film.txt", "cast.toml"}

    edited = edit_all_but(mine)
    for target, line in NAMED_TARGETS.items():
        assert "not as facetracks wrote it" in command(f"{line} {target}", 1)
    assert "is an input" in command(f"{RUN} --save-cast Film/cast.toml", 1)
    assert "is an input" in command(f"{FIND} --save Film/Film.mp4", 1)
    assert "overwrites nothing" in command("demo --out .", 1)
    assert "all that" in command("drop . Film", 1)
    for line in ["import-elan . Film/Film.eaf", *WRITING[1:], RUN]:
        command(line)
    command.review("Yan")
    monkeypatch.setattr("pooch.retrieve", lambda address, _, name, folder, **options: (folder / name).write_text("new"))
    command("models --models models")

    assert lost(mine) + lost(edited) == []
    assert [path for path, content in in_place.items() if path.read_bytes() != content] == []
    assert "tracks.csv has been edited, so it is kept as tracks (kept).csv" in command.said
    assert command.tried == set(main.commands)


def test_an_out_of_the_first_release_loses_no_edit_as_it_grows_and_shrinks(demo_run, tmp_path, monkeypatch):
    """That release kept no checksums."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1/out", tmp_path / "out"))
    shutil.copytree(demo_run / ".facetracks/stages", ".facetracks/stages", dirs_exist_ok=True)
    (tmp_path / "Other").mkdir()
    for name in (VIDEO, SUBTITLES, TRANSCRIPT):
        shutil.copy(demo_run / "episode" / name, tmp_path / f"Other/Other{Path(name).suffix}")
    command, edited = Commands(), edit_all_but({})
    command("export . --format vtt --format json --format csv")
    command("run ../Other --out . --front-end classic")
    assert len(facetracks.load(".").episodes) == 2
    again = edit_all_but(edited)
    command("drop . Other")
    assert lost(edited) + lost(again) == [] and Path("Other/tracks.csv").exists()


@pytest.mark.parametrize("line", ["evaluate . --truth episode", "export . --format rttm", FIND])
def test_tables_that_a_killed_review_left_stale_are_rewritten_by_the_next_command(
    demo_run, tmp_path, monkeypatch, line
):
    monkeypatch.chdir(shutil.copytree(demo_run, tmp_path / "out"))
    session = Session(".")
    (episode,) = session.result().episodes
    session.name(session.result().shows[0].name, [track_ref(episode, 0)], "Zed")
    Commands()(line)
    assert all("Zed" in (episode.folder / name).read_text() for name in ("faces.csv", "tracks.csv"))
    assert not list(episode.folder.glob("*kept*"))
