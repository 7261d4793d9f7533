"""A short drawn episode, named by the real pipeline from its pixels. It needs no download."""

from pathlib import Path

from facetracks.core.errors import InputError
from facetracks.core.progress import Listener, ignore
from facetracks.core.settings import Settings
from facetracks.demo.episode import TRUTH, VIDEO, draw_episode
from facetracks.files.atomic import write_text
from facetracks.pipeline import identify
from facetracks.store.record import RunRecord
from facetracks.store.results import Result
from facetracks.store.stages import Store

SETTINGS = Settings().changed(vision={"front_end": "classic"})
_EPISODE = "episode"
_MARKER = ".facetracks-demo"


def run_demo(out: Path | str, progress: Listener = ignore) -> Result:
    """Draw the episode in `out/episode/` and write its results to `out`, which must be new, empty or a demo's."""
    out = Path(out)
    _claim(out)
    draw_episode(out / _EPISODE)
    return identify(out / _EPISODE, out, settings=SETTINGS, progress=progress)


def truth_file(out: Path | str) -> Path:
    return Path(out) / _EPISODE / TRUTH


def _claim(out: Path) -> None:
    """Mark a new or empty folder as the demo's, and refuse any other."""
    if not (out / _MARKER).exists():
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(out, "is in use, and the demo overwrites nothing; choose a new folder with --out")
        with Store(out).exclusive():  # Makes the folder an OUT, whose ledger then has the drawn files.
            write_text(out / _MARKER, "")
    try:
        videos = {record.episode.video.name for record in RunRecord.load(Store(out)).episodes}
    except InputError:
        return  # No run has finished here.
    if videos != {VIDEO}:
        raise InputError(out, "holds a run of other videos; choose a new folder with --out")
