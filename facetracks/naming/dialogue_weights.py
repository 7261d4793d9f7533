"""The weights that name speakers from dialogue. Written by pipelines/fit_dialogue_names.py."""

# For each kind of mention:
#   speaks
#   speaks, and the line before
#   speaks, and the line after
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
    "OWN_NAME": (2.93, -0.05, 0.1, -0.21, -0.19, 0.48, -0.13, 0.09, 0.2, 0.39, 0.51, 0.11, 0.12, -0.24, -1.31),
    "PRESENTED": (1.26, -0.26, 0.4, 0.83, 0.04, 0.19, -0.54, -0.02, 0.14, -0.16, 0.61, -0.12, -0.14, 0.36, -1.11),
    "OPENING_CALL": (0.67, 0.87, 1.24, 1.16, 1.09, 0.52, 0.79, 0.07, -0.43, 1.0, 0.61, 0.52, -0.43, 1.65, -2.48),
    "CLOSING_CALL": (1.28, 0.77, 0.65, 0.38, 0.83, 0.74, 1.24, 0.49, 0.11, 0.69, 0.46, 0.63, -0.05, 1.52, -2.08),
    "GREETING": (0.99, -0.01, 1.12, 1.41, 1.01, 0.33, 0.39, -0.29, -0.32, 0.4, 0.9, 0.4, -0.75, 0.82, -1.14),
    "LONE_CALL": (1.09, 0.68, 0.92, 1.15, 1.17, 1.02, 0.42, -0.19, 0.14, 0.36, 0.42, 0.36, -0.49, 1.64, -2.1),
    "THIRD_PERSON": (-0.85, -0.12, 0.8, -0.21, -0.03, -0.17, -0.06, -0.14, -0.16, -0.11, 0.14, 0.21, -0.4, 0.59, -1.22),
    "UNCLEAR": (0.96, 0.32, 0.95, 1.23, 1.26, 0.8, 0.61, -0.09, -0.24, 0.0, 0.26, 0.39, -0.45, 1.42, -2.27),
}
# Without a cast list, and with one.
CUES = {
    "constant": (-4.92, -4.47),
    "share of the lines": (-0.13, 0.76),
    "own name: how many": (2.86, 1.59),
    "own name: fit to the turns": (1.31, 1.01),
    "presented: how many": (0.86, 1.01),
    "presented: fit to the turns": (1.38, 1.16),
    "calls: how many": (0.6, 0.85),
    "calls: fit to the turns": (1.21, 0.93),
    "third person: how many": (-0.04, -0.44),
    "third person: fit to the turns": (-0.1, 0.09),
    "unclear mentions: how many": (0.0, 1.66),
    "unclear mentions: fit to the turns": (0.0, 0.85),
    "third person: misfit": (0.86, 0.24),
    "calls: fit beyond doubt": (-0.35, -0.08),
    "calls: root of how many": (2.46, 1.22),
    "calls: how many, by share of the lines": (0.66, 0.29),
    "length of the show": (-0.9, 0.01),
    "called by the name's title": (0.52, 0.54),
    "people who say it": (0.01, -0.72),
    "in the cast list": (0.0, 3.84),
    "with a title": (1.38, 1.58),
    "used like a thing or place": (-3.45, -1.46),
    "a common word": (-6.25, -3.75),
    "never one word": (-0.12, 1.4),
    "first name": (0.51, 3.48),
    "first name: lines spoken": (0.59, 0.36),
}
CALIBRATION = ((1.02, 0.17, 0.8), (0.9, 0.25, 1.33))
