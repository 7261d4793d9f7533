"""Time to pair a library of 1,000 and of 10,000 episodes, in Plex's layout and in one flat folder."""

import tempfile
import time
from pathlib import Path

from facetracks.library import find_episodes

LAYOUTS = {
    "Plex": ("{0}/Season 1/{0} S01E{1:02}.mkv", "{0}/Season 1/{0} S01E{1:02}.en.srt", "{0}/Transcripts/1x{1:02}.txt"),
    "flat": ("{0} S01E{1:02}.mkv", "{0}.s01e{1:02}.720p.en.srt", "{0} 1x{1:02}.txt"),
}


def seconds_to_pair(layout: tuple[str, ...], episodes: int) -> float:
    with tempfile.TemporaryDirectory() as root:
        for number in range(episodes):
            for name in layout:
                path = Path(root, name.format(f"Show {number // 20}th", number % 20 + 1))
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
        began = time.process_time()
        library = find_episodes(root)
        assert sum(bool(episode.subtitles and episode.transcript) for episode in library.episodes) == episodes
        return time.process_time() - began


if __name__ == "__main__":
    for kind, layout in LAYOUTS.items():
        _, small, large = (seconds_to_pair(layout, episodes) for episodes in (1, 1_000, 10_000))
        print(f"{kind}: {small:.2f} s for 1,000 episodes, {large:.2f} s for 10,000: {large / small:.1f} times as long")
