"""What the stages of one run share."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from facetracks.core.errors import InputError
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener
from facetracks.core.settings import Settings
from facetracks.execution.jobs import JobConfig
from facetracks.networks.downloads import find_networks, networks_for
from facetracks.store.record import VideoInfo
from facetracks.store.stages import Store
from facetracks.text import CastList, read_cast_list

Show = list[tuple[Episode, VideoInfo]]  # Episodes whose tracks have been extracted, as a rule of one show.


@dataclass(frozen=True)
class RunContext:
    store: Store
    settings: Settings
    models: Path | str | None
    max_cores: int | None
    scheduler: str | None
    progress: Listener
    problems: list[InputError] = field(default_factory=list)  # Each stage adds the input that it could not use.
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # By show; none is a fault.
    cast_lists: dict[Path | None, CastList] = field(default_factory=dict)  # By the path of each cast.toml.

    def read_cast_list(self, path: Path | None) -> None:
        if path and path not in self.cast_lists:
            self.cast_lists[path] = read_cast_list(path)

    @property
    def cores(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(self.max_cores or cores, cores)

    def job_config(self) -> JobConfig:
        """For a worker that has all the run's cores. Downloads the networks if they are missing."""
        needed = networks_for(self.settings.vision)
        models = find_networks(needed, self.models, self.progress) if needed else None
        return JobConfig(self.store.out, self.settings.vision, models, self.cores)
