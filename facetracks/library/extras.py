"""Videos that are not the programme itself: samples, trailers and extras."""

import re
from collections.abc import Iterable
from pathlib import Path

from facetracks.library.numbering import SPECIALS
from facetracks.library.places import FoundVideo

_EXTRAS_FOLDER = re.compile(
    r"samples?|extras?|bonus|featurettes?|trailers?|interviews|(?:deleted.?)?scenes|behind.?the.?scenes|shorts|other"
    r"|clips|backdrops|theme.music|proof|special.?features|sps|menus?|nc(?:op|ed)?|pv|(?:映像)?特典|花絮",
    re.IGNORECASE,
)
_EXTRA = re.compile(
    r"(?:.*[._-] ?)?[(\[]?(?:sample|trailer)[)\]]?\d*|.*[ (\[]sample[)\]]?|sample[._-].*"
    r"|.*-(?:featurette|behindthescenes|deleted(?:scene)?)\d*"
    r"|.*(?<![a-z])nc(?:op|ed)(?![a-z]).*|.*\[(?:pv|cm|menu) ?\d*\].*",  # Anime's openings, endings and adverts.
    re.IGNORECASE,
)
_PERHAPS_EXTRA = re.compile(r".*-(?:interview|scene|short|other|clip|extra)\d*|.* trailer\d*|theme", re.IGNORECASE)


def find_extras(videos: list[FoundVideo], root: Path, texts: Iterable[Path]) -> dict[Path, str]:
    """Each extra with the reason. An extra needs a main video near it."""
    with_texts = {(path.parent, path.name.split(".")[0]) for path in texts}

    def has_extra_name(path: Path) -> bool:
        has_text = (path.parent, path.name.split(".")[0]) in with_texts
        return bool(_EXTRA.fullmatch(path.stem) or (_PERHAPS_EXTRA.fullmatch(path.stem) and not has_text))

    mains = [video for video in videos if not has_extra_name(video.path)]
    folders = {folder for video in mains for folder in (video.path.parent, video.path.parent.parent, video.home)}
    homes = {folder for video in mains for folder in (video.path.parent, video.season_folder, video.home)}
    numbers = {(video.home, video.numbering.season, video.numbering.episode) for video in mains}
    extras = {}
    for video in videos:
        for folder in video.path.parents[:3]:
            is_a_show = folder == video.home and video.season_folder  # There is a show called Extras.
            holds_specials = folder == video.season_folder and video.numbering.season == SPECIALS
            is_beside_one = folder.parent in homes or folder.name.casefold().startswith("sample")
            is_named_so = _EXTRAS_FOLDER.fullmatch(folder.name) and root in folder.parents
            if is_named_so and is_beside_one and not is_a_show and not (holds_specials and video.numbering.episodes):
                extras[video.path] = f"in a folder of extras ({folder.name})"
        if has_extra_name(video.path) and video.path.parent in folders:
            number = (video.home, video.numbering.season, video.numbering.episode)
            if video.numbering.episode is None or number in numbers:  # An episode may be called The Sample.
                extras[video.path] = "a sample or an extra, by its name"
    return extras
