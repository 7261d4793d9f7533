"""Show a run's progress: live bars on a terminal, plain lines elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from facetracks.cli.terminal import plain, say
from facetracks.core.nouns import clock
from facetracks.core.progress import Listener, Progress

_LINE_SECONDS = 10
_LONG_STAGES = ("downloading", "watching", "recognising", "listening")  # The time that these took is printed.


def _status(news: Progress, elapsed: float) -> str:
    if not news.done or not news.total or elapsed <= 0:
        return ""
    speed = news.done / elapsed
    rate = f"{speed / 1e6:.1f} MB/s" if news.stage == "downloading" else f"{speed:.0f}x real time"
    return f"{news.done / news.total:.0%}, {rate}, {clock((news.total - news.done) / speed)} left"


@contextmanager
def showing_progress() -> Iterator[Listener]:
    with _bars() if sys.stderr.isatty() else _lines() as listener:
        yield listener


@contextmanager
def _lines() -> Iterator[Listener]:
    began: dict[tuple[str, str], float] = {}
    said: dict[tuple[str, str], float] = {}

    def listen(news: Progress) -> None:
        task, now = (news.subject, news.stage), time.monotonic()
        elapsed = now - began.setdefault(task, now)
        if news.finished:
            if news.stage in _LONG_STAGES:
                say(f"{news.subject}: {news.stage} took {clock(elapsed)}")
        elif task not in said or now - said[task] >= _LINE_SECONDS:
            said[task] = now
            say(f"{news.subject}: {news.stage} {_status(news, elapsed)}".rstrip())

    yield listen


@contextmanager
def _bars() -> Iterator[Listener]:
    from rich import console, progress

    text = [progress.TextColumn(f"{{task.{field}}}", markup=False) for field in ("description", "fields[status]")]
    tasks: dict[tuple[str, str], tuple[progress.TaskID, float]] = {}
    screen = console.Console(stderr=True)
    with progress.Progress(
        text[0], progress.BarColumn(20), text[1], console=screen, transient=True, refresh_per_second=4
    ) as bars:

        def listen(news: Progress) -> None:
            key, title = (news.subject, news.stage), plain(f"{news.subject}: {news.stage}")
            if key not in tasks:
                tasks[key] = bars.add_task(title, total=None, status=""), time.monotonic()
            task, began = tasks[key]
            elapsed = time.monotonic() - began
            bars.update(task, completed=news.done, total=news.total or None, status=_status(news, elapsed))
            if news.finished:
                bars.remove_task(tasks.pop(key)[0])
                if news.stage in _LONG_STAGES:
                    screen.print(f"{title} took {clock(elapsed)}", markup=False, highlight=False, emoji=False)

        yield listen
