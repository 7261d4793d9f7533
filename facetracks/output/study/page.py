"""A study as one self-contained page, with its plots also as files beside it."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from facetracks.analysis.ablation import AblationInput
from facetracks.analysis.flips import Flip, ShownTrack
from facetracks.analysis.study import ShowStudy, Study
from facetracks.core.nouns import clock
from facetracks.files.atomic import replacing, write_text
from facetracks.output.study.plots import JUDGES, show_plots
from facetracks.output.study.toy_problem import toy_plot

MAX_CARDS = 18  # In each list on the page; study.json has them all.


def write_page(folder: Path, study: Study, all_inputs: Sequence[AblationInput]) -> None:
    pictures, sections = {"toy-problem": toy_plot()}, []
    for number, (show, inputs) in enumerate(zip(study.shows, all_inputs, strict=True), 1):
        plots = show_plots(show, inputs, study.settings)
        pictures |= {f"{name}-{number}" if number > 1 else name: png for name, png in plots.items()}
        groups = _grouped(show)
        faces = [face for flips in groups.values() for flip in flips[:MAX_CARDS] for face in (flip.face, flip.partner)]
        faces += [face for violation in show.violations[:MAX_CARDS] for face in violation.faces]
        sections.append({"show": show, "plots": plots, "flips": groups, "portraits": _portraits(inputs, faces)})
    for name, png in pictures.items():
        with replacing(folder / f"{name}.png") as partial:
            partial.write_bytes(png)

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"base64": lambda content: b64encode(content).decode(), "clock": clock}
    template = environment.from_string((files("facetracks.output.study") / "page.html").read_text(encoding="utf-8"))
    page = template.render(study=study, sections=sections, toy=pictures["toy-problem"], judges=JUDGES, most=MAX_CARDS)
    write_text(folder / "index.html", page)


def _grouped(show: ShowStudy) -> dict[tuple[str, str], list[Flip]]:
    """Those with truth first, the broken ones before them all, and then those with a constraint to show."""
    groups: dict[tuple[str, str], list[Flip]] = defaultdict(list)
    for flip in show.flips:
        groups[flip.term, flip.judge].append(flip)
    for flips in groups.values():
        flips.sort(key=lambda flip: (flip.verdict != "broken", flip.verdict is None, flip.partner is None))
    return groups


def _portraits(inputs: AblationInput, faces: Sequence[ShownTrack | None]) -> dict[tuple[str, int], bytes]:
    portraits: dict[tuple[str, int], bytes] = {}
    for episode in inputs.episodes:
        if wanted := {face.index for face in faces if face and face.episode == episode.name}:
            features = episode.features()
            portraits |= {(episode.name, index): features.portrait(index) for index in wanted}
    return portraits
