"""`facetracks find`, from Python."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from facetracks.analysis.presence_table import SCALES, presence_table
from facetracks.analysis.queries import Query, Typed, episodes_meant, listed, people_meant
from facetracks.analysis.shots import Shot, shots_of
from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import UNKNOWN
from facetracks.core.progress import Listener, ignore
from facetracks.files.atomic import check_target
from facetracks.files.tables import table_text
from facetracks.output.editing.clips import FoundShot, Source
from facetracks.output.editing.timecodes import Timecodes
from facetracks.output.exports.sources import result_of
from facetracks.output.exports.written import Written
from facetracks.store.results import EpisodeResult, Result


@dataclass(frozen=True)
class Found:
    """The answer to `find`."""

    _sources: list[Source] = field(repr=False)
    warnings: list[str]

    @cached_property
    def shots(self) -> list[FoundShot]:
        """By episode, then by time."""
        return [shot for source in self._sources for shot in source.clips()]

    def to_csv(self) -> str:
        return table_text(FoundShot._fields, (shot.cells() for shot in self.shots))

    def save(self, *paths: Path | str, handles: float = 0.0, progress: Listener = ignore) -> Written:
        """Write timelines (.otio, .edl) or a supercut (.mp4), with `handles` seconds before and after each shot."""
        if not 0 <= handles < math.inf:
            raise FacetracksError(f"handles must be 0 seconds or more, not {handles}")
        writers = {path: _writer(path, progress) for path in map(Path, paths)}
        if not self._sources:
            raise FacetracksError("There is no shot to save")
        for path in writers:
            check_target(path, inputs=[file for source in self._sources for file in source.episode.episode.files])
        written = Written()
        for path, write in writers.items():
            write(path, self._sources, handles, written)
        return written


def _writer(path: Path, progress: Listener) -> Callable[[Path, Sequence[Source], float, Written], None]:
    """Imported here, since a list of shots needs neither OpenCV nor OpenTimelineIO."""
    if (suffix := path.suffix.lower()) not in (".otio", ".edl", ".mp4"):
        raise InputError(path, "must end in .otio, .edl or .mp4")
    if suffix == ".mp4":
        from facetracks.output.editing.supercut import write_supercut

        return partial(write_supercut, progress=progress)
    from facetracks.output.editing.timelines import write_edl, write_otio

    return write_edl if suffix == ".edl" else write_otio


def find(
    out: Result | Path | str,
    *,
    with_: Typed = None,
    without: Typed = None,
    speaking: Typed = None,
    scale: Typed = None,
    episode: Typed = None,
) -> Found:
    """The shots that show all of `with_` and none of `without`, and in which all of `speaking` are heard.

    Each argument is one name or several. Of several scales or episodes, any will do.
    """
    scales = {typed.strip().lower() for typed in listed(scale)}
    if wrong := scales - set(SCALES):
        raise FacetracksError(f"scale must be one of {', '.join(SCALES)}, not {min(wrong)!r}")
    result = result_of(out)
    episodes = episodes_meant(episode, [part.name for part in result.episodes])
    with ThreadPoolExecutor(2) as threads:  # Opening the videos takes as long as making the tables.
        opened = {part.name: threads.submit(_own_timecodes, part) for part in result.episodes if part.name in episodes}
        tables = [(part, shots_of(presence_table(show, part))) for show in result.shows for part in show.episodes]
    query, warnings = _query([shot for _, shots in tables for shot in shots], with_, without, speaking, scales)

    sources, unread = [], []
    for number, (part, shots) in enumerate(tables, 1):
        if part.name in episodes and (fitting := list(filter(query.fits, shots))):
            if (timecodes := opened[part.name].result()) is None:
                timecodes = Timecodes.at(part.record.video_info.fps)
                unread.append(part.episode.video)
            sources.append(Source(part, number, timecodes, (shots[0].start, shots[-1].end), fitting))
    if unread:
        more = f" and {len(unread) - 1} more" * (len(unread) > 1)
        warnings.append(f"Timecodes count from 00:00:00:00 where the video cannot be read: {unread[0]}{more}")
    return Found(sources, warnings)


def _query(
    shots: Sequence[Shot], with_: Typed, without: Typed, speaking: Typed, scales: set[str]
) -> tuple[Query, list[str]]:
    seen = dict.fromkeys(name for shot in shots for name in shot.seen)
    heard = dict.fromkeys(name for shot in shots for name in shot.heard)
    names = list(seen | heard | {UNKNOWN: None})
    shown, hidden, speakers = (people_meant(typed, names) for typed in (with_, without, speaking))
    query = Query(shown, hidden, speakers, scales)
    warnings = [f"No face is named {name} in any shot" for name in query.seen if name not in seen]
    return query, warnings + [f"No line is given to {name}" for name in query.heard if name not in heard]


def _own_timecodes(episode: EpisodeResult) -> Timecodes | None:
    try:
        return Timecodes.of_video(episode.episode.video, episode.record.video_info.fps)
    except InputError:
        return None
