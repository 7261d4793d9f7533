"""From a path to episodes: list the files, group videos into shows, pair the other files with them, choose."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import Episode, natural_order
from facetracks.library.choosing import Choice, Option, choose
from facetracks.library.extras import find_extras
from facetracks.library.kinds import NO_VIDEO_SUFFIX, SUBTITLE_SUFFIXES, TRANSCRIPT_SUFFIXES
from facetracks.library.names import episode_names
from facetracks.library.pairing import Companion, Pairing, VideoIndex
from facetracks.library.places import FoundVideo, place, place_together
from facetracks.library.scanning import Listing, is_boxes_file, is_text_folder, stem_of
from facetracks.library.shows import with_shows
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
    videos, extras, index = _arrange(listing.videos, listing, root)
    sources = {video: video for video in listing.videos}
    if without_video := _boxes_without_video(listing.boxes, index):
        sources |= without_video
        videos, extras, index = _arrange(list(sources), listing, root)
    wanted = [video for video in videos if sources[video.path].is_relative_to(root)]
    wanted.sort(key=lambda video: natural_order(video.path))
    if (subtitles or transcript) and len(wanted) != 1:
        raise FacetracksError(f"--subtitles and --transcript are for one video, and {path} holds {len(wanted)}")

    library = Library(skipped=[*listing.skipped, *extras.items()], problems=listing.problems)
    subtitle_files, lone_subtitles = _pair(listing.subtitles, index, library)
    transcript_files, lone_transcripts = _pair(listing.transcripts, index, library)
    boxes_files, lone_boxes = _pair(listing.boxes, index, library, guess=False)
    _report_lone_files(lone_subtitles, lone_transcripts + lone_boxes, index, library)
    for extra in extras:
        library.skipped += [(file.path, f"belongs to the extra {extra.name}") for file in subtitle_files[extra]]
    cast_lists = _cast_files(listing.cast_lists, videos, library)
    cast_photos = _cast_files(listing.cast_photos, videos, library)
    _keep_remarks_about(root, library)

    named = subtitles and Path(subtitles).absolute()
    own_subtitles = named and Option(named, read_tags(split_tags(named.stem)[1]), Pairing.GIVEN.describe())
    own_transcript = [Companion(Path(transcript).absolute(), Pairing.GIVEN, Tags())] if transcript else []
    unused: list[tuple[Path, str]] = []
    for video, name in zip(wanted, episode_names([sources[video.path] for video in wanted], root), strict=True):
        found = subtitle_files[video.path], transcript_files[video.path], boxes_files[video.path]
        choice = choose(video, own_subtitles or found[0], own_transcript or found[1])
        boxes = min(found[2], key=lambda file: file.link, default=None)
        cast = cast_lists.get(video.path), cast_photos.get(video.path)
        library.episodes.append(episode := _episode(video, sources[video.path], name, choice, boxes, cast))
        unused += _why_each_lost(found, episode, choice).items()
        library.skipped += [
            (option.path, f"stream {option.stream}: {why}")
            for option, why in choice.rejected
            if option.stream is not None and option != choice.subtitles
        ]
    used = {file for episode in library.episodes for file in episode.files}
    library.skipped = sorted({*library.skipped, *(entry for entry in dict(unused).items() if entry[0] not in used)})
    return library


def _arrange(paths: list[Path], listing: Listing, root: Path) -> tuple[list[FoundVideo], dict[Path, str], VideoIndex]:
    """The videos of shows and films, the extras with the reason, and an index of both."""
    placed = place_together(paths)
    extras = find_extras(placed, root if root.is_dir() else root.parent, listing.subtitles)
    extras.pop(root, None)
    mains = [video for video in placed if video.path not in extras]
    videos = with_shows(mains, {*listing.cast_lists, *listing.cast_photos})
    return videos, extras, VideoIndex(videos, [video for video in placed if video.path in extras])


def _boxes_without_video(boxes: list[Path], index: VideoIndex) -> dict[Path, Path]:
    """Tracks with their own descriptors need no video. Each file is given by the path of a video that is not there."""
    described = [path for path in boxes if path.with_suffix(".npy").is_file()]
    _, lone = _pair(described, index, Library(), guess=False)
    return {path.with_name((stem_of(path) or path.parent.name) + NO_VIDEO_SUFFIX): path for path in lone}


def _why_each_lost(found: tuple[list[Companion], ...], episode: Episode, choice: Choice) -> dict[Path, str]:
    """The reason to give for each of an episode's subtitles, transcripts and boxes, should it not be used."""
    winners = choice.subtitles and choice.subtitles.label, *(p and p.name for p in (episode.transcript, episode.boxes))
    reasons = {
        file.path: f"{winner} was chosen instead" if winner else f"nothing shows that it is of {episode.video.name}"
        for files, winner in zip(found, winners, strict=True)
        for file in files
    }
    return reasons | {option.path: why for option, why in choice.rejected if option.stream is None}


def _list(root: Path) -> Listing:
    """Everything under the root, and the texts and cast that its season's and show's folders hold."""
    listing = Listing()
    folder = root if root.is_dir() else root.parent
    if root == folder:
        listing.scan(root)
    elif root.suffix.casefold() in SUBTITLE_SUFFIXES | TRANSCRIPT_SUFFIXES and not is_boxes_file(root):
        raise InputError(root, "is not a video; name the video, or the folder that holds it")
    else:
        listing.scan(folder, lambda inner: is_text_folder(inner) or inner.name == root.stem)
        if root not in listing.videos + listing.boxes:  # A file that the user named is a video, whatever its suffix.
            listing.videos.append(root)
            listing.skipped = [entry for entry in listing.skipped if entry[0] != root]
    inside = [video for video in listing.videos if video.parent == folder][:1] if root == folder else [root]
    homes = [video.home for video in (place(folder / "video"), *place_together(inside))]
    for outer in folder.parents:
        if any(map(outer.is_relative_to, homes)):
            listing.scan(outer, is_text_folder)
    return listing


def _pair(
    paths: Iterable[Path], index: VideoIndex, library: Library, *, guess: bool = True
) -> tuple[Companions, list[Path]]:
    """Each video's files, and the files of no video. With `guess`, a lone video with no such file takes any."""
    companions: Companions = defaultdict(list)
    lone = []
    stems = {path: stem_of(path) for path in paths}
    matches = {path: index.match(path, stem) for path, stem in stems.items()}
    served = {
        video.path for videos, companion in matches.values() if companion.link < Pairing.ALONE for video in videos
    }
    for path, (videos, companion) in matches.items():
        is_a_guess = companion.link == Pairing.ALONE and any(map(str.isalpha, split_tags(stems[path])[0]))
        if is_a_guess:
            videos = [video for video in videos if guess and video.path not in served]
        # One file may cover several episodes, by their numbers.
        identities = {video.identity[:2] if companion.link == Pairing.NUMBER else video.identity for video in videos}
        if not videos:
            lone.append(path)
        elif len(identities) > 1:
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
    for path in subtitles + others:
        if path not in reported:
            advice = f"; with {path.stem}.npy beside it, it needs none" if is_boxes_file(path) else ""
            library.skipped.append((path, f"belongs to no video{advice}"))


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
    video: FoundVideo,
    source: Path,
    name: str,
    choice: Choice,
    boxes: Companion | None,
    cast: tuple[Path | None, Path | None],
) -> Episode:
    subtitles, transcripts = choice.subtitles, [file.path for file in choice.transcripts]
    reasons = [f"show: {video.show}", f"subtitles: {choice.about_subtitles}"]
    reasons += [f"transcript: {file.path.name}, because {file.link.describe()}" for file in choice.transcripts]
    if not transcripts:
        reasons.append("transcript: none found")
    elif choice.share is not None:
        verb = "has" if len(transcripts) == 1 else "they have"
        reasons[-1] += f" and {verb} {choice.share:.0%} of the subtitles' words"
    if boxes:
        reasons.append(f"tracks: {boxes.path.name}, because {boxes.link.describe()}")
    reasons += [f"cast: {path.parent.name}/{path.name}" for path in cast if path]
    return Episode(
        name,
        source,
        video.show,
        subtitles=subtitles.path if subtitles else None,
        subtitle_stream=subtitles.stream if subtitles else None,
        language=subtitles.tags.language if subtitles else None,
        transcript=next(iter(transcripts), None),
        later_transcripts=tuple(transcripts[1:]),
        boxes=boxes.path if boxes else None,
        cast_list=cast[0],
        cast_photos=cast[1],
        reasons=tuple(reasons),
        season=video.numbering.season,
    )


def _keep_remarks_about(root: Path, library: Library) -> None:
    """The neighbours of `root` were listed just to pair files correctly."""
    stem = None if root.is_dir() else root.stem

    def concerns(path: Path) -> bool:
        return path.is_relative_to(root) or (stem is not None and stem in (path.parent.name, path.name[: len(stem)]))

    library.skipped = [(path, why) for path, why in library.skipped if concerns(path)]
    library.problems = [problem for problem in library.problems if concerns(problem.path)]
