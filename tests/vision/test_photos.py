import numpy as np
import pytest
from PIL import ExifTags, Image

from facetracks.core.arrays import unit
from facetracks.core.errors import InputError
from facetracks.demo import SETTINGS
from facetracks.demo.people import ADA, BRUNO
from facetracks.vision.classic import ClassicFrontEnd
from facetracks.vision.photos import describe_photo
from tests.videos import scene


def photo(person=ADA):
    return Image.fromarray(scene(0, person))


@pytest.fixture
def describe(tmp_path):
    def describe(image, name="a.png", **options):
        image.save(tmp_path / name, **options)
        return unit(describe_photo(tmp_path / name, ClassicFrontEnd(SETTINGS.vision))[1])

    return describe


def sideways():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return photo().rotate(90, expand=True), "a.jpg", {"exif": exif}


PHOTOS = {
    "tight": (photo().crop((56, 42, 124, 122)), "a.png", {}),
    "large": (photo().resize((4000, 2250)), "a.jpg", {}),
    "grey": (photo().convert("L"), "a.jpg", {}),
    "16-bit": (Image.fromarray(np.asarray(photo().convert("L")).astype(np.uint16) * 257), "a.png", {}),
    "palette": (photo().quantize(128), "a.gif", {}),
    "alpha": (photo().convert("RGBA"), "a.webp", {}),
    "cmyk": (photo().convert("CMYK"), "a.jpg", {}),
    "exif": sideways(),
}


@pytest.mark.parametrize("kind", PHOTOS)
def test_any_photo_of_a_face_describes_that_face(describe, kind):
    image, name, options = PHOTOS[kind]
    descriptor = describe(image, name, **options)
    assert descriptor @ describe(photo()) > max(0.8, descriptor @ describe(photo(BRUNO)) + 0.15)


def test_the_clearly_largest_face_is_meant_and_equals_are_refused(describe):
    both = photo()
    both.paste(photo(BRUNO).crop((30, 10, 150, 150)), (170, 10))
    with pytest.raises(InputError, match="shows 2 faces"):
        describe(both)
    both = photo()
    both.paste(photo(BRUNO).crop((30, 10, 150, 150)).resize((60, 70)), (200, 10))
    assert describe(both) @ describe(photo()) > 0.9


@pytest.mark.parametrize("size", [(1, 1), (300, 200), (3000, 2)])
def test_a_photo_without_a_face_is_refused(describe, size):
    with pytest.raises(InputError, match="shows no face"):
        describe(Image.new("RGB", size, "teal"))


def test_a_broken_photo_is_refused(tmp_path):
    photo().save(tmp_path / "a.jpg")
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:900])
    with pytest.raises(InputError, match="cannot be read as a picture"):
        describe_photo(tmp_path / "a.jpg", ClassicFrontEnd(SETTINGS.vision))
