"""The weight of each cue. Written by pipelines/fit_evidence.py."""

RELIABILITY = {
    "constant": -1.004,
    "log length": 0.562,
    "log quality": 0.098,
    "turn": 0.035,
    "log height": 0.062,
}
USUAL_TRAITS = {
    "log length": 2.253,
    "log quality": 0.708,
    "turn": 0.18,
    "log height": 4.608,
}
LINKS = {
    "constant": 2.53,
    "cosine": 6.522,
    "expected cosine": -1.584,
    "hair": 0.324,
    "clothes": 1.148,
    "same place in a thread": 0.885,
    "another place in a thread": -0.089,
    "continues in the shot": 1.259,
    "on one head": -1.497,
    "same place": -1.363,
    "same side": 1.816,
    "rivals": -0.74,
}
NEARBY = {
    "in the exchange": 4.037,
    "in the scene": 2.965,
}
STRANGER = {
    "constant": -4.116,
    "smaller than another face": 2.648,
    "other faces": 1.148,
}
