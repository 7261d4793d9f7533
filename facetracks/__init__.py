"""Name the faces in TV episodes from their subtitles and transcripts. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facetracks.analysis.evaluation import evaluate as evaluate
    from facetracks.analysis.study import study_constraints as study_constraints
    from facetracks.errors import FacetracksError as FacetracksError
    from facetracks.errors import InputError as InputError
    from facetracks.library import find_episodes as find_episodes
    from facetracks.networks import fetch_networks as fetch_networks
    from facetracks.nouns import UNKNOWN as UNKNOWN
    from facetracks.nouns import Episode as Episode
    from facetracks.nouns import Speech as Speech
    from facetracks.nouns import Track as Track
    from facetracks.output.exports import export as export
    from facetracks.output.exports.elan_import import import_elan as import_elan
    from facetracks.output.render.rendering import render as render
    from facetracks.pipeline import identify as identify
    from facetracks.results import Result as Result
    from facetracks.running.naming import load as load
    from facetracks.settings import Settings as Settings

__version__ = "0.1.0"

# Each name is imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "UNKNOWN": "nouns",
    "Episode": "nouns",
    "FacetracksError": "errors",
    "InputError": "errors",
    "Result": "results",
    "Settings": "settings",
    "Speech": "nouns",
    "Track": "nouns",
    "evaluate": "analysis.evaluation",
    "export": "output.exports",
    "fetch_networks": "networks",
    "find_episodes": "library",
    "identify": "pipeline",
    "import_elan": "output.exports.elan_import",
    "load": "running.naming",
    "study_constraints": "analysis.study",
    "render": "output.render.rendering",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
