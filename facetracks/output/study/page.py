"""A study as one self-contained page, with its plots also as files beside it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from facetracks.analysis.ablation import AblationInput
from facetracks.analysis.flips import Flip, ShownTrack, compared_rows
from facetracks.analysis.study import ShowStudy, Study
from facetracks.files.atomic import write_bytes, write_text
from facetracks.output.report.page import templates_in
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
        write_bytes(folder / f"{name}.png", png)

    template = templates_in(Path(__file__).parent).get_template("page.html")
    shared = {"toy": pictures["toy-problem"], "judges": JUDGES, "compared": compared_rows(study.settings)}
    page = template.render(study=study, sections=sections, most=MAX_CARDS, **shared)
    write_text(folder / "index.html", page)


def _grouped(show: ShowStudy) -> dict[tuple[str, str], list[Flip]]:
    """By term and judge. Broken names come first, then others with truth, then those with a partner to show."""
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
