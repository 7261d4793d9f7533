"""Time a whole run, with nothing stored, against only decoding the same videos and against OpenCV's usual recipe.

    python pipelines/benchmarks/speed.py FOLDER --models DIR                  # the videos as they are
    python pipelines/benchmarks/speed.py FOLDER --models DIR --height 1080 --minutes 1 5 45

With --height, the folder's first episode is encoded at that size and repeated to each length, texts and all.
The processor `avx2` holds the networks to AVX2, whatever else there is; decoding keeps all instructions.
Needs the `benchmarks` extra. Prints rows of a Markdown table.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import av
import cv2
import onnx
import psutil
from speed_videos import encode_minutes, repeat

import facetracks
from facetracks.networks.downloads import SFACE, YUNET

STAGES = ("starting", "watching", "aligning", "listening", "naming", "writing")
PROCESSORS = {"best": ("", {}), "avx2": ("[vision]\nbf16 = false\n", {"ONEDNN_MAX_CPU_ISA": "AVX2"})}
THROUGH_PYTHON = """import sys, facetracks
_, _, folder, _, out, _, models, _, settings = sys.argv
facetracks.identify(folder, out, models=models, settings=facetracks.Settings.read(settings))"""


@dataclass
class Measured:
    seconds: float
    stages: Counter[str]
    worker_mb: float
    total_mb: float


def decode_only(video: Path) -> None:
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def opencv_recipe(video: Path, models: Path, scratch: Path) -> None:
    """YuNet at 640 pixels on every fourth frame, and SFace on every face found."""
    if not (scratch / SFACE.name).exists():
        sface = onnx.load(models / SFACE.name)
        del sface.graph.input[1:]  # OpenCV refuses weights that are also listed as inputs.
        onnx.save(sface, scratch / SFACE.name)
    detector = cv2.FaceDetectorYN.create(str(models / YUNET.name), "", (640, 360), 0.9)
    describer = cv2.FaceRecognizerSF.create(str(scratch / SFACE.name), "")
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for number, frame in enumerate(container.decode(video=0)):
            if number % 4 == 0:
                size = 640, round(frame.height * 640 / frame.width)
                image = frame.to_ndarray(width=size[0], height=size[1], format="bgr24")
                detector.setInputSize(size)
                faces = detector.detect(image)[1]
                for face in () if faces is None else faces:
                    describer.feature(describer.alignCrop(image, face))


def run_command(*arguments: object, environment: dict[str, str] | None = None, api: bool = False) -> Measured:
    """Stages are timed by the progress lines; memory is sampled ten times a second."""
    began = since = time.perf_counter()
    command = [sys.executable, *(("-c", THROUGH_PYTHON) if api else ("-m", "facetracks")), *map(str, arguments)]
    environment = {**os.environ, **(environment or {})}
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment)
    measured, done = Measured(0, Counter(), 0, 0), threading.Event()

    def sample_memory() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                workers = [child.memory_info().rss / 1e6 for child in process.children()]
                measured.worker_mb = max([measured.worker_mb, *workers])
                measured.total_mb = max(measured.total_mb, sum(workers) + process.memory_info().rss / 1e6)

    threading.Thread(target=sample_memory).start()
    stage, lines = STAGES[0], []
    for line in process.stderr:
        lines.append(line)
        now = time.perf_counter()
        measured.stages[stage] += now - since  # type: ignore[assignment]
        stage, since = next((name for name in STAGES if f": {name}" in line), stage), now
    done.set()
    if process.wait():
        sys.exit("".join(lines))
    measured.seconds = time.perf_counter() - began
    return measured


def seconds_for_all(work: Callable[[Path], None], videos: list[Path]) -> float:
    began = time.perf_counter()
    for video in videos:
        work(video)
    return time.perf_counter() - began


def compare(title: str, folder: Path, options: argparse.Namespace, scratch: Path) -> None:
    episodes = facetracks.find_episodes(folder).episodes
    videos, settings = [episode.video for episode in episodes], scratch / "settings.toml"
    if options.subtitles_only:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        for path in {path for episode in episodes for path in (episode.video, episode.subtitles) if path}:
            (folder / path.name).symlink_to(path.absolute())
    for _ in range(options.runs):
        decoding = seconds_for_all(decode_only, videos)
        by_recipe = partial(opencv_recipe, models=options.models, scratch=scratch)
        recipe = f"{seconds_for_all(by_recipe, videos) / decoding:.2f}" if options.recipe else ""
        for processor in options.processor:
            text, environment = PROCESSORS[processor]
            settings.write_text(text)
            with tempfile.TemporaryDirectory() as out:
                command = "run", folder, "--out", out, "--models", options.models, "--config", settings
                run, again = (run_command(*command, environment=environment, api=options.python) for _ in range(2))
            stages = "" if options.python else " / ".join(f"{run.stages[name]:.1f}" for name in STAGES)
            cells = [title, processor, f"{decoding:.1f}", recipe, f"{run.seconds / decoding:.2f}", stages]
            cells += [f"{run.worker_mb:.0f} / {run.total_mb:.0f}", f"{again.seconds:.2f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", type=Path, required=True)
    parser.add_argument("--height", type=int, nargs="*", default=[])
    parser.add_argument("--minutes", type=int, nargs="+", default=[1, 45])
    parser.add_argument("--processor", nargs="+", choices=PROCESSORS, default=list(PROCESSORS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--subtitles-only", action="store_true", help="leave the transcripts out")
    parser.add_argument("--python", action="store_true", help="call `identify` instead of the command")
    parser.add_argument("--recipe", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    stages = " / ".join(STAGES)
    print(f"| Input | Processor | Decoding, s | Recipe | facetracks | {stages}, s | Worker / all, MB | Again, s |")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if not options.height:
            compare(options.folder.name, options.folder, options, scratch)
        for height in options.height:
            episode = facetracks.find_episodes(options.folder).episodes[0]
            sample = encode_minutes(episode.video, scratch / f"{height}.mp4", height, min(5, max(options.minutes)))
            for minutes in options.minutes:
                with tempfile.TemporaryDirectory() as folder:
                    repeat(sample, episode, Path(folder), minutes)
                    compare(f"{height}p, {minutes} min", Path(folder), options, scratch)
    print(f"--help: {min(run_command('--help').seconds for _ in range(3)):.2f} s")


if __name__ == "__main__":
    main()
