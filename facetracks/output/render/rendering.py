"""Write episodes with named boxes: whole, for a time range, or where one character is seen."""

import math
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from facetracks.analysis.presence import people_by_screen_time
from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.labels import face_label
from facetracks.core.nouns import UNKNOWN, clock
from facetracks.core.progress import Listener, Progress, ignore
from facetracks.core.spans import Span, joined
from facetracks.output.exports.sources import result_of, watched_video
from facetracks.output.exports.spelling import distinct, episode_file, file_name, folded
from facetracks.output.exports.written import Written
from facetracks.output.render.boxes import BoxOverlay
from facetracks.output.render.encoding import encode
from facetracks.output.render.lettering import Lettering
from facetracks.store.results import EpisodeResult, Result

_BRIDGE_SECONDS = 0.5  # Shorter absences of the character are kept. Higher: fewer cuts, more of other people.
_LEAD_SECONDS = 1e-3  # Cuts fall just before a frame, so that rounding never decides whether it is in.
_MAX_LISTED = 12


def render(
    out: Result | Path | str,
    *,
    episode: str | None = None,
    character: str | None = None,
    start: float | None = None,
    end: float | None = None,
    max_height: int | None = None,
    fonts: Sequence[Path | str] = (),
    progress: Listener = ignore,
) -> Written:
    """Write an MP4 into the folder of each episode, or of the one whose name holds `episode`.

    `start` and `end` default to those of the run. `fonts` are tried first for each name.
    """
    if not 0 <= (start or 0) < (math.inf if end is None else end):
        raise FacetracksError(f"The start ({start or 0:g} s) must be 0 or more, and before the end")
    if max_height is not None and max_height < 2:
        raise FacetracksError(f"max_height must be 2 or more, not {max_height}")
    result, written, lettering = result_of(out), Written(), Lettering([Path(font) for font in fonts])
    episodes = [part.name for part in result.episodes]
    episodes = episodes if episode is None else [_the_one(episode, episodes, "episode")]
    vision, ending = result.settings.vision, ".named"
    span = start or vision.start or 0.0, end or vision.end or math.inf
    if character is not None:
        seen = [*people_by_screen_time(result.tracks), UNKNOWN]
        character = _the_one(character, seen, "character on screen")
        ending += f".{distinct(seen, file_name)[character]}"
    if start is not None or end is not None:
        ending += f".{span[0]:g}-{'end' if end is None else f'{end:g}'}"

    for show in result.shows:
        cast = people_by_screen_time(show.tracks.values())
        for part in show.episodes:
            if part.name not in episodes or not (spans := _spans(part, character, *span)):
                continue
            target, total = episode_file(part, f"{ending}.mp4"), sum(last - first for first, last in spans)
            try:
                damage = encode(
                    watched_video(part),
                    target,
                    spans,
                    sound_stream=part.record.video_info.sound_stream,
                    max_height=max_height,
                    draw=BoxOverlay(part.features(), part.tracks, cast, lettering),
                    progress=partial(_tell, progress, part, min(total, part.record.video_info.duration)),
                )
                written.paths.append(target)
                if damage:
                    raise InputError(part.episode.video, damage)
            except InputError as problem:
                written.problems.append(problem)
            progress(Progress(part.name, "writing", finished=True))
    if not written.paths and not written.problems:
        until = "on" if math.isinf(span[1]) else f"to {clock(span[1])}"
        what = "There is no video" if character is None else f"{character} is not on screen"
        raise FacetracksError(f"{what} from {clock(span[0])} {until} in {episodes[0] if episode else 'any episode'}")
    written.warnings.extend(lettering.warnings())
    return written


def _tell(progress: Listener, episode: EpisodeResult, total: float, seconds: float) -> None:
    progress(Progress(episode.name, "writing", seconds, total))


def _spans(episode: EpisodeResult, character: str | None, start: float, end: float) -> list[Span]:
    if character is None:
        return [(start, end)] if start < min(end, episode.record.video_info.duration or math.inf) else []
    seen = joined(
        ((track.start, track.end) for track in episode.tracks if character in (track.name, face_label(track))),
        _BRIDGE_SECONDS,
    )
    spans = ((max(start, first - _LEAD_SECONDS), min(end, last - _LEAD_SECONDS)) for first, last in seen)
    return [(first, last) for first, last in spans if last - first > 2 * _LEAD_SECONDS]


def _the_one(typed: str, names: Collection[str], kind: str) -> str:
    """As written, else in any letter case, else as a part of only one name."""
    wanted = folded(typed.strip())
    matching = (
        [name for name in names if name == typed]
        or [name for name in names if folded(name) == wanted]
        or [name for name in names if wanted in folded(name)]
    )
    if len(matching) == 1:
        return matching[0]
    choices = matching or list(names)
    listing = ", ".join(choices[:_MAX_LISTED]) + (", …" if len(choices) > _MAX_LISTED else "")
    raise FacetracksError(
        f"{typed!r} names {'more than one' if matching else 'no'} {kind}: there are {listing or 'none'}"
    )
