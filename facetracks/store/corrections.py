"""The user's corrections. They are tied to time and place in the picture, so they outlive any one set of tracks."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from filelock import FileLock

from facetracks.errors import InputError
from facetracks.store.files import write_text
from facetracks.store.record import EpisodeRecord

FORMAT = 1
Kind = Literal["name", "not_face", "split", "merge"]
Place = tuple[float, float, float, float, float]  # Seconds, then x, y, width and height as shares of the picture.
_SAME_CUT_SECONDS = 1.0


@dataclass(frozen=True)
class Correction:
    kind: Kind
    name: str = ""  # Who it is, or whom `old_name` becomes.
    old_name: str = ""
    episode: str = ""  # A merge names any episode of its show.
    video: str = ""  # The digest of the episode's video.
    duration: float = 0.0
    places: tuple[Place, ...] = ()  # Where the face is. A split has one: the first frame of the second part.
    action: int = 0  # Corrections made together share a number, and are undone together.

    def concerns(self, record: EpisodeRecord) -> bool:
        """The same video under any name, or another encoding of it under the same name."""
        same_cut = abs(self.duration - record.watched.duration) <= _SAME_CUT_SECONDS
        return self.video == record.watched.digest or (self.episode == record.episode.name and same_cut)


class Corrections:
    """`OUT/corrections.json`. Every change is on disk when its call returns, whoever else is writing."""

    def __init__(self, out: Path | str) -> None:
        self.path = Path(out) / "corrections.json"
        self._lock = FileLock(Path(out) / ".facetracks" / "corrections.lock")

    def read(self) -> list[Correction]:
        """Oldest first; where two disagree, the later one holds."""
        if not self.path.exists():
            return []
        from facetracks.tables import read_text

        try:
            content = json.loads(read_text(self.path))
            if content["format"] > FORMAT:
                raise InputError(self.path, "was written by a newer facetracks; upgrade to open it")
            return [_checked(Correction(**entry)) for entry in content["corrections"]]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(self.path, f"cannot be read ({error}); mend it or move it away") from error

    def add(self, corrections: Iterable[Correction]) -> int:
        """Store one action, and return its number."""
        with self._lock:
            known = self.read()
            action = max((correction.action for correction in known), default=0) + 1
            self._write([*known, *(_checked(replace(correction, action=action)) for correction in corrections)])
        return action

    def undo(self, action: int | None = None) -> list[Correction]:
        """Take back an action, by default the latest, and return its corrections."""
        with self._lock:
            known = self.read()
            action = known[-1].action if action is None and known else action
            self._write([correction for correction in known if correction.action != action])
        return [correction for correction in known if correction.action == action]

    def _write(self, corrections: Sequence[Correction]) -> None:
        entries = ({key: value for key, value in asdict(correction).items() if value} for correction in corrections)
        lines = ",\n".join(f"  {json.dumps(entry, ensure_ascii=False)}" for entry in entries)
        write_text(self.path, f'{{"format": {FORMAT}, "corrections": [\n{lines}\n]}}\n')


def _checked(correction: Correction) -> Correction:
    if correction.kind not in get_args(Kind):
        raise ValueError(f"{correction.kind!r} is no kind of correction")
    needed = {"name": ("name", "places"), "merge": ("name", "old_name")}.get(correction.kind, ("places",))
    if missing := [name for name in needed if not getattr(correction, name)]:
        raise ValueError(f"a {correction.kind} correction needs its {missing[0]}")
    places = tuple((float(time), float(x), float(y), float(w), float(h)) for time, x, y, w, h in correction.places)
    numbers = float(correction.duration), int(correction.action)
    return replace(correction, name=str(correction.name), places=places, duration=numbers[0], action=numbers[1])


def merged_names(corrections: Iterable[Correction]) -> dict[str, str]:
    """What each merged character is now called."""
    merged: dict[str, str] = {}
    for correction in corrections:
        if correction.kind == "merge":
            merged = {old: correction.name if new == correction.old_name else new for old, new in merged.items()}
            merged.setdefault(correction.old_name, correction.name)
    return {old: new for old, new in merged.items() if old != new}
