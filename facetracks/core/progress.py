"""How a run tells its caller where it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Progress:
    subject: str  # An episode, a show or a network's file.
    stage: Literal["downloading", "waiting", "watching", "recognising", "aligning", "listening", "naming", "writing"]
    done: float = 0.0  # Seconds of video when watching or recognising, bytes when downloading.
    total: float = 0.0  # 0 where not known.
    finished: bool = False


Listener = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The default listener."""
