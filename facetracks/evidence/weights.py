"""The weight of each cue. Written by pipelines/fit_evidence.py."""

RELIABILITY = {
    "constant": -0.998,
    "log length": 0.581,
    "log quality": 0.086,
    "turn": 0.027,
    "log height": 0.051,
}
USUAL_TRAITS = {
    "log length": 2.264,
    "log quality": 0.707,
    "turn": 0.177,
    "log height": 4.606,
}
LINKS = {
    "constant": 2.219,
    "cosine": 6.173,
    "expected cosine": -1.409,
    "hair": 0.243,
    "clothes": 1.161,
    "same place in a thread": 1.751,
    "another place in a thread": -0.061,
    "continues in the shot": 0.854,
    "on one head": -0.47,
    "same place": -0.898,
    "same side": 1.747,
    "rivals": -0.642,
}
NEARBY = {
    "in the exchange": 4.044,
    "in the scene": 2.969,
}
STRANGER = {
    "constant": -4.118,
    "smaller than another face": 2.637,
    "other faces": 1.15,
}
