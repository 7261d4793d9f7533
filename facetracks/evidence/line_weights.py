"""The weight of each cue for a line's links. Written by pipelines/fit_voices.py."""

SPOKEN = {
    "constant": -0.44,
    "weak label": 0.87,
    "speaking": -0.61,
    "speaking for much of the line": -0.3,
    "share of the line": 1.16,
}
TURNS = {
    "constant": 0.59,
    "dash": -2.66,
    "question": -1.18,
    "sentence unfinished": 1.34,
    "goes on in lower case": 3.95,
}
