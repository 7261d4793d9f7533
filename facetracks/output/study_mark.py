"""Make the study page say so when the result has changed since it was made."""

import re

from facetracks.files.atomic import is_ours, write_text
from facetracks.output.report import STUDY_FILES
from facetracks.store.results import Result

_NOTICE = re.compile(r'(<p id="stale" data-result="(\w+)")(?: hidden)?>')


def mark_study_page(result: Result) -> None:
    """An undo can bring the page's result back, and then the notice goes again."""
    path = (result.out / STUDY_FILES["constraints"]).with_name("index.html")
    if is_ours(path):
        page = path.read_text(encoding="utf-8")
        marked = _NOTICE.sub(lambda notice: notice[1] + " hidden" * (notice[2] == result.key) + ">", page)
        if marked != page:
            write_text(path, marked)
