from .core.errors import FacetracksError as FacetracksError
from .core.errors import InputError as InputError
from .core.nouns import UNKNOWN as UNKNOWN
from .core.nouns import Episode as Episode
from .core.nouns import Speech as Speech
from .core.nouns import Track as Track
from .core.settings import Settings as Settings
from .execution.experiments import Experiment as Experiment
from .execution.naming import load as load
from .library import find_episodes as find_episodes
from .naming.dialogue import name_speakers as name_speakers
from .networks.downloads import fetch_networks as fetch_networks
from .output.editing.finding import find as find
from .output.evaluation import evaluate as evaluate
from .output.exports import export as export
from .output.exports.elan_import import import_elan as import_elan
from .output.exports.spreadsheets import table as table
from .output.render.rendering import render as render
from .output.study.saving import study_constraints as study_constraints
from .pipeline import drop_episodes as drop_episodes
from .pipeline import identify as identify
from .store.results import Result as Result

__version__: str
