"""Time and memory to name a simulated show from stored descriptors, at one size and at ten times that.

Usage: python pipelines/benchmarks/naming_scale.py [TRACKS]
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from simulated_show import simulate_cast, simulate_episode

import facetracks
from facetracks.store.record import EpisodeRecord, RunRecord, ShowRecord, VideoInfo, speech_to_json
from facetracks.store.stages import Store

CHARACTERS, TRACKS_PER_EPISODE = 200, 1000


def store_show(out: Path, track_count: int) -> np.ndarray:
    store, cast, records, truth = Store(out), simulate_cast(CHARACTERS), [], []
    for number in range(track_count // TRACKS_PER_EPISODE):
        episode = simulate_episode(cast, TRACKS_PER_EPISODE, number)
        store.save(f"footage-{number}", episode.features)
        store.save_json(f"script-{number}", speech_to_json(episode.speech))
        video_info = VideoInfo(
            f"footage-{number}", str(number), 1280, 720, 5, episode.features.duration, "", "neural", None
        )
        records.append(EpisodeRecord(facetracks.Episode(str(number), out / "none.mp4"), video_info, f"script-{number}"))
        truth.append(episode.truth)
    RunRecord(facetracks.Settings(), records, {"": ShowRecord()}).save(store)
    return np.concatenate(truth)


def name(out: Path) -> tuple[float, float, list[str]]:
    import_module("facetracks.naming.name_tracks")  # So that start-up does not flatter the ratio.
    began = time.perf_counter()
    names = [track.name for track in facetracks.load(out).tracks]
    return time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, names


if __name__ == "__main__":
    smaller, times = int(sys.argv[1]) if sys.argv[1:] else 20_000, []
    for count in (smaller, 10 * smaller):
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
            truth = store_show(Path(folder), count)
            seconds, megabytes, names = process.submit(name, Path(folder)).result()
        times.append(seconds)
        print(f"{count:,} tracks: {seconds:.1f} s, {megabytes:,.0f} MB, {np.mean(truth == names):.1%} right")
    print(f"Ten times the tracks take {times[1] / times[0]:.1f} times as long")
