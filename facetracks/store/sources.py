"""A digest of the code that computes each stage, so that changed code never reuses a stored result."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"from facetracks\.([\w.]+) import (\([^)]*\)|.*)")
_WORD = re.compile(r"\w+")

_VISION = ("av", "opencv_contrib_python_headless", "openvino")
_TEXT = ("av", "chardet", "pypdfium2", "pysrt", "pysubs2", "python_docx", "rapidfuzz")
_NAMING = ("execution/naming.py", "evidence", "naming", "learn"), ("numpy", "scikit_learn", "scipy")
# For each stage: the files and folders that compute it, whose imports are followed, and the libraries that it rests on.
STAGES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "digest": (("store/stages.py",), ()),
    "features": (("vision/watch.py",), _VISION),
    "video_info": (("execution/jobs.py",), _VISION),
    "described": (("execution/own_descriptors.py",), ()),
    "aligned_faces": (("vision/aligned_faces.py",), _VISION),
    "words": (("sound/recognition.py",), ("av", "ctranslate2", "openvino")),
    "photos": (("execution/examples.py",), (*_VISION, "pillow")),
    "examples": (("execution/examples.py",), ()),
    "aligned": (("execution/alignment.py",), _TEXT),
    "script": (("execution/alignment.py",), _TEXT),
    "voices": (("sound/line_voices.py",), ("av", "openvino")),
    "evidence": _NAMING,
    "answers": _NAMING,
    "people": _NAMING,
    "called": _NAMING,
    "naming": _NAMING,
    "written": (("output/result_files.py", "output/report", "__init__.py"), ()),
}


def source_files(stage: str) -> set[Path]:
    waiting = {path for root in STAGES[stage][0] for path in (PACKAGE / root, *(PACKAGE / root).rglob("*"))}
    found = waiting = {path for path in waiting if path.suffix != ".pyc" and path.is_file()}
    while waiting := {imported for path in waiting for imported in _read(path)[1]} - found:
        found = found | waiting
    return found


@cache
def source_digest(stage: str) -> str:
    parts = sorted(_read(path)[0] for path in source_files(stage))
    parts += [_library_versions().get(library, "") for library in STAGES[stage][1]]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


@cache
def _read(path: Path) -> tuple[str, list[Path]]:
    """A file's digest, and the files that it imports. Parsing the code would slow every command."""
    content, modules = path.read_bytes(), _modules()
    imports = _IMPORT.findall(content.decode(errors="replace"))
    names = [name for home, items in imports for name in (home, *(f"{home}.{item}" for item in _WORD.findall(items)))]
    return hashlib.sha256(content).hexdigest(), [modules[name] for name in names if name in modules]


@cache
def _modules() -> dict[str, Path]:
    paths = PACKAGE.rglob("*.py")
    return {".".join(path.parts[len(PACKAGE.parts) :])[:-3].removesuffix(".__init__"): path for path in paths}


@cache
def _library_versions() -> dict[str, str]:
    """From the names of the `.dist-info` folders, which is ten times as quick as `importlib.metadata`."""
    folders = (folder for place in reversed(sys.path) for folder in Path(place).glob("*.dist-info"))
    return {name.lower(): version for name, _, version in (folder.stem.partition("-") for folder in folders)}
