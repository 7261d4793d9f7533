"""The demo's script: who stands where in each shot, and who says what."""

import re
from dataclasses import dataclass

import numpy as np

from facetracks.demo.people import ADA, BRUNO, CLEO, DESMOND, EXTRA, Person

FPS = 20
SYLLABLE_SECONDS = 0.2


@dataclass(frozen=True)
class Mark:
    """Where a face is, in a picture 16 wide and 9 tall."""

    person: Person
    x: float
    y: float
    size: float  # Half the face's height.


@dataclass(frozen=True)
class SetUp:
    view: int
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class Shot:
    start: float
    end: float
    set_up: SetUp


@dataclass(frozen=True)
class StoryLine:
    start: float
    speaker: Person
    text: str
    syllables: tuple[float, ...]  # How far the mouth opens for each.

    @property
    def end(self) -> float:
        return self.start + SYLLABLE_SECONDS * len(self.syllables)

    def opening(self, times: np.ndarray) -> np.ndarray:
        """Of the mouth, from 0 to 1. The voice's loudness follows it."""
        syllable, progress = np.divmod((times - self.start) / SYLLABLE_SECONDS, 1)
        peaks = np.take(self.syllables, syllable.astype(int), mode="clip")
        return peaks * np.sin(np.pi * progress) * ((times >= self.start) & (times < self.end))


_ADA = SetUp(0, (Mark(ADA, 6.4, 4.2, 2.0),))
_BRUNO = SetUp(1, (Mark(BRUNO, 9.6, 4.3, 2.0),))
_CLEO = SetUp(3, (Mark(CLEO, 6.6, 4.4, 1.9),))
_DESMOND = SetUp(2, (Mark(DESMOND, 9.4, 4.1, 2.0),))
_COUNTER = SetUp(6, (Mark(ADA, 4.8, 4.1, 1.55), Mark(BRUNO, 11.2, 3.9, 1.6)))
_TABLE = SetUp(4, (Mark(CLEO, 4.4, 4.3, 1.5), Mark(DESMOND, 11.4, 4.0, 1.55)))
_DOOR = SetUp(5, (Mark(EXTRA, 13.4, 4.0, 1.05), Mark(CLEO, 3.2, 4.4, 1.35), Mark(ADA, 8.6, 4.3, 1.4)))

# A shot with no speaker is a silent reaction. Bruno says one line from the kitchen, while Desmond is on screen.
_SCRIPT: tuple[tuple[SetUp, Person | None, str], ...] = (
    (_COUNTER, ADA, "Who took the lemon tart?"),
    (_BRUNO, BRUNO, "It was right here at noon."),
    (_ADA, ADA, "And now I have a clean plate."),
    (_BRUNO, None, ""),
    (_TABLE, CLEO, "I blame the gulls, myself."),
    (_DESMOND, DESMOND, "Gulls do not wash the dishes."),
    (_CLEO, CLEO, "Then we want a tidy thief."),
    (_DOOR, ADA, "Nobody leaves this room."),
    (_DESMOND, BRUNO, "I will check the kitchen!"),
    (_TABLE, DESMOND, "I never touch dessert."),
    (_CLEO, CLEO, "You have crumbs on your collar."),
    (_DESMOND, DESMOND, "Those are from last Tuesday."),
    (_ADA, None, ""),
    (_COUNTER, BRUNO, "Found it! It was in the fridge."),
    (_DOOR, CLEO, "So who put it in there?"),
    (_BRUNO, BRUNO, "I may have tidied up."),
    (_ADA, ADA, "Case closed. Get the forks."),
)


def stage(rng: np.random.Generator) -> tuple[list[Shot], list[StoryLine]]:
    """Time the script. Cuts fall on frames."""
    shots: list[Shot] = []
    lines: list[StoryLine] = []
    for set_up, speaker, text in _SCRIPT:
        start = shots[-1].end if shots else 0.0
        end = start + 1.2
        if speaker:
            syllables = rng.uniform(0.55, 1, len(re.findall("[aeiouy]+", text.lower())))
            lines.append(StoryLine(start + rng.uniform(0.2, 0.4), speaker, text, tuple(syllables)))
            end = lines[-1].end + rng.uniform(0.25, 0.45)
        shots.append(Shot(start, round(end * FPS) / FPS, set_up))
    return shots, lines
