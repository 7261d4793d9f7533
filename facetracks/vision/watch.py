"""Watch a video once, and keep what naming needs."""

from array import array
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from facetracks.footage import Footage
from facetracks.networks import LR_ASD
from facetracks.settings import VisionSettings
from facetracks.sound import hear
from facetracks.vision.background import ahead, spare_threads
from facetracks.vision.faces import FrontEnd
from facetracks.vision.gathering import Gathering
from facetracks.vision.joining import join_tracklets
from facetracks.vision.picture import Picture
from facetracks.vision.shots import mark_cuts
from facetracks.vision.speaking import LipScorer, NetworkScorer, SpeakingScorer
from facetracks.vision.threads import ThreadFinder
from facetracks.vision.tracker import DetectingTracker
from facetracks.vision.tracklet import Tools, Tracklet
from facetracks.vision.video import Video

_MIN_FRAME_SECONDS = 1 / 35  # Faster video gets boxes on every frame, but only some frames are looked at.
_SHOTS_IN_FLIGHT = 8


class Watcher:
    """Holds the networks, so that they are compiled once for many videos."""

    def __init__(self, settings: VisionSettings, models: Path | None, threads: int = 1) -> None:
        cv2.setNumThreads(threads if settings.front_end == "classic" else 1)
        self._settings = settings
        self._threads = threads
        self.front_end: FrontEnd
        if settings.front_end == "classic":
            from facetracks.vision.classic import ClassicFrontEnd

            self.front_end = ClassicFrontEnd(settings)
        else:
            from facetracks.vision.lr_asd import build_lr_asd
            from facetracks.vision.neural import NeuralFrontEnd
            from facetracks.vision.runtime import Network

            assert models is not None
            self.front_end = NeuralFrontEnd(models, settings, threads)
            build = partial(build_lr_asd, models / LR_ASD.name, settings.speaking_pixels)
            self._speaking_network = Network(build, threads=threads, bf16=settings.bf16)

    def watch(
        self, path: Path, sound_stream: int | None, progress: Callable[[float, float], None] = lambda done, total: None
    ) -> Footage:
        """`progress` hears how many seconds of how many are done."""
        settings, threads = self._settings, self._threads
        with Video(path, threads=max(1, threads // 2), exact=False) as video, spare_threads(threads * (threads > 1)) as later:
            hearing = later(hear, path, sound_stream, settings.start, settings.end) if sound_stream is not None else None
            scorer: SpeakingScorer = LipScorer()
            if hearing and settings.uses_speaking_network:
                window = settings.speaking_window_seconds
                scorer = NetworkScorer(self._speaking_network, hearing.result, settings.speaking_pixels, window)
            tracker = DetectingTracker(Tools(self.front_end, scorer, settings, later))
            frame_times = array("d")
            gathering, thread_finder = Gathering(), ThreadFinder()
            shot_starts: list[float] = []
            in_flight: deque[tuple[list[Tracklet], np.ndarray]] = deque()

            def gather(keep: int) -> None:
                while len(in_flight) > keep:
                    tracklets, times = in_flight.popleft()
                    for trail in join_tracklets(tracklets, self.front_end, settings.occlusion_seconds):
                        gathering.add(trail, times)

            spans = _spans(_pictures(video, settings, frame_times), settings.detection_seconds)
            first: Picture | None = None
            with closing(ahead(spans) if threads > 1 else spans) as spans:
                for pictures, ends_shot in spans:
                    first = first or pictures[0]
                    tracker.update(pictures, ends_shot)
                    if ends_shot:
                        shot_starts.append(first.time)
                        thread_finder.add_shot(first, pictures[-1])
                        import bisect
                        in_flight.append((tracker.take(), np.array(frame_times[bisect.bisect_left(frame_times, first.time):])))
                        gather(keep=_SHOTS_IN_FLIGHT)
                        first = None
                    progress(pictures[-1].time - settings.start, min(settings.end or np.inf, video.duration) - settings.start)
            gather(keep=0)
            sound = hearing.result() if hearing else None
        return Footage(
            width=video.size[0],
            height=video.size[1],
            fps=video.fps,
            damage=video.damage or "",
            frame_times=np.array(frame_times),
            shot_starts=np.array(shot_starts),
            shot_threads=np.array(thread_finder.threads),
            voice=sound.voice if sound else np.zeros(0, np.float16),
            voice_start=sound.start if sound else 0.0,
            **gathering.arrays(lips=isinstance(scorer, LipScorer)),
        )


def _pictures(video: Video, settings: VisionSettings, frame_times: array) -> Iterator[Picture]:
    latest = -np.inf
    for time, frame in video.frames(settings.start, settings.end):
        frame_times.append(time)
        if time - latest >= _MIN_FRAME_SECONDS:
            latest = time
            yield Picture(frame, time, video.size, video.rotation)


def _spans(pictures: Iterator[Picture], seconds: float) -> Iterator[tuple[list[Picture], bool]]:
    """Runs of pictures within one shot, and whether each ends its shot."""
    span: list[Picture] = []
    for picture, after_cut in mark_cuts(pictures):
        if span and (after_cut or picture.time - span[0].time >= seconds - 1e-3):
            yield span, after_cut
            span = []
        span.append(picture)
    if span:
        yield span, True
