"""The user's corrections. They are tied to time and place in the picture, so they outlive any one set of tracks."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from facetracks.core.errors import InputError, refuse_newer_format
from facetracks.core.text_files import read_text
from facetracks.files.atomic import write_text
from facetracks.store.record import EpisodeRecord

FORMAT = 3  # Each format only adds optional fields to the one before.
MAX_BYTES = 200_000_000  # About half a million corrected tracks.
Kind = Literal["name", "not_face", "split", "merge", "speaker"]
Place = tuple[float, float, float, float, float]  # Seconds, then x, y, width and height as shares of the picture.
Sample = tuple[float, ...]  # A place, then the colours of hair and clothes there.
_SAMPLE_LENGTH = 11
_NEEDED = {"name": ("name", "places"), "merge": ("name", "old_name"), "speaker": ("name", "span")}


@dataclass(frozen=True)
class Correction:
    kind: Kind
    name: str = ""  # Who it is, or whom `old_name` becomes.
    old_name: str = ""
    episode: str = ""  # A merge is stored once for each episode of its show.
    video: str = ""  # The digest of the episode's video.
    duration: float = 0.0
    places: tuple[Place, ...] = ()  # Where the face is. A split has one: the first frame of the second part.
    span: tuple[float, float] | None = None  # When the line is said, for a speaker.
    # Who `name` or `old_name` stood for, and for a merge of two people who `name` stood for. See identities.py.
    person: str = ""
    into: str = ""
    speaks: bool = False  # The person is a speaker of the texts, so the correction follows a change of their spelling.
    action: int = 0  # Corrections made together share a number, and are undone together.
    show: str = ""
    # Faces throughout the video, by which another encoding is known. The file holds them once for each video.
    samples: tuple[Sample, ...] = field(default=(), repr=False, compare=False)

    def concerns(self, record: EpisodeRecord) -> bool:
        """Whether it is for this very file. `ownership.by_show` readdresses those that move to another encoding."""
        return self.video == record.video_info.digest


@dataclass
class Log:
    """All that the file holds."""

    holding: list[Correction] = field(default_factory=list)  # Oldest first; where two disagree, the later one holds.
    undone: list[Correction] = field(default_factory=list)  # In the order of their undoing, until the next action.
    last_action: int = 0


# By file name, the text last read or written and what it holds. Naming a season's leads stores ten thousand
# corrections, which take most of a second to parse.
_latest: dict[str, tuple[str, Log]] = {}


class Corrections:
    """`OUT/corrections.json`. Every change is on disk when its call returns, whoever else is writing."""

    def __init__(self, out: Path | str, name: str = "corrections") -> None:
        self.path = Path(out) / f"{name}.json"
        self._lock = FileLock(Path(out) / ".facetracks" / f"{name}.lock")

    def read(self) -> list[Correction]:
        return self.log().holding

    def add(self, corrections: Iterable[Correction]) -> int:
        """Store one action, and return its number. No number is given twice, so a late undo cannot hit another."""
        with self._lock:
            log = self.log()
            action = log.last_action + 1
            new = [_checked(msgspec.convert(vars(one) | {"action": action}, Correction)) for one in corrections]
            self._write(Log([*log.holding, *new], [], action))
        return action

    def undo(
        self, action: int | None = None, complete: Callable[[list[Correction]], list[Correction]] = list
    ) -> list[Correction]:
        """Take back an action, by default the latest, and return its corrections.

        `complete` fills in whatever the others mean only in the light of that action.
        """
        with self._lock:
            log = self.log()
            undone, holding = _taken_out(complete(log.holding), action)
            if undone:
                self._write(replace(log, holding=holding, undone=[*log.undone, *undone]))
        return undone

    def redo(self, action: int | None = None) -> list[Correction]:
        """Put an undone action, by default the latest, back in its place, and return its corrections."""
        with self._lock:
            log = self.log()
            redone, undone = _taken_out(log.undone, action)
            if redone:
                place = sum(one.action < redone[0].action for one in log.holding)
                self._write(replace(log, holding=[*log.holding[:place], *redone, *log.holding[place:]], undone=undone))
        return redone

    def log(self) -> Log:
        if not self.path.exists():
            return Log()
        text, (known, log) = read_text(self.path, max_bytes=MAX_BYTES), _latest.get(self.path.name, (None, Log()))
        if text != known:
            log = self._parsed(text)
            _latest[self.path.name] = text, log
        return Log(list(log.holding), list(log.undone), log.last_action)

    def _parsed(self, text: str) -> Log:
        log, where = Log(), ""
        try:
            content = json.loads(text)
            refuse_newer_format(self.path, int(content["format"]), FORMAT)
            last, samples = int(content.get("last_action", 0)), dict(content.get("samples", {}))
            parts = (content["corrections"], log.holding, ""), (content.get("undone", []), log.undone, "undone ")
            for entries, corrections, state in parts:
                for number, entry in enumerate(entries, 1):
                    where = f"{state}correction {number}: "
                    entry |= {"kind": str(entry["kind"]).strip().lower()}
                    entry["samples"] = samples.get(entry.get("video"), ())
                    corrections.append(_checked(msgspec.convert(entry, Correction, strict=False)))
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(self.path, f"cannot be read ({where}{cause}); mend it or move it away") from error
        return replace(log, last_action=max([last, *(one.action for one in (*log.holding, *log.undone))]))

    def _write(self, log: Log) -> None:
        samples = {one.video: one.samples for one in (*log.undone, *log.holding) if one.samples}
        videos = ",\n".join(f"  {json.dumps(video)}: {json.dumps(faces)}" for video, faces in samples.items())
        holding, undone = (",\n".join(map(_line, part)) for part in (log.holding, log.undone))
        text = (
            f'{{"format": {FORMAT}, "last_action": {log.last_action}, "corrections": [\n{holding}\n], '
            f'"undone": [\n{undone}\n], "samples": {{\n{videos}\n}}}}\n'
        )
        write_text(self.path, text, advice="The new file has its corrections too")
        # Reading gives every correction its video's samples.
        if all(bool(one.samples) == (one.video in samples) for one in (*log.undone, *log.holding)):
            _latest[self.path.name] = text, log


def by_video(corrections: Iterable[Correction]) -> defaultdict[str, dict[int, Correction]]:
    """By each video's digest, those that concern it under their numbers."""
    groups = defaultdict[str, dict[int, Correction]](dict)
    for number, correction in enumerate(corrections):
        groups[correction.video][number] = correction
    return groups


def _taken_out(corrections: list[Correction], action: int | None) -> tuple[list[Correction], list[Correction]]:
    """Those of one action, by default the last, and the rest."""
    action = corrections[-1].action if action is None and corrections else action
    return [one for one in corrections if one.action == action], [one for one in corrections if one.action != action]


@lru_cache(2**17)
def _line(correction: Correction) -> str:
    entry = {key: value for key, value in vars(correction).items() if value and key != "samples"}
    return f"  {json.dumps(entry, ensure_ascii=False)}"


def _checked(correction: Correction) -> Correction:
    needed = _NEEDED.get(correction.kind, ("places",))
    if missing := [name for name in needed if not getattr(correction, name)]:
        raise ValueError(f"a {correction.kind} correction needs its {missing[0]}")
    if not (correction.video or (correction.episode and correction.duration)):
        raise ValueError("it needs its video, or its episode and duration")
    if not math.isfinite(sum(map(sum, correction.places))):
        raise ValueError("places must be numbers")
    if any(len(sample) != _SAMPLE_LENGTH for sample in correction.samples):
        raise ValueError(f"each sample of its video needs {_SAMPLE_LENGTH} numbers")
    if correction.span and not -math.inf < correction.span[0] <= correction.span[1] < math.inf:
        raise ValueError("a span must be a start and a later end")
    return correction
