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
    "PRESENTED": (1.56, -0.05, 0.09, 0.44, 0.12, -0.04, -0.15, -0.24, 0.07, 0.3, 0.38, 0.23, -0.02, 0.57, -1.18),
    "OPENING_CALL": (0.64, 0.87, 1.36, 1.2, 1.12, 0.56, 0.79, 0.08, -0.42, 1.01, 0.61, 0.53, -0.43, 1.74, -2.46),
    "CLOSING_CALL": (1.22, 0.62, 0.76, 0.4, 0.84, 0.75, 1.23, 0.5, 0.12, 0.64, 0.45, 0.64, -0.04, 1.54, -2.04),
    "GREETING": (0.89, 0.04, 1.21, 1.41, 1.0, 0.33, 0.39, -0.29, -0.32, 0.4, 0.91, 0.41, -0.75, 0.86, -1.15),
    "LONE_CALL": (0.93, 0.82, 1.0, 1.16, 1.19, 1.08, 0.42, -0.19, 0.13, 0.3, 0.48, 0.37, -0.54, 1.62, -2.33),
    "THIRD_PERSON": (-0.85, -0.12, 0.8, -0.21, -0.03, -0.17, -0.06, -0.14, -0.16, -0.11, 0.14, 0.21, -0.4, 0.59, -1.22),
    "UNCLEAR": (0.96, 0.32, 0.95, 1.23, 1.26, 0.8, 0.61, -0.09, -0.24, 0.0, 0.26, 0.39, -0.45, 1.42, -2.27),
}
# Without a cast list, and with one.
CUES = {
    "constant": (-3.82, -4.06),
    "share of the lines": (0.07, 0.36),
    "own name: how many": (1.17, 0.94),
    "own name: fit to the turns": (1.8, 1.53),
    "presented: how many": (0.16, 0.37),
    "presented: fit to the turns": (1.08, 1.25),
    "calls: how many": (2.77, 2.39),
    "calls: fit to the turns": (1.39, 1.28),
    "third person: how many": (-0.26, -0.74),
    "third person: fit to the turns": (0.0, 0.16),
    "unclear mentions: how many": (0.0, 2.14),
    "unclear mentions: fit to the turns": (0.0, 0.82),
    "third person: misfit": (0.69, 0.63),
    "calls: fit beyond doubt": (-0.36, -0.13),
    "calls: root of how many": (0.32, -0.34),
    "calls: how many, by share of the lines": (0.73, 0.49),
    "length of the show": (-1.07, -0.83),
    "people who call it": (0.2, -0.01),
    "in the cast list": (0.0, 2.97),
    "with a title": (1.13, 1.18),
    "used like a thing or place": (-3.37, -3.42),
    "a common word": (-7.12, -7.2),
    "never one word": (-0.27, 0.37),
    "first name": (2.07, 2.88),
    "first name: lines spoken": (0.03, 0.08),
}
CALIBRATION = ((0.94, 0.17, 0.7), (0.92, 0.14, 0.72))
