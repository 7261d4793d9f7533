"""An ELAN document: the video, a tier for each character, and tiers of shots, speakers and dialogue."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from facetracks.analysis.presence import people_by_screen_time
from facetracks.core.labels import face_label, speaker_label
from facetracks.core.nouns import UNKNOWN
from facetracks.output.exports.spelling import episode_file, milliseconds, one_line
from facetracks.output.exports.written import Written
from facetracks.store.corrections import Place
from facetracks.store.placement import places_of
from facetracks.store.results import EpisodeResult

FORMAT = 1
PROPERTY = "facetracks"  # Holds the faces as they were exported. ELAN keeps a header's properties when it saves.
FACE_TYPE = "face"
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_MIME_TYPES = {".mp4": "video/mp4", ".mpg": "video/mpeg", ".mpeg": "video/mpeg", ".mov": "video/quicktime"}


class Annotation(NamedTuple):
    id: str
    tier: str
    start_ms: int
    end_ms: int
    value: str


class ExportedFace(NamedTuple):
    annotation: Annotation
    places: tuple[Place, ...]


def write_elan(episode: EpisodeResult, written: Written) -> None:
    """Users edit this file, so one that has changed in any way is never replaced."""
    paths = (episode_file(episode, f" ({number}).eaf" if number > 1 else ".eaf") for number in count(1))
    path = next(path for path in paths if not path.exists() or _is_untouched(path))
    document = _document(episode)
    indent(document)
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, "unicode")}\n'
    written.write(path, text + _checksum(text.encode()), recognise=_is_untouched)
    if path != (first := episode_file(episode, ".eaf")):
        written.warnings.append(f"{first} has been edited and is kept; the new export is {path.name}")


def _checksum(content: bytes) -> str:
    return f"<!-- {hashlib.sha256(content).hexdigest()[:16]} -->\n"


def _is_untouched(path: Path) -> bool:
    content, length = path.read_bytes(), len(_checksum(b""))
    return content[-length:] == _checksum(content[:-length]).encode()


class _Tiers:
    def __init__(self, reserved: Iterable[str]) -> None:
        self.tiers: dict[str, tuple[dict[str, str], list[Annotation]]] = {}
        self.count = 0
        self._reserved = set(reserved)

    def add(self, title: str, kind: str, entries: list[tuple[float, float, str]]) -> list[Annotation]:
        """Annotations of one tier may not overlap; those that would go to `title (2)`. `entries` are in time order."""
        lanes, made = [self._new_tier(title, kind)], []
        for start, end, value in entries:
            start_ms, end_ms = milliseconds(start, end)
            free = (lane for lane in lanes if not (last := self.tiers[lane][1][-1:]) or last[0].end_ms <= start_ms)
            if (lane := next(free, None)) is None:
                lanes.append(lane := self._new_tier(title, kind))
            self.count += 1
            made.append(Annotation(f"a{self.count}", lane, start_ms, end_ms, value))
            self.tiers[lane][1].append(made[-1])
        return made

    def _new_tier(self, title: str, kind: str) -> str:
        own = {title} if kind == FACE_TYPE else set()
        titles = (f"{title} ({number})" if number > 1 else title for number in count(1))
        tier = next(tier for tier in titles if tier not in self.tiers and (tier in own or tier not in self._reserved))
        self.tiers[tier] = {"LINGUISTIC_TYPE_REF": kind} | ({"PARTICIPANT": title} if own else {}), []
        return tier


def _document(episode: EpisodeResult) -> Element:
    features = episode.features()
    # A speaker with no face here gets an empty tier, to move a face to.
    speakers = (line.speaker for line in episode.speech if line.kind == "character")
    names = [one_line(name) for name in (*people_by_screen_time(episode.tracks), *speakers) if name != UNKNOWN]
    tracks = defaultdict(list)
    for track in sorted(episode.tracks, key=lambda track: track.start):
        tracks[one_line(face_label(track))].append(track)
    tiers, faces = _Tiers(names), list[ExportedFace]()
    for name in dict.fromkeys([*names, UNKNOWN]):
        made = tiers.add(name, FACE_TYPE, [(track.start, track.end, name) for track in tracks[name]])
        faces += map(ExportedFace, made, (places_of(features, track.index) for track in tracks[name]))
    edges = [*features.shot_starts.tolist(), features.end]
    tiers.add("shots", "shot", [(edges[shot - 1], edges[shot], str(shot)) for shot in range(1, len(edges))])
    lines = sorted((line for line in episode.speech if line.end >= 0), key=lambda line: line.start)
    turns = [(line.start, line.end, one_line(label)) for line in lines if (label := speaker_label(line))]
    tiers.add("speakers", "speech", turns)
    tiers.add("dialogue", "speech", [(line.start, line.end, one_line(line.text)) for line in lines])

    date = datetime.now(UTC).isoformat(timespec="seconds")
    document = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="facetracks", DATE=date, FORMAT="3.0", VERSION="3.0")
    document.append(_header(episode, faces, tiers.count))
    _add_tiers(document, tiers)
    for kind in (FACE_TYPE, "shot", "speech"):
        SubElement(
            document, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID=kind, TIME_ALIGNABLE="true"
        )
    return document


def _header(episode: EpisodeResult, faces: list[ExportedFace], annotation_count: int) -> Element:
    header, video = Element("HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds"), episode.episode.video.absolute()
    # ELAN writes and reads these addresses without percent signs.
    links = {"MEDIA_URL": f"file:///{video.as_posix().removeprefix('/')}"}
    with suppress(ValueError):  # On another drive.
        relative = Path(os.path.relpath(video, episode.folder)).as_posix()
        links["RELATIVE_MEDIA_URL"] = relative if relative.startswith("../") else f"./{relative}"
    links = {key: link if link.isprintable() else video.as_uri() for key, link in links.items()}
    SubElement(header, "MEDIA_DESCRIPTOR", links, MIME_TYPE=_MIME_TYPES.get(video.suffix.lower(), "video/*"))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(annotation_count)
    video_info = episode.record.video_info
    exported = {"format": FORMAT, "episode": episode.name, "video": video_info.digest, "duration": video_info.duration}
    text = json.dumps(exported | {"faces": faces}, separators=(",", ":"))
    SubElement(header, "PROPERTY", NAME=PROPERTY).text = text.replace(" ", r"\u0020")  # Safe from any line wrapping.
    return header


def _add_tiers(document: Element, tiers: _Tiers) -> None:
    """Each end of each annotation has a slot of its own, so that dragging one moves no other."""
    annotations = [annotation for _, own in tiers.tiers.values() for annotation in own]
    ends = sorted((time, a.id, side) for a in annotations for side, time in enumerate((a.start_ms, a.end_ms), 1))
    order, slots = SubElement(document, "TIME_ORDER"), defaultdict[str, dict[str, str]](dict)
    for number, (time_ms, owner, side) in enumerate(ends, 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time_ms))
        slots[owner][f"TIME_SLOT_REF{side}"] = f"ts{number}"
    for title, (attributes, own) in tiers.tiers.items():
        tier = SubElement(document, "TIER", attributes, TIER_ID=title)
        for annotation in own:
            holder = SubElement(tier, "ANNOTATION")
            aligned = SubElement(
                holder, "ALIGNABLE_ANNOTATION", {"ANNOTATION_ID": annotation.id} | slots[annotation.id]
            )
            SubElement(aligned, "ANNOTATION_VALUE").text = annotation.value
