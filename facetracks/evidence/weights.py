"""The weight of each cue. Written by pipelines/fit_evidence.py."""

RELIABILITY = {"constant": -1.09, "log length": 0.59, "log quality": 0.09, "turn": 0.04, "log height": 0.07}
USUAL_TRAITS = {"log length": 2.26, "log quality": 0.72, "turn": 0.18, "log height": 4.6}
LINKS = {"constant":1.26,"cosine":6.44,"expected cosine":-1.52,"hair":0,"clothes":.94,"same place in a thread":2.47,"another place in a thread":-1.16,"continues in the shot":1.84,"same place":1.39,"same side":1.54}
NEARBY = {"in the exchange":5.,"in the scene":5.}
STRANGER = {"constant":-3.,"smaller than another face":2.5,"other faces":.8}
