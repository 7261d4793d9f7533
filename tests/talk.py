"""Made-up conversations between anonymous speakers, who call each other by name."""

import random

from facetracks.core.nouns import Speech

NAMES = ("Margot", "Tobias", "Ivo", "Odile", "Casimir", "Nell")
CALLS = ("Is the lamp lit, {}?", "{}, you have to see this.", "I don't know what that is, {}.")
REMARKS = ("The tide is turning.", "It's not what you think.", "I have the rope.", "That is the last of it.")


def conversation(names=NAMES, calls=CALLS, remarks=REMARKS, *, scenes=30, call_share=0.3, seed=0):
    """Scenes of three people. Speaker `S2` has `names[2]`, which may be a tuple of forms, or None for no name."""
    chance = random.Random(seed)
    lines, time = [], 0.0
    for _ in range(scenes):
        present = chance.sample(range(len(names)), 3)
        speaker = present[0]
        for _ in range(12):
            listener = chance.choice([other for other in present if other != speaker])
            text = chance.choice(remarks)
            if (name := names[listener]) and chance.random() < call_share:
                text = chance.choice(calls).format(name if isinstance(name, str) else chance.choice(name))
            lines.append(Speech(time, time + 2, f"S{speaker}", text))
            speaker, time = listener, time + 2.5
        time += 20
    return lines


def by_speaker(names=NAMES):
    return {f"S{number}": name for number, name in enumerate(names) if name}
