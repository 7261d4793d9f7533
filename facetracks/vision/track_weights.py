"""Each cue's weight for a thing, and for the back of a head. Written by pipelines/fit_track_kinds.py."""

WEIGHTS: dict[str, tuple[float, float]] = {
    "constant": (8.599, 15.231),
    "detector score": (-12.52, -12.645),
    "descriptor length": (0.139, -1.116),
    "best length above poor": (-0.443, -0.343),
    "nose off centre": (-6.925, -5.606),
    "length when frontal": (-6.832, 3.016),
    "deformation": (-0.737, -0.227),
}
