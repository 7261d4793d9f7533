"""What a speaker's label says."""

from facetracks.nouns import SpeakerKind


def parse_speaker(label: str) -> tuple[str, SpeakerKind]:
    if not label:
        return "", "none"
    return label, "generic" if label.lower() in ("person", "man", "woman", "unknown", "all") else "character"
