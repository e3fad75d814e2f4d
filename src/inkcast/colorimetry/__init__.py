"""Spectra to colour, colour spaces and colour differences."""

from inkcast.colorimetry.difference import ErrorSummary, delta_e, delta_e76
from inkcast.colorimetry.spaces import (
    D50,
    lab_to_oklab,
    lab_to_srgb,
    lab_to_xyz,
    oklab_to_lab,
    srgb_to_lab,
    to_absolute,
    to_relative,
    xyz_to_lab,
)
from inkcast.colorimetry.spectral import Viewing, spectra_to_lab

__all__ = [
    "D50",
    "ErrorSummary",
    "Viewing",
    "delta_e",
    "delta_e76",
    "lab_to_oklab",
    "lab_to_srgb",
    "lab_to_xyz",
    "oklab_to_lab",
    "spectra_to_lab",
    "srgb_to_lab",
    "to_absolute",
    "to_relative",
    "xyz_to_lab",
]
