"""The record of a run: which stored stages make up its result."""

import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from facetracks.core.errors import FacetracksError, InputError, refuse_newer_format
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Episode, Speech
from facetracks.core.settings import Settings
from facetracks.files.atomic import write_text
from facetracks.store.stages import Store

FORMAT = 1
_PATH_FIELDS = ("video", "subtitles", "transcript", "boxes", "cast_list", "cast_photos")


@dataclass(frozen=True)
class VideoInfo:
    """What is known of a video without opening its stored footage."""

    features_key: str
    digest: str  # Of the video's content.
    width: int
    height: int
    fps: float
    duration: float
    damage: str
    descriptor_kind: str
    sound_stream: int | None

    def features(self, store: Store) -> EpisodeFeatures:
        return store.required(store.load(self.features_key, EpisodeFeatures))


@dataclass(frozen=True)
class EpisodeRecord:
    episode: Episode
    video_info: VideoInfo
    script_key: str
    matched_share: float | None = None  # Of the subtitles' words that the transcript has too.
    time_correction: str = ""  # What was done to bring the subtitles onto the sound; empty if nothing.
    warnings: tuple[str, ...] = ()

    def speech(self, store: Store) -> list[Speech]:
        return speech_from_json(store.required(store.load_json(self.script_key)))


@dataclass(frozen=True)
class ShowRecord:
    example_keys: tuple[str, ...] = ()  # Faces from photos and saved casts.
    merges: tuple[str, ...] = ()  # The spellings of names that were made one, for people to read.


@dataclass(frozen=True)
class RunRecord:
    settings: Settings
    episodes: list[EpisodeRecord]
    shows: dict[str, ShowRecord]
    problems: list[InputError] = field(default_factory=list)

    def save(self, store: Store) -> None:
        content = {
            "format": FORMAT,
            "out": str(store.out),
            "settings": asdict(self.settings),
            "episodes": [asdict(record) for record in self.episodes],
            "shows": {name: asdict(show) for name, show in self.shows.items()},
            "problems": [(problem.path, problem.cause) for problem in self.problems],
        }
        write_text(store.folder / "run.json", json.dumps(content, indent=1, default=str))

    @classmethod
    def load(cls, store: Store) -> "RunRecord":
        path = store.folder / "run.json"
        if not path.is_file():
            raise InputError(store.out, "holds no finished run; `facetracks run PATH --out OUT` makes one")
        try:
            content = json.loads(path.read_bytes())
            refuse_newer_format(store.out, content["format"], FORMAT)
            return cls(
                Settings().changed(**content["settings"]),
                [_episode_record(entry, Path(content["out"]), store.out) for entry in content["episodes"]],
                {name: ShowRecord(**_with_tuples(show)) for name, show in content["shows"].items()},
                [InputError(*problem) for problem in content["problems"]],
            )
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError, FacetracksError) as error:
            raise InputError(path, "is damaged; the same `facetracks run` writes it again, without decoding") from error


def _with_tuples(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}


def _episode_record(entry: dict[str, Any], old_out: Path, out: Path) -> EpisodeRecord:
    episode = Episode(**_with_tuples(entry["episode"]))
    paths: dict[str, Any] = {name: Path(value) for name in _PATH_FIELDS if (value := getattr(episode, name))}
    if old_out != out and not paths["video"].exists():  # The library may have moved together with the results.
        paths = {name: Path(os.path.normpath(out / os.path.relpath(path, old_out))) for name, path in paths.items()}
    parts: dict[str, Any] = {"episode": replace(episode, **paths), "video_info": VideoInfo(**entry["video_info"])}
    return EpisodeRecord(**_with_tuples(entry) | parts)


def speech_to_json(speech: list[Speech]) -> list[list[Any]]:
    return [[line.start, line.end, line.speaker, line.text, line.kind, line.scene] for line in speech]


def speech_from_json(rows: list[list[Any]]) -> list[Speech]:
    return [Speech(*row) for row in rows]
