"""The time that voices add to a run with subtitles only, beside the time that decoding its videos takes.

Usage: python pipelines/benchmarks/voices_speed.py FOLDER --models DIR

Decoding is the run's first stage, which reads the frames and finds the tracks. Reading the frames alone is timed too.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import av

import facetracks
from facetracks.core.progress import Progress


def stage_seconds(folder: Path, out: Path, models: Path) -> Counter[str]:
    """Each stage lasts until another reports."""
    seconds, stage, since = Counter[str](), "starting", time.perf_counter()

    def listen(news: Progress) -> None:
        nonlocal stage, since
        seconds[stage] += -since + (since := time.perf_counter())  # type: ignore[assignment]
        stage = news.stage

    facetracks.identify(folder, out, models=models, progress=listen)
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", type=Path, required=True)
    options = parser.parse_args()
    episodes = facetracks.find_episodes(options.folder).episodes
    with tempfile.TemporaryDirectory() as scratch:
        (plain := Path(scratch) / "show").mkdir()
        for path in {path for episode in episodes for path in (episode.video, episode.subtitles) if path}:
            (plain / path.name).symlink_to(path.absolute())
        seconds = stage_seconds(plain, Path(scratch) / "out", options.models)
    began = time.perf_counter()
    for episode in episodes:
        with av.open(str(episode.video)) as container:
            container.streams.video[0].thread_type = "AUTO"
            sum(1 for _ in container.decode(video=0))
    frames, voices, decoding = time.perf_counter() - began, seconds["listening"], seconds["watching"]
    print(f"Voices take {voices:.1f} s: {voices / decoding:.2f} times decoding ({decoding:.1f} s),")
    print(f"and {voices / frames:.2f} times reading the frames alone ({frames:.1f} s)")
