"""A map from the subtitles' clock to the player's."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import permutations

FILM_FPS = 24000 / 1001
NTSC_FPS = 30000 / 1001


def _rates(frame_rates: tuple[float, ...]) -> dict[float, tuple[float, float]]:
    pairs = sorted(permutations(frame_rates, 2), key=sum, reverse=True)  # Of equal ratios, the slower pair is kept.
    return {round(written / played, 9): (written, played) for written, played in pairs}


# A video at the second frame rate lasts `rate` times as long as at the first.
FRAME_RATES_BY_RATE = _rates((FILM_FPS, 24.0, 25.0, NTSC_FPS, 30.0))
FILM_RATES = tuple(_rates((FILM_FPS, 24.0, 25.0)))  # The commonest mismatches.


@dataclass(frozen=True)
class TimeCorrection:
    """A subtitle's time t belongs at `rate * t + offsets[k]`, where k counts the `breaks` up to t."""

    rate: float = 1.0
    offsets: tuple[float, ...] = (0.0,)
    breaks: tuple[float, ...] = ()  # On the subtitles' own clock; one fewer than the offsets.

    def __bool__(self) -> bool:
        return self.rate != 1 or any(self.offsets)

    def apply(self, time: float) -> float:
        return self.apply_span(time, time)[0]

    def apply_span(self, start: float, end: float) -> tuple[float, float]:
        """Move both ends together, so that a cue that touches a break is not stretched across it."""
        offset = self.offsets[bisect_right(self.breaks, start)]
        return self.rate * start + offset, self.rate * end + offset

    def describe(self) -> str:
        """What was done, as a sentence without its full stop."""
        if not self:
            return "subtitles left as they are"
        changes = []
        if frame_rates := FRAME_RATES_BY_RATE.get(round(self.rate, 9)):
            changes.append("retimed from {:.5g} to {:.5g} fps".format(*frame_rates))
        elif self.rate != 1:
            changes.append(f"stretched by {self.rate:.4f}")
        if self.breaks or self.offsets[0]:
            changes.append(_move(self.offsets[0]))
        for time, offset in zip(self.breaks, self.offsets[1:], strict=True):
            minutes, seconds = divmod(max(0, int(time)), 60)
            changes.append(f"from their {minutes}:{seconds:02} on {_move(offset)}")
        return "subtitles " + ", ".join(changes)


def _move(offset: float) -> str:
    return f"moved {abs(offset):.2f} s {'later' if offset > 0 else 'earlier'}" if offset else "not moved"
