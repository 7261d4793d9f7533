"""Write episodes with named boxes: whole, for a time range, or where one character is seen."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path

from facetracks.analysis.presence import people_by_screen_time
from facetracks.analysis.queries import Typed, episodes_meant, people_meant
from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.labels import face_label
from facetracks.core.nouns import UNKNOWN, clock
from facetracks.core.progress import Listener, Progress, ignore
from facetracks.core.spans import Span, joined
from facetracks.output.exports.sources import result_of, watched_video
from facetracks.output.exports.spelling import distinct, episode_file, file_name
from facetracks.output.exports.written import Written
from facetracks.output.render.boxes import BoxOverlay
from facetracks.output.render.encoding import encode
from facetracks.output.render.lettering import Lettering
from facetracks.store.results import EpisodeResult, Result

_BRIDGE_SECONDS = 0.5  # Shorter absences of the character are kept. Higher: fewer cuts, more of other people.
_LEAD_SECONDS = 1e-3  # Cuts fall just before a frame, so that rounding never decides whether it is in.


def render(
    out: Result | Path | str,
    *,
    episode: Typed = None,
    character: Typed = None,
    start: float | None = None,
    end: float | None = None,
    max_height: int | None = None,
    fonts: Sequence[Path | str] = (),
    progress: Listener = ignore,
) -> Written:
    """Write an MP4 into the folder of each episode, or of those that `episode` names.

    With one `character` or several, each gets a file of the stretches that show them.
    `start` and `end` default to those of the run. `fonts` are tried first for each name.
    """
    if not 0 <= (start or 0) < (math.inf if end is None else end):
        raise FacetracksError(f"The start ({start or 0:g} s) must be 0 or more, and before the end")
    if max_height is not None and max_height < 2:
        raise FacetracksError(f"max_height must be 2 or more, not {max_height}")
    result, written, lettering = result_of(out), Written(), Lettering([Path(font) for font in fonts])
    episodes = episodes_meant(episode, [part.name for part in result.episodes])
    seen = [*people_by_screen_time(result.tracks), UNKNOWN]
    characters, file_names = people_meant(character, seen, "character on screen"), distinct(seen, file_name)
    times = "" if start is None and end is None else f".{start or 0:g}-{'end' if end is None else f'{end:g}'}"
    endings = {name: f".named.{file_names[name]}{times}.mp4" for name in characters} or {"": f".named{times}.mp4"}

    absent = list(endings)
    for show in result.shows:
        cast = people_by_screen_time(show.tracks.values())
        for part, (name, ending) in product(show.episodes, endings.items()):
            if part.name not in episodes or not (spans := _spans(part, name, start, end)):
                continue
            absent = [other for other in absent if other != name]
            target, total = written.target(episode_file(part, ending)), sum(last - first for first, last in spans)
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
    missing = [_absence(name, start or 0, end, episodes if episode else ["any episode"]) for name in absent]
    if len(absent) == len(endings):
        raise FacetracksError("\n".join(missing))
    written.warnings.extend([*missing, *lettering.warnings()])
    return written


def _absence(character: str, start: float, end: float | None, episodes: Sequence[str]) -> str:
    what = f"{character} is not on screen" if character else "There is no video"
    return f"{what} from {clock(start)} {'on' if end is None else f'to {clock(end)}'} in {' or '.join(episodes)}"


def _tell(progress: Listener, episode: EpisodeResult, total: float, seconds: float) -> None:
    progress(Progress(episode.name, "writing", seconds, total))


def _spans(episode: EpisodeResult, character: str, start: float | None, end: float | None) -> list[Span]:
    start, end = start or episode.record.vision.start or 0.0, end or episode.record.vision.end or math.inf
    if not character:
        return [(start, end)] if start < min(end, episode.record.video_info.duration or math.inf) else []
    seen = joined(
        ((track.start, track.end) for track in episode.tracks if character in (track.name, face_label(track))),
        _BRIDGE_SECONDS,
    )
    spans = ((max(start, first - _LEAD_SECONDS), min(end, last - _LEAD_SECONDS)) for first, last in seen)
    return [(first, last) for first, last in spans if last - first > 2 * _LEAD_SECONDS]
