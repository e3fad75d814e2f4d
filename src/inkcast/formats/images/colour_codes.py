"""Primaries and tone curves as ITU-T H.273 numbers them (tables 2 and 3). A PNG or an AVIF may have no other mark."""

from itertools import chain
from pathlib import Path

import imagecodecs
import numpy as np

from inkcast.colorimetry import P3_PRIMARIES, SRGB_PRIMARIES, srgb_decode
from inkcast.errors import InputError

_D65 = (0.3127, 0.329)
SRGB_CHROMATICITIES = (*_D65, *chain(*SRGB_PRIMARIES))  # x and y of white, red, green and blue
_UNSPECIFIED = (0, 2)
_CHROMATICITIES = {
    **dict.fromkeys((*_UNSPECIFIED, 1), SRGB_CHROMATICITIES),
    5: (*_D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),  # PAL
    **dict.fromkeys((6, 7), (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)),  # NTSC
    9: (*_D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, *chain(*P3_PRIMARIES)),  # DCI
    12: (*_D65, *chain(*P3_PRIMARIES)),  # Display P3
}
# Video's curves describe the camera, and its pictures are meant for a display much like sRGB's.
_SRGB_CURVES = (*_UNSPECIFIED, 1, 6, 7, 11, 12, 13, 14, 15)
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
_HDR_CURVES = (16, 18)  # PQ and HLG


def coded_profile(primaries: int, curve: int, channels: int, path: Path) -> bytes | None:
    """For grey or RGB; None if they name sRGB."""
    refuse_hdr(curve, path)
    chromaticities = _CHROMATICITIES.get(primaries) if channels == 3 else SRGB_CHROMATICITIES
    if chromaticities is None or curve not in (*_SRGB_CURVES, *_GAMMAS):
        problem = f"This image has a colour space that Inkcast does not know (primaries {primaries}, curve {curve})."
        raise InputError(problem, "Export it as sRGB, or as a TIFF with its profile.", file=path)
    if curve in _GAMMAS:
        return gamma_profile(_GAMMAS[curve], chromaticities, channels)
    if chromaticities == SRGB_CHROMATICITIES:
        return None
    light = srgb_decode(np.linspace(0, 1, 1024)).astype(np.float32)
    white, corners = chromaticities[:2], chromaticities[2:]
    return imagecodecs.cms_profile("rgb", whitepoint=white, primaries=corners, transferfunction=light)


def gamma_profile(gamma: float, chromaticities: tuple[float, ...], channels: int) -> bytes:
    space, corners = ("rgb", chromaticities[2:]) if channels == 3 else ("gray", None)
    return imagecodecs.cms_profile(space, gamma=gamma, whitepoint=chromaticities[:2], primaries=corners)


def refuse_hdr(curve: int, path: Path) -> None:
    if curve in _HDR_CURVES:
        problem = "This image has a high dynamic range, which no print has."
        raise InputError(problem, "Export it without HDR.", file=path)
