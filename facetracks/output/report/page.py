"""Make the report."""

import base64
from dataclasses import asdict
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from facetracks.core.labels import speaker_label
from facetracks.core.nouns import clock
from facetracks.output.report.methods import counted, methods, versions
from facetracks.output.report.sections import Sections
from facetracks.output.report.studies import study_sections
from facetracks.store.results import Result

STATIC = Path(__file__).with_name("static")
MAX_PORTRAITS = 3000  # Each adds 3 KB. A track without one is still explained.


def templates_in(folder: Path) -> Environment:
    loader = FileSystemLoader(folder)
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    pages.filters |= {
        "clock": clock,
        "counted": counted,
        "duration": lambda seconds: "<0:01" if 0 < seconds <= 0.5 else clock(seconds),
        "share": lambda share: "<0.1%" if 0 < share < 0.001 else f"{share:.1%}",
        "speaker_label": speaker_label,
        "base64": lambda data: base64.b64encode(data).decode(),
    }
    return pages


def report_html(result: Result) -> str:
    templates = templates_in(Path(__file__).with_name("templates"))
    shows = [Sections(show) for show in result.shows]
    total = max(1, sum(len(show.tracks) for show in shows))
    return templates.get_template("report.html").render(
        result=result,
        shows=shows,
        data=[show.data(MAX_PORTRAITS * len(show.tracks) // total) for show in shows],
        methods=methods(result, [show.presence for show in shows]),
        versions=versions(),
        settings=asdict(result.settings),
        studies=study_sections(result, templates),
        static=lambda name: (STATIC / name).read_text(encoding="utf-8"),
    )
