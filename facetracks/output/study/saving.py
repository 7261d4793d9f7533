"""`facetracks constraints`, from Python."""

from pathlib import Path

from facetracks.analysis.study import Study, study_result
from facetracks.analysis.truth import TruthPaths
from facetracks.files.atomic import write_text
from facetracks.output.exports.sources import result_of
from facetracks.output.report import STUDY_FILES
from facetracks.output.result_files import refresh_results
from facetracks.output.study.page import write_page


def study_constraints(out: Path | str, truth: TruthPaths = (), *, save: bool = True) -> Study:
    """Name the run in `out` again with each part of the loss on and off. `truth` only marks the answers.

    With `save`, study.json, the plots and index.html are written to `out`/constraints, and the report links to them.
    """
    result = result_of(out)
    study, inputs = study_result(result, truth)
    if save:
        path = result.out / STUDY_FILES["constraints"]
        write_page(path.parent, study, inputs)
        write_text(path, study.to_json())
        refresh_results(result)
    return study
