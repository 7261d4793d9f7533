"""Figures for characters and pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import combinations, groupby

import numpy as np

from facetracks.core.labels import face_label, is_by_one_person, speaker_label
from facetracks.core.nouns import UNKNOWN, Speech, Track
from facetracks.core.spans import Span, joined, spans_by_name, total_seconds
from facetracks.store.results import EpisodeResult, ShowResult

Pair = tuple[str, str]  # In alphabetical order.
_INSTANT_SECONDS = 1e-3  # Less than any frame lasts: spans that share no more than this only touch.


@dataclass(frozen=True)
class CharacterPresence:
    screen_seconds: float = 0.0
    speaking_on_screen_seconds: float = 0.0  # Of their lines, while their face is in the picture.
    speaking_off_screen_seconds: float = 0.0
    shots: int = 0
    scenes: int = 0  # In which they speak or are seen; 0 where the transcript marks no scenes.


@dataclass(frozen=True)
class PairPresence:
    seconds: float = 0.0  # In which both faces are in the picture.
    scenes: int = 0


@dataclass(frozen=True)
class Presence:
    """Of one episode or of several. Characters and pairs are ordered by their time on screen, longest first."""

    characters: dict[str, CharacterPresence]
    pairs: dict[Pair, PairPresence]
    seconds: float  # Of video that was watched.
    shots: int
    scenes: int


@dataclass(frozen=True)
class ShowPresence:
    total: Presence
    episodes: dict[str, Presence]


def show_presence(show: ShowResult) -> ShowPresence:
    episodes = {episode.name: episode_presence(episode) for episode in show.episodes}
    return ShowPresence(_summed(list(episodes.values())), episodes)


def episode_presence(episode: EpisodeResult) -> Presence:
    features = episode.features()
    return presence(
        episode.tracks, episode.speech, features.shot_starts, (float(features.frame_times[0]), features.end)
    )


def presence(tracks: Sequence[Track], speech: Sequence[Speech], shot_starts: np.ndarray, watched: Span) -> Presence:
    """Lines count only as far as they fall in the `watched` part of the video."""
    speech = [line for line in speech if line.end > watched[0] and line.start < watched[1]]
    seen = spans_on_screen(tracks)
    heard = _named_spans(
        (speaker_label(line), (max(line.start, watched[0]), min(line.end, watched[1])))
        for line in speech
        if is_by_one_person(line)
    )
    scenes = _people_by_scene(speech, seen)
    scene_counts = Counter(name for people in scenes for name in people)
    characters = {}
    for name in seen | heard:
        faces, lines = seen.get(name, []), heard.get(name, [])
        on_screen = _shared_seconds(faces, lines)
        off_screen = max(0.0, total_seconds(lines) - on_screen)
        shots = _shot_count(faces, shot_starts)
        characters[name] = CharacterPresence(total_seconds(faces), on_screen, off_screen, shots, scene_counts[name])
    together = _seconds_together(seen)
    met = Counter(pair for people in scenes for pair in combinations(sorted(people), 2))
    pairs = {pair: PairPresence(together.get(pair, 0.0), met[pair]) for pair in {*together, *met}}
    return _ordered(characters, pairs, watched[1] - watched[0], len(shot_starts), len(scenes))


def spans_on_screen(tracks: Iterable[Track]) -> dict[str, list[Span]]:
    """When each character is in the picture, as ordered spans that do not overlap."""
    return _named_spans((face_label(track), (track.start, track.end)) for track in tracks)


def _named_spans(entries: Iterable[tuple[str, Span]]) -> dict[str, list[Span]]:
    return spans_by_name(entry for entry in entries if entry[0] not in ("", UNKNOWN))


def _shared_seconds(spans: list[Span], others: list[Span]) -> float:
    return max(0.0, total_seconds(spans) + total_seconds(others) - total_seconds(joined(spans + others)))


def _shot_count(spans: list[Span], shot_starts: np.ndarray) -> int:
    inside = np.reshape(spans, (-1, 2)) + np.array([_INSTANT_SECONDS, -_INSTANT_SECONDS])
    return len({shot for first, last in np.searchsorted(shot_starts, inside) for shot in range(first, last + 1)})


def _seconds_together(seen: dict[str, list[Span]]) -> dict[Pair, float]:
    together: dict[Pair, float] = defaultdict(float)
    present: list[tuple[float, str]] = []
    for start, end, name in sorted((*span, name) for name, spans in seen.items() for span in spans):
        present = [(until, other) for until, other in present if until > start + _INSTANT_SECONDS]
        for until, other in present:
            together[min(name, other), max(name, other)] += min(end, until) - start
        present.append((end, name))
    return together


def _people_by_scene(speech: Sequence[Speech], seen: dict[str, list[Span]]) -> list[set[str]]:
    """A scene lasts from its first line to its last: the time between two scenes is counted for neither."""
    lines = sorted((line for line in speech if line.kind != "none"), key=lambda line: line.start)
    if len({line.scene for line in lines}) < 2:
        return []
    names = np.array([name for name, spans in seen.items() for _ in spans], str)
    starts, ends = np.reshape([span for spans in seen.values() for span in spans], (-1, 2)).T
    people: dict[int, set[str]] = defaultdict(set)
    for scene, group in groupby(lines, key=lambda line: line.scene):
        run = list(group)
        first, last = run[0].start + _INSTANT_SECONDS, max(line.end for line in run) - _INSTANT_SECONDS
        people[scene].update(names[(starts < last) & (ends > first)].tolist())
        people[scene].update(line.speaker for line in run if line.kind == "character" and line.speaker != UNKNOWN)
    return list(people.values())


def _summed(parts: Sequence[Presence]) -> Presence:
    characters, pairs = defaultdict(list), defaultdict(list)
    for part in parts:
        for name, character in part.characters.items():
            characters[name].append(astuple(character))
        for names, pair in part.pairs.items():
            pairs[names].append((pair.seconds, pair.scenes))
    return _ordered(
        {name: CharacterPresence(*map(sum, zip(*rows, strict=True))) for name, rows in characters.items()},
        {names: PairPresence(*map(sum, zip(*rows, strict=True))) for names, rows in pairs.items()},
        sum(part.seconds for part in parts),
        sum(part.shots for part in parts),
        sum(part.scenes for part in parts),
    )


def _ordered(
    characters: dict[str, CharacterPresence], pairs: dict[Pair, PairPresence], seconds: float, shots: int, scenes: int
) -> Presence:
    return Presence(
        dict(sorted(characters.items(), key=lambda entry: (-entry[1].screen_seconds, entry[0]))),
        dict(sorted(pairs.items(), key=lambda entry: (-entry[1].seconds, -entry[1].scenes, entry[0]))),
        seconds,
        shots,
        scenes,
    )
