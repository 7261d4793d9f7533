"""Other videos are made from the demo's stored tracks, so nothing here decodes."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import facetracks
from facetracks.review.session import Session, track_ref
from facetracks.store.ownership import samples_of, shows_faces
from facetracks.store.record import RunRecord
from facetracks.store.stages import Store

SHOW = "Harbour Cafe"


def smaller(features):
    jitter = np.random.default_rng(0).normal(scale=0.02, size=features.box.shape) * features.box[:, 2:3]
    return replace(features, width=features.width // 2, height=features.height // 2, box=(features.box + jitter) / 2)


def shifted(features):
    return replace(features, box=features.box + [0.4, 0, 0, 0] * features.box[:, 2:3])


def recast(features):
    return replace(features, view_attire=features.view_attire[..., ::-1])


class Videos:
    """OUT with one face named Eve, and Ada renamed."""

    def __init__(self, out):
        self.out, self.store, session = out, Store(out), Session(out)
        (episode,) = session.result().episodes
        self.first, self.path = episode.record, session.corrections.path
        stranger = next(track for track in episode.tracks if track.name == "unknown")
        session.name(SHOW, [track_ref(episode, stranger.index)], "Eve")
        session.merge(SHOW, "Ada", "Ada Reed")

    def other(self, change, **episode):
        """A file of its own, half a second longer."""
        info = self.first.video_info
        self.store.save(key := f"features-{change.__name__}", change(info.features(self.store)))
        info = replace(info, features_key=key, digest=key, duration=info.duration + 0.5)
        return replace(self.first, video_info=info, episode=replace(self.first.episode, **episode))

    def shows(self, *records):
        run = RunRecord.load(self.store)
        shows = dict.fromkeys((record.episode.show for record in records), next(iter(run.shows.values())))
        replace(run, episodes=list(records), shows=shows).save(self.store)
        return facetracks.load(self.out).shows

    def as_first_released(self):
        fields = {"kind", "name", "old_name", "episode", "video", "duration", "places", "action"}
        entries = json.loads(self.path.read_bytes())["corrections"]
        entries = [{field: entry[field] for field in entry.keys() & fields} for entry in entries]
        self.path.write_text(json.dumps({"format": 1, "corrections": entries}))


def corrected(show):
    return {track.name for track in show.tracks.values()} & {"Eve", "Ada Reed"}


@pytest.fixture(params=["present", "format 1"])
def videos(request, demo_run, tmp_path):
    videos = Videos(shutil.copytree(demo_run, tmp_path / "out"))
    if request.param == "format 1":
        videos.as_first_released()
    return videos


def test_corrections_move_to_another_encoding_and_with_their_own_file(videos):
    moved = replace(videos.first, episode=replace(videos.first.episode, show="Cafe", name="Pilot"))
    for record in (videos.other(smaller), moved):
        (show,) = videos.shows(record)
        assert corrected(show) == {"Eve", "Ada Reed"}
        assert not show.notes


def test_another_picture_of_that_name_and_length_gets_none_until_their_own_is_back(videos):
    (show,) = videos.shows(videos.other(shifted))
    assert not corrected(show)
    assert "2 of your corrections are for another picture or cut" in show.notes[0]
    own, other = videos.shows(
        videos.first, videos.other(shifted, show="Clinic", name=f"Clinic/{show.episodes[0].name}")
    )
    assert (corrected(own), corrected(other)) == ({"Eve", "Ada Reed"}, set())
    assert not own.notes + other.notes


@pytest.mark.parametrize("videos", ["present"], indirect=True)
def test_other_people_in_the_same_places_get_none_and_nor_does_another_shows_copy(videos):
    assert not corrected(*videos.shows(videos.other(recast)))
    copy = replace(videos.first, episode=replace(videos.first.episode, show="Clinic", name="Clinic/Copy"))
    assert [corrected(show) for show in videos.shows(videos.first, copy)] == [{"Eve", "Ada Reed"}, set()]


def test_an_encoding_may_lose_many_faces_but_not_most(demo_run):
    features = facetracks.load(demo_run).episodes[0].features()

    def found_until(share):
        is_lost = features.track_starts[features.track] > share * features.end
        return replace(features, time=features.time + 1000 * is_lost)

    assert shows_faces(found_until(0.6), samples_of(features))
    assert not shows_faces(found_until(0.2), samples_of(features))
