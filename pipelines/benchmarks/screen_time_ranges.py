"""Whether the range for each character's seconds covers the truth.

Usage: python pipelines/benchmarks/screen_time_ranges.py DATA RUNS

RUNS holds the results of `facetracks run DATA/NAME --out RUNS/NAME` for drama, sitcom and scenes. The truth leaves some
tracks out, so the ranges are computed from the tracks that it has. Each moment of a track truly shows the person of
its nearest sample, and each sample that has no box adds its own time.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import mean

import numpy as np

import facetracks
from facetracks.analysis.presence_table import presence_table
from facetracks.analysis.tally import Tally
from facetracks.analysis.truth import MISSED, match_samples, pair_truth, read_named_boxes
from facetracks.core.nouns import NOT_A_FACE, UNKNOWN
from facetracks.core.spans import Span, spans_by_name, total_seconds
from facetracks.store.results import EpisodeResult, ShowResult
from facetracks.text.names import name_key

TRUTH_FOLDERS = {"drama": "truth", "sitcom": "truth", "scenes": "scenes-truth"}
NOT_CAST = {UNKNOWN, name_key(NOT_A_FACE)}


def compare(show: ShowResult, episode: EpisodeResult, path: Path) -> list[tuple[float, ...]]:
    """For each character: the true seconds, those of them without a box, the figure, and its range."""
    truth, faces = read_named_boxes(path, is_truth=True), list(episode.faces())
    rows = match_samples(truth, np.array([face.time for face in faces]), np.array([face[2:6] for face in faces]))
    step = float(np.median(np.diff(truth.time)[np.diff(truth.track) == 0]))
    samples: dict[str, list[tuple[float, str]]] = defaultdict(list)
    missed: dict[str, float] = defaultdict(float)
    for row, name in zip(rows.tolist(), (name_key(truth.names[n]) for n in truth.name), strict=True):
        if row == MISSED:
            missed[name] += step
        else:
            samples[faces[row].track].append((faces[row].time, name))
    tracks, true = [track for track in episode.tracks if track.id in samples], missed.copy()
    pieces: list[tuple[str, Span]] = []
    for track in tracks:
        times, names = zip(*sorted(samples[track.id]), strict=True)
        pieces += zip(names, pairwise([track.start, *map(mean, pairwise(times)), track.end]), strict=True)
    for name, spans in spans_by_name(pieces).items():
        true[name] += total_seconds(spans)

    part = replace(episode, tracks=tracks)
    characters = Tally(presence_table(show, part)).presence({}).characters
    given = {
        name_key(name): (one.screen_seconds or 0, one.screen_seconds_low or 0, one.screen_seconds_high)
        for name, one in characters.items()
        if one.screen_seconds_high is not None
    }
    found: list[tuple[float, ...]] = []
    for name in sorted({*true, *given} - NOT_CAST):
        seconds, low, high = given.get(name, (0, 0, 0))  # Somebody who has no row is a miss.
        if true[name] or seconds:
            found.append((true[name], missed[name], seconds, low, high))
            if not covers(true[name], low, high):
                print(
                    f"Outside: {episode.name}, {name}, {true[name]:.1f} s against {low:.1f} to {high:.1f}",
                    file=sys.stderr,
                )
    return found


def covers(true: float, low: float, high: float) -> bool:
    return low - 1e-6 <= true <= high + 1e-6


def main(data: Path, runs: Path) -> None:
    print(
        "| Footage | Characters | Within the range | The figure alone, within 1% | Median width | Time without a box |"
    )
    for name, folder in TRUTH_FOLDERS.items():
        result = facetracks.load(runs / name)
        files, _ = pair_truth(data / folder, [episode.name for episode in result.episodes])
        episodes = [(show, one, files[one.name]) for show in result.shows for one in show.episodes if one.name in files]
        true, missed, seconds, low, high = np.array([row for episode in episodes for row in compare(*episode)]).T
        within, exact = sum(map(covers, true, low, high)), (abs(seconds - true) <= true / 100).sum()
        width = np.median((high - low) / np.maximum(true, 1e-9))
        print(f"| {name} | {len(true)} | {within} | {exact} | {width:.0%} | {missed.sum() / true.sum():.1%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
