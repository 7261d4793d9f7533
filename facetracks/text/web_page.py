"""A web page as the lines that a browser would show."""

import re
from html.parser import HTMLParser

_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "blockquote", "table", "pre", "ul", "ol", "dl"}
_LINES = {"br", "div", "li", "tr", "dt", "dd", "center"}
_HIDDEN = {"script", "style", "title", "nav", "select", "noscript"}


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.hidden_by: str | None = None
        self.preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _HIDDEN:
            self.hidden_by = self.hidden_by or tag
        elif tag in _PARAGRAPHS or tag in _LINES:
            self.parts.append("\n\n" if tag in _PARAGRAPHS else "\n")
        elif tag in ("td", "th") and self.parts and not self.parts[-1].endswith("\n"):
            self.parts.append("\t")  # At a cell's start, since its end tag is optional.
        self.preformatted |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        if tag == self.hidden_by:
            self.hidden_by = None
        elif tag in _PARAGRAPHS:
            self.parts.append("\n\n")
        self.preformatted &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if self.hidden_by:
            return
        if not self.preformatted:
            data = re.sub(r"[ \t\n]+", " ", data)
            if not self.parts or self.parts[-1].endswith(("\n", " ")):
                data = data.lstrip(" ")
        if data:
            self.parts.append(data)


def page_text(page: str) -> str:
    parser = _Page()
    # HTMLParser can fail on Word's `<![if ...]>` sections, and takes quadratic time over tags that never close.
    parser.feed(re.sub(r"<(?!!--|[^<>]*>)", "&lt;", page.replace("<![", "<!")))
    parser.close()
    return "".join(parser.parts)
