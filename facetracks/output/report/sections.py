"""What the report says about one show."""

import base64
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from facetracks.analysis.explanations import explain
from facetracks.analysis.figures import PairPresence, Presence, caption, kind_of
from facetracks.analysis.presence import show_presence, unused_attributes
from facetracks.analysis.questions import Question, questions
from facetracks.analysis.tally import ANSWER_SECONDS, Tally
from facetracks.core.labels import face_label
from facetracks.core.nouns import UNKNOWN, clock
from facetracks.core.spans import spans_by_name
from facetracks.evidence.table import TURN
from facetracks.output.report.show_data import show_data
from facetracks.store.results import EpisodeResult, ShowResult

_FACES_IN_ROW = 5
_PICTURED_PEOPLE = 100  # Past these, a row of the cast's table shows one face.
_QUESTIONS = 18
_ENOUGH_LABELS = 3  # With fewer, one wrong label can decide a character's face.
_TURN_COST = 0.5  # Higher prefers frontal portraits to sharp ones.
_PAUSE_SECONDS = 0.5  # The timeline draws speech through pauses shorter than this.


class Matrix(NamedTuple):
    title: str
    holds_times: bool
    names: list[str]
    rows: list[list[float | None]]
    is_measured: bool


class Sections:
    """What the template of a show reads. A face is given as a row of the show's evidence."""

    label, kind, caption = staticmethod(face_label), staticmethod(kind_of), staticmethod(caption)
    answer_seconds = ANSWER_SECONDS

    def __init__(self, show: ShowResult) -> None:
        self.show, self.tracks, self.presence = show, show.tracks, show_presence(show)
        self._portraits = dict(entry for episode in show.episodes for entry in _portraits(episode))
        rows = defaultdict(list)
        for row, track in self.tracks.items():
            rows[face_label(track)].append(row)
        people = list(self.presence.total.characters)
        self.faces = {
            name: self._clearest(rows[name])[: 1 if rank > _PICTURED_PEOPLE else None]
            for rank, name in enumerate([UNKNOWN, *people])
            if name in rows
        }
        self.named = [name for name in people if name in rows and kind_of(name) == "character"]
        self.unnamed = [name for name in people if name in rows and kind_of(name) == "numbered"]
        self.unseen = [name for name in people if name not in rows]
        self.unknown_tracks = sum(track.name == UNKNOWN for track in self.tracks.values())
        labelled = Counter(track.name for track in self.tracks.values() if track.source in ("speech", "correction"))
        examples = set(show.naming.names[show.evidence.example_person].tolist())
        examples |= {show.shown[one.name] for one in show.called if one.accepted}
        self.thin = {
            name: labelled[name] for name in self.named if labelled[name] < _ENOUGH_LABELS and name not in examples
        }
        self.questions: list[Question] = questions(show)[:_QUESTIONS]
        self.notes = [*show.notes, *unused_attributes(show)]
        self.warnings = [_without_folders(text, one) for one in show.episodes for text in one.record.warnings]
        self.guesses_scenes = any("picture" in tally.scenes.sources for tally in self.presence.tallies.values())

    @staticmethod
    def speech_notes(part: Presence) -> list[str]:
        """Where figures of speech cover less than those of faces beside them."""
        heard = part.heard_seconds
        if not heard["character"]:
            return ["Who speaks was not measured."]
        kinds = {"character": "Who speaks", "numbered": "The speech of numbered people", "unattributed": "Speech"}
        spans = {seconds: kinds[kind] for kind, seconds in reversed(heard.items()) if 0 < seconds < part.seconds}
        return [
            f"{what} was measured in only {clock(seconds)} of {clock(part.seconds)}; its shares are of that time."
            for seconds, what in reversed(spans.items())
        ]

    @staticmethod
    def matrices(part: Presence, most_people: int) -> list[Matrix]:
        """Among those who are seen most. Each leaves out the people who have no entry in it."""

        def matrix(title: str, find: Callable[[str, str], object], figure: str) -> Matrix:
            people = list(part.characters)[:most_people]
            cells = {pair: getattr(find(*pair), figure, None) for pair in permutations(people, 2)}
            names = [name for name in people if any(value for pair, value in cells.items() if name in pair)]
            rows = [[cells.get((name, other)) for other in names] for name in names]
            return Matrix(title, "seconds" in figure, names, rows, any(value is not None for value in cells.values()))

        def pair(a: str, b: str) -> PairPresence:
            return part.pairs.get((min(a, b), max(a, b)), PairPresence())

        return [
            matrix("Time in the same frame", pair, "seconds"),
            matrix("Scenes shared", pair, "scenes"),
            matrix("Row answers column", part.exchange, "answers"),
            matrix("Row is seen while column speaks", part.exchange, "listening_seconds"),
        ]

    def data(self, portraits: int) -> dict[str, Any]:
        """For the page's script, with at most so many portraits beyond those that the page itself shows."""
        content = show_data(self.show)
        for entry, episode in zip(content["episodes"], self.show.episodes, strict=True):
            entry |= _timeline(self.presence.tallies[episode.name])
        rows = list(self.tracks)
        why = dict(zip(rows, explain(self.show, rows), strict=True))
        shown = [row for own in self.faces.values() for row in own]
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


def _without_folders(text: str, episode: EpisodeResult) -> str:
    """The report gets passed on, and should not tell where its maker keeps their files."""
    for path in episode.episode.files:
        text = text.replace(str(path), path.name)
    return text


def _portraits(episode: EpisodeResult) -> list[tuple[int, bytes]]:
    features = episode.features()
    return [(track.row, features.portrait(track.index)) for track in episode.tracks]


def _timeline(tally: Tally) -> dict[str, Any]:
    spans = ((name, (round(start, 1), round(end, 1))) for _, name, start, end in tally.table.heard.rows())
    speech = list(spans_by_name(spans, _PAUSE_SECONDS).items())
    return {"speech": speech, "scenes": tally.scenes.edges[1:-1].round(2).tolist()}
