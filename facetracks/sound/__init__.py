"""A video's sound: features for the speaking network, where there is a voice, and whether subtitles are in time."""

from facetracks.sound.correction import TimeCorrection
from facetracks.sound.hearing import Sound, hear
from facetracks.sound.mfcc import ROWS_PER_SECOND
from facetracks.sound.streams import choose_sound_stream
from facetracks.sound.timing import find_time_correction

__all__ = ["ROWS_PER_SECOND", "Sound", "TimeCorrection", "choose_sound_stream", "find_time_correction", "hear"]
