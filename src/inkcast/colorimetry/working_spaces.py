"""The RGB spaces that photographers work in."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from inkcast.arrays import Array
from inkcast.colorimetry.spaces import D50, D65, rgb_to_xyz_matrix, srgb_decode, srgb_to_lab, xyz_to_lab

P3_PRIMARIES = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
_ADOBE_RGB = rgb_to_xyz_matrix([(0.64, 0.33), (0.21, 0.71), (0.15, 0.06)], D65)
_DISPLAY_P3 = rgb_to_xyz_matrix(P3_PRIMARIES, D65)
_PROPHOTO = rgb_to_xyz_matrix([(0.7347, 0.2653), (0.1596, 0.8404), (0.0366, 0.0001)], D50)


def adobe_rgb_to_lab(rgb: ArrayLike) -> Array:
    """Adobe RGB (1998), (..., 3) in 0–1, as D50 Lab."""
    return xyz_to_lab(np.asarray(rgb) ** (563 / 256) @ _ADOBE_RGB.T)


def display_p3_to_lab(rgb: ArrayLike) -> Array:
    """Display P3, which has the tone curve of sRGB, (..., 3) in 0–1, as D50 Lab."""
    return xyz_to_lab(srgb_decode(rgb) @ _DISPLAY_P3.T)


def prophoto_to_lab(rgb: ArrayLike) -> Array:
    """ProPhoto, the ROMM RGB of ISO 22028-2, (..., 3) in 0–1, as D50 Lab."""
    rgb = np.asarray(rgb)
    return xyz_to_lab(np.where(rgb < 1 / 32, rgb / 16, rgb**1.8) @ _PROPHOTO.T)


WORKING_SPACES: dict[str, Callable[[Array], Array]] = {
    "sRGB": srgb_to_lab,
    "Adobe RGB": adobe_rgb_to_lab,
    "Display P3": display_p3_to_lab,
    "ProPhoto RGB": prophoto_to_lab,
}
