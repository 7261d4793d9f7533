"""Describe the faces in a `cast/<Name>/` folder of photos."""

from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from facetracks.core.errors import InputError
from facetracks.vision.faces import Face, FrontEnd
from facetracks.vision.picture import Picture

_MAX_SIDE = 1280
_CLEARLY_LARGER = 1.5  # In height, than the next face.


def describe_photo(path: Path, front_end: FrontEnd) -> tuple[Face, np.ndarray]:
    """The photo's one main face and its descriptor."""
    image = _read(path)
    looks: list[tuple[bool, Picture, list[Face]]] = []
    # Detectors miss a face that fills the photo, so the second try adds a wide margin.
    for side in (max(image.size) + 2, 2 * max(image.size)):
        picture = _framed(image, side)
        found = [face for face in front_end.detect(picture) if face.score >= front_end.start_score]
        sure = [face for face in found if front_end.may_be_face([face.score])]
        # The user says that there is a face, so a doubtful one will do if there is no better.
        looks.insert(0, (bool(sure), picture, sure or found))
        if sure and max(face.box[3] for face in sure) < side / 2:
            break
    _, picture, faces = max(looks, key=lambda look: (look[0], bool(look[2])))
    face = _main_face(path, faces)
    return face, np.mean([front_end.describe(picture, face, mirrored) for mirrored in (False, True)], axis=0)


def _read(path: Path) -> Image.Image:
    try:
        with Image.open(path) as opened:
            opened.draft("RGB", (_MAX_SIDE, _MAX_SIDE))
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I;16"):
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))  # Converting would clip to white.
            image = image.convert("RGB")
    except Image.DecompressionBombError as error:
        raise InputError(path, "is over the limit of 178 megapixels") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(path, "cannot be read as a picture; JPEG, PNG and WebP work") from error
    image.thumbnail((_MAX_SIDE, _MAX_SIDE))
    return image


def _framed(image: Image.Image, side: int) -> Picture:
    framed = Image.new("RGB", (side // 2 * 2,) * 2, "grey")
    framed.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return Picture(av.VideoFrame.from_ndarray(np.asarray(framed), format="rgb24"), 0.0, framed.size, 0)


def _main_face(path: Path, faces: Sequence[Face]) -> Face:
    if not faces:
        raise InputError(path, "shows no face that can be found")
    largest, *others = sorted(faces, key=lambda face: -face.box[3])
    if others and largest.box[3] < _CLEARLY_LARGER * others[0].box[3]:
        raise InputError(path, f"shows {len(faces)} faces; crop it to the one that is meant")
    return largest
