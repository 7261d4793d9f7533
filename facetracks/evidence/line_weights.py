"""The weight of each cue for a line's links. Written by pipelines/fit_voices.py."""

SPOKEN = {
    "constant": -0.5,
    "weak label": 0.87,
    "speaking": -1.57,
    "speaking for much of the line": 0.36,
    "share of the line": 1.02,
}
TURNS = {
    "constant": 0.59,
    "dash": -2.66,
    "question": -1.18,
    "sentence unfinished": 1.34,
    "goes on in lower case": 3.95,
}
