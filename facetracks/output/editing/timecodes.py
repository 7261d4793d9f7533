"""SMPTE timecodes of a video's frames. OpenTimelineIO has them too, but is not installed everywhere."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from facetracks.files.containers import open_container
from facetracks.files.programmes import clock_origin, main_picture

_RATES = (24.0, 25.0, 30.0, 48.0, 50.0, 60.0, *(1000 * rate / 1001 for rate in (24, 30, 48, 60)))
_DROP_FRAME_RATES = 30_000 / 1001, 60_000 / 1001
_TIMECODE = re.compile(r"(\d\d)[:;](\d\d)[:;](\d\d)([:;.])(\d\d)")


@dataclass(frozen=True)
class Timecodes:
    """Frames are numbered from 00:00:00:00."""

    rate: float
    drop_frame: bool
    first_frame: int = 0
    first_frame_time: float = 0.0  # On the player's clock, on which the sound may start earlier.

    @classmethod
    def at(cls, fps: float) -> Self:
        """A rate that SMPTE lacks is counted at the nearest multiple or fraction that it has, else at the nearest."""
        ratios = {rate: max(rate / fps, fps / rate) for rate in _RATES}
        whole = [rate for rate, ratio in ratios.items() if math.isclose(ratio, round(ratio), rel_tol=4e-4)]
        rate = min(whole or _RATES, key=ratios.__getitem__)
        return cls(rate, rate in _DROP_FRAME_RATES)

    @classmethod
    def of_video(cls, video: Path, fps: float) -> Self:
        with open_container(video) as container:
            picture, origin = main_picture(container), clock_origin(container)
            start = origin
            if picture and picture.start_time is not None and picture.time_base:
                start = float(picture.start_time * picture.time_base)
            tags = (tag for part in (container, *container.streams) for tag in part.metadata.items())
            stated = next((value for key, value in tags if key.lower() == "timecode"), "")
        return replace(cls.at(fps), first_frame_time=start - origin).starting_at(stated)

    def starting_at(self, timecode: str) -> Self:
        """The timecode also says whether numbers are dropped. Text that is no timecode changes nothing."""
        if not (match := _TIMECODE.fullmatch(timecode)):
            return self
        counting = replace(self, drop_frame=self.drop_frame and match[4] != ":")
        minutes = 60 * int(match[1]) + int(match[2])
        number = (60 * minutes + int(match[3])) * round(self.rate) + int(match[5])
        return replace(counting, first_frame=number - counting._dropped * (minutes - minutes // 10))

    @property
    def _dropped(self) -> int:
        """Numbers left out at the start of each minute but every tenth."""
        return round(self.rate) // 15 if self.drop_frame else 0

    def frame(self, time: float) -> int:
        return self.first_frame + round((time - self.first_frame_time) * self.rate)

    def label(self, time: float) -> str:
        number, per_second, dropped = self.frame(time), round(self.rate), self._dropped
        tens, rest = divmod(number, 600 * per_second - 9 * dropped)
        number += dropped * (9 * tens + max(0, rest - dropped) // (60 * per_second - dropped))
        seconds, frame = divmod(number, per_second)
        return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{';' if dropped else ':'}{frame:02}"
