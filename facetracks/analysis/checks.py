"""The answers of Check accuracy, as truth. They are stored like corrections, but never reach naming."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from facetracks.files.atomic import is_ours
from facetracks.files.tables import table_text
from facetracks.store.corrections import Correction, Corrections
from facetracks.store.ownership import by_show
from facetracks.store.results import EpisodeResult, Result, ShowResult
from facetracks.store.stages import Store

CHECKS_FILE = "checks.json"
TRUTH_COLUMNS = ("time", "track", "x", "y", "w", "h", "name")


def checks_in(path: Path) -> Corrections:
    return Corrections(path.parent, path.stem)


def read_checks(result: Result, path: Path) -> dict[str, list[Correction]]:
    """Each episode's answers. Where two tabs answered one question, the later answer holds."""
    own = by_show(Store(result.out), [episode.record for episode in result.episodes], checks_in(path).read())
    return {
        episode.name: list({one.places: one for one in own[show.name] if one.concerns(episode.record)}.values())
        for show in result.shows
        for episode in show.episodes
    }


def as_shown(show: ShowResult, answers: list[Correction]) -> list[Correction]:
    """Under the names that those people have now."""
    return [replace(one, name=show.shown.get(one.person or one.name, one.name)) for one in answers]


def truth_rows(episode: EpisodeResult, answers: list[Correction]) -> list[tuple[Any, ...]]:
    size = [episode.record.video_info.width, episode.record.video_info.height] * 2
    return [
        (f"{time:.3f}", answer.action, *np.multiply(box, size).round(1).tolist(), answer.name)
        for answer in answers
        if answer.kind == "name"
        for time, *box in answer.places
    ]


def copy_path(episode: EpisodeResult) -> Path:
    """Where an episode's answers are copied to as a truth file, unless a file of the user's is there."""
    return episode.folder / f"{episode.folder.name}.truth.csv"


def is_copy(episode: EpisodeResult, answers: list[Correction]) -> bool:
    """Whether the file at `copy_path` was made from answers. Earlier versions kept no record of what they wrote."""
    path, text = copy_path(episode), table_text(TRUTH_COLUMNS, truth_rows(episode, answers))
    return is_ours(path) or is_ours(path, lambda _: path.read_bytes() == text.encode())
