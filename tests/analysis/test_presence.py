from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.analysis.figures import CharacterPresence, PairPresence, presence
from facetracks.core.nouns import Speech, Track

SHOTS = np.array([0.0, 10, 20, 30])


def track(name, start, end):
    return Track("e", "0", 0, start, end, name, 1.0, "", "face", 0)


def test_an_episode_worked_by_hand():
    tracks = [track("Ada", 0, 10), track("Ada", 10, 14), track("Bo", 8, 10), track("Cy", 20, 30)]
    tracks.append(track("unknown", 0, 40))
    speech = [
        Speech(1, 3, "Ada", "", scene=1),
        Speech(7, 9, "Bo", "", scene=1),
        Speech(21, 23, "Bo", "", scene=2),
        Speech(23, 25, "Ada", "", "voice", scene=2),
        Speech(25, 26, "Nurse", "", "generic", scene=2),
    ]
    found = presence(tracks, speech, SHOTS, (0, 40))
    assert list(found.characters.items()) == [
        ("Ada", CharacterPresence(14, 2, 2, shots=2, scenes=1)),
        ("Cy", CharacterPresence(10, 0, 0, shots=1, scenes=1)),
        ("Bo", CharacterPresence(2, 1, 3, shots=1, scenes=2)),
    ]
    assert found.pairs == {("Ada", "Bo"): PairPresence(2, 1), ("Bo", "Cy"): PairPresence(0, 1)}
    assert (found.seconds, found.shots, found.scenes) == (40, 4, 2)


def test_a_transcript_without_headings_has_no_scenes():
    found = presence([], [Speech(0, 1, "Ada", ""), Speech(1, 2, "Bo", "")], SHOTS, (0, 40))
    assert (found.scenes, found.pairs) == (0, {})


def test_lines_outside_the_watched_part_are_not_off_screen():
    found = presence([], [Speech(0, 6, "Ada", ""), Speech(50, 60, "Bo", "")], SHOTS, (5, 40))
    assert found.characters == {"Ada": CharacterPresence(speaking_off_screen_seconds=1)}


spans = st.lists(st.tuples(st.sampled_from("ABC"), st.integers(0, 30), st.integers(1, 10)), max_size=12)


@given(spans, spans)
def test_it_agrees_with_counting_second_by_second(faces, lines):
    def seconds(entries, wanted):
        return {start + step for name, start, length in entries if name == wanted for step in range(length)}

    tracks = [track(name, start, start + length) for name, start, length in faces]
    speech = [Speech(start, start + length, name, "") for name, start, length in lines]
    found = presence(tracks, speech, SHOTS, (0, 40))
    for name in "ABC":
        seen, heard = seconds(faces, name), seconds(lines, name)
        shots = len({second // 10 for second in seen})
        expected = CharacterPresence(len(seen), len(seen & heard), len(heard - seen), shots)
        assert found.characters.get(name, CharacterPresence()) == expected
    for pair in combinations("ABC", 2):
        shared = len(seconds(faces, pair[0]) & seconds(faces, pair[1]))
        assert found.pairs.get(pair, PairPresence()).seconds == pytest.approx(shared)
