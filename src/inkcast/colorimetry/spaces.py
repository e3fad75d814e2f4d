"""XYZ, CIELAB, sRGB and a hue-linear space. XYZ has Y = 1 for the perfect white."""

import numpy as np
from numpy.typing import ArrayLike

from inkcast.arrays import Array

D50 = np.array([0.9642, 1.0, 0.8249])  # as ICC.1 rounds it
D65 = np.array([0.3127, 0.3290, 0.3583]) / 0.3290
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_KNEE = 6 / 29
LAB_TO_LIGHTNESSES = np.array([[1, 1, 1], [116 / 500, 0, 0], [0, 0, -116 / 200]])  # the L* of X, of Y and of Z
LIGHTNESSES_TO_LAB = np.linalg.inv(LAB_TO_LIGHTNESSES)


def adaptation(source_white: Array, target_white: Array) -> Array:
    """The Bradford matrix that carries XYZ seen under one white to another."""
    gains = (_BRADFORD @ target_white) / (_BRADFORD @ source_white)
    return np.linalg.solve(_BRADFORD, gains[:, None] * _BRADFORD)


def _like(constant: Array, colours: Array) -> Array:
    """Tables are in single precision, which a constant in double precision would undo."""
    return constant.astype(np.result_type(colours, np.float32))


def _compress(t: Array) -> Array:
    return np.where(t > _KNEE**3, np.cbrt(t), t / (3 * _KNEE**2) + 4 / 29)


def _expand(f: Array) -> Array:
    return np.where(f > _KNEE, f * f * f, 3 * _KNEE**2 * (f - 4 / 29))


def xyz_to_lab(xyz: ArrayLike, white: Array = D50) -> Array:
    """CIE 15:2018, 8.2.1: (..., 3) with Y in 0–1, to L* in 0–100 and a* and b* within about ±128.

    >>> xyz_to_lab([0.4, 0.2, 0.05]).round(1)
    array([51.8, 80.5, 38.4])
    """
    xyz = np.asarray(xyz)
    x, y, z = np.moveaxis(_compress(xyz / _like(white, xyz)), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def lab_to_xyz(lab: ArrayLike, white: Array = D50) -> Array:
    """The way back from `xyz_to_lab`.

    >>> lab_to_xyz([100, 0, 0])
    array([0.9642, 1.    , 0.8249])
    """
    lab = np.asarray(lab)
    y = (lab[..., 0] + 16) / 116
    xyz: Array = _expand(np.stack([y + lab[..., 1] / 500, y, y - lab[..., 2] / 200], axis=-1)) * _like(white, lab)
    return xyz


def to_relative(lab: ArrayLike, paper: ArrayLike) -> Array:
    """Media-relative Lab as ICC defines it: X, Y and Z are each scaled, so that `paper` becomes (100, 0, 0).

    >>> to_relative([95, 1, -4], paper=[95, 1, -4])
    array([100.,   0.,   0.])
    """
    return xyz_to_lab(lab_to_xyz(lab), lab_to_xyz(paper))


def to_absolute(lab: ArrayLike, paper: ArrayLike) -> Array:
    """The way back from `to_relative`."""
    return xyz_to_lab(lab_to_xyz(lab, lab_to_xyz(paper)))


def rgb_to_xyz_matrix(chromaticities: ArrayLike, white: Array) -> Array:
    """From linear RGB to D50 XYZ, given the x and y of red, green and blue."""
    x, y = np.transpose(chromaticities)
    primaries = np.array([x, y, 1 - x - y])
    return np.asarray(adaptation(white, D50) @ (primaries * np.linalg.solve(primaries, white)))


SRGB_PRIMARIES = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))  # IEC 61966-2-1
SRGB_TO_XYZ = rgb_to_xyz_matrix(SRGB_PRIMARIES, D65)


def srgb_decode(encoded: ArrayLike) -> Array:
    """sRGB values to linear light, both 0–1 (IEC 61966-2-1): 0.5 gives 0.214."""
    encoded = np.asarray(encoded)
    return np.asarray(np.where(encoded > 0.04045, ((np.abs(encoded) + 0.055) / 1.055) ** 2.4, encoded / 12.92))


def srgb_encode(linear: ArrayLike) -> Array:
    """The way back from `srgb_decode`."""
    linear = np.asarray(linear)
    return np.asarray(np.where(linear > 0.0031308, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055, 12.92 * linear))


def srgb_to_lab(rgb: ArrayLike) -> Array:
    """(..., 3) in 0–1, to Lab adapted to D50.

    >>> srgb_to_lab([1, 0, 0]).round(1)
    array([54.3, 80.8, 69.9])
    """
    return xyz_to_lab(srgb_decode(rgb) @ SRGB_TO_XYZ.T)


def lab_to_srgb(lab: ArrayLike) -> Array:
    """For showing a colour on a screen: clipped to 0–1."""
    return srgb_encode(np.clip(lab_to_xyz(lab) @ np.linalg.inv(SRGB_TO_XYZ).T, 0, 1))


def hex_codes(lab: ArrayLike) -> list[str]:
    """(colours, 3) Lab as a page writes colours.

    >>> hex_codes([[100, 0, 0], [50, 0, 0]])
    ['#ffffff', '#777777']
    """
    return [f"#{bytes(rgb).hex()}" for rgb in np.rint(255 * lab_to_srgb(np.reshape(lab, (-1, 3)))).astype(np.uint8)]


# Ottosson, "A perceptual color space for image processing" (2020). The rows are scaled so that white has no chroma.
_CONES = np.array(
    [
        [0.8189330101, 0.3618667424, -0.1288597137],
        [0.0329845436, 0.9293118715, 0.0361456387],
        [0.0482003018, 0.2643662691, 0.6338517070],
    ]
) @ adaptation(D50, D65)
_CONES /= (_CONES @ D50)[:, None]
_OPPONENTS = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)


_HUE_LINEAR = _OPPONENTS * [[116], [360], [360]]  # to about the size of CIELAB


def lab_to_hue_linear(lab: ArrayLike) -> Array:
    """Oklab, which keeps one perceived hue on a straight line where CIELAB bends it from blue to purple.

    It takes CIELAB's linear toe in place of the cube root, so greys keep their L* and black has a finite slope.
    """
    lab = np.asarray(lab)
    colours: Array = _compress(lab_to_xyz(lab) @ _like(_CONES.T, lab)) @ _like(_HUE_LINEAR.T, lab)
    colours[..., 0] -= 16
    return colours


def move_black(lab: ArrayLike, old: float, new: float) -> Array:
    """Black point compensation (ISO 18619): the straight line in XYZ that keeps white and moves black's L*.

    >>> move_black([0, 0, 0], old=0, new=12).round(1)
    array([12.,  0.,  0.])
    """
    y_old, y_new = _expand((np.array([old, new]) + 16) / 116)
    return xyz_to_lab(1 - (1 - lab_to_xyz(lab, np.ones(3))) * (1 - y_new) / (1 - y_old), np.ones(3))
