"""Count an episode's figures from its table of presence."""

from collections import Counter
from itertools import pairwise

import numpy as np

from facetracks.analysis.cover import Cover
from facetracks.analysis.figures import (
    Attributes,
    CharacterPresence,
    Exchange,
    GroupPresence,
    Kind,
    Pair,
    PairPresence,
    Presence,
    kind_of,
)
from facetracks.analysis.margins import range_margins
from facetracks.analysis.presence_table import INSTANT_SECONDS, SCALES, UNATTRIBUTED, PresenceTable
from facetracks.analysis.scenes import find_scenes
from facetracks.core.nouns import UNKNOWN

ANSWER_SECONDS = 3.0  # A line that starts later than this after the last answers nobody.


class Tally:
    """Cuts the time into pieces in which nobody enters, leaves, starts or stops, and notes who is in each."""

    def __init__(self, table: PresenceTable) -> None:
        self.table, self.scenes, seen, heard = table, find_scenes(table), table.seen, table.heard
        labels = np.unique(np.concatenate([seen.name, heard.name, [UNKNOWN, UNATTRIBUTED]]))
        self._labels: list[str] = labels.tolist()
        self._kinds, count = list(map(kind_of, self._labels)), len(labels)
        self._is_person = np.isin(self._kinds, ["character", "numbered"])
        self._face, self._speaker = np.searchsorted(labels, seen.name), np.searchsorted(labels, heard.name)

        edges = np.unique(np.concatenate([seen.start, seen.end, heard.start, heard.end]))
        self._seconds = np.diff(edges)
        largest = np.argsort(-table.face_height, kind="stable")  # Of two faces of one name, it gives the scale.
        self._seen = Cover.of(count, self._face[largest], *np.searchsorted(edges, [seen.start, seen.end])[:, largest])
        self._scale = table.scale[largest][self._seen.row]
        self._heard = Cover.of(count, self._speaker, *np.searchsorted(edges, [heard.start, heard.end]))
        is_spoken_in = np.isin(self._seen.place, self._of_people(self._heard).place)
        self._listening = self._seen.where(is_spoken_in & ~self._seen.also_in(self._heard))

        # A subtitle often outlasts a cut, so a line belongs to the scene of its middle.
        self.line_scene = self.scenes.at(np.array([(line.start + line.end) / 2 for line in table.speech]))[heard.item]
        self.face_scene = self.scenes.at(seen.start + INSTANT_SECONDS)
        is_there = np.array([line.kind != "voice" for line in table.speech], bool)[heard.item]
        first = np.append(self.face_scene, self.line_scene[is_there])
        last = np.append(self.scenes.at(seen.end - INSTANT_SECONDS), self.line_scene[is_there]).clip(min=first)
        self._in_scenes = Cover.of(count, np.append(self._face, self._speaker[is_there]), first, last + 1)

    def presence(self, attributes: Attributes) -> Presence:
        speakers = {self._kinds[person] for person in set(self._speaker.tolist())}
        is_heard: dict[Kind, bool] = {
            "character": bool(speakers - {"unattributed"}),
            "numbered": "numbered" in speakers,  # Only voices give them lines, and not every run describes voices.
            "unknown": False,
            "unattributed": bool(speakers),
        }
        of_faces, of_speech = self._face_figures(), self._speech_figures()
        by_kind = {
            "character": of_faces | self._ranges() | (of_speech if is_heard["character"] else {}),
            # Their tracks' confidence is that of having no name, not of being this person, so it gives no range.
            "numbered": of_faces | (of_speech if is_heard["numbered"] else {}),
            "unknown": of_faces,
            "unattributed": {"speaking_seconds": of_speech["speaking_seconds"]} if speakers else {},
        }
        rows = {
            label: CharacterPresence(**{name: values[person].item() for name, values in by_kind[kind].items()})
            for person, (label, kind) in enumerate(zip(self._labels, self._kinds, strict=True))
        }
        rest = {label: rows.pop(label) for label in (UNKNOWN, UNATTRIBUTED)}
        return Presence(
            rows,
            rest,
            self._pairs(),
            self._exchanges(np.array([is_heard[kind] for kind in self._kinds])),
            self._groups(attributes, is_heard["character"]),
            self.table.seconds,
            {kind: self.table.seconds * measured for kind, measured in is_heard.items()},
            len(self.table.threads),
            len(self.scenes),
        )

    def scene_casts(self) -> list[list[str]]:
        """The people who are seen or speak in each scene."""
        cover, casts = self._of_people(self._in_scenes), [list[str]() for _ in range(len(self.scenes))]
        for person, scene in zip(cover.person.tolist(), cover.place.tolist(), strict=True):
            casts[scene].append(self._labels[person])
        return casts

    def _of_people(self, cover: Cover) -> Cover:
        return cover.where(self._is_person[cover.person])

    def _time(self, cover: Cover) -> np.ndarray:
        return cover.totals(self._seconds).astype(float)

    def _face_figures(self) -> dict[str, np.ndarray]:
        figures = {
            "screen_seconds": self._time(self._seen),
            "shots": Cover.of(len(self._labels), self._face, self.table.seen.shot).totals(),
            "scenes": self._in_scenes.totals(),
        }
        scales = () if "" in self._scale else SCALES
        return figures | {f"{scale}_seconds": self._time(self._seen.where(self._scale == scale)) for scale in scales}

    def _speech_figures(self) -> dict[str, np.ndarray]:
        is_seen = self._heard.also_in(self._seen)
        return {
            "speaking_seconds": self._time(self._heard),
            "speaking_on_screen_seconds": self._time(self._heard.where(is_seen)),
            "speaking_off_screen_seconds": self._time(self._heard.where(~is_seen)),
            "listening_seconds": self._time(self._listening),
        }

    def _ranges(self) -> dict[str, np.ndarray]:
        lost, gained = range_margins(self.table, self._face, self.face_scene, self._in_scenes)
        seconds = self._time(self._seen)
        return {
            "screen_seconds_low": (seconds - lost).clip(min=0),
            "screen_seconds_high": (seconds + gained).clip(max=self.table.seconds),
        }

    def _pairs(self) -> dict[Pair, PairPresence]:
        seen, in_scenes = self._of_people(self._seen), self._of_people(self._in_scenes)
        together = seen.shared_with(seen, self._seconds)
        met = in_scenes.shared_with(in_scenes, np.ones(len(self.scenes)))
        return {
            (self._labels[a], self._labels[b]): PairPresence(together.get((a, b), 0.0), int(scenes))
            for (a, b), scenes in met.items()
            if a < b
        }

    def _exchanges(self, is_heard: np.ndarray) -> dict[Pair, Exchange]:
        listeners = self._listening.where(is_heard[self._listening.person])
        listening = listeners.shared_with(self._of_people(self._heard), self._seconds)
        line, speech = self.table.heard.item, self.table.speech
        rows = np.sort(np.unique(line, return_index=True)[1])  # One for each line.
        turns = np.column_stack([line, self._speaker, self.line_scene])[rows].tolist()
        answers = Counter(
            (speaker, asker)
            for (question, asker, scene), (answer, speaker, later_scene) in pairwise(turns)
            if speaker != asker and self._is_person[speaker] and self._is_person[asker]
            if scene == later_scene and round(speech[answer].start - speech[question].end, 3) <= ANSWER_SECONDS
        )
        return {
            (self._labels[a], self._labels[b]): Exchange(answers[a, b], listening.get((a, b), 0.0))
            for a, b in sorted({*listening, *answers})
        }

    def _groups(self, attributes: Attributes, is_heard: bool) -> dict[Pair, GroupPresence]:
        found, covers = {}, [self._of_people(self._seen), self._of_people(self._heard)]
        for key in sorted({key for values in attributes.values() for key in values}):
            given = [attributes.get(label, {}).get(key, "") for label in self._labels]
            values, group = np.unique(given, return_inverse=True)
            seen, heard = (self._time(Cover.of(len(values), group[one.person], one.place)).tolist() for one in covers)
            added = np.bincount(group, self._time(covers[0])).tolist()
            for n in set(group[self._is_person].tolist()):
                found[key, str(values[n])] = GroupPresence(seen[n], added[n], heard[n] if is_heard else None)
        return found
