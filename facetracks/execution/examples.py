"""A show's named example faces: those of a saved cast, and the photos in its `cast/<Name>/` folders."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facetracks.core.arrays import unit
from facetracks.core.errors import InputError
from facetracks.evidence.table import face_traits
from facetracks.execution.context import RunContext, Show
from facetracks.execution.jobs import JobConfig, watcher_for
from facetracks.execution.worker import Worker, result_or_problem
from facetracks.store.cast import Cast
from facetracks.store.stages import Store, stage_key
from facetracks.text import CastList
from facetracks.text.names import name_key

MAX_PHOTOS = 20_000
_PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".avif", ".heic"}

Examples = dict[str, Cast]  # By the key that each is stored under.


@dataclass(frozen=True)
class _Photos:
    cast: Cast
    faults: np.ndarray  # The place and the cause for each photo that could not be used.


def store_cast(cast: Cast, store: Store) -> str:
    key = stage_key("examples", [(np.shape(part), np.asarray(part).tobytes()) for part in vars(cast).values()])
    store.save(key, cast)
    return key


def example_faces(show: Show, saved_keys: dict[str, str], context: RunContext) -> Examples:
    """`saved_keys` are those of the casts that the user gave, by their files."""
    saved = {Path(file): context.store.load(key, Cast) for file, key in saved_keys.items()}
    episode, kind = show[0][0], show[0][1].descriptor_kind
    photographed = episode.cast_photos and _photographed_cast(episode.cast_photos, context)
    casts = []
    for source, cast in [(episode.cast_photos, photographed), *saved.items()]:
        if source and cast and cast.kind != kind:
            context.problems.append(InputError(source, f"cannot be compared with {kind} descriptors"))
        elif cast:
            casts.append(cast)
    return _stored(casts, context.cast_lists.get(episode.cast_list, CastList()), context.store) if casts else {}


def _photographed_cast(folder: Path, context: RunContext) -> Cast | None:
    """A photo is named by its folder, or by its own name if it lies directly in `cast/`."""
    places = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in _PHOTO_SUFFIXES)
    places = [place for place in places if not any(part.startswith((".", "@")) for part in place.parts)]
    if len(places) > MAX_PHOTOS:
        context.problems.append(InputError(folder, f"holds {len(places):,} photos, over the limit of {MAX_PHOTOS:,}"))
    if not 0 < len(places) <= MAX_PHOTOS:
        return None

    def describe() -> _Photos:
        with closing(Worker()) as worker:
            return worker.call(_describe_photos, folder, places, context.job_config())

    digests = [context.store.digest(folder / place) for place in places]
    key = stage_key("photos", context.settings.vision, places, digests)
    photos = result_or_problem(lambda: context.store.remember(key, _Photos, describe), folder)
    if isinstance(photos, InputError):
        context.problems.append(photos)
        return None
    context.problems.extend(InputError(folder / place, cause) for place, cause in photos.faults.tolist())
    return photos.cast


def _describe_photos(folder: Path, places: list[Path], config: JobConfig) -> _Photos:
    from facetracks.vision.photos import describe_photo  # Slow to import, and only workers need them.
    from facetracks.vision.views import view_quality

    names, descriptors, traits, faults = [], [], [], []
    for place in places:
        try:
            face, descriptor = describe_photo(folder / place, watcher_for(config).front_end)
        except InputError as error:
            faults.append((str(place), error.cause))
            continue
        names.append(place.parts[0] if len(place.parts) > 1 else place.stem)
        descriptors.append(unit(descriptor))
        traits.append((np.linalg.norm(descriptor), view_quality(face), abs(face.turn), face.box[3]))
    rows = face_traits(*np.array(traits).reshape(-1, 4).T)
    cast = Cast(config.settings.front_end, np.array(names, str), np.array(descriptors, np.float32), rows)
    return _Photos(cast, np.array(faults, str))


def _stored(casts: list[Cast], cast_list: CastList, store: Store) -> Examples:
    """Store the casts with one spelling for each name: the cast list's, or else the first."""
    examples: Examples = {}
    spellings: dict[str, str] = {}

    def respelled(names: np.ndarray) -> np.ndarray:
        listed = [cast_list.resolve(name) or "" for name in names.tolist()]
        return np.array([name and spellings.setdefault(name_key(name), name) for name in listed], str)

    for given in casts:
        names, speakers = respelled(given.name), respelled(given.voice_name)
        if (seen := names != "").any():
            faces = names[seen], given.descriptor[seen], given.traits[seen]
            voices = (column[speakers != ""] for column in (speakers, given.voice, given.voice_seconds))
            cast = Cast(given.kind, *faces, *voices)
            examples[store_cast(cast, store)] = cast
    return examples
