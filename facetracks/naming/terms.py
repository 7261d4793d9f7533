"""Keep what each term of the model said about each track, so that a name can be explained."""

import numpy as np
from scipy.sparse import csr_array

from facetracks.learn import PrototypeModel
from facetracks.naming.decisions import best_in_rows
from facetracks.naming.hints import NOBODY
from facetracks.naming.outcome import Contests


def contests(model: PrototypeModel, count: int, classes: np.ndarray, owners: csr_array) -> Contests:
    """For the first `count` rows. `classes` are the clusters with a prototype, and `owners` is (classes, people)."""
    listed, terms = model.listed_[:count], np.stack([term[:count] for term in model.terms_.values()], axis=2)
    owner, probability = best_in_rows(owners[: len(classes)])
    cluster = np.append(classes + 1, 0)[np.where(listed < len(classes), listed, NOBODY)]
    face = np.where(cluster > 0, listed, NOBODY)
    person = np.append(np.where(probability > 0.5, owner, NOBODY), NOBODY)[face]
    rows, scores = np.arange(count)[:, None], np.where(listed < len(classes), terms.sum(axis=2), -np.inf)
    best = scores.argmax(axis=1)[:, None]
    # A second prototype of the same person is no rival.
    is_same = np.where(person == NOBODY, cluster == cluster[rows, best], person == person[rows, best])
    others = np.where(is_same, -np.inf, scores)
    both = np.column_stack([best, np.where(is_same.all(axis=1), best[:, 0], others.argmax(axis=1))])
    return Contests(
        person[rows, both],
        cluster[rows, both],
        np.append(probability, 0)[face[rows, best][:, 0]].astype(np.float32),
        np.array(list(model.terms_)),
        (terms[rows, both[:, :1]] - terms[rows, both[:, 1:]])[:, 0].astype(np.float32),
    )
