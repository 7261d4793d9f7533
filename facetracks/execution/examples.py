"""A show's named example faces: those of a saved cast, and the photos in its `cast/<Name>/` folders."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from facetracks.core.errors import InputError
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener
from facetracks.execution.jobs import JobConfig, describe_photos
from facetracks.execution.watching import with_networks
from facetracks.execution.worker import Worker, WorkerFailed
from facetracks.store.cast import Cast
from facetracks.store.stages import Store, stage_key

MAX_PHOTOS = 20_000
_PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".avif", ".heic"}


def photographed_cast(
    store: Store, folder: Path, config: JobConfig, models: Path | str | None, progress: Listener
) -> tuple[Cast | None, list[InputError]]:
    """A photo shows the character that its folder is named for, or, directly in `cast/`, that it is named for."""
    places = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in _PHOTO_SUFFIXES)
    places = [place for place in places if not any(part.startswith((".", "@")) for part in place.parts)]
    if len(places) > MAX_PHOTOS:
        return None, [InputError(folder, f"holds {len(places):,} photos, over the limit of {MAX_PHOTOS:,}")]
    photos = [(place.parts[0] if len(place.parts) > 1 else place.stem, folder / place) for place in places]
    if not photos:
        return None, []
    try:
        key = stage_key("photos", config.identity(), places, [store.digest(path) for _, path in photos])
        cast, faults = store.load(key, Cast), store.load_json(f"{key}-faults")
        if cast is None or faults is None:
            with closing(Worker()) as worker:
                cast, problems = worker.call(describe_photos, photos, with_networks(config, models, progress))
            faults = [(str(problem.path.relative_to(folder)), problem.cause) for problem in problems]
            store.save(key, cast)
            store.save_json(f"{key}-faults", faults)
    except WorkerFailed as error:
        return None, [InputError(folder, f"could not be processed: {error}")]
    return cast, [InputError(folder / place, cause) for place, cause in faults]


def store_examples(store: Store, casts: list[Cast], episode: Episode) -> tuple[tuple[str, ...], list[str]]:
    """Store them with names as the show's cast list spells them. Returns their keys, and the names."""
    if not casts:
        return (), []
    from facetracks.text import CastList, read_cast_list
    from facetracks.text.names import name_key

    cast_list = read_cast_list(episode.cast_list) if episode.cast_list else CastList()
    keys: list[str] = []
    spellings: dict[str, str] = {}
    for cast in casts:
        listed = [cast_list.resolve(name) or "" for name in cast.name.tolist()]
        names = np.array([name and spellings.setdefault(name_key(name), name) for name in listed], str)
        if (kept := names != "").any():
            cast = replace(cast, name=names[kept], descriptor=cast.descriptor[kept], traits=cast.traits[kept])
            keys.append(stage_key("examples", cast.name.tolist(), cast.descriptor.tobytes()))
            store.save(keys[-1], cast)
    return tuple(keys), list(spellings.values())
