"""The weight of each cue in each round. Written by pipelines/fit_weak_labels.py."""

WEIGHTS: dict[str, tuple[float, ...]] = {
    "constant": (0.37, 0.28),
    "time heard": (-0.06, 0.36),
    "share of the line seen": (2.43, 1.65),
    "faces on screen": (-1.59, -0.44),
    "size": (0.61, 0.33),
    "size against the others": (0.73, 0.39),
    "distance from the middle": (-1.17, -0.88),
    "head motion": (1.34, 1.62),
    "lips measured": (-1.41, -1.17),
    "lips against the rest of the track": (2.36, 2.04),
    "lips at their liveliest": (1.39, 1.16),
    "lips of the others": (-2.89, -1.18),
    "named on screen together": (0.0, -1.65),
    "named across a cut": (0.0, -1.62),
    "named in the same place": (0.0, 2.15),
    "named on the same side": (0.0, 1.48),
    "another face has the line": (0.0, -1.26),
    "thread has the name": (0.0, 2.54),
    "thread has another name": (0.0, -0.79),
}
