"""From a path to episodes: list the files, group videos into shows, pair the other files with them, choose."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import Episode
from facetracks.library.choosing import Choice, Option, choose
from facetracks.library.pairing import Companion, Pairing, VideoIndex
from facetracks.library.scanning import SUBTITLE_SUFFIXES, TRANSCRIPT_SUFFIXES, Listing, is_text_folder
from facetracks.library.shows import FoundVideo, find_extras, place, with_shows
from facetracks.library.tags import Tags, read_tags, split_tags

Companions = defaultdict[Path, list[Companion]]  # By video.


@dataclass
class Library:
    episodes: list[Episode] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)  # Left out on purpose, and why.
    problems: list[InputError] = field(default_factory=list)  # What the user probably meant to be processed.


def find_episodes(path: Path | str, *, subtitles: Path | None = None, transcript: Path | None = None) -> Library:
    """The episodes of a video, a season, a show or a whole library, with absolute paths.

    `subtitles` and `transcript` take the place of what would be found, and need `path` to hold one video.
    """
    for given in filter(None, (path, subtitles, transcript)):
        if not os.path.exists(given):  # noqa: PTH110 - it never raises, whatever the permissions.
            raise InputError(given, "no such file or folder")
    root = Path(os.path.abspath(path))  # noqa: PTH100 - resolve() would leave the folder that holds a link.
    listing = _list(root)
    library = Library(skipped=listing.skipped, problems=listing.problems)

    placed = [place(video) for video in listing.videos]
    extras = find_extras(placed, root if root.is_dir() else root.parent, listing.subtitles)
    extras.pop(root, None)
    library.skipped += extras.items()
    videos = with_shows(
        [video for video in placed if video.path not in extras], {*listing.cast_lists, *listing.cast_photos}
    )
    wanted = sorted((video for video in videos if video.path.is_relative_to(root)), key=_natural_order)
    if (subtitles or transcript) and len(wanted) != 1:
        raise FacetracksError(f"--subtitles and --transcript are for one video, and {path} holds {len(wanted)}")

    index = VideoIndex(videos, [video for video in placed if video.path in extras])
    subtitle_files, lone_subtitles = _pair(listing.subtitles, index, library)
    transcript_files, lone_transcripts = _pair(listing.transcripts, index, library)
    boxes_files, lone_boxes = _pair(listing.boxes, index, library, guess=False)
    _report_lone_files(lone_subtitles, lone_transcripts + lone_boxes, index, library)
    cast_lists = _cast_files(listing.cast_lists, videos, library)
    cast_photos = _cast_files(listing.cast_photos, videos, library)

    named = subtitles and Path(subtitles).absolute()
    own_subtitles = named and Option(named, read_tags(split_tags(named.stem)[1]), Pairing.GIVEN.describe())
    own_transcript = [Companion(Path(transcript).absolute(), Pairing.GIVEN, Tags())] if transcript else []
    for video, name in zip(wanted, _names(wanted, root), strict=True):
        transcripts = own_transcript or transcript_files[video.path]
        choice = choose(video.path, own_subtitles or subtitle_files[video.path], transcripts)
        boxes = min(boxes_files[video.path], key=lambda file: file.link, default=None)
        cast = cast_lists.get(video.path), cast_photos.get(video.path)
        library.episodes.append(_episode(video, name, choice, boxes, cast))
        library.skipped += [
            (option.path, why if option.stream is None else f"stream {option.stream}: {why}")
            for option, why in choice.rejected
            if option != choice.subtitles
        ]
    return _about(root, library)


def _list(root: Path) -> Listing:
    """Everything under the root, and the texts and cast that its season's and show's folders hold."""
    listing = Listing()
    folder = root if root.is_dir() else root.parent
    if root == folder:
        listing.scan(root)
    elif root.suffix.casefold() in SUBTITLE_SUFFIXES | TRANSCRIPT_SUFFIXES:
        raise InputError(root, "is not a video; name the video, or the folder that holds it")
    else:
        listing.scan(folder, lambda inner: is_text_folder(inner) or inner.name == root.stem)
        if root not in listing.videos:  # A file that the user named is a video, whatever its suffix.
            listing.videos.append(root)
    home = place(folder / "video" if root == folder else root).home
    for outer in folder.parents:
        if outer.is_relative_to(home):
            listing.scan(outer, is_text_folder)
    return listing


def _natural_order(video: FoundVideo) -> list[list[str]]:
    return [[part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]
            for name in video.path.with_suffix("").parts]  # fmt: skip


def _names(videos: list[FoundVideo], root: Path) -> list[str]:
    """Paths without their suffix, except where two would then be the same folder on some file system."""
    paths = [Path(root.name) if video.path == root else video.path.relative_to(root) for video in videos]
    counts = Counter(path.with_suffix("").as_posix().casefold() for path in paths)
    names, taken = [], set(counts)
    for path in paths:
        name = path.with_suffix("").as_posix()
        if counts[name.casefold()] > 1:
            name = path.as_posix()
            while name.casefold() in taken:
                name += "_"
            taken.add(name.casefold())
        names.append(name)
    return names


def _pair(
    paths: Iterable[Path], index: VideoIndex, library: Library, *, guess: bool = True
) -> tuple[Companions, list[Path]]:
    """Each video's files, and the files of no video. With `guess`, a lone video with no such file takes any."""
    companions: Companions = defaultdict(list)
    lone = []
    stems = {path: re.sub(r"(?i)(?:^|\.)boxes$", "", path.stem) for path in paths}
    matches = {path: index.match(path, stem) for path, stem in stems.items()}
    served = {
        video.path for videos, companion in matches.values() if companion.link < Pairing.ALONE for video in videos
    }
    for path, (videos, companion) in matches.items():
        is_a_guess = companion.link == Pairing.ALONE and any(map(str.isalpha, split_tags(stems[path])[0]))
        if not videos or (is_a_guess and (not guess or videos[0].path in served)):
            lone.append(path)
        elif len({video.identity for video in videos}) > 1:
            rivals = " or ".join(str(video.path.relative_to(index.scope(path))) for video in videos[:3])
            library.problems.append(InputError(path, f"could belong to {rivals}; give it its video's name"))
        else:
            for video in videos:
                companions[video.path].append(companion)
    return companions, lone


def _report_lone_files(subtitles: list[Path], others: list[Path], index: VideoIndex, library: Library) -> None:
    """Skip unpaired files, but report unpaired subtitles with a transcript as an episode with no video."""
    subtitled = {index.episode_of(path): path for path in subtitles}
    missing = {subtitled[key]: path for path in others if (key := index.episode_of(path)) in subtitled}
    for path, other in missing.items():
        library.problems.append(InputError(path, f"found no video for these subtitles and {other.name}"))
    reported = {*missing, *missing.values()}
    library.skipped += [(path, "belongs to no video") for path in subtitles + others if path not in reported]


def _cast_files(by_folder: dict[Path, Path], videos: list[FoundVideo], library: Library) -> dict[Path, Path]:
    """For each video the nearest one within its show's folder, else that of another episode of the show."""
    folders = {
        video.path: [
            folder for folder in video.path.parents if folder in by_folder and folder.is_relative_to(video.home)
        ]
        for video in videos
    }
    shows = defaultdict(set)
    for video in videos:
        for folder in folders[video.path]:
            shows[folder].add(video.show)
    for folder, path in by_folder.items():
        if len(shows[folder]) != 1:
            library.skipped.append((path, "not in the folder of one show; different shows never share a cast"))
    nearest = {
        video: by_folder[own[0]]
        for video, found in folders.items()
        if (own := [f for f in found if len(shows[f]) == 1])
    }
    of_show = {video.show: nearest[video.path] for video in reversed(videos) if video.path in nearest}
    return {video.path: nearest.get(video.path, of_show[video.show]) for video in videos if video.show in of_show}


def _episode(
    video: FoundVideo, name: str, choice: Choice, boxes: Companion | None, cast: tuple[Path | None, Path | None]
) -> Episode:
    subtitles, transcript = choice.subtitles, choice.transcript
    reasons = [f"show: {video.show}"]
    reasons.append(f"subtitles: {subtitles.label}, because {subtitles.why}" if subtitles else "subtitles: none found")
    if transcript:
        fit = "" if choice.share is None else f" and has {choice.share:.0%} of the subtitles' words"
        reasons.append(f"transcript: {transcript.path.name}, because {transcript.link.describe()}{fit}")
    else:
        reasons.append("transcript: none found")
    if boxes:
        reasons.append(f"tracks: {boxes.path.name}, because {boxes.link.describe()}")
    reasons += [f"cast: {path.parent.name}/{path.name}" for path in cast if path]
    return Episode(
        name,
        video.path,
        video.show,
        subtitles=subtitles.path if subtitles else None,
        subtitle_stream=subtitles.stream if subtitles else None,
        language=subtitles.tags.language if subtitles else None,
        transcript=transcript.path if transcript else None,
        boxes=boxes.path if boxes else None,
        cast_list=cast[0],
        cast_photos=cast[1],
        reasons=tuple(reasons),
    )


def _about(root: Path, library: Library) -> Library:
    """Keep only the remarks about `root`: its neighbours were listed just to pair files correctly."""
    stem = None if root.is_dir() else root.stem

    def concerns(path: Path) -> bool:
        return path.is_relative_to(root) or (stem is not None and stem in (path.parent.name, path.name[: len(stem)]))

    return Library(
        library.episodes,
        sorted({(path, why) for path, why in library.skipped if concerns(path)}),
        [problem for problem in library.problems if concerns(problem.path)],
    )
