from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.arrays import unit
from facetracks.core.nouns import UNKNOWN, Speech
from facetracks.core.settings import NamingSettings
from facetracks.evidence.gather import gather_evidence
from facetracks.evidence.spoken_lines import with_lines
from facetracks.evidence.table import VOICE_LENGTH, Evidence, HeardLines
from facetracks.naming.name_tracks import name_tracks
from pipelines.benchmarks.simulated_show import simulate_cast, simulate_episode

SETTINGS = NamingSettings()
VOICES = dict(zip([*(f"Character {n}" for n in range(5)), "Narrator"], simulate_cast(6, VOICE_LENGTH), strict=True))


def voices_of(speakers, seed=0):
    noise = unit(np.random.default_rng([seed, 7]).normal(size=(len(speakers), VOICE_LENGTH)))
    return unit(0.6 * np.array([VOICES[name] for name in speakers]) + 0.8 * noise + 0.3 * unit(np.ones(VOICE_LENGTH)))


class Show:
    """The lines of the last third are heard after the picture ends, and some of those are a narrator's."""

    def __init__(self):
        self.episode = simulate_episode(simulate_cast(5), 300, seed=0, wrong_lines=0)
        seen = self.episode.speech
        unseen = [replace(line, start=1000 + 9 * n, end=1002 + 9 * n) for n, line in enumerate(seen[::2])]
        unseen[::5] = [replace(line, speaker="Narrator") for line in unseen[::5]]
        self.speech, self.speaker = seen + unseen, np.array([line.speaker for line in seen + unseen])
        self.is_unseen = np.arange(len(self.speech)) >= len(seen)

    def evidence(self, attributed=()):
        speech = [
            line if number in attributed else replace(line, speaker="", kind="none")
            for number, line in enumerate(self.speech)
        ]
        count, features = len(speech), self.episode.features
        heard = HeardLines(np.arange(count), voices_of(self.speaker), np.full(count, 2.0), np.zeros(count, bool))
        return with_lines(gather_evidence(features, speech), features, speech, heard)

    def unseen_lines(self, name):
        return np.flatnonzero(self.is_unseen & (self.speaker == name)).tolist()


@pytest.fixture(scope="module")
def show():
    return Show()


def speakers(naming):
    return np.append(naming.names, "")[naming.speakers.person]


def test_lines_get_the_number_of_their_face_on_screen_or_off(show):
    naming = name_tracks(show.evidence(), SETTINGS)
    number = {name: np.bincount(naming.cluster[show.episode.truth == name]).argmax() for name in list(VOICES)[:5]}
    right = naming.speakers.cluster == [number.get(name, 0) for name in show.speaker]
    assert len(set(number.values()) - {0}) == 5
    assert right[~show.is_unseen].mean() > 0.95 and right[show.is_unseen].mean() > 0.9
    assert np.mean(naming.speakers.source[~show.is_unseen] == "face") > 0.9
    assert set(naming.speakers.source[show.unseen_lines("Character 0")]) == {"voice"}
    assert set(naming.speakers.source[show.unseen_lines("Narrator")]) == {""}


def test_tags_on_unseen_lines_name_the_face_and_a_narrator_takes_none(show):
    naming = name_tracks(
        show.evidence(show.unseen_lines("Character 1")[:2] + show.unseen_lines("Narrator")[:3]), SETTINGS
    )
    assert np.mean(naming.name[show.episode.truth == "Character 1"] == "Character 1") > 0.9
    assert set(naming.name[show.episode.truth != "Character 1"]) == {UNKNOWN}
    for name in ("Character 1", "Narrator"):
        assert np.mean(speakers(naming)[show.speaker == name] == name) > 0.9
        assert name not in speakers(naming)[show.speaker != name]


def test_an_answer_for_one_line_names_its_voice_and_its_face(show):
    naming = name_tracks(show.evidence(), SETTINGS, line_answers={show.unseen_lines("Character 0")[0]: "Ada"})
    assert np.mean(speakers(naming)[show.speaker == "Character 0"] == "Ada") > 0.9
    assert np.mean(naming.name[show.episode.truth == "Character 0"] == "Ada") > 0.9


def test_the_voices_of_a_cast_name_lines_in_joined_episodes(show):
    faces = Evidence.of_examples("neural", np.zeros(0, str), np.zeros((0, 128)), np.zeros((0, 4)))
    cast = faces.with_example_voices(np.array(["Ada"] * 3), voices_of(["Narrator"] * 3, 1), np.full(3, 2.0))
    naming = name_tracks(Evidence.joined([show.evidence(), show.evidence(), cast]), SETTINGS)
    assert np.mean((speakers(naming)[:-3] == "Ada") == np.tile(show.speaker == "Narrator", 2)) > 0.99


def test_voices_change_nothing_when_the_texts_attribute_every_line(show):
    heard = name_tracks(show.evidence(range(len(show.speech))), SETTINGS)
    plain = name_tracks(gather_evidence(show.episode.features, show.speech), SETTINGS)
    assert np.array_equal(heard.name, plain.name) and np.array_equal(heard.confidence, plain.confidence)


def test_lines_that_no_face_speaks_and_a_single_line(show):
    evidence = show.evidence()
    none = np.zeros(0, int)
    alone = replace(evidence, spoken=evidence.spoken.where(none), turns=evidence.turns.where(none))
    assert np.mean(name_tracks(alone, SETTINGS).speakers.source[show.is_unseen] == "") == 1
    assert len(name_tracks(replace(alone, lines=alone.lines.where([0])), SETTINGS).speakers.source) == 1


@given(st.integers(1, 6), st.integers(0, 5), st.integers(0, 2), st.booleans(), st.booleans())
def test_any_few_tracks_and_lines_get_speakers_or_none(shots, count, tagged, is_silent, has_faces):
    features = simulate_episode(simulate_cast(5), 2 * shots, seed=count).features
    rows = ("time", "track", "box", "speaking", "lip_motion", "track_ids", "view_track")
    faceless = replace(features, **{name: getattr(features, name)[:0] for name in rows})
    speech = [Speech(2.4 * n, 2.4 * n + 2, "", "Words.", "none") for n in range(count)]
    speech[:tagged] = [replace(line, speaker="Ada", kind="voice") for line in speech[:tagged]]
    vectors = voices_of(["Narrator"] * 5)[:count]
    heard = HeardLines(np.arange(count), vectors, np.full(count, 2.0 * (not is_silent)), np.zeros(count, bool))
    episodes = [features if has_faces else faceless, features]
    evidence = Evidence.joined([with_lines(gather_evidence(one, speech), one, speech, heard) for one in episodes])
    found = name_tracks(evidence, SETTINGS).speakers
    assert len(found.source) == (2 * count if count > tagged and not is_silent else 0)
    assert np.array_equal(found.source != "", (found.person >= 0) ^ (found.cluster > 0))
    assert ((found.confidence >= SETTINGS.min_confidence) == (found.source != "")).all()
