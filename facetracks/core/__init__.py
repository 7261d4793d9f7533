"""The nouns, settings and errors that every layer speaks in."""
