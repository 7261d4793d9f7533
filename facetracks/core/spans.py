"""Stretches of time, in seconds."""

from collections import defaultdict
from collections.abc import Iterable

Span = tuple[float, float]


def joined(spans: Iterable[Span], gap_seconds: float = 0.0) -> list[Span]:
    """The spans in order, with those that overlap or lie within `gap_seconds` of each other made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + gap_seconds:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def spans_by_name(entries: Iterable[tuple[str, Span]], gap_seconds: float = 0.0) -> dict[str, list[Span]]:
    spans = defaultdict(list)
    for name, span in entries:
        spans[name].append(span)
    return {name: joined(own, gap_seconds) for name, own in spans.items()}


def total_seconds(spans: Iterable[Span]) -> float:
    return sum((end - start for start, end in spans), 0.0)
