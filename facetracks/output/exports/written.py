"""What an export or a rendering leaves behind."""

from dataclasses import dataclass, field
from pathlib import Path

from facetracks.core.errors import InputError
from facetracks.files.atomic import HOW_TO_CORRECT, Recognise, free_name, write_text


@dataclass(frozen=True)
class Written:
    paths: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)  # Videos that could not be used, wholly or in part.

    def target(self, path: Path) -> Path:
        """Where to write a file that belongs at `path`: beside it, if an input or a file among inputs is there."""
        if (free := free_name(path)) != path:
            self.warnings.append(f"{path} is yours and stays as it is; the new file is {free.name}")
        return free

    def write(self, path: Path, text: str, *, advice: str = HOW_TO_CORRECT, recognise: Recognise | None = None) -> None:
        write_text(path := self.target(path), text, advice=advice, recognise=recognise)
        self.paths.append(path)
