"""Find the names that the user changed in an exported ELAN document, by comparing it with its own record."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np
from scipy.optimize import linear_sum_assignment

from facetracks.core.errors import InputError, refuse_newer_format
from facetracks.core.nouns import clock
from facetracks.core.text_files import read_text
from facetracks.output.exports.elan import FACE_TYPE, FORMAT, PROPERTY, Annotation, ExportedFace
from facetracks.output.exports.spelling import one_line
from facetracks.store.corrections import Place

MAX_BYTES = 100_000_000  # An hour of television takes about 1 MB.
MAX_AT_ONE_TIME = 500  # Annotations with the very same start and end.


@dataclass(frozen=True)
class Edits:
    episode: str
    video: str
    duration: float
    places: tuple[Place, ...]  # One of each exported face, by which another encoding is known.
    renamed: list[tuple[ExportedFace, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # On changes that are no names, or that cannot be read as one.


@dataclass(frozen=True)
class _Found:
    annotation: Annotation
    owner: str  # The character whose tier it is on.

    def is_still(self, old: Annotation) -> bool:
        """An equal id is not enough, because some programs renumber annotations when they save."""
        return self.annotation.id == old.id and old.value in (self.owner, self.annotation.value)


def read_edits(path: Path) -> Edits:
    try:
        document = fromstring(read_text(path, max_bytes=MAX_BYTES).lstrip("\ufeff \t\n"))
    except ParseError as error:
        raise InputError(path, f"is not an ELAN document ({error})") from error
    record = document.findtext(f"HEADER/PROPERTY[@NAME='{PROPERTY}']")
    if not record:
        raise InputError(path, "was not made by `facetracks export --format elan`, so it has no changes to read")
    try:
        content = json.loads("".join(record.split()))
        refuse_newer_format(path, content["format"], FORMAT)
        faces = [_exported_face(*face) for face in content["faces"]]
        places = tuple(face.places[len(face.places) // 2] for face in faces)
        edits = Edits(str(content["episode"]), str(content["video"]), float(content["duration"]), places)
        found = _face_annotations(document, edits.notes)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(path, f"is damaged ({type(error).__name__}: {str(error)[:80]})") from error

    lost, added = list[int](), list[int]()
    for (start_ms, _), (before, after) in sorted(_by_span(faces, found).items()):
        if max(len(before), len(after)) > MAX_AT_ONE_TIME:
            raise InputError(path, f"has over {MAX_AT_ONE_TIME} faces at {clock(start_ms / 1000)}")
        _compare(before, after, edits)
        lost += [start_ms] * (len(before) - len(after))
        added += [start_ms] * (len(after) - len(before))
    for what, times in (("deleted, or moved in time", lost), ("that match no exported face", added)):
        if times:
            edits.notes.append(f"ignored annotations {what}: {len(times)}, the first at {clock(times[0] / 1000)}")
    return edits


def _exported_face(fields: list, places: list) -> ExportedFace:
    name, tier, start_ms, end_ms, value = fields
    array = np.array(places, float)
    if array.shape[1:] != (5,) or not np.isfinite(array).all():
        raise ValueError("a face has no place")
    annotation = Annotation(str(name), str(tier), int(start_ms), int(end_ms), str(value))
    return ExportedFace(annotation, tuple(map(tuple, array.tolist())))


def _face_annotations(document: Element, notes: list[str]) -> list[_Found]:
    slots = {slot.attrib["TIME_SLOT_ID"]: int(slot.get("TIME_VALUE", -1)) for slot in document.iter("TIME_SLOT")}
    found = []
    for tier in document.iterfind(f"TIER[@LINGUISTIC_TYPE_REF='{FACE_TYPE}']"):
        title = one_line(tier.attrib["TIER_ID"])
        plain_title = re.sub(r" \(\d+\)$", "", title)
        owner = one_line(tier.get("PARTICIPANT", "")) or plain_title
        if owner not in (title, plain_title):
            notes.append(f"took the tier {title!r} for {owner!r}, its participant")
        for element in tier.iter("ALIGNABLE_ANNOTATION"):
            start_ms, end_ms = (slots[element.attrib[f"TIME_SLOT_REF{side}"]] for side in (1, 2))
            value = one_line(element.findtext("ANNOTATION_VALUE", ""))
            found.append(_Found(Annotation(element.get("ANNOTATION_ID", ""), title, start_ms, end_ms, value), owner))
    return found


def _by_span(
    faces: list[ExportedFace], found: list[_Found]
) -> dict[tuple[int, int], tuple[list[ExportedFace], list[_Found]]]:
    """Cutting and pasting keeps an annotation's times but not its id; dragging an end keeps only the id."""
    spans: dict[tuple[int, int], tuple[list[ExportedFace], list[_Found]]] = defaultdict(lambda: ([], []))
    for face in faces:
        spans[face.annotation.start_ms, face.annotation.end_ms][0].append(face)
    by_id = {face.annotation.id: face.annotation for face in faces}
    for entry in found:
        now, old = entry.annotation, by_id.get(entry.annotation.id)
        if old and entry.is_still(old) and now.start_ms < old.end_ms and old.start_ms < now.end_ms:
            now = old
        spans[now.start_ms, now.end_ms][1].append(entry)
    return spans


def _compare(before: list[ExportedFace], after: list[_Found], edits: Edits) -> None:
    """Faces in one shot often share their times. The reading with the fewest edits wins; a tie is not guessed."""
    if not before or not after:
        return
    costs = np.array([[_edit_count(face.annotation, entry) for entry in after] for face in before])
    rows, columns = linear_sum_assignment(costs)
    for row, column in zip(rows, columns, strict=True):
        old, entry = before[row].annotation, after[column]
        names = _new_names(old, entry)
        if not names:
            continue
        others = costs.copy()
        others[row, [_new_names(old, other) == names for other in after]] = costs.sum() + 1
        where = f"{old.value} at {clock(old.start_ms / 1000)}"
        if others[linear_sum_assignment(others)].sum() <= costs[rows, columns].sum():
            edits.notes.append(f"left {where}: another face has the same times; edit the value in place instead")
        elif len({name.casefold() for name in names}) > 1:
            edits.notes.append(f"left {where}: its tier says {entry.owner!r} and its value {entry.annotation.value!r}")
        elif not names[0]:
            edits.notes.append(f"left {where}: its value is empty; write a name, `unknown` or `not a face`")
        else:
            edits.renamed.append((before[row], names[0]))


def _edit_count(old: Annotation, entry: _Found) -> int:
    new = entry.annotation
    edited = 4 * (entry.owner != old.value) + 4 * (new.value != old.value) + (new.tier != old.tier)
    return edited + 20 * (not entry.is_still(old))


def _new_names(old: Annotation, entry: _Found) -> list[str]:
    """What the tier and the value now say, where they have changed. An emptied value yields to a new tier."""
    names = [name for name in (entry.owner, entry.annotation.value) if name != old.value]
    return [name for name in names if name] or names
