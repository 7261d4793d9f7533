import sys
from urllib.parse import urlparse
from urllib.request import url2pathname

import opentimelineio as otio
import pytest

import facetracks
from facetracks.output.editing import timelines

FILM, NTSC = 24000 / 1001, 30000 / 1001
# The rate, and the number of the first frame.
STARTS = {"film": (FILM, 86_400), "drop": (NTSC, 107_892 + 1500), "non-drop": (NTSC, 1650), "broadcast": (25, 0)}


def frames_of(clip, episode):
    rate, first = STARTS[episode]
    assert clip.source_range.start_time.rate == pytest.approx(rate)
    start, length = clip.source_range.start_time.value - first, clip.duration().value
    assert (start % 1, length % 1) == (0, 0)
    return range(int(start), int(start + length))


def test_a_timeline_is_read_back_to_the_frame(season, shot_frames, tmp_path):
    found = facetracks.find(season, with_="Cleo")
    (path,) = found.save(tmp_path / "cleo.otio").paths
    picture, sound = otio.adapters.read_from_file(str(path)).tracks
    videos = {episode.name: episode.episode.video for episode in season.episodes}
    for shot, clip, heard in zip(found.shots, picture, sound, strict=True):
        assert frames_of(clip, shot.episode) == shot_frames[shot.shot]
        assert url2pathname(urlparse(clip.media_reference.target_url).path) == str(videos[shot.episode])
        assert clip.available_range().start_time.value == STARTS[shot.episode][1]
        assert clip.available_range().duration.value == shot_frames[len(shot_frames)].stop
        assert heard.duration() == clip.duration()
        assert isinstance(heard, otio.schema.Gap) == (shot.episode == "non-drop")
        assert tuple(clip.metadata["facetracks"]["seen"]) == shot.seen


def test_each_kind_of_timecode_gets_an_edl_that_is_read_back_to_the_frame(season, shot_frames, tmp_path):
    found = facetracks.find(season, with_="Cleo")
    written = found.save(tmp_path / "cleo.edl")
    assert [path.name for path in written.paths] == [f"cleo.{kind}.edl" for kind in (23.976, "29.97df", 29.97, 25)]
    assert "4 files" in written.warnings[0]
    reels = set()
    for path, (episode, (rate, _)) in zip(written.paths, STARTS.items(), strict=True):
        shots, text = [shot for shot in found.shots if shot.episode == episode], path.read_text()
        assert text.splitlines()[1] == ("FCM: DROP FRAME" if episode == "drop" else "FCM: NON-DROP FRAME")
        assert all(f"{shot.timecode_in} {shot.timecode_out}" in text for shot in shots)
        tracks = otio.adapters.read_from_file(str(path), rate=rate).tracks
        assert [track.name for track in tracks] == ["V", "A1", "A2"]
        assert [frames_of(clip, episode) for clip in tracks[0]] == [shot_frames[shot.shot] for shot in shots]
        reels |= {clip.metadata["cmx_3600"]["reel"] for clip in tracks[0]}
    assert len(reels) == len(STARTS)


def test_a_long_edl_comes_in_parts(season, tmp_path, monkeypatch):
    monkeypatch.setattr(timelines, "MAX_EDL_EVENTS", 10)
    paths = facetracks.find(season, episode="film").save(tmp_path / "all.edl").paths
    assert {path.name: path.read_text().count("AA/V") for path in paths} == {"all.1.edl": 10, "all.2.edl": 7}


def test_handles_stay_within_the_video_and_repeat_no_frame(season, shot_frames, tmp_path):
    found = facetracks.find(season, with_="Ada", episode="film")
    (path,) = found.save(tmp_path / "ada.otio", handles=1).paths
    timeline = otio.adapters.read_from_file(str(path))
    clips = [frames_of(clip, "film") for clip in timeline.tracks[0]]
    own = [shot_frames[shot.shot] for shot in found.shots]
    wanted = {frame for frames in own for frame in range(frames.start - 24, frames.stop + 24)}
    assert [frame for clip in clips for frame in clip] == sorted(wanted & set(range(own[-1].stop)))
    assert all(set(frames) <= set(clip) for frames, clip in zip(own, clips, strict=True))


def test_without_the_library_the_extra_is_named(season, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opentimelineio", None)
    monkeypatch.delitem(sys.modules, timelines.__name__)
    with pytest.raises(facetracks.FacetracksError, match="`timelines` extra"):
        facetracks.find(season).save(tmp_path / "a.otio")
