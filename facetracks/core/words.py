"""What the speech recogniser hears."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Word:
    start: float
    end: float
    text: str  # With its punctuation, and with the space before it in scripts that have spaces.
