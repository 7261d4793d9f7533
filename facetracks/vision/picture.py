"""One video frame, from which small parts are cut without converting the whole of it."""

import threading
from functools import cached_property
from typing import cast

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

# Larger frames are shrunk to this many pixels as they are decoded: faces need no more, and memory stays bounded.
MAX_PIXELS = 1920 * 1088
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
_FIELD_BLEND = np.array([[0.25], [0.5], [0.25]], np.float32)
_OUTSIDE_GREY = 110  # What the speaking network was trained to see beyond the frame.
_FULL_RANGE = np.clip(np.rint((np.arange(256) - 16) * 255 / 219), 0, 255).astype(np.uint8)


def _yuv_to_bgr(red: float, blue: float) -> np.ndarray:
    """The affine map from limited-range Y, Cb, Cr, given the shares of red and blue in luma."""
    to_blue, to_red, green = 2 * (1 - blue), 2 * (1 - red), 1 - red - blue
    matrix = np.array([[1, to_blue, 0], [1, -to_blue * blue / green, -to_red * red / green], [1, 0, to_red]])
    matrix *= 255 / np.array([219, 224, 224])
    return np.column_stack([matrix, -matrix @ (16, 128, 128)])


# By FFmpeg's numbers: BT.709, SMPTE 240M and BT.2020. The rest, and a video that states none, count as BT.601.
_MATRICES = {1: _yuv_to_bgr(0.2126, 0.0722), 7: _yuv_to_bgr(0.212, 0.087), 9: _yuv_to_bgr(0.2627, 0.0593)}


class _Scalers(threading.local):
    """Setting a scaler up takes longer than using it, so each thread keeps its own."""

    def __init__(self) -> None:
        self.own = VideoReformatter()


_SCALERS = _Scalers()


class Picture:
    """A frame as displayed. All coordinates are pixels of `size`, whatever is stored."""

    def __init__(self, frame: av.VideoFrame, time: float, size: tuple[int, int], rotation: int) -> None:
        self.time = time
        self.size = size
        self._rotation = rotation
        self._interlaced = frame.interlaced_frame
        shrink = min(1.0, (MAX_PIXELS / (frame.width * frame.height)) ** 0.5)
        if shrink < 1 or frame.format.name != "yuv420p" or frame.color_range == ColorRange.JPEG:
            width, height = (max(2, int(side * shrink) // 2 * 2) for side in (frame.width, frame.height))
            frame = _SCALERS.own.reformat(
                frame,
                width,
                height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU601 if frame.format.is_rgb or frame.format.has_palette else None,
                dst_color_range=ColorRange.MPEG,
                interpolation="FAST_BILINEAR",
                threads=1,
            )
        self._frame = frame

    def _plane(self, index: int) -> np.ndarray:
        plane = self._frame.planes[index]
        pixels = np.ndarray((plane.height, plane.width), np.uint8, cast(bytes, plane), strides=(plane.line_size, 1))
        if self._interlaced and index == 0:
            pixels = cv2.filter2D(pixels, -1, _FIELD_BLEND)
        return cv2.rotate(pixels, _TURNS[self._rotation]) if self._rotation else pixels

    @cached_property
    def _luma(self) -> np.ndarray:
        return self._plane(0)

    @cached_property
    def _planes(self) -> tuple[np.ndarray, ...]:
        return self._luma, self._plane(1), self._plane(2)

    def grey(self, width: int, height: int) -> np.ndarray:
        """The whole picture, small."""
        return _shrink(self._luma, width, height)

    def colour(self, width: int, height: int) -> np.ndarray:
        """The whole picture, small, in BGR. The sides must be even."""
        half = (width // 2, height // 2)
        return self._to_bgr(self.grey(width, height), *(cv2.resize(plane, half) for plane in self._planes[1:]))

    def grey_crop(self, region: np.ndarray, width: int, height: int) -> np.ndarray:
        """`region` is a 2 x 3 map from the unit square to the picture."""
        return cv2.LUT(self._warp(self._luma, region, width, height, _OUTSIDE_GREY), _FULL_RANGE)

    def colour_crop(self, region: np.ndarray, width: int, height: int) -> np.ndarray:
        """As `grey_crop`, in BGR, black outside the picture. The sides must be even."""
        chroma = (self._warp(plane, region, width // 2, height // 2, 128) for plane in self._planes[1:])
        return self._to_bgr(self._warp(self._luma, region, width, height, 16), *chroma)

    def _to_bgr(self, luma: np.ndarray, blue: np.ndarray, red: np.ndarray) -> np.ndarray:
        if (matrix := _MATRICES.get(self._frame.colorspace)) is None:
            return cv2.cvtColorTwoPlane(luma, cv2.merge([blue, red]), cv2.COLOR_YUV2BGR_NV12)
        chroma = (cv2.resize(plane, luma.shape[::-1]) for plane in (blue, red))
        return cv2.transform(cv2.merge([luma, *chroma]), matrix)

    def _warp(self, plane: np.ndarray, region: np.ndarray, width: int, height: int, outside: int) -> np.ndarray:
        (a, b, x), (c, d, y) = region.tolist()
        across, down = plane.shape[1] / self.size[0], plane.shape[0] / self.size[1]
        a, b, c, d = a * across / width, b * across / height, c * down / width, d * down / height
        # OpenCV counts from pixel centres, regions from pixel corners.
        matrix = np.array([[a, b, x * across + (a + b - 1) / 2], [c, d, y * down + (c + d - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(plane, matrix, (width, height), flags=flags, borderValue=(outside,))


def upright_region(x: float, y: float, width: float, height: float) -> np.ndarray:
    return np.array([[width, 0.0, x], [0.0, height, y]])


def _shrink(plane: np.ndarray, width: int, height: int) -> np.ndarray:
    if plane.shape[1] > 3 * width:
        # Averaging sixteen samples for each pixel keeps aliasing down at a fraction of the cost of reading them all.
        plane = cv2.resize(plane, (2 * width, 2 * height))
    return cv2.resize(plane, (width, height))
