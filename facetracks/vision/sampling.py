"""Which frames of a video are looked at, and which are not even decoded."""

from array import array
from bisect import bisect, insort
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from heapq import heappop, heappush

import av

from facetracks.core.errors import InputError
from facetracks.vision.picture import Picture
from facetracks.vision.video import Video

_MIN_GAP_SECONDS = 1 / 35  # Faster video gets boxes on every frame, but only some frames are looked at.
_MAX_GAP_SECONDS = 1 / 11.5  # Left by frames that are not decoded. The speaking network needs 12 pictures a second.
_SAME_TIME = 1e-4
_RECENT_PACKETS = 32  # Twice as many as a decoder may reorder.
# To find a cut among skipped frames, the video is decoded again from a key frame. That may take this many seconds of
# it, and this share of what has been watched; skipping saves more. Beyond that, frames are not skipped.
_AGAIN_SECONDS, _AGAIN_SHARE = 12.0, 0.25


@dataclass(frozen=True, slots=True)
class Sample:
    picture: Picture
    passed_count: int  # Of the frames since the sample before.
    passed: Callable[[], list[Picture]]  # Those frames. It may be slow.


class Sampler:
    """With `skipping`, B-frames that lie between two close frames are left undecoded, which saves a third."""

    def __init__(self, video: Video, start: float, end: float | None, *, skipping: bool) -> None:
        self.frame_times = array("d")  # Of all frames so far, skipped or not.
        self._video = video
        self._start, self._end = start, end
        self._skipping = skipping
        self._sent: list[float] = []  # The times of the latest packets that are sure to be decoded, rising.
        self._offered: list[float] = []  # A heap of the times of those that the decoder may drop.
        self._key_time: float | None = None  # None before the first key frame, and in interlaced video.
        self._seconds_again = 0.0

    def __iter__(self) -> Iterator[Sample]:
        latest, decoded, skipped = -1e9, list[Callable[[], Picture]](), 0
        for time, frame in self._video.frames(self._start, self._end, self._may_skip if self._skipping else None):
            skipped += self._note_times(time)
            if time - latest < _MIN_GAP_SECONDS:
                decoded.append(partial(self._picture, time, frame))
            else:
                passed = (
                    partial(self._decode_again, latest, time, self._key_time) if skipped else partial(_all, decoded)
                )
                yield Sample(self._picture(time, frame), len(decoded) + skipped, passed)
                latest, decoded, skipped = time, [], 0
            if frame.key_frame or frame.interlaced_frame:  # The two fields of a frame can be two packets.
                self._key_time = None if frame.interlaced_frame else time

    def _picture(self, time: float, frame: av.VideoFrame) -> Picture:
        return Picture(frame, time, self._video.size, self._video.rotation)

    def _may_skip(self, time: float) -> bool:
        """Asked of each packet, in the order of decoding."""
        place = bisect(self._sent, time)
        if self._key_time is not None and 0 < place < len(self._sent):
            before, after = self._sent[place - 1 : place + 1]
            is_inside = before >= self._start and (self._end is None or after < self._end)
            allowance = _AGAIN_SECONDS + _AGAIN_SHARE * (time - self._start) - self._seconds_again
            if after - before <= _MAX_GAP_SECONDS and is_inside and time - self._key_time < allowance:
                heappush(self._offered, time)
                return True
        insort(self._sent, time)
        del self._sent[:-_RECENT_PACKETS]
        return False

    def _note_times(self, time: float) -> int:
        """Add a decoded frame's time, after those of the skipped frames before it. Returns how many were skipped."""
        count = len(self.frame_times)
        while self._offered and self._offered[0] < time + _SAME_TIME:
            if self.frame_times[-1] + _SAME_TIME < (offered := heappop(self._offered)) < time - _SAME_TIME:
                self.frame_times.append(offered)
        self.frame_times.append(time)
        return len(self.frame_times) - count - 1

    def _decode_again(self, after: float, before: float, key_time: float | None) -> list[Picture]:
        self._seconds_again += before - (key_time or self._start)
        with suppress(InputError), Video(self._video.path, exact=False) as video:  # A damaged file may refuse to seek.
            return [self._picture(*timed) for timed in video.frames(after + _SAME_TIME, before - _SAME_TIME)]
        return []


def _all(makers: list[Callable[[], Picture]]) -> list[Picture]:
    return [make() for make in makers]
