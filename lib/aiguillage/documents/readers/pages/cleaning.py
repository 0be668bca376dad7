"""A scan or a photo made fit for OCR: evenly lit, straight, and without the ruled lines that it takes for letters."""

from typing import Any

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from aiguillage.documents.readers.pages.drawn import Rule, unbroken

_REDUCTION = 8
_STEEPEST_DEGREES = 8


def evened(picture: Any) -> Any:
    """Dark ink on white, whatever the shadows, the shading of cells, or a header in white on dark."""
    grey = picture.convert("L")
    small = np.asarray(grey.reduce(_REDUCTION))
    half_light = ndimage.grey_closing(small, 41) // 2
    dark = ndimage.median_filter(small, 7) < half_light
    bands = ndimage.binary_opening(ndimage.binary_closing(dark, np.ones((3, 9))), np.ones((5, 25)))
    if bands.any():
        limit = Image.fromarray(half_light * ndimage.binary_dilation(bands, iterations=3)).resize(grey.size, 0)
        pixels = np.asarray(grey)
        behind = ndimage.grey_closing(ndimage.grey_opening(pixels, 9), 25) < np.asarray(limit)
        inverted = np.where(ndimage.binary_erosion(behind, iterations=3), 255 - pixels, 255)
        grey = Image.fromarray(np.where(behind, inverted, pixels).astype(np.uint8))
        small = np.asarray(grey.reduce(_REDUCTION))
    paper = Image.fromarray(ndimage.grey_closing(small, 7)).filter(ImageFilter.BoxBlur(1)).resize(grey.size, 2)
    lit = np.asarray(grey, np.float32) * 270 / np.maximum(np.asarray(paper, np.float32), 1)
    return Image.fromarray(lit.clip(0, 255).astype(np.uint8))


def slant(picture: Any) -> float:
    """The angle by which to turn it: the one at which its ink gathers most into lines."""
    ys, xs = np.nonzero(np.asarray(picture.reduce(3)) < 170)
    if not len(ys):
        return 0.0

    def sharpness(degrees: float) -> float:
        heights = ys - xs * np.tan(np.radians(degrees))
        return float(np.square(np.bincount(np.rint(heights - heights.min()).astype(int)), dtype=float).sum())

    rough = max(np.arange(-_STEEPEST_DEGREES, _STEEPEST_DEGREES + 0.1, 0.5), key=sharpness)
    return round(float(max(rough + np.arange(-6, 7) * 0.05, key=sharpness)), 2)


def without_rules(picture: Any, scale: float) -> tuple[Any, list[Rule], list[Rule]]:
    """The picture, and the level and upright lines taken from it. `scale` is its pixels to a point."""
    pixels = np.array(picture)
    ink, found = (pixels < 215).astype(np.uint8), []
    for axis, points in ((1, 36), (0, 26)):
        length = int(points * scale) | 1
        thickened = ndimage.maximum_filter1d(ink, 3, 1 - axis)
        lines = ndimage.maximum_filter1d(ndimage.minimum_filter1d(thickened, length, axis), length, axis)
        labels, rules = ndimage.label(lines)[0], []
        for label, area in enumerate(ndimage.find_objects(labels), 1):
            along, across, own = area[axis], area[1 - axis], labels[area] == label
            # The stems of large letters are as long, but thicker.
            if own.sum() / (along.stop - along.start) < 3 * scale:
                pixels[area][own] = 255
                rules.append(Rule((across.start + across.stop) / 2 / scale, along.start / scale, along.stop / scale))
        found.append(unbroken(rules))
    return Image.fromarray(pixels), found[0], found[1]
