"""Speed, memory and word errors of speech recognition on the drama, and memory on a video four times as long.

Usage: python pipelines/benchmarks/recognition.py DATA MODELS [CORES]

MODELS is a folder that `facetracks models --speech` has filled. Each video is recognised by one fresh worker, which
has all the cores (2 by default), as a single video's is. Times include loading the networks.
"""

import math
import resource
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import av
from rapidfuzz.distance import Levenshtein

from facetracks.execution.worker import Worker
from facetracks.networks.whisper_conversion import convert_whisper
from facetracks.sound.recognition import recognise_video
from facetracks.sound.whisper import Whisper
from facetracks.text import read_subtitles
from facetracks.text.words import plain_words

REPEATS = 4


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def convert(models: Path, folder: Path) -> str:
    began = time.process_time()
    convert_whisper(models, folder)
    return f"Converting, once for each run: {time.process_time() - began:.1f} CPU seconds, {peak_megabytes():.0f} MB"


def measure(video: Path, said: str, models: Path, converted: Path, cores: int) -> str:
    with av.open(video) as container:
        stream, seconds = container.streams.audio[0].index, (container.duration or 0) / av.time_base
    began, began_cpu = time.perf_counter(), time.process_time()
    words = recognise_video(video, stream, (0, math.inf), models, Whisper(models, converted, cores), lambda _: None)
    wall, cpu = time.perf_counter() - began, time.process_time() - began_cpu
    right, heard = plain_words(said), plain_words("".join(word.text for word in words))
    return (
        f"{video.name}, {seconds:.0f} s: {seconds / wall:.1f} x real time, {seconds / cpu:.1f} s for each CPU second, "
        f"{peak_megabytes():.0f} MB, {Levenshtein.distance(right, heard) / len(right):.1%} word errors"
    )


def repeat_sound(video: Path, target: Path) -> None:
    with av.open(video) as source, av.open(target, "w") as output:
        track = output.add_stream_from_template(source.streams.audio[0])
        packets = [packet for packet in source.demux(audio=0) if packet.size]
        for number, original in enumerate(packets * REPEATS):
            packet = av.Packet(bytes(original))
            packet.stream, packet.time_base = track, original.time_base
            packet.pts = packet.dts = number * (packets[1].duration or 0)
            output.mux(packet)


def main(data: Path, models: Path, cores: int) -> None:
    videos = {
        video: " ".join(cue.text for cue in read_subtitles(video.with_suffix(".en.srt")).cues)
        for video in sorted(data.glob("drama/*.mp4"))
    }
    with tempfile.TemporaryDirectory() as name:
        folder, last = Path(name), max(videos)
        repeat_sound(last, folder / "repeated.mp4")
        videos[folder / "repeated.mp4"] = " ".join([videos[last]] * REPEATS)
        with closing(Worker()) as worker:
            print(worker.call(convert, models, folder))
        for video, said in videos.items():
            with closing(Worker()) as worker:
                print(worker.call(measure, video, said, models, folder, cores), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 2)
