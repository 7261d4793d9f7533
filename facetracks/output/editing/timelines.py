"""Write clips as an OpenTimelineIO timeline, or through that library as CMX 3600 edit decision lists."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from facetracks.core.errors import FacetracksError
from facetracks.files.atomic import check_target
from facetracks.output.editing.clips import FoundShot, Source
from facetracks.output.editing.timecodes import Timecodes
from facetracks.output.exports.spelling import one_line
from facetracks.output.exports.written import Written

try:
    import opentimelineio as otio
except ImportError as error:
    raise FacetracksError("Timelines need OpenTimelineIO: install facetracks with its `timelines` extra") from error

MAX_EDL_EVENTS = 999  # The format numbers them with three digits.
_EVENT = re.compile(r"^(\d{3}  \S+ +)V    ", re.MULTILINE)


def write_otio(path: Path, sources: Sequence[Source], handle_seconds: float, written: Written) -> None:
    """Each clip keeps its own video's rate."""
    picture, sound = otio.schema.Track("V1"), otio.schema.Track("A1", kind=otio.schema.TrackKind.Audio)
    for source in sources:
        is_silent = source.episode.record.video_info.sound_stream is None
        for shot in source.clips(handle_seconds):
            picture.append(clip := _clip(source, shot, source.timecodes.rate))
            sound.append(otio.schema.Gap(duration=clip.duration()) if is_silent else clip.clone())
    start = otio.opentime.RationalTime(0, picture[0].duration().rate)
    timeline = otio.schema.Timeline(path.stem, [picture, sound], start)
    written.write(path, otio.adapters.write_to_string(timeline, "otio_json"))


def write_edl(path: Path, sources: Sequence[Source], handle_seconds: float, written: Written) -> None:
    """One list has one kind of timecode and a limited length, so there may be several."""
    kinds: dict[Timecodes, list[otio.schema.Clip]] = defaultdict(list)
    for source in sources:
        kind = Timecodes(source.timecodes.rate, source.timecodes.drop_frame)
        kinds[kind] += (_clip(source, shot, _counting_rate(kind)) for shot in source.clips(handle_seconds))
    lists = {}
    for kind, clips in kinds.items():
        for part, first in enumerate(range(0, len(clips), MAX_EDL_EVENTS), 1):
            name = path.stem + f".{kind.rate:.5g}{'df' * kind.drop_frame}" * (len(kinds) > 1)
            name += f".{part}" * (len(clips) > MAX_EDL_EVENTS)
            lists[path.with_stem(name)] = _edl(name, clips[first : first + MAX_EDL_EVENTS], kind)
    for target in lists:
        check_target(target)
    for target, text in lists.items():
        written.write(target, text)
    if len(lists) > 1:
        limits = f"An EDL holds one kind of timecode and {MAX_EDL_EVENTS} events"
        written.warnings.append(f"{limits}, so there are {len(lists)} files; one .otio file would hold everything")


def _counting_rate(kind: Timecodes) -> float:
    """The adapter drops numbers at every rate that allows it. At the whole rate it counts the same frames without."""
    return kind.rate if kind.drop_frame else round(kind.rate)


def _edl(title: str, clips: list[otio.schema.Clip], kind: Timecodes) -> str:
    timeline = otio.schema.Timeline("", [otio.schema.Track("V", clips)])
    events = otio.adapters.write_to_string(timeline, "cmx_3600", rate=_counting_rate(kind))
    # The adapter writes no frame code mode, and events for the picture alone.
    mode = "DROP FRAME" if kind.drop_frame else "NON-DROP FRAME"
    return f"TITLE: {one_line(title)}\nFCM: {mode}\n\n" + _EVENT.sub(r"\1AA/V ", events)


def _clip(source: Source, shot: FoundShot, rate: float) -> otio.schema.Clip:
    def frames(start: float, end: float) -> otio.opentime.TimeRange:
        first, after = source.timecodes.frame(start), source.timecodes.frame(end)
        return otio.opentime.TimeRange(*(otio.opentime.RationalTime(n, rate) for n in (first, max(1, after - first))))

    video, length = source.episode.episode.video, max(source.episode.record.video_info.duration, source.watched[1])
    media = otio.schema.ExternalReference(video.absolute().as_uri(), frames(source.timecodes.first_frame_time, length))
    about = {"episode": shot.episode, "shot": shot.shot, "scale": shot.scale, "seen": shot.seen, "heard": shot.heard}
    # The adapter's own reel is the file name's first eight characters, which a show's episodes share.
    metadata = {"facetracks": about, "cmx_3600": {"reel": f"EP{source.number:03}"}}
    return otio.schema.Clip(one_line(video.name), media, frames(shot.start, shot.end), metadata)
