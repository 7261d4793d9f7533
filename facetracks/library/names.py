"""The episodes' names, which are also the folders of their results."""

from collections import Counter
from pathlib import Path

from facetracks.files.windows import DEVICE_NAME
from facetracks.library.scanning import is_boxes_file, stem_of


def episode_names(videos: list[Path], root: Path) -> list[str]:
    """Paths without their suffix, except where two would then be the same folder on some file system."""
    paths = [Path(root.name) if video == root else video.relative_to(root) for video in videos]
    stems = [
        _as_folder(path.parent / stem_of(path) if is_boxes_file(path) else path.with_suffix("")) or video.parent.name
        for video, path in zip(videos, paths, strict=True)
    ]
    counts = Counter(map(str.casefold, stems))
    names, taken = [], set(counts)
    for path, name in zip(paths, stems, strict=True):
        if counts[name.casefold()] > 1:
            name = _as_folder(path)
            while name.casefold() in taken:
                name += "_"
            taken.add(name.casefold())
        names.append(name)
    return names


def _as_folder(path: Path) -> str:
    """Windows drops the dots and spaces at the end of a folder's name, and takes a folder `Aux` for a device."""
    parts = [part.rstrip(". ") for part in path.parts]
    return "/".join(f"_{part}" if not part or DEVICE_NAME.fullmatch(part) else part for part in parts)
