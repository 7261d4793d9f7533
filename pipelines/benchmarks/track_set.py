"""Name the face tracks of Tapaswi, Bäuml and Stiefelhagen, which come without video, and score them.

The set has no descriptors, so they are SIMULATED from its truth: a direction for each person, and noise for each track.
Boxes, lip motion, threads and speech are real. The scores show what those give at a known quality of descriptor; they
say nothing of any face network. With real descriptors, save them as each `.boxes.npy` instead.
"""

import argparse
import shutil
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pysubs2

import facetracks
from facetracks.core.arrays import unit
from facetracks.files.tables import read_table

LENGTH = 128
FIGURES = ("tracks", "track_accuracy", "name_precision", "calibration_error")
COSINES = (0.7, 0.5, 0.35, 0.0)  # Between a track and its person's direction.


def lay_out(source: Path, stem: Path) -> None:
    """An episode as facetracks reads it: the boxes as they are, and the speech as subtitles that name their actors."""
    shutil.copyfile(source / "tracks.csv", f"{stem}.boxes.csv")
    shutil.copyfile(source / "truth.csv", f"{stem}.truth.csv")
    speech, subtitles = read_table(source / "speech.csv", ("start", "end", "speaker", "text")), pysubs2.SSAFile()
    times = (np.round(speech.numbers(column) * 1000).astype(int).tolist() for column in ("start", "end"))
    for start, end, speaker, text in zip(*times, speech.text("speaker"), speech.text("text"), strict=True):
        subtitles.append(pysubs2.SSAEvent(start, end, text, name=speaker))
    subtitles.save(f"{stem}.ass")


def read_truth(source: Path) -> dict[str, str]:
    table = read_table(source / "truth.csv", ("track", "name"))
    return dict(zip(table.text("track"), table.text("name"), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, help="a folder for each episode, with tracks.csv, speech.csv and truth.csv")
    parser.add_argument("work", type=Path, help="a new folder")
    options = parser.parse_args()

    (folder := options.work / "tracks").mkdir(parents=True)
    truth = {source.name: read_truth(source) for source in sorted(options.kit.iterdir())}
    for name in truth:
        lay_out(options.kit / name, folder / name)
    for cosine in COSINES:
        rng = np.random.default_rng(0)
        directions: dict[str, np.ndarray] = defaultdict(lambda rng=rng: unit(rng.normal(size=LENGTH)))  # type: ignore[misc]
        for name, person in truth.items():
            # Each track of `unknown` is another stranger.
            own = (directions[f"{name} {track}" if who == "unknown" else who] for track, who in person.items())
            noise = np.sqrt(1 - cosine**2) * unit(rng.normal(size=(len(person), LENGTH)))
            vectors = dict(zip(person, (cosine * np.array(list(own)) + noise).astype(np.float16), strict=True))
            tracks = read_table(folder / f"{name}.boxes.csv", ("track",)).text("track")
            np.save(folder / f"{name}.boxes.npy", [vectors[track] for track in tracks])
        began = time.process_time()
        result = facetracks.identify(folder, options.work / "out")
        print(f"cosine {cosine}: {time.process_time() - began:.1f} s of processor time")
        for problem in result.problems:
            print(problem)
        for show in result.shows:
            scores = facetracks.evaluate(result, [folder / f"{one.name}.truth.csv" for one in show.episodes]).figures
            print(f"cosine {cosine}, {show.name}:", *(f"{figure} {scores[figure]:g}" for figure in FIGURES), sep="  ")


if __name__ == "__main__":
    main()
