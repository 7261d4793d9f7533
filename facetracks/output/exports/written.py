"""What an export or a rendering leaves behind."""

from dataclasses import dataclass, field
from pathlib import Path

from facetracks.core.errors import InputError
from facetracks.files.atomic import write_text


@dataclass(frozen=True)
class Written:
    paths: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)  # Videos that could not be used, wholly or in part.

    def write(self, path: Path, text: str) -> None:
        write_text(path, text)
        self.paths.append(path)
