"""The weight of each cue. Written by pipelines/fit_evidence.py."""

RELIABILITY = {
    "constant": -1.092,
    "log length": 0.585,
    "log quality": 0.089,
    "turn": 0.044,
    "log height": 0.068,
}
USUAL_TRAITS = {
    "log length": 2.263,
    "log quality": 0.718,
    "turn": 0.184,
    "log height": 4.602,
}
LINKS = {
    "constant": 1.032,
    "cosine": 6.179,
    "expected cosine": -1.371,
    "hair": 0.042,
    "clothes": 1.346,
    "same place in a thread": 2.312,
    "another place in a thread": -1.036,
    "continues in the shot": 1.797,
    "same place": 1.73,
    "same side": 1.229,
}
NEARBY = {
    "in the exchange": 3.383,
    "in the scene": 2.476,
}
STRANGER = {
    "constant": -4.117,
    "smaller than another face": 2.692,
    "other faces": 1.135,
}
