"""Printed pages as one text, without their running heads and page numbers."""

import re
from collections import Counter
from itertools import pairwise

from facetracks.text.turns import is_scene_heading
from facetracks.text.words import without_brackets

MARGIN_LINES = 2  # At the top and at the foot of a page.

_PAGE_NUMBER = re.compile(r"(?:^|\s\s)\W{0,2}(?:p(?:age|\.) ?)?[A-Z]?\d{1,4}[A-Z]?(?:(?: of | ?/ ?)\d+)?\W{0,2}$", re.I)


def join_pages(text: str) -> str:
    """Form feeds part the pages. A speech that runs over a page's end stays in one paragraph."""
    pages = [page.strip("\n").split("\n") for page in text.split("\f") if page.strip()]
    if len(pages) < 2:
        return text.replace("\f", "")
    margins = [_margins(page) for page in pages]
    in_margins = Counter(_wording(page[number]) for page, own in zip(pages, margins, strict=True) for number in own)
    anywhere = Counter(_wording(line) for page in pages for line in page)
    # A name may open many pages too, but it also stands in the middle of them.
    running = {
        words for words, count in in_margins.items() if words and count == anywhere[words] >= max(len(pages) / 3, 2)
    }
    openers = Counter(_opener(line) for page in pages for above, line in pairwise(page) if not above.strip())

    joined: list[str] = []
    for page, own in zip(pages, margins, strict=True):
        furniture = {
            number
            for number in own
            if (_wording(page[number]) in running or _PAGE_NUMBER.search(page[number][-30:]))
            and not is_scene_heading(page[number])
        }
        # A running head or foot stands apart from the text. A name or a line of speech touches it.
        for _ in range(MARGIN_LINES):
            kept = {number for number, line in enumerate(page) if line.strip()} - furniture
            furniture = {n for n in furniture if kept.isdisjoint((n - 1, n + 1)) or _PAGE_NUMBER.search(page[n][-30:])}
        body = "\n".join(line for number, line in enumerate(page) if number not in furniture).strip("\n")
        opener = _opener(body[:200])
        joined += ["", body] if openers[opener] and not opener.islower() else [body]
    return "\n".join(joined)


def _margins(page: list[str]) -> set[int]:
    """The lines that may be in the top or the bottom margin."""
    filled = [number for number, line in enumerate(page) if line.strip()]
    return {*filled[:MARGIN_LINES], *filled[-MARGIN_LINES:]}


def _wording(line: str) -> str:
    return " ".join(re.findall(r"[^\W\d]+", without_brackets(line)))


def _opener(line: str) -> str:
    return word[0] if (word := re.search(r"\w+", line)) else ""
