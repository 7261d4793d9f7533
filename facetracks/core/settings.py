"""Every choice and tuned constant that a user may change, and the TOML file that changes them."""

import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.text_files import read_text


def _between(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": msgspec.Meta(ge=low, le=high)})


class _Checked:
    """Refuses values of the wrong type or out of range, whether they come from a file or from Python."""

    def __post_init__(self) -> None:
        for option in fields(self):  # type: ignore[arg-type]
            value = given = getattr(self, option.name)
            if isinstance(given, str | float):  # msgspec takes no subclasses, such as NumPy's.
                value = given.strip().lower() if isinstance(given, str) else float(given)
            kind: Any = Annotated[option.type, option.metadata.get("range")]
            try:
                object.__setattr__(self, option.name, msgspec.convert(value, kind))
            except msgspec.ValidationError as error:
                choices = get_origin(option.type) is Literal and f"Expected one of {', '.join(get_args(option.type))}"
                raise FacetracksError(f"{option.name} cannot be {given!r}. {choices or error}") from None


@dataclass(frozen=True)
class VisionSettings(_Checked):
    """Changing any of these decodes the videos again."""

    front_end: Literal["neural", "classic"] = "neural"
    # The classic front end, and video without sound, always use lips.
    speaking: Literal["network", "lips"] = "network"
    # The part of each video to look at, in seconds.
    start: float = _between(0.0, 0, 86400)
    end: Annotated[float, msgspec.Meta(ge=0, le=86400)] | None = None
    # A number from 1 or a language; by default the track in the subtitles' language.
    sound_track: int | str | None = None
    # The longer side of the picture that faces are sought in. Larger finds smaller faces, more slowly.
    detection_pixels: int = _between(512, 128, 1920)
    # Time between detections while little moves. Shorter finds briefer faces, more slowly.
    detection_seconds: float = _between(0.5, 0.01, 1)
    # A face hidden for longer than this starts a new track.
    occlusion_seconds: float = _between(1.2, 0, 5)
    # Time between the first descriptors of a track. Shorter names hard tracks better, more slowly.
    view_seconds: float = _between(0.2, 0.05, 10)
    # Of each stretch of a track, the speaking network scores one window. More labels more tracks, more slowly.
    speaking_stretch_seconds: float = _between(4.0, 0.5, 20)
    speaking_window_seconds: float = _between(1.0, 0.5, 20)
    # The side of the faces that the speaking network sees. It was trained on 112, which takes three times as long.
    speaking_pixels: int = _between(64, 32, 112)
    # Integer and half-precision arithmetic where the processor has them. Twice as fast; descriptors differ slightly.
    int8: bool = True
    bf16: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.end is not None and self.end <= self.start:
            raise FacetracksError(f"end ({self.end:g} s) must come after start ({self.start:g} s)")

    @property
    def uses_speaking_network(self) -> bool:
        return self.front_end == "neural" and self.speaking == "network"


@dataclass(frozen=True)
class NamingSettings(_Checked):
    """Changing these names the stored tracks again."""

    metric: Literal["none", "mmc", "gmml", "lmnn", "itml", "ldml", "kissme"] = "gmml"
    # Two steps before the loss: join firmly linked tracks, and start prototypes from clusters rather than labels alone.
    pooling: bool = True
    clustering: bool = True
    # The weights of an unlabelled track, a cannot-link and a must-link in the loss, beside a labelled track's.
    mu: float = _between(0.2, 0, 1000)
    gamma: float = _between(1.0, 0, 1000)
    eta: float = _between(1.0, 0, 1000)
    # Steps of L-BFGS. At 0 the starting prototypes decide.
    max_iterations: int = _between(25, 0, 10_000)
    # The share of weak labels expected to be wrong. Higher makes a name that rests on few lines less sure.
    label_noise: float = _between(0.1, 0, 0.9)
    # Above 0, the 2013 paper's kernel classifier adds its scores to the prototypes'. Higher decay smooths it.
    classifier_weight: float = _between(0.0, 0, 100)
    kernel: Literal["linear", "poly", "rbf"] = "linear"
    weight_decay: float = _between(0.002, 0, 1000)
    # A name less likely than this becomes unknown. Higher gives fewer and surer names.
    min_confidence: float = _between(0.6, 0, 1)


@dataclass(frozen=True)
class Settings:
    vision: VisionSettings = VisionSettings()
    naming: NamingSettings = NamingSettings()

    @classmethod
    def read(cls, path: Path | str) -> "Settings":
        """The defaults, changed by a TOML file with `[vision]` and `[naming]` tables."""
        try:
            return cls().changed(**tomllib.loads(read_text(Path(path))))
        except InputError:
            raise
        except tomllib.TOMLDecodeError as error:
            raise InputError(path, f"is not valid TOML: {error}") from error
        except FacetracksError as error:
            raise InputError(path, str(error)) from error

    def changed(self, /, **tables: dict[str, Any]) -> "Settings":
        """A copy with other values: `settings.changed(naming={"metric": "kissme"})`."""
        sections = {section.name: getattr(self, section.name) for section in fields(self)}
        for name, values in tables.items():
            if name.lower() not in sections or not isinstance(values, dict):
                raise FacetracksError(f"settings go in the tables [vision] and [naming], and {name!r} is neither")
            section = sections[name.lower()]
            known = [option.name for option in fields(section)]
            values = {key.lower().replace("-", "_"): value for key, value in values.items()}
            if strange := sorted(set(values) - set(known)):
                raise FacetracksError(f"[{name}] has no setting {strange[0]!r}; it has {', '.join(known)}")
            sections[name.lower()] = replace(section, **values)
        return Settings(**sections)
