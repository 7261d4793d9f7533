"""What pages, statistics and exports call somebody: their name, or "Person 3" for a recurring person who has none."""

import re

from facetracks.core.nouns import Speech, Track

PERSON_LABEL = re.compile(r"person \d+", re.IGNORECASE)


def person_label(cluster: int) -> str:
    return f"Person {cluster}"


def face_label(track: Track) -> str:
    return person_label(track.cluster) if track.cluster else track.name


def speaker_label(line: Speech) -> str:
    """Empty if nobody knows who speaks."""
    return person_label(line.cluster) if line.cluster else line.speaker


def is_by_one_person(line: Speech) -> bool:
    """False for groups, for generic speakers such as Man, and where the speaker is not known."""
    return line.kind in ("character", "voice") or bool(line.cluster)
