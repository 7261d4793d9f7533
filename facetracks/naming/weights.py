"""Naming's fitted numbers. pipelines/fit_naming.py writes their values."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    # The starting prototypes. Cosines are in standard deviations of those between different people.
    pool_log_odds: float = 4.0  # Must-links this strong join tracks into an appearance.
    group_cosine: float = 4.0  # Linked faces this alike are a group within an appearance,
    unlike_log_odds: float = -1.0  # and one that matches the clearest group less well than this is cut loose.
    min_reliability: float = 0.3  # Poorer faces are alike whoever they show, and are not clustered.
    cluster_cosine: float = 3.5  # The mean between two groups of appearances that makes them one cluster.
    merge_cosine: float = 4.5  # Between two clusters' means.
    outlier_log_odds: float = -1.5  # A face that matches the rest of its cluster less well leaves it.
    twin_cosine: float = 3.0  # A cluster with no name is dropped if it is this like a named one.
    seed_discount: float = 0.25  # The n tracks of an appearance count as n ** (1 - this) in a prototype.

    # A weak label with odds x has the likelihood ratio exp(hint_floor) + exp(hint_gain) * x ** hint_power.
    hint_floor: float = -1.0
    hint_gain: float = 2.0
    hint_power: float = 0.6
    # The same, for naming a cluster. A listener is seen through many of another's lines, and these must not add up.
    cluster_floor: float = -1.5
    cluster_gain: float = 0.5
    hint_discount: float = 0.25  # As `seed_discount`, for the labels of an appearance.
    first_face: float = -0.5  # The prior log-odds that a cluster has a name that no other has.
    further_face: float = -4.0  # What is added to that if another has it, as with a recast part.
    clear_reliability: float = 0.5  # A cluster whose mean face is less reliable than this
    blur_power: float = 0.5  # has its prior odds multiplied by this power of the squared ratio.
    one_face: float = 0.5  # The prior log-odds that two clusters which claim one name are one face.

    # The loss.
    spread: float = 1.28  # Of a face's cosine to its prototype.
    blank_log_odds: float = -5.0  # That a descriptor of reliability 0.2 says nothing, as of a blur.
    blank_slope: float = -20.0
    share_power: float = 1.0  # A person's prior is their number of tracks to this power.
    context_gain: float = -1.4  # The log of a factor on the odds of those who speak nearby.
    stranger_log_odds: float = 1.0
    stranger_power: float = 0.5  # A stranger's odds rise with this power of the clear faces that do not recur.
    prototype_freedom: float = 4.0
    offset_freedom: float = 3.5
    link_margin: float = 1.5  # The part of a must-link's log-odds that the priors already hold.
    link_discount: float = 0.25  # As `seed_discount`, for the must-links of a track.
    sharpness: float = 1.3  # Probabilities are raised to this power, to calibrate them.


WEIGHTS = Weights()
