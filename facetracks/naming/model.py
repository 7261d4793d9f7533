"""Put a show's evidence to the loss of `facetracks.learn.PrototypeModel`."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Evidence, Hints, Links, Source
from facetracks.learn import PrototypeModel
from facetracks.learn.features import KernelMap, choose_prototypes
from facetracks.naming.hints import ClusterNames
from facetracks.naming.outcome import People
from facetracks.naming.speakers import LineItems
from facetracks.naming.weights import Weights

_FINAL = 20.0  # The log-odds of an answer, for its own track.
_USUAL_SEEDS_PER_STRANGER = 10
_KERNEL_ROWS = 300


def fit_model(
    evidence: Evidence,
    people: People,
    names: ClusterNames,
    classes: np.ndarray,
    strangers: np.ndarray,
    settings: NamingSettings,
    weights: Weights,
    lines: LineItems | None = None,
) -> PrototypeModel:
    """`classes` are the clusters that get a prototype, and `strangers` the tracks that the user called unknown."""
    count, owners, seeds = len(people.cluster), names.probability[classes], people.seeds()[:, classes]

    def by_class(hints: Hints, values: np.ndarray) -> csr_array:
        return csr_array((values, (hints.item, hints.person)), (count, owners.shape[1])) @ owners.T

    hints, context, cannot, must = names.hints, evidence.context, evidence.links.cannot, evidence.links.must
    must = replace(must, log_odds=must.log_odds - weights.link_margin).must
    is_answer = hints.source == Source.ANSWER
    share = (1 + seeds.sum(axis=0)) ** weights.share_power
    nobody = np.pad(evidence.tracks.stranger_log_odds, (0, count - len(evidence))) + weights.stranger_log_odds
    # Some shows are full of extras, and others have none.
    unclaimed = (people.seed_weight.sum() - seeds.sum() + 1) / (people.seed_weight.sum() + _USUAL_SEEDS_PER_STRANGER)
    nobody += weights.stranger_power * np.log(unclaimed * _USUAL_SEEDS_PER_STRANGER)
    nobody[strangers] = _FINAL
    linked = np.bincount(must.pairs.ravel(), np.repeat(-np.expm1(-must.log_odds), 2), count).clip(min=1)
    must_weight = linked[must.pairs].max(axis=1) ** -weights.link_discount
    if lines:
        cannot, must = Links.joined([cannot, lines.links.cannot]), Links.joined([must, lines.links.must])
        must_weight = np.append(must_weight, np.full(len(lines.links.must), lines.link_weight))
    # An answer already shapes its prototype as a seed. Fitted too, a poor face would draw in other people's.
    sample_weight = people.hint_weight.copy()
    sample_weight[hints.item[is_answer]] = 0
    blank = expit(weights.blank_log_odds + weights.blank_slope * (people.reliability - 0.2))
    blank[np.flatnonzero(evidence.tracks.is_back)] = 1
    model = PrototypeModel(
        mu=settings.mu,
        gamma=settings.gamma,
        eta=settings.eta,
        spread=weights.spread * people.impostor_std,
        prototype_freedom=weights.prototype_freedom,
        offset_freedom=weights.offset_freedom,
        max_iter=settings.max_iterations,
    )
    return model.fit(
        people.vectors,
        by_class(hints, np.expm1(np.where(is_answer, _FINAL, hints.log_odds))).log1p(),
        seeds=seeds,
        reliability=people.reliability,
        blank=blank,
        prior=share / share.sum(),
        context=by_class(context, np.exp(context.log_odds + weights.context_gain)),
        nobody=nobody,
        sample_weight=sample_weight,
        cannot_link=cannot.pairs,
        cannot_link_log_odds=-cannot.log_odds,
        must_link=must.pairs,
        must_link_log_odds=must.log_odds,
        must_link_weight=must_weight,
        features=_kernel_features(people.vectors, seeds.sum(axis=1) > 0, settings),
        second=lines.rows if lines else None,
    )


def _kernel_features(vectors: np.ndarray, is_seed: np.ndarray, settings: NamingSettings) -> np.ndarray | None:
    """For the 2013 paper's kernel classifier, scaled so that the loss's prior is the weight decay."""
    if not settings.classifier_weight:
        return None
    if settings.kernel != "linear":
        centres = choose_prototypes(vectors, is_seed, np.ones(len(vectors), bool), _KERNEL_ROWS, 0)
        vectors = KernelMap(settings.kernel, 1.0, 2, vectors, np.full(len(vectors), 1 / len(vectors)), centres)(vectors)
    return vectors * float(settings.classifier_weight / np.sqrt(settings.weight_decay * len(vectors) + 1))
