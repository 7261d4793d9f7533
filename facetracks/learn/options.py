"""Checks of the estimators' options."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

# The kind, lowest and highest value of each numeric option, in whichever estimator has it.
_RANGES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("n_clusters", "n_components", "n_models", "n_neighbors", "n_pairs"), (Integral, 1)),
    **dict.fromkeys(("batch_size", "degree", "max_iter", "n_init", "n_prototypes", "patience"), (Integral, 1)),
    **dict.fromkeys(("group_size", "n_anchors"), (Integral, 2)),
    **dict.fromkeys(("eta", "gamma", "l1", "l2", "mu", "regularization", "spread", "tol"), (Real, 0)),
    **dict.fromkeys(("kernel_width", "learning_rate"), (Real, 1e-12)),
    **dict.fromkeys(("dropout", "label_noise"), (Real, 0, 0.99)),
    **dict.fromkeys(("push", "t"), (Real, 0, 1)),
    "validation_fraction": (Real, 0.001, 0.5),
}
_ALSO_ALLOWED = {"l2": "auto", "n_anchors": None, "n_components": None, "n_pairs": None}


def check_numbers(options: dict[str, Any]) -> None:
    for name, value in options.items():
        if name in _RANGES and not (name in _ALSO_ALLOWED and value == _ALSO_ALLOWED[name]):
            check_number(value, name, *_RANGES[name])


def check_number(value: Any, name: str, kind: type, low: float, high: float = math.inf) -> None:
    if not (isinstance(value, kind) and low <= value <= high and math.isfinite(value)):  # type: ignore[operator,arg-type]
        noun = "an integer" if kind is Integral else "a number"
        span = f"from {low} to {high}" if math.isfinite(high) else f"of {low} or more"
        raise ValueError(f"{name} must be {noun} {span}, but is {value!r}")


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, but is {value!r}")
