"""A video's sound: features for the speaking network, where there is a voice, and whether subtitles are in time."""

from facetracks.sound.hearing import Sound, hear
from facetracks.sound.mfcc import ROWS_PER_SECOND
from facetracks.sound.streams import choose_sound_stream

__all__ = ["ROWS_PER_SECOND", "Sound", "choose_sound_stream", "hear"]
