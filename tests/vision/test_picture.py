import av
import numpy as np
import pytest

from facetracks.vision.picture import MAX_PIXELS, Picture, upright_region
from facetracks.vision.video import Video
from tests.videos import BROADCAST

SIZE = (320, 180)
BOX = (200, 40, 60, 80)
ORANGE = (230, 120, 30)


def shown():
    pixels = np.full((180, 320, 3), 60, np.uint8)
    pixels[40:120, 200:260] = ORANGE
    return pixels


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("stored", "pixel_format"),
    [((320, 180), "yuv420p"), ((240, 180), "yuv422p10le"), ((321, 181), "rgb24"), ((3840, 2160), "yuv420p")],
)
def test_a_crop_is_in_displayed_pixels_whatever_is_stored(rotation, stored, pixel_format):
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(shown(), -rotation // 90)))
    frame = frame.reformat(*(stored[::-1] if rotation % 180 else stored), pixel_format)
    picture = Picture(frame, 0, SIZE, rotation)
    x, y, width, height = BOX
    crop = picture.colour_crop(upright_region(x - 10, y - 10, width + 20, height + 20), 80, 100)[..., ::-1].astype(int)
    assert np.abs(crop[15:85, 15:65] - ORANGE).max() < 12
    crop[5:95, 5:75] = 60
    assert np.abs(crop - 60).max() < 12


@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuv422p10le", "bgr0"])
@pytest.mark.parametrize("colour_range", ["MPEG", "JPEG"])
@pytest.mark.parametrize("matrix", ["ITU601", "ITU709", "BT2020"])
def test_colours_follow_the_stated_range_and_matrix(pixel_format, colour_range, matrix):
    for colour in (0, 191, 0), (191, 0, 0), (24, 24, 24), ORANGE:
        frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), colour, np.uint8))
        frame = frame.reformat(format=pixel_format, dst_colorspace=matrix, dst_color_range=colour_range)
        picture = Picture(frame, 0, (32, 32), 0)
        for pixels in picture.colour(16, 16), picture.colour_crop(upright_region(4, 4, 16, 16), 8, 8):
            assert pixels[4, 4, ::-1].tolist() == pytest.approx(colour, abs=3)


def test_a_full_range_file_keeps_its_dark_grey():
    with Video(BROADCAST / "full-range.mkv") as video:
        time, frame = next(video.frames())
        picture = Picture(frame, time, video.size, 0)
    assert picture.colour(8, 8).mean() == pytest.approx(24, abs=1.5)
    assert picture.grey_crop(upright_region(8, 8, 32, 32), 8, 8).mean() == pytest.approx(24, abs=1.5)


def test_a_large_frame_is_not_kept_at_full_size():
    frame = Picture(av.VideoFrame(7680, 4320), 0, (7680, 4320), 0)._frame
    assert frame.width * frame.height <= MAX_PIXELS


@pytest.mark.parametrize(("order", "combing"), [("prog", 200), ("tff", 0)])
def test_the_fields_of_an_interlaced_frame_are_blended(order, combing):
    planes = np.full((270, 320), 20, np.uint8)
    planes[:180:2] = 220
    frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
    graph = av.filter.Graph()
    source = graph.add_buffer(width=320, height=180, format="yuv420p", time_base=1)
    graph.link_nodes(source, graph.add("setfield", order), graph.add("buffersink"))
    graph.push(frame)
    assert np.ptp(Picture(graph.pull(), 0, SIZE, 0).grey(*SIZE)) == combing
