"""The weight of each cue for a new scene, and two limits. Written by pipelines/fit_scenes.py."""

WITH_LINES = {
    "constant": -1.02,
    "within a thread": -0.53,
    "threads across it": -0.54,
    "time without faces": 0.15,
    "same faces near it": -1.44,
    "same faces farther off": -1.66,
    "silence": 0.23,
    "same speakers near it": -1.03,
    "same speakers farther off": 0.24,
    "threshold": 1.5,
    "shortest scene": 25.0,
}

WITHOUT_LINES = {
    "constant": -1.15,
    "within a thread": -0.39,
    "threads across it": -0.73,
    "time without faces": 0.3,
    "same faces near it": -2.0,
    "same faces farther off": -1.35,
    "threshold": 1.25,
    "shortest scene": 25.0,
}
