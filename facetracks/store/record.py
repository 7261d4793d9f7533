"""The record of what OUT holds: its episodes, and the stored stages that make up their result."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from facetracks.core.errors import FacetracksError, InputError, log, refuse_newer_format
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Episode, Speech
from facetracks.core.settings import Settings, VisionSettings
from facetracks.core.verdicts import Verdict
from facetracks.files.atomic import mark_input, replacing_private
from facetracks.store.stages import Store

FORMAT = 3
RECORD_FILE = "run.json"
_NAMING_1 = {  # The defaults of the release that wrote format 1.
    "metric": "gmml",
    "kernel": "linear",
    "mu": 0.2,
    "gamma": 1.0,
    "eta": 1.0,
    "weight_decay": 0.002,
    "label_noise": 0.1,
    "classifier_weight": 0.5,
    "min_confidence": 0.6,
}


@dataclass(frozen=True)
class VideoInfo:
    """What is known of a video without opening its stored features."""

    features_key: str
    digest: str  # Of the video's content.
    width: int
    height: int
    fps: float
    duration: float
    damage: str
    descriptor_kind: str
    sound_stream: int | None
    arithmetic: str = ""

    @classmethod
    def of(cls, features: EpisodeFeatures, key: str, digest: str, sound_stream: int | None) -> "VideoInfo":
        facts = {fact.name: getattr(features, fact.name) for fact in fields(cls) if hasattr(features, fact.name)}
        return cls(key, digest, sound_stream=sound_stream, **facts)

    def features(self, store: Store) -> EpisodeFeatures:
        return store.required(store.load(self.features_key, EpisodeFeatures))


@dataclass(frozen=True)
class EpisodeRecord:
    episode: Episode
    video_info: VideoInfo
    script_key: str
    matched_share: float | None = None  # Of the subtitles' words that the transcript has too.
    time_correction: str = ""  # What was done to bring the subtitles onto the video; empty if nothing.
    warnings: tuple[str, ...] = ()
    text_fit: Verdict | None = None  # None without usable subtitles, and in the results of format 1.
    misfit: str = ""  # What does not fit the video, and the likely cause.
    lips_miss_lines: bool = False  # The speaking network finds nobody saying the lines, as in some dubs.
    voices_key: str = ""  # Empty if no voices were described.
    recognised: bool = False  # The lines were recognised from the sound, and come from no subtitles.
    vision: VisionSettings = field(default_factory=VisionSettings)  # Those of the run that found its tracks.

    def speech(self, store: Store) -> list[Speech]:
        return [Speech(*row) for row in store.required(store.load_json(self.script_key))]


@dataclass(frozen=True)
class GivenLink:
    """One of the user's must-links or cannot-links. A track is its episode's `features_key` and its number there."""

    a: tuple[str, int]
    b: tuple[str, int]
    same: bool


@dataclass(frozen=True)
class ShowRecord:
    example_keys: tuple[str, ...] = ()  # Faces from photos and saved casts.
    merges: tuple[str, ...] = ()  # The spellings of names that were made one, for people to read.
    notes: tuple[str, ...] = ()
    cast_list: dict[str, str] = field(default_factory=dict)  # `CastList.names`, for names from the dialogue.
    ignored: tuple[str, ...] = ()
    attributes: dict[str, dict[str, str]] = field(default_factory=dict)  # `CastList.attributes`.
    links: tuple[GivenLink, ...] = ()
    saved_casts: dict[str, str] = field(default_factory=dict)  # The stage that holds each, by its file.


@dataclass(frozen=True)
class RunRecord:
    settings: Settings  # Of the last run. Its `naming` holds for all episodes.
    episodes: list[EpisodeRecord]
    shows: dict[str, ShowRecord]
    problems: list[InputError] = field(default_factory=list)

    def save(self, store: Store) -> None:
        content = {"format": FORMAT, "out": store.out, **asdict(replace(self, problems=[]))}
        content["problems"] = [problem.args for problem in self.problems]
        with replacing_private(store.folder / RECORD_FILE) as partial:
            partial.write_text(json.dumps(content, indent=1, default=str))

    def episodes_called(self, names: Iterable[str]) -> list[EpisodeRecord]:
        """By their own name, that of a folder above them, or their show's."""
        found: dict[str, EpisodeRecord] = {}
        for name in names:
            own = [one for one in self.episodes if Path(one.episode.name) == Path(name)]
            own = own or [one for one in self.episodes if Path(name) in Path(one.episode.name).parents[:-1]]
            if not (own := own or [one for one in self.episodes if one.episode.show == name]):
                known = [*self.shows, *(one.episode.name for one in self.episodes)]
                nearest = ", ".join(map(repr, get_close_matches(name, known, 5, 0)))
                raise FacetracksError(f"No episode, folder or show is called {name!r}; the nearest are {nearest}")
            found |= {one.episode.name: one for one in own}
        return list(found.values())

    def without(self, dropped: Iterable[EpisodeRecord]) -> "RunRecord":
        names = {record.episode.name for record in dropped}
        episodes = [record for record in self.episodes if record.episode.name not in names]
        shows = {one.episode.show: self.shows[one.episode.show] for one in episodes}
        return RunRecord(self.settings, episodes, shows, self.problems_of(episodes))

    def problems_of(self, records: Iterable[EpisodeRecord]) -> list[InputError]:
        files = {path for record in records for path in record.episode.files}
        return [problem for problem in self.problems if problem.path in files]

    def mark_inputs(self, out: Path) -> None:
        """Protect the inputs that lie in OUT, as after `run Film --out .`, under the paths by which OUT knows them."""
        folders = {folder.resolve(): folder for folder in (out, *(out / one.episode.name for one in self.episodes))}
        for path in (path.parent.resolve() / path.name for one in self.episodes for path in one.episode.files):
            if known := next((folder for folder in path.parents if folder in folders), None):
                mark_input(folders[known] / path.relative_to(known))

    @classmethod
    def load(cls, store: Store) -> "RunRecord":
        path = store.folder / RECORD_FILE
        if not path.is_file():
            above = next((out for out in store.out.parents if (Store(out).folder / RECORD_FILE).is_file()), None)
            advice = f"it is inside {above}, which does" if above else "`facetracks run PATH --out OUT` makes one"
            raise InputError(store.out, f"holds no finished run; {advice}")
        try:
            content = json.loads(path.read_bytes())
            refuse_newer_format(store.out, content["format"], FORMAT)
            if content["format"] == 1:
                _migrate_from_format_1(content)
            if content["format"] < 3:
                for entry in content["episodes"]:
                    entry["vision"] = content["settings"]["vision"]
            run, old_out = msgspec.convert(content, cls, dec_hook=_decode), Path(content["out"])
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError, AttributeError, FacetracksError) as error:
            raise _Damaged(path, "is damaged; `facetracks run` of each show mends it, without decoding") from error
        return replace(run, episodes=[_relocated(record, old_out, store.out) for record in run.episodes])

    @classmethod
    def held_in(cls, store: Store) -> "RunRecord":
        """For a run to add to. Empty if OUT is new, or its record is damaged."""
        try:
            if (store.folder / RECORD_FILE).exists():
                return cls.load(store)
        except _Damaged as error:
            log.warning("%s", error)
        return cls(Settings(), [], {})


class _Damaged(InputError):
    pass


def _decode(kind: type, value: Any) -> Any:
    """The two types that msgspec does not know: paths and problems."""
    return InputError(*value) if kind is InputError else Path(value)


def _migrate_from_format_1(content: dict[str, Any]) -> None:
    for entry in content["episodes"]:
        entry["video_info"] = entry.pop("watched")
        entry["video_info"]["features_key"] = entry["video_info"].pop("footage_key")
    # A setting that the user did not change takes today's default.
    naming = content["settings"]["naming"]
    content["settings"]["naming"] = {name: value for name, value in naming.items() if value != _NAMING_1.get(name)}


def _relocated(record: EpisodeRecord, old_out: Path, out: Path) -> EpisodeRecord:
    """Follows a library that has moved together with its results."""
    if old_out == out or record.episode.video.exists():
        return record

    def follow(path: Path) -> Path:
        return Path(os.path.normpath(out / os.path.relpath(path, old_out)))

    moved: dict[str, Any] = {
        name: follow(value) for name, value in asdict(record.episode).items() if isinstance(value, Path)
    }
    moved["later_transcripts"] = tuple(map(follow, record.episode.later_transcripts))
    return replace(record, episode=replace(record.episode, **moved)) if moved["video"].exists() else record


def speech_to_json(speech: list[Speech]) -> list[list[Any]]:
    return [[line.start, line.end, line.speaker, line.text, line.kind, line.scene] for line in speech]
