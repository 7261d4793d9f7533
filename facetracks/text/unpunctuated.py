"""Captions without full stops, as machines write them, whose lines run on from one speaker to the next."""

from dataclasses import replace

from facetracks.text.attribution import match_texts
from facetracks.text.pieces import Break, Piece
from facetracks.text.turns import Turn
from facetracks.text.words import SENTENCE_END, match_keys

_PUNCTUATED_SHARE = 0.1  # Of the pieces, which end a sentence. Subtitles that people write have far more.
_RUN_ON_SHARE = 0.03  # Of the pieces. If fewer hold two speakers, the lines heed speakers, and those few are slips.


def cut_at_turns(pieces: list[Piece], turns: list[Turn]) -> list[Piece]:
    """Cut wherever the words pass to another speaker of the transcript. Punctuated pieces come back as they are."""
    if sum(bool(SENTENCE_END.search(piece.text[-8:])) for piece in pieces) > _PUNCTUATED_SHARE * len(pieces):
        return pieces
    words = [_words(piece) for piece in pieces]
    match = match_texts([word for own in words for word in own], turns)
    cut: list[Piece] = []
    number = 0
    for own in words:
        speaker: str | None = None
        for word in own:
            before = speaker
            if places := match.matches(number):  # A word that the transcript lacks stays with the one before.
                speaker = match.speakers[match.turn_of[places[0]]]
            if word is own[0] or before not in (None, speaker):
                cut.append(word)
            else:
                cut[-1] = replace(cut[-1], text=f"{cut[-1].text} {word.text}", keys=cut[-1].keys + word.keys)
            number += 1
    return cut if len(cut) > (1 + _RUN_ON_SHARE) * len(pieces) else pieces


def _words(piece: Piece) -> list[Piece]:
    """A piece stays whole if it names its speaker, or has words that are not spoken."""
    words = [
        Piece(piece.cue, word, match_keys(word), Break.LINE if place else piece.opens, "")
        for place, word in enumerate(piece.text.split(" "))
    ]
    return words if not piece.tag and [key for word in words for key in word.keys] == piece.keys else [piece]
