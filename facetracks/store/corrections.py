"""The user's corrections. They are tied to time and place in the picture, so they outlive any one set of tracks."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from facetracks.core.errors import InputError, refuse_newer_format
from facetracks.core.text_files import read_text
from facetracks.files.atomic import write_text
from facetracks.store.record import EpisodeRecord

FORMAT = 2  # Format 1 has no `span`, `person`, `into` or `speaks`, which are optional.
MAX_BYTES = 200_000_000  # About half a million corrected tracks.
Kind = Literal["name", "not_face", "split", "merge", "speaker"]
Place = tuple[float, float, float, float, float]  # Seconds, then x, y, width and height as shares of the picture.
_SAME_CUT_SECONDS = 1.0
_NEEDED = {"name": ("name", "places"), "merge": ("name", "old_name"), "speaker": ("name", "span")}


@dataclass(frozen=True)
class Correction:
    kind: Kind
    name: str = ""  # Who it is, or whom `old_name` becomes.
    old_name: str = ""
    episode: str = ""  # A merge names any episode of its show.
    video: str = ""  # The digest of the episode's video.
    duration: float = 0.0
    places: tuple[Place, ...] = ()  # Where the face is. A split has one: the first frame of the second part.
    span: tuple[float, float] | None = None  # When the line is said, for a speaker.
    # Who `name` or `old_name` stood for, and for a merge of two people who `name` stood for. See identities.py.
    person: str = ""
    into: str = ""
    speaks: bool = False  # The person is a speaker of the texts, so the correction follows a change of their spelling.
    action: int = 0  # Corrections made together share a number, and are undone together.

    def concerns(self, record: EpisodeRecord) -> bool:
        """The same video under any name, or another encoding of it under the same name."""
        same_cut = abs(self.duration - record.video_info.duration) <= _SAME_CUT_SECONDS
        return self.video == record.video_info.digest or (self.episode == record.episode.name and same_cut)


class Corrections:
    """`OUT/corrections.json`. Every change is on disk when its call returns, whoever else is writing."""

    def __init__(self, out: Path | str, name: str = "corrections") -> None:
        self.path = Path(out) / f"{name}.json"
        self._lock = FileLock(Path(out) / ".facetracks" / f"{name}.lock")

    def read(self) -> list[Correction]:
        """Oldest first; where two disagree, the later one holds."""
        return self._read()[0]

    def add(self, corrections: Iterable[Correction]) -> int:
        """Store one action, and return its number. No number is given twice, so a late undo cannot hit another."""
        with self._lock:
            known, last = self._read()
            self._write(
                [
                    *known,
                    *(_checked(msgspec.convert(vars(one) | {"action": last + 1}, Correction)) for one in corrections),
                ],
                last + 1,
            )
        return last + 1

    def undo(
        self, action: int | None = None, complete: Callable[[list[Correction]], list[Correction]] = list
    ) -> list[Correction]:
        """Take back an action, by default the latest, and return its corrections.

        `complete` fills in whatever the others mean only in the light of that action.
        """
        with self._lock:
            known, last = self._read()
            known = complete(known)
            action = known[-1].action if action is None and known else action
            if undone := [correction for correction in known if correction.action == action]:
                self._write([correction for correction in known if correction.action != action], last)
        return undone

    def _read(self) -> tuple[list[Correction], int]:
        if not self.path.exists():
            return [], 0
        known: list[Correction] = []
        where = ""
        try:
            content = json.loads(read_text(self.path, max_bytes=MAX_BYTES))
            refuse_newer_format(self.path, int(content["format"]), FORMAT)
            last = int(content.get("last_action", 0))
            for number, entry in enumerate(content["corrections"], 1):
                where = f"correction {number}: "
                known.append(
                    _checked(
                        msgspec.convert(entry | {"kind": str(entry["kind"]).strip().lower()}, Correction, strict=False)
                    )
                )
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(self.path, f"cannot be read ({where}{cause}); mend it or move it away") from error
        return known, max([last, *(correction.action for correction in known)])

    def _write(self, corrections: Sequence[Correction], last_action: int) -> None:
        entries = ({key: value for key, value in vars(correction).items() if value} for correction in corrections)
        lines = ",\n".join(f"  {json.dumps(entry, ensure_ascii=False)}" for entry in entries)
        write_text(self.path, f'{{"format": {FORMAT}, "last_action": {last_action}, "corrections": [\n{lines}\n]}}\n')


def _checked(correction: Correction) -> Correction:
    needed = _NEEDED.get(correction.kind, ("places",))
    if missing := [name for name in needed if not getattr(correction, name)]:
        raise ValueError(f"a {correction.kind} correction needs its {missing[0]}")
    if not (correction.video or (correction.episode and correction.duration)):
        raise ValueError("it needs its video, or its episode and duration")
    if not math.isfinite(sum(map(sum, correction.places))):
        raise ValueError("places must be numbers")
    if correction.span and not -math.inf < correction.span[0] <= correction.span[1] < math.inf:
        raise ValueError("a span must be a start and a later end")
    return correction
