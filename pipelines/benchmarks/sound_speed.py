"""Processor time to hear a video, as a multiple of the time that PyAV takes only to decode its sound.

Usage: python pipelines/benchmarks/sound_speed.py DATA
"""

import sys
import time
from pathlib import Path

import av

from facetracks.sound import hear

if __name__ == "__main__":
    for video in sorted(Path(sys.argv[1]).glob("drama/*.mp4")):
        began = time.process_time()
        with av.open(str(video)) as container:
            for _ in container.decode(audio=0):
                pass
        decoded = time.process_time()
        sound = hear(video)
        seconds = time.process_time() - decoded
        assert sound
        print(f"{video.name}: {seconds / (decoded - began):.1f} times decoding, {sound.end / seconds:.0f} x real time")
