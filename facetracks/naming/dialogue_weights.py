"""The weights that name speakers from dialogue. Written by pipelines/fit_dialogue_names.py."""

# For each kind of mention:
#   speaks
#   next, at once
#   next, soon
#   next, later
#   previous, just now
#   previous, lately
#   previous, earlier
#   beside a line with no speaker
#   lines soon after
#   lines shortly before
#   on both sides
#   in the scene
#   log-odds that a mention falls in any episode
ROLES = {
    "OWN_NAME": (2.45, -0.18, -0.19, 0.48, -0.11, -0.12, 0.2, 0.4, 0.53, -0.01, 0.21, -0.51, -1.12),
    "PRESENTED": (1.09, -0.15, 0.11, 0.26, -0.13, -0.12, -0.07, -0.04, 0.09, -0.51, -0.1, 0.05, -0.77),
    "OPENING_CALL": (1.32, 1.19, 1.02, 0.83, 0.54, 0.0, -0.6, 0.22, 0.67, 0.55, -0.3, 1.22, -2.28),
    "CLOSING_CALL": (1.29, 0.52, 0.67, 0.39, 1.32, 0.26, 0.19, 0.68, 0.35, 0.56, 0.19, 0.92, -1.82),
    "GREETING": (0.95, 1.51, 0.75, 0.45, 0.06, -0.33, -0.48, 0.16, 0.9, 0.37, -0.87, 0.56, -0.85),
    "LONE_CALL": (0.73, 1.27, 1.2, 0.8, 0.53, 0.49, 0.08, 0.05, 0.47, 0.11, -0.44, 0.64, -1.7),
    "ECHO": (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0),
    "THIRD_PERSON": (-0.76, -0.08, 0.1, -0.2, -0.4, -0.1, -0.22, -0.15, -0.01, 0.11, -0.12, 0.31, -2.7),
    "UNCLEAR": (0.98, 1.41, 1.24, 0.79, 0.48, -0.02, -0.48, 0.0, 0.25, 0.38, -0.49, 0.75, -3.09),
}
CUES = {
    "constant": -4.46,
    "share of the lines": 0.62,
    "own name: how many": 1.97,
    "own name: fit to the turns": 1.35,
    "calls: how many": 2.04,
    "calls: fit to the turns": 0.9,
    "other mentions: how many": -0.22,
    "other mentions: fit to the turns": 0.04,
    "unclear mentions: how many": 1.45,
    "unclear mentions: fit to the turns": 0.96,
    "ever called": 0.52,
    "called too often for so few lines": -1.67,
    "called by the name's title": 0.4,
    "in the cast list": 3.23,
    "with a title": 1.32,
    "used like a thing or place": -2.01,
    "a common word": -5.03,
    "never one word": 0.25,
    "first name": 2.98,
    "first name: lines spoken": 0.14,
}
CALIBRATION = (1.17, 0.46)
