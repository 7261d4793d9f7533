"""The answers of Check accuracy as truth files, for other programs."""

import os

from facetracks.analysis.checks import CHECKS_FILE, TRUTH_COLUMNS, as_shown, copy_path, is_copy, read_checks, truth_rows
from facetracks.files.atomic import is_ours, remove, write_text
from facetracks.files.tables import table_text
from facetracks.store.results import Result


def write_truth_copies(result: Result) -> None:
    """A file of the user's at such a place stays as it is."""
    answers = read_checks(result, result.out / CHECKS_FILE)
    for show in result.shows:
        for episode in show.episodes:
            path, rows = copy_path(episode), truth_rows(episode, as_shown(show, answers[episode.name]))
            if os.path.lexists(path) and not is_copy(episode, answers[episode.name]):
                continue
            if not rows or not is_ours(path):
                remove(path, lambda _: True)
            text = table_text(TRUTH_COLUMNS, rows)
            if rows and not (path.exists() and path.read_bytes() == text.encode()):
                write_text(path, text)
