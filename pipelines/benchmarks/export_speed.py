"""Processor time of each export and of rendering, as a multiple of the time that PyAV takes only to decode the videos.

Usage: python pipelines/benchmarks/export_speed.py OUT

OUT is a finished run. It is copied, not changed.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import av

import facetracks
from facetracks.output.exports import FORMATS

RENDERED_SECONDS = 60


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def decode(video: Path, end: float) -> None:
    with av.open(str(video)) as container:
        for frame in container.decode(video=0):
            if (frame.time or 0) >= end:
                break


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        result = facetracks.load(shutil.copytree(sys.argv[1], Path(folder, "out")))
        first = result.episodes[0]
        result = replace(result, shows=[replace(result.shows[0], episodes=[first])])
        whole = seconds(partial(decode, first.episode.video, first.record.video_info.duration))
        print(f"{first.name}: decoding takes {whole:.1f} s")
        for name in (*FORMATS, "crops"):
            print(f"{name:8}{seconds(partial(facetracks.export, result, name)) / whole:7.3f} times decoding")
        part = seconds(partial(decode, first.episode.video, RENDERED_SECONDS))
        rendering = seconds(partial(facetracks.render, result, end=RENDERED_SECONDS))
        print(
            f"{'render':8}{rendering / part:7.3f} times decoding, {RENDERED_SECONDS / rendering:.1f} x real time a core"
        )
