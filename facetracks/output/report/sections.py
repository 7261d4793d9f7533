"""What the report says about one show."""

import base64
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from facetracks.analysis.explanations import explain
from facetracks.analysis.figures import CharacterPresence, Presence, show_presence
from facetracks.analysis.questions import Question, questions
from facetracks.core.labels import face_label, is_by_one_person, speaker_label
from facetracks.core.nouns import UNKNOWN
from facetracks.core.spans import spans_by_name
from facetracks.evidence.table import TURN
from facetracks.output.report.show_data import show_data
from facetracks.store.results import EpisodeResult, ShowResult

_FACES_IN_ROW = 6
_PICTURED_PEOPLE = 100  # Past these, a row of the cast's table shows one face.
_QUESTIONS = 18
_MATRIX_NAMES = 14
_ENOUGH_LABELS = 3  # With fewer, one wrong label can decide a character's face.
_TURN_COST = 0.5  # Higher prefers frontal portraits to sharp ones.
_PAUSE_SECONDS = 0.5  # The timeline draws speech through pauses shorter than this.


@dataclass(frozen=True)
class Character:
    name: str
    presence: CharacterPresence
    tracks: int
    labelled: int  # Tracks that speech or the user gave this name.
    faces: list[int]


class Sections:
    """What the template of a show reads. A face is given as a row of the show's evidence."""

    label = staticmethod(face_label)

    def __init__(self, show: ShowResult) -> None:
        self.show = show
        self.tracks = show.tracks
        self._portraits = dict(entry for episode in show.episodes for entry in _portraits(episode))
        self.presence: Presence = show_presence(show).total
        named = defaultdict(list)
        for row, track in self.tracks.items():
            named[face_label(track)].append(row)
        self.unknown_tracks = sum(track.name == UNKNOWN for track in self.tracks.values())
        self.unnamed = {face_label(track) for track in self.tracks.values() if track.cluster}
        labelled = Counter(track.name for track in self.tracks.values() if track.source in ("speech", "correction"))
        everybody = [
            Character(
                name,
                presence,
                len(named[name]),
                labelled[name],
                self._clearest(named[name])[: 1 if rank >= _PICTURED_PEOPLE else None],
            )
            for rank, (name, presence) in enumerate(self.presence.characters.items())
        ]
        self.cast = [character for character in everybody if character.tracks]
        self.unseen = [character for character in everybody if not character.tracks]
        examples = set(show.naming.names[show.evidence.example_person].tolist())
        examples |= {show.shown[one.name] for one in show.called if one.accepted}
        self.thin = [
            one for one in self.cast if one.labelled < _ENOUGH_LABELS and one.name not in examples | self.unnamed
        ]
        self.questions: list[Question] = questions(show)[:_QUESTIONS]

    def matrix(self, measure: str) -> tuple[list[str], list[list[float]]]:
        """The main characters, and the "seconds" or "scenes" that each two share."""
        names = [character.name for character in self.cast[:_MATRIX_NAMES]]
        pairs = self.presence.pairs
        return names, [[getattr(pairs.get((min(a, b), max(a, b))), measure, 0) for b in names] for a in names]

    def data(self, portraits: int) -> dict[str, Any]:
        """For the page's script, with at most so many portraits beyond those that the page itself shows."""
        content = show_data(self.show)
        for entry, episode in zip(content["episodes"], self.show.episodes, strict=True):
            entry["speech"] = _speech(episode)
        rows = list(self.tracks)
        why = dict(zip(rows, explain(self.show, rows), strict=True))
        shown = [row for character in self.cast for row in character.faces]
        shown += [question.row for question in self.questions]
        cited = Counter(neighbour.row for explanation in why.values() for neighbour in explanation.nearest)
        others = sorted(rows, key=lambda row: -self.tracks[row].seconds - cited[row])[:portraits]
        pictures = {row: base64.b64encode(self._portraits[row]).decode() for row in sorted({*shown, *others})}
        return content | {"why": why, "portraits": pictures}

    def _clearest(self, rows: list[int]) -> list[int]:
        """The tracks with the clearest portraits, from as many appearances as possible."""
        naming, candidates = self.show.naming, np.array(rows, int)
        detail = np.log([len(self._portraits[row]) for row in rows])  # Dark and blurred faces make small JPEGs.
        turn = self.show.evidence.faces.traits[candidates, TURN]
        clarity = detail - _TURN_COST * turn + naming.confidence[candidates]
        ranked = candidates[np.argsort(-clarity, kind="stable")]
        firsts = ranked[np.sort(np.unique(self.show.people.appearance[ranked], return_index=True)[1])]
        return list(dict.fromkeys([*firsts.tolist(), *ranked.tolist()]))[:_FACES_IN_ROW]


def _portraits(episode: EpisodeResult) -> list[tuple[int, bytes]]:
    features = episode.features()
    return [(track.row, features.portrait(track.index)) for track in episode.tracks]


def _speech(episode: EpisodeResult) -> list[tuple[str, list[tuple[float, float]]]]:
    lines = (line for line in episode.speech if is_by_one_person(line))
    spans = ((speaker_label(line), (round(line.start, 1), round(line.end, 1))) for line in lines)
    return list(spans_by_name(spans, _PAUSE_SECONDS).items())
