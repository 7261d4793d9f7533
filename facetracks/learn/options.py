"""Checks of the estimators' options."""

import math
from collections.abc import Collection
from numbers import Integral
from typing import Any


def check_number(value: Any, name: str, kind: type, low: float, high: float = math.inf) -> None:
    if not (isinstance(value, kind) and low <= value <= high and math.isfinite(value)):  # type: ignore[operator,arg-type]
        noun = "an integer" if kind is Integral else "a number"
        span = f"from {low} to {high}" if math.isfinite(high) else f"of {low} or more"
        raise ValueError(f"{name} must be {noun} {span}, but is {value!r}")


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, but is {value!r}")
