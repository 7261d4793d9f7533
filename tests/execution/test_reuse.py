import shutil

import pytest

import facetracks
from facetracks.store.corrections import Correction, Corrections


def test_a_moved_library_and_its_results_need_no_decoding(season, finished_season):
    result, decoded = season.identify()
    assert decoded == []
    assert result.tracks and season.tables() == finished_season.tables()


def test_a_plain_copy_of_a_video_is_known_by_its_content(season):
    season.add(1)
    assert season.identify()[1] == []


def test_an_identical_video_is_reported_and_counted_once(season):
    before = season.identify()[0].screen_time()
    shutil.copy(season.file(1, ".mp4"), season.file(0, ".mp4"))
    result, _ = season.identify()
    assert (result.screen_time(), result.problems) == (before, [])
    assert result.shows[0].notes[0].endswith("Show S01E00.mp4 is a copy of Show S01E01.mp4, and is left out")


def test_results_find_a_library_that_moved_with_them(season, tmp_path_factory):
    season.identify()
    moved = shutil.move(season.out.parent, tmp_path_factory.mktemp("elsewhere") / "all")
    assert all(episode.episode.video.is_file() for episode in facetracks.load(moved / "out").episodes)


def test_a_new_transcript_renames_without_decoding(season):
    old = next(track.name for track in season.identify()[0].tracks if track.name != facetracks.UNKNOWN)
    for number in (1, 2):
        transcript = season.file(number, ".txt")
        transcript.write_text(transcript.read_text().replace(f"{old}:", "Quill:"))
    result, decoded = season.identify()
    assert decoded == []
    assert "Quill" in result.screen_time() and old not in result.screen_time()
    assert "Quill" in (result.episodes[0].folder / "faces.csv").read_text()


def test_a_learning_option_renames_without_decoding(season):
    strict = season.identify()[0].settings.changed(naming={"min_confidence": 1})
    result, decoded = season.identify(strict)
    assert (decoded, {track.name for track in result.tracks}) == ([], {facetracks.UNKNOWN})


def test_naming_the_sound_track_that_was_used_by_its_number_decodes_nothing(season):
    result, decoded = season.identify(season.identify()[0].settings.changed(vision={"sound_track": 1}))
    assert (decoded, result.problems) == ([], [])


def test_only_an_added_episode_is_decoded(season):
    season.add(3)
    assert season.identify()[1] == ["Show S01E03"]


def test_damaged_stages_and_deleted_tables_are_made_again(season, finished_season):
    intact = season.identify()[0].episodes[0].record.video_info.features_key
    for path in season.out.glob(".facetracks/stages/*"):
        if path.stem != intact:
            path.write_bytes(path.read_bytes()[:-100])
    (season.out / "Show S01E01/faces.csv").unlink()
    assert season.identify()[1] == ["Show S01E02"]
    assert season.tables() == finished_season.tables()


def test_one_core_gives_the_same_result_as_all(fresh_season, finished_season):
    fresh_season.identify(jobs=1)
    assert fresh_season.tables() == finished_season.tables()


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".mp4", b""),
        (".mp4", b"not a video"),
        (".mp4", None),
        (".srt", b""),
        (".srt", b"\x00\x01\x02"),
        (".srt", None),
        (".txt", b""),
        (".txt", None),
    ],
)
def test_a_bad_file_is_named_and_the_other_episode_finishes(season, suffix, content):
    bad = season.file(2, suffix)
    bad.unlink() if content is None else bad.write_bytes(content)
    result, _ = season.identify()
    assert result.problems and all("Show S01E02" in str(problem) for problem in result.problems)
    assert {track.name for track in result.episodes[0].tracks} - {facetracks.UNKNOWN}


def test_a_transcript_of_another_episode_is_refused_with_the_one_that_it_fits(season):
    cues = (f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n:02},900\nLorem ipsum dolor sit amet {n}\n" for n in range(20))
    season.file(2, ".srt").write_text("\n".join(cues))
    (problem,) = season.identify()[0].problems
    assert problem.path == season.file(2, ".txt")
    assert "0%" in problem.cause and "fits Show S01E01.mp4" in problem.cause


def test_different_shows_are_named_apart(season):
    season.identify()
    for suffix in (".mp4", ".srt", ".txt"):
        season.file(2, suffix).rename(season.folder / f"Other Programme S01E01{suffix}")
    (season.folder / "Other Programme S01E01.txt").unlink()
    result, _ = season.identify()
    names = {show.name: {track.name for track in show.tracks.values()} for show in result.shows}
    assert names["Other Programme"] == {facetracks.UNKNOWN} != names["Show"]
    assert not (season.out / "Show S01E02").exists()


def test_a_correction_that_fits_no_track_is_kept_and_counted(season):
    record = season.identify()[0].episodes[0].record
    nowhere = Correction("name", "Ada", video=record.video_info.digest, places=((500.0, 0.1, 0.1, 0.2, 0.2),))
    Corrections(season.out).add([nowhere])
    assert [episode.unplaced_corrections for episode in season.identify()[0].episodes] == [1, 0]
    assert len(Corrections(season.out).read()) == 1
