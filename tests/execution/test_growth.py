"""A run adds to what OUT holds. Nothing here decodes: the two videos' tracks are stored."""

import shutil
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import facetracks
from facetracks import Episode
from facetracks.cli import main
from facetracks.execution.placing import placed
from facetracks.store.stages import Store


def layout(result):
    return {show.name: [episode.name for episode in show.episodes] for show in result.shows}


@pytest.fixture
def run(season):
    settings = facetracks.load(season.out).settings

    def run(path, **options):
        for video in Path(path).parent.rglob("*.mp4"):
            Store(season.out).digest(video)  # Saves starting a worker for it.
        return facetracks.identify(path, season.out, **{"settings": settings} | options)

    return run


@pytest.fixture
def forgetful(season, run):
    """OUT holds no episodes, but their tracks."""
    (season.out / ".facetracks/run.json").unlink()
    for folder in season.out.glob("Show *"):
        shutil.rmtree(folder)
    return season


def move(season, number, stem):
    stem.parent.mkdir(parents=True, exist_ok=True)
    for suffix in (".mp4", ".srt", ".txt"):
        season.file(number, suffix).rename(f"{stem}{suffix}")
    return Path(f"{stem}.mp4")


def test_episodes_run_one_by_one_give_the_result_of_the_season(forgetful, finished_season, run):
    run(forgetful.file(2, ".mp4"))
    assert layout(run(forgetful.file(1, ".mp4"))) == {"Show": ["Show S01E01", "Show S01E02"]}
    assert forgetful.tables() == finished_season.tables()
    assert layout(run(forgetful.folder.parent)) == {"Show": ["Show S01E01", "Show S01E02"]}


def test_another_show_with_the_same_file_names_stands_beside_the_first(forgetful, run, tmp_path):
    flat, clinic = move(forgetful, 1, tmp_path / "Flat/Episode 1"), move(forgetful, 2, tmp_path / "Clinic/Episode 1")
    clinic.with_suffix(".txt").write_text(clinic.with_suffix(".txt").read_text().replace("Ada:", "Quill:"))
    run(flat.parent)
    before = forgetful.tables()
    result = run(clinic.parent)
    assert layout(result) == {"Flat": ["Episode 1"], "Clinic": ["Clinic/Episode 1"]} == layout(run(flat.parent))
    assert forgetful.tables() == before and "Quill" in (forgetful.out / "Clinic/Episode 1/tracks.csv").read_text()
    result.save_cast(cast := tmp_path / "clinic.cast")
    clinic.with_suffix(".txt").unlink()
    assert "Quill" in run(clinic, cast=cast).show().screen_time()


def test_another_encoding_elsewhere_refreshes_its_episode(forgetful, run, tmp_path):
    run(forgetful.file(1, ".mp4"))
    other = move(forgetful, 2, tmp_path / "720p/Show S01E01")
    assert [(episode.name, episode.episode.video) for episode in run(other).episodes] == [("Show S01E01", other)]


def test_an_episode_stays_when_its_video_is_gone_until_it_is_dropped(season, finished_season, run):
    run(season.folder)
    for suffix in (".mp4", ".srt", ".txt"):
        season.file(2, suffix).unlink()
    result = run(season.folder)
    assert (result.problems, season.tables()) == ([], finished_season.tables())

    (edited := season.out / "Show S01E02/speech.csv").write_text("mine")
    assert "the nearest are 'Show S01E02'" in CliRunner().invoke(main, ["drop", str(season.out), "S01E02"]).stderr
    assert "all that" in CliRunner().invoke(main, ["drop", str(season.out), "Show"]).stderr
    assert CliRunner().invoke(main, ["drop", str(season.out), "Show S01E02/"]).stdout == "Show S01E02\n"
    assert layout(facetracks.load(season.out)) == {"Show": ["Show S01E01"]}
    assert list(edited.parent.iterdir()) == [edited] and "S01E02" not in (season.out / "report.html").read_text()


def test_a_run_answers_for_its_own_input_and_settings(season, run):
    season.file(2, ".txt").write_text("")
    assert run(season.folder).problems
    earlier = facetracks.load(season.out).settings
    result = run(season.file(1, ".mp4"), settings=earlier.changed(vision={"sound_track": 1}, naming={"mu": 0}))
    assert result.problems == [] and facetracks.load(season.out).problems
    assert [episode.record.vision.sound_track for episode in result.episodes] == [1, None]
    assert "now hold for all episodes" in result.shows[0].notes[0]


def test_readers_see_a_whole_result_while_runs_change_it(season, run):
    held, failures, stop = run(season.folder), [], threading.Event()

    def read():
        while not stop.is_set():
            try:
                facetracks.export(season.out, "rttm")
            except Exception as error:
                failures.append(error)

    (reader := threading.Thread(target=read)).start()
    try:
        for number in (1, 2):
            season.file(number, ".txt").write_text(season.file(number, ".txt").read_text().replace("Ada:", "Quill:"))
            run(season.folder)
    finally:
        stop.set()
        reader.join()
    assert failures == []
    assert all(
        "Quill" in text and "Ada," not in text for path, text in season.tables().items() if "tracks" in path.name
    )
    assert any("Ada" in path.read_text() for path in facetracks.export(held, "rttm").paths)


def arriving(folder, *stems, show):
    return [Episode(stem, Path(f"/{folder}/{stem}.mp4"), show) for stem in stems]


@pytest.mark.parametrize(
    ("folder", "stem", "show", "place"),
    [
        ("a/Flat/Season 1", "Episode 2", "Flat", ("Flat", "Episode 2")),
        ("b/Flat/Season 2", "Episode 1", "flat", ("Flat", "Season 2/Episode 1")),
        ("b/Flat/Season 1", "Episode 1", "Flat", ("Flat #2", "Flat #2/Episode 1")),
        ("a/Clinic", "EPISODE 1", "Clinic", ("Clinic", "Clinic/EPISODE 1")),
    ],
)
def test_where_a_newcomer_goes(folder, stem, show, place):
    (new,) = placed(
        arriving(folder, stem, show=show), {}, arriving("a/Flat/Season 1", "Episode 1", show="Flat")
    ).values()
    assert (new.show, new.name) == place


@given(
    st.lists(st.tuples(st.sampled_from(["Flat", "flat", "Flat #2", "1"]), st.sets(st.sampled_from("12"), min_size=1)))
)
def test_no_two_episodes_ever_share_a_folder(runs):
    held = []
    for number, (show, stems) in enumerate(runs):
        held += placed(arriving(f"{number}/{show}", *sorted(stems), show=show), {}, held).values()
    assert len({episode.name.casefold() for episode in held}) == len(held)
    assert len({(episode.show, episode.video.stem) for episode in held}) == len(held)
