import shutil
import subprocess
import sys

import pytest

from facetracks import Settings, identify
from facetracks.demo.episode import VIDEO

SECONDS = 8
CLASSIC = Settings().changed(vision={"front_end": "classic", "end": SECONDS})


class Season:
    """Copies of the demo's episode, of which only the start is decoded."""

    def __init__(self, source, root):
        self.source, self.folder, self.out = source, root / "Show", root / "out"
        self.folder.mkdir(exist_ok=True)

    def file(self, number, suffix):
        return self.folder / f"Show S01E{number:02}{suffix}"

    def add(self, number):
        video = self.source / VIDEO
        for suffix in (".srt", ".txt"):
            shutil.copy(video.with_suffix(suffix), self.file(number, suffix))
        # An empty MP4 box at the end makes each copy a different file.
        self.file(number, ".mp4").write_bytes(video.read_bytes() + b"\0\0\0\x08free" * number)

    def identify(self, settings=CLASSIC, **options):
        """The result, and the episodes that were decoded for it."""
        before = self.feature_files()
        result = identify(self.folder, self.out, settings=settings, **options)
        fresh = {path.stem for path, _ in self.feature_files() - before}
        return result, [episode.name for episode in result.episodes if episode.record.video_info.features_key in fresh]

    def feature_files(self):
        return {(path, path.stat().st_mtime_ns) for path in self.out.glob(".facetracks/stages/features-*")}

    def start(self, *options, **process):
        arguments = [self.folder, "--out", self.out, "--front-end", "classic", "--end", SECONDS, *options]
        command = [sys.executable, "-m", "facetracks", "run", *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **process)

    def tables(self):
        return {path.relative_to(self.out): path.read_text() for path in self.out.glob("*/*.csv")}


@pytest.fixture(scope="session")
def finished_season(demo_episode, tmp_path_factory):
    season = Season(demo_episode, tmp_path_factory.mktemp("season"))
    season.add(1)
    season.add(2)
    season.identify()
    return season


@pytest.fixture
def season(finished_season, tmp_path):
    """Two episodes and their finished results, moved to a place of their own."""
    shutil.copytree(finished_season.out.parent, tmp_path, dirs_exist_ok=True)
    return Season(finished_season.source, tmp_path)


@pytest.fixture
def fresh_season(season):
    shutil.rmtree(season.out)
    return season
