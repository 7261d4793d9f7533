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
    "constant": 2.701,
    "cosine": 7.119,
    "expected cosine": -1.743,
    "hair": 0.327,
    "clothes": 1.423,
    "same place in a thread": 2.677,
    "another place in a thread": -0.113,
    "continues in the shot": 0.668,
    "on one head": -1.013,
    "same place": -0.352,
    "same side": 1.799,
    "rivals": -0.712,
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
