"""Fit the weights that tell faces from backs of heads and from things, and report them on videos left out of the fit.

Usage: python pipelines/fit_track_kinds.py DATA [--write]

DATA holds the videos, the networks in models/, and <video>.truth.csv files, whose names are faces or `not a face`.
track_kinds.csv adds model-made labels for tracks that the truth leaves out. The videos in DATA/scenes are also used
darkened, so that darkness does not count against a face.
"""

import argparse
import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import av
import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from facetracks.core.arrays import interpolate, overlaps
from facetracks.core.settings import VisionSettings
from facetracks.vision import track_weights
from facetracks.vision.joining import RawTrack
from facetracks.vision.judging import MAX_THING_PROBABILITY, Weights, thing_and_face_probabilities, track_cues
from facetracks.vision.watch import Watcher

KINDS = FACE, BACK_OF_HEAD, THING = "face", "back of a head", "not a face"
THING_WEIGHT = 2.0  # A kept thing can take a name, while the faces that resemble things are too blurred for one.
WEIGHT_DECAY = 1.0  # On standardised cues.
MIN_OVERLAP = 0.3
DARK_LEVELS = (255 * 0.35 * (np.arange(256) / 255) ** 1.3).round().astype(np.uint8)
HEADER = '''"""Each cue's weight for a thing, and for the back of a head. Written by pipelines/fit_track_kinds.py."""

WEIGHTS: dict[str, tuple[float, float]] = {
'''

Label = tuple[float, np.ndarray, str]  # Time, box and kind.


@dataclass(frozen=True)
class Example:
    video: str
    dark: bool
    kind: str
    seconds: float
    cues: dict[str, float]


def read_labels(data: Path) -> dict[str, list[Label]]:
    labels: dict[str, list[Label]] = {}
    for path in [*sorted(data.glob("*/*.truth.csv")), Path(__file__).with_name("track_kinds.csv")]:
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if row.get("name") == "unknown" and path.parent.name == "scenes-truth":
                    continue  # Some are figures that never move, which would teach that a lamp is a face.
                kind = row.get("kind") or (THING if row["name"] == THING else FACE)
                label = float(row["time"]), np.array([float(row[side]) for side in "xywh"]), kind
                labels.setdefault(row.get("video") or path.name.removesuffix(".truth.csv"), []).append(label)
    return labels


def write_dark_copy(video: Path, copy: Path) -> Path:
    with av.open(video) as source, av.open(copy, "w") as target:
        original = source.streams.video[0]
        stream = target.add_stream(
            "libx264", original.average_rate, {"preset": "ultrafast", "crf": "22", "threads": "1"}
        )
        encoder, decoder = stream.codec_context, original.codec_context
        encoder.width, encoder.height = decoder.width, decoder.height
        for frame in source.decode(original):
            pixels = np.asarray(cv2.LUT(frame.to_ndarray(format="bgr24"), DARK_LEVELS), np.uint8)
            dark = av.VideoFrame.from_ndarray(pixels, format="bgr24")
            dark.pts, dark.time_base = frame.pts, frame.time_base
            target.mux(stream.encode(dark))
        target.mux(stream.encode())
    return copy


def unjudged_tracks(watcher: Watcher, video: Path) -> list[RawTrack]:
    with patch.object(watcher.front_end, "judge", return_value=[]) as judge:
        watcher.watch(video, None)
    return [track for call in judge.call_args_list for track in call.args[0]]


def kind_of(track: RawTrack, labels: list[Label]) -> str | None:
    """The commonest kind among the labels that lie on the track."""
    votes = Counter(
        kind
        for time, box, kind in labels
        if track.start - 0.01 <= time <= track.end + 0.01
        and overlaps(interpolate(np.array([time]), track.times, track.boxes)[0], box) >= MIN_OVERLAP
    )
    return max(votes, key=votes.__getitem__, default=None)


def labelled(tracks: list[RawTrack], labels: list[Label], video: str, dark: bool) -> list[Example]:
    kinds = [(track, kind_of(track, labels)) for track in tracks]
    return [Example(video, dark, kind, track.end - track.start, track_cues(track)) for track, kind in kinds if kind]


def read_examples(data: Path) -> list[Example]:
    watcher, examples = Watcher(VisionSettings(bf16=False), data / "models"), []
    with TemporaryDirectory() as folder:
        for name, labels in sorted(read_labels(data).items()):
            video = next(data.rglob(f"{name}.mp4"))
            examples += labelled(unjudged_tracks(watcher, video), labels, name, False)
            if video.is_relative_to(data / "scenes"):
                copy = write_dark_copy(video, Path(folder) / video.name)
                examples += labelled(unjudged_tracks(watcher, copy), labels, name, True)
    return examples


def fit_one(examples: list[Example], kind: str, kind_weight: float = 1.0) -> np.ndarray:
    """The constant and each cue's weight in the log-odds of `kind`. Long tracks count more, as they do in results."""
    cues = np.array([list(example.cues.values()) for example in examples])
    mean, spread = cues.mean(axis=0), cues.std(axis=0)
    is_kind = np.array([example.kind == kind for example in examples])
    counts = np.sqrt([example.seconds + 0.2 for example in examples]) * np.where(is_kind, kind_weight, 1)
    model = LogisticRegression(C=1 / WEIGHT_DECAY, solver="newton-cholesky")
    model.fit((cues - mean) / spread, is_kind, counts)
    slopes = model.coef_[0] / spread
    return np.append(model.intercept_[0] - slopes @ mean, slopes).round(3)


def fit(examples: list[Example]) -> Weights:
    thing = fit_one(examples, THING, THING_WEIGHT)
    back_of_head = fit_one([example for example in examples if example.kind != THING], BACK_OF_HEAD)
    names = "constant", *examples[0].cues
    return {name: (float(a), float(b)) for name, a, b in zip(names, thing, back_of_head, strict=True)}


def cross_validate(examples: list[Example]) -> np.ndarray:
    """Each example's probabilities, by weights that saw nothing of its video."""
    fits = {video: fit([e for e in examples if e.video != video]) for video in {e.video for e in examples}}
    return np.array([thing_and_face_probabilities(example.cues, fits[example.video]) for example in examples])


def report(examples: list[Example]) -> None:
    thing, face = cross_validate(examples).T
    dropped, doubted = thing > MAX_THING_PROBABILITY, face < 0.5
    seconds = np.array([example.seconds for example in examples])
    for dark in (False, True):
        for kind in KINDS:
            own = np.array([(example.dark, example.kind) == (dark, kind) for example in examples])
            print(
                f"{kind}{', darkened' * dark}: {own.sum()} tracks, {(own & dropped).sum()} dropped"
                f" ({seconds[own & dropped].sum() / seconds[own].sum():.1%} of their time),"
                f" {(own & doubted & ~dropped).sum()} more with a face probability under 0.5"
            )


def write_weights(weights: Weights) -> None:
    rows = "".join(f'    "{name}": {values},\n' for name, values in weights.items())
    Path(track_weights.__file__).write_text(HEADER + rows + "}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights by a fit to all videos")
    arguments = parser.parse_args()
    examples = read_examples(arguments.data)
    report(examples)
    if arguments.write:
        write_weights(fit(examples))


if __name__ == "__main__":
    main()
