"""What the scripts that fit naming's weights share: finished runs, with the truth of each track."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import facetracks
from facetracks.analysis.ablation import AblationInput, TruthScorer
from facetracks.analysis.truth import MISSED, pair_truth
from facetracks.core.nouns import NOT_A_FACE
from facetracks.store.results import ShowResult
from facetracks.text.names import name_key

TRUTH_FOLDERS = {"drama": "truth", "sitcom": "truth", "scenes": "scenes-truth"}


@dataclass(frozen=True)
class KnownShow:
    fold: str  # Held out together.
    show: ShowResult
    truth: np.ndarray  # Each track's name as the show spells it; empty where the truth leaves it out.

    @property
    def is_known(self) -> np.ndarray:
        return ~np.isin(self.truth, ["", NOT_A_FACE])


def known_shows(data: Path, runs: Path) -> list[KnownShow]:
    """`runs` holds the results of `facetracks run DATA/NAME --out RUNS/NAME` for drama, sitcom and scenes."""
    known = []
    for fold, folder in TRUTH_FOLDERS.items():
        result = facetracks.load(runs / fold)
        files, _ = pair_truth(data / folder, [episode.name for episode in result.episodes])
        for show in result.shows:
            scorer = TruthScorer.read(AblationInput.of_show(show), files)
            spellings = {name_key(name): name for name in show.evidence.names.tolist()}
            names = np.array([spellings.get(name_key(name), name) for name in scorer.people.names])
            person = scorer.true_people(len(show.evidence))
            known.append(KnownShow(fold, show, np.where(person == MISSED, "", names[person])))
    return known
