"""The table of shots: each with who is seen in it, at what scale, and who is heard."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from facetracks.analysis.presence_table import PresenceTable


class Shot(NamedTuple):
    episode: str
    number: int  # From 1 in each episode.
    start: float  # The time of its first frame.
    end: float  # When its last frame leaves the screen: the next shot's start.
    thread: int  # Shots from one camera set-up share it.
    seen: dict[str, str]  # Each person's scale, by their largest face. The largest is first, and backs last.
    heard: dict[str, float]  # Each speaker's seconds within the shot, in the order of their first words.

    @property
    def scale(self) -> str:
        """That of the largest face, not of a head seen over the shoulder; empty without one."""
        return next(iter(self.seen.values()), "")


def shots_of(presence: PresenceTable) -> list[Shot]:
    cuts, faces, lines = presence.cuts.tolist(), presence.seen, presence.heard
    shots = [
        Shot(presence.episode, number + 1, cuts[number], cuts[number + 1], thread, {}, {})
        for number, thread in enumerate(presence.threads.tolist())
    ]
    largest = np.lexsort((-presence.face_height, presence.from_behind))
    for shot, name, scale in zip(*(c[largest].tolist() for c in (faces.shot, faces.name, presence.scale)), strict=True):
        shots[shot].seen.setdefault(name, scale)
    counted_until: dict[str, float] = defaultdict(lambda: cuts[0])  # A speaker's lines may overlap.
    for shot, name, start, end in lines.rows():
        heard, until = shots[shot].heard, counted_until[name]
        heard[name] = heard.get(name, 0.0) + max(0.0, end - max(start, until))
        counted_until[name] = max(end, until)
    return shots
