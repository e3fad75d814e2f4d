"""Spectra to colour, colour spaces and colour differences."""

from inkcast.colorimetry.difference import ErrorSummary, delta_e, delta_e76, delta_e_axes
from inkcast.colorimetry.spaces import (
    D50,
    hue_linear_to_lab,
    lab_to_hue_linear,
    lab_to_srgb,
    lab_to_xyz,
    move_black,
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
    "delta_e_axes",
    "hue_linear_to_lab",
    "lab_to_hue_linear",
    "lab_to_srgb",
    "lab_to_xyz",
    "move_black",
    "spectra_to_lab",
    "srgb_to_lab",
    "to_absolute",
    "to_relative",
    "xyz_to_lab",
]
