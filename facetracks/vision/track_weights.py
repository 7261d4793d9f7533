"""Each cue's weight for a thing, and for the back of a head. Written by pipelines/fit_track_kinds.py."""

WEIGHTS: dict[str, tuple[float, float]] = {
    "constant": (8.396, 13.076),
    "detector score": (-8.332, -12.805),
    "descriptor length": (-0.307, -0.838),
    "best length above poor": (-0.199, -0.574),
    "nose off centre": (-7.803, -3.1),
    "length when frontal": (-5.879, 2.809),
    "deformation": (-0.616, -0.249),
}
