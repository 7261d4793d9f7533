"""What all plots share, and the reliability plot. Plots are drawn without a window or global state."""

import io
import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from platformdirs import user_cache_path

from facetracks.analysis.scores import ReliabilityBin

# Okabe and Ito's colours, which stay apart for most colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
GREY = "#A0A0A0"
_PANEL_INCHES = 3.5, 3.1
_STYLE = {
    "text.parse_math": False,  # A name with dollar signs stays text.
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.fonttype": "none",  # Text stays text, for an editor to restyle.
    "svg.hashsalt": "facetracks",  # The same figures give the same file.
}


def keep_matplotlib_in_cache() -> None:
    """Call before importing matplotlib, which otherwise makes a folder among the user's configuration files."""
    os.environ.setdefault("MPLCONFIGDIR", str(user_cache_path("facetracks") / "matplotlib"))


def draw_png(draw: Callable[..., None], columns: int, *, dpi: int = 110, **shared: Any) -> bytes:
    """Calls `draw` with the axes of each panel, from the left."""
    inches = columns * _PANEL_INCHES[0], _PANEL_INCHES[1]
    return _drawn(draw, columns, inches, shared, dpi, format="png", metadata={"Software": None})


def draw_svg(draw: Callable[..., None], columns: int, inches: tuple[float, float], **shared: Any) -> str:
    return _drawn(draw, columns, inches, shared, 72, format="svg", metadata={"Date": None, "Creator": None}).decode()


def _drawn(
    draw: Callable[..., None], columns: int, inches: tuple[float, float], shared: Any, dpi: int, **saving: Any
) -> bytes:
    keep_matplotlib_in_cache()
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=inches, dpi=dpi, layout="constrained")
        draw(*figure.subplots(1, columns, squeeze=False, **shared).ravel())
        figure.savefig(file := io.BytesIO(), **saving)
    return file.getvalue()


def reliability_plot(bins: Sequence[ReliabilityBin], calibration_error: float) -> bytes:
    def draw(curve: Any, counts: Any) -> None:
        confidence, accuracy = [entry.confidence for entry in bins], [entry.accuracy for entry in bins]
        curve.plot([0, 100], [0, 100], "--", color=GREY, label="calibrated")
        curve.plot(confidence, accuracy, "o-", color=COLOURS[0], clip_on=False, label="measured")
        curve.set(xlim=(0, 100), ylim=(0, 100), xlabel="Mean confidence, %", ylabel="Tracks answered right, %")
        curve.set_title(f"Expected calibration error {calibration_error:.1f}%")
        curve.legend(loc="upper left")
        labels = [f"{100 * entry.low:.0f} to {100 * entry.high:.0f}" for entry in bins]
        counts.bar_label(counts.barh(labels, [entry.tracks for entry in bins], color=COLOURS[0]), padding=2)
        counts.set(xlabel="Tracks", ylabel="Confidence, %", title="Tracks behind each point")

    return draw_png(draw, 2)
