"""Watch a video once, and keep what naming needs."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from facetracks.core.features import EpisodeFeatures
from facetracks.core.settings import VisionSettings
from facetracks.networks.downloads import LR_ASD
from facetracks.sound import Sound, hear
from facetracks.vision.background import ahead, spare_threads
from facetracks.vision.faces import FrontEnd
from facetracks.vision.given import GivenTracker
from facetracks.vision.joining import RawTrack
from facetracks.vision.picture import Picture
from facetracks.vision.sampling import Sampler
from facetracks.vision.shots import mark_cuts
from facetracks.vision.speaking import LipScorer, NetworkScorer, SpeakingScorer
from facetracks.vision.threads import ShotList
from facetracks.vision.track_table import TrackTableBuilder
from facetracks.vision.tracker import DetectingTracker, Tracker
from facetracks.vision.tracklet import Tools
from facetracks.vision.video import Video

_SHOTS_IN_FLIGHT = 16
_MAX_SPARE_THREADS = 3  # One for each network that can run beside detection.

_Span = tuple[list[Picture], bool]  # A run of pictures within one shot, and whether it ends the shot.


class Watcher:
    """Holds the networks, so that they are compiled once for many videos."""

    def __init__(self, settings: VisionSettings, models: Path | None, threads: int = 1) -> None:
        cv2.setNumThreads(threads if settings.front_end == "classic" else 1)
        self._settings = settings
        self._threads = threads
        self._arithmetic = ""
        self.front_end: FrontEnd
        if settings.front_end == "classic":
            from facetracks.vision.classic import ClassicFrontEnd

            self.front_end = ClassicFrontEnd(settings)
        else:
            from facetracks.networks.runtime import Network, arithmetic
            from facetracks.vision.lr_asd import build_lr_asd
            from facetracks.vision.neural import NeuralFrontEnd

            assert models is not None
            self.front_end = NeuralFrontEnd(models, settings)
            build = partial(build_lr_asd, models / LR_ASD.name, settings.speaking_pixels)
            self._speaking_network = Network.of(build, settings)
            self._arithmetic = arithmetic(settings)

    def watch(
        self,
        path: Path,
        sound_stream: int | None,
        boxes: Path | None = None,
        progress: Callable[[float, float], None] = lambda done, total: None,
    ) -> EpisodeFeatures:
        """`boxes` are the user's own tracks. `progress` hears how many seconds of how many are done."""
        settings, threads = self._settings, self._threads
        with (
            Video(path, threads=max(1, threads // 2), exact=False) as video,
            spare_threads(min(threads - 1, _MAX_SPARE_THREADS)) as later,
        ):
            hearing = None if sound_stream is None else later(hear, path, sound_stream, settings.start, settings.end)
            scorer: SpeakingScorer = LipScorer()
            if hearing and settings.uses_speaking_network:
                window = settings.speaking_window_seconds
                scorer = NetworkScorer(self._speaking_network, hearing.result, settings.speaking_pixels, window)
            tools = Tools(self.front_end, scorer, settings, later)
            tracker = GivenTracker(tools, boxes) if boxes else DetectingTracker(tools)
            # Lip motion, and the user's own boxes, need every frame.
            skipping = isinstance(scorer, NetworkScorer) and not boxes
            samples = Sampler(video, settings.start, settings.end, skipping=skipping)
            frame_times, shots, table = samples.frame_times, ShotList(), TrackTableBuilder()
            total = min(settings.end or np.inf, video.duration) - settings.start
            spans = _spans(mark_cuts(samples), settings.detection_seconds)
            with closing(ahead(spans) if threads > 1 else spans) as spans:
                for track in _follow(spans, tracker, shots, lambda time: progress(time - settings.start, total)):
                    table.add(track, frame_times)
            sound = (hearing and hearing.result()) or Sound(np.zeros((0, 13)), np.zeros(0))
        return EpisodeFeatures(
            width=video.size[0],
            height=video.size[1],
            fps=video.fps,
            duration=video.duration,
            damage=video.damage or "",
            descriptor_kind=settings.front_end,
            arithmetic=self._arithmetic,
            frame_times=np.array(frame_times),
            shot_starts=np.array(shots.starts),
            shot_threads=np.array(shots.threads),
            sound_mfcc=sound.mfcc,
            sound_voice=sound.voice,
            sound_start=sound.start,
            **table.arrays(lips=isinstance(scorer, LipScorer)),
        )


def _follow(
    spans: Iterator[_Span], tracker: Tracker, shots: ShotList, reached: Callable[[float], None]
) -> Iterator[RawTrack]:
    in_flight: deque[Callable[[], list[RawTrack]]] = deque()
    for pictures, ends_shot in spans:
        tracker.update(pictures, ends_shot)
        shots.update(pictures, ends_shot)
        if ends_shot:
            in_flight.append(tracker.take())
        if len(in_flight) > _SHOTS_IN_FLIGHT:
            yield from in_flight.popleft()()
        reached(pictures[-1].time)
    for tracks in (*in_flight, tracker.take(last=True)):
        yield from tracks()


def _spans(pictures: Iterator[tuple[Picture, bool]], seconds: float) -> Generator[_Span, None, None]:
    span: list[Picture] = []
    for picture, after_cut in pictures:
        if span and (after_cut or picture.time - span[0].time >= seconds - 1e-3):
            yield span, after_cut
            span = []
        span.append(picture)
    if span:
        yield span, True
