"""What a profile that Inkcast built does with its inks: tones, greys and separations. Colours are absolute Lab."""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import delta_e, srgb_to_lab, to_relative
from inkcast.formats.icc import IccProfile
from inkcast.lookup import lattice
from inkcast.models import PrinterModel
from inkcast.profiling.proof_image import draw_proof_image, through_lattice, vivid_colours
from inkcast.profiling.survey import INTENTS_SHOWN, Survey, picture_values

INK_IN_USE = 0.05
SHADOW_STEPS = np.arange(0, 21, 4)  # of sRGB's 255
_STEP = 8  # between the colours that stand for the gamut


@dataclass(frozen=True, eq=False)
class Gradient:
    """Colours asked of the profile, the ink that it chose and what that prints."""

    asked: Array  # (steps, 3), relative to the paper
    ink: Array  # (steps, inks)
    printed: Array  # (steps, 3)
    printed_relative: Array


@dataclass(frozen=True, eq=False)
class Diagnostics:
    survey: Survey
    table_error: float  # mean ΔE00 between the profile's table and the model, over the gamut
    gamut_ink: Array  # (colours, inks): the recipes of colours spread evenly through the gamut
    slices: tuple[float, ...]  # L* of the lights, mid-tones and shadows
    ink_ramps: Array  # (inks, steps, 3): each ink alone, from paper to solid
    greys: dict[str, Gradient]  # by intent, from black to white
    shadows: Gradient  # `SHADOW_STEPS`, perceptual
    hues: Gradient  # once around the vivid colours of sRGB, perceptual
    image: Array  # sRGB
    plates: Array  # (inks, height, width): the image's ink, perceptual


def diagnose(survey: Survey, model: PrinterModel) -> Diagnostics:
    profile, device, image = survey.profile, survey.profile.device, draw_proof_image()
    amounts = np.linspace(0, 1, 21)[:, None] * np.eye(len(device))[:, None]
    greys = np.linspace([0, 0, 0], [100, 0, 0], 101)
    opponents = np.arange(-120.0, 121, _STEP)
    lab = lattice([np.arange(2.0, 100, _STEP), opponents, opponents]).reshape(-1, 3)
    inside = lab[survey.hull.holds(lab)] if survey.hull else lab[:0]
    colours = inside if len(inside) else survey.colours[:300]
    recipes = profile.from_lab(colours)
    some = recipes[:: len(recipes) // 300 + 1]
    modelled = model.lab(model.device.ink(device.ink(some)))  # a grey profile counts ink, and a grey driver light
    return Diagnostics(
        survey,
        float(delta_e(profile.to_lab(some), modelled).mean()),
        device.ink(recipes),
        tuple(dict.fromkeys(np.quantile(colours[:, 0], [0.85, 0.5, 0.15], method="nearest").tolist())),
        profile.to_lab(device.ink(amounts)),
        {intent: _gradient(profile, greys, intent) for intent in INTENTS_SHOWN},
        _gradient(profile, srgb_to_lab(SHADOW_STEPS[:, None] / np.full(3, 255)), "perceptual"),
        _gradient(profile, srgb_to_lab(0.15 + 0.7 * vivid_colours(121)), "perceptual"),
        image,
        np.moveaxis(through_lattice(lambda rgb: _gradient(profile, srgb_to_lab(rgb), "perceptual").ink, image), -1, 0),
    )


def _gradient(profile: IccProfile, asked: Array, intent: str) -> Gradient:
    values = picture_values(profile, asked, intent)
    printed = profile.to_lab(values)
    return Gradient(asked, profile.device.ink(values), printed, to_relative(printed, profile.paper))
