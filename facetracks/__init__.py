"""Name the faces in TV episodes from their subtitles and transcripts. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facetracks.analysis.study import study_constraints as study_constraints
    from facetracks.core.errors import FacetracksError as FacetracksError
    from facetracks.core.errors import InputError as InputError
    from facetracks.core.nouns import UNKNOWN as UNKNOWN
    from facetracks.core.nouns import Episode as Episode
    from facetracks.core.nouns import Speech as Speech
    from facetracks.core.nouns import Track as Track
    from facetracks.core.settings import Settings as Settings
    from facetracks.execution.naming import load as load
    from facetracks.library import find_episodes as find_episodes
    from facetracks.networks.downloads import fetch_networks as fetch_networks
    from facetracks.output.evaluation import evaluate as evaluate
    from facetracks.output.exports import export as export
    from facetracks.output.exports.elan_import import import_elan as import_elan
    from facetracks.output.render.rendering import render as render
    from facetracks.pipeline import identify as identify
    from facetracks.store.results import Result as Result

__version__ = "0.1.0"

# Each name is imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "UNKNOWN": "core.nouns",
    "Episode": "core.nouns",
    "FacetracksError": "core.errors",
    "InputError": "core.errors",
    "Result": "store.results",
    "Settings": "core.settings",
    "Speech": "core.nouns",
    "Track": "core.nouns",
    "evaluate": "output.evaluation",
    "export": "output.exports",
    "fetch_networks": "networks.downloads",
    "find_episodes": "library",
    "identify": "pipeline",
    "import_elan": "output.exports.elan_import",
    "load": "execution.naming",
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
