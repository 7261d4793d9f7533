"""The report's sections on what `facetracks evaluate` and `facetracks constraints` have saved."""

import json
from pathlib import Path

from jinja2 import Environment, TemplateRuntimeError
from markupsafe import Markup

from facetracks.output.report import STUDY_FILES
from facetracks.store.results import Result

_FORMATS = {"evaluation": (1, 2, 3), "constraints": (1, 2)}
_PLOTS = {"evaluation": ("reliability.png",), "constraints": ("weights.png", "label-noise.png")}


def study_sections(result: Result, templates: Environment) -> dict[str, Markup]:
    """By the name of the study. A file that cannot be read is said to be so, and does not stop the run."""
    sections = {}
    for name, file in STUDY_FILES.items():
        if (path := result.out / file).is_file():
            try:
                sections[name] = _section(name, path, result, templates)
            except (OSError, ValueError, LookupError, TypeError, TemplateRuntimeError):
                sections[name] = Markup('<p class="warn">{} cannot be read; make it again.</p>').format(file)
    return sections


def _section(name: str, path: Path, result: Result, templates: Environment) -> Markup:
    study = json.loads(path.read_bytes())
    if study["format"] not in _FORMATS[name]:
        raise ValueError(study["format"])
    if study["result_key"] is None and study["episodes"]:
        return Markup("<p>{} scores an edited faces.csv and not this run, so it is left out.</p>").format(path.name)
    plots = {plot: path.with_name(plot).read_bytes() for plot in _PLOTS[name] if path.with_name(plot).is_file()}
    template, earlier = templates.get_template("study.html"), study["result_key"] != result.key
    return Markup(template.render(name=name, study=study, plots=plots, earlier=earlier))
