"""What each ink is for, judged by its colour and never by its name or place."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from inkcast.arrays import Array, length
from inkcast.colorimetry import delta_e, to_relative
from inkcast.lookup import lattice
from inkcast.models import PrinterModel

_NEUTRAL = 0.3  # the most chroma that a black has, for each unit of L* that it darkens; a brown has twice as much
_DARK = 0.75  # of the darkest ink's darkening; a grey ink has about half
_GREYISH = 15  # an ink of less chroma opposes others less
_OPPOSED = 135, 150  # degrees between hues, from not opposed to fully: cyan, magenta and yellow are about 120 apart
_TINTS = np.linspace(0, 0.7, 8)  # of other inks, that a pale ink's solid is compared with
_ALIKE = 7  # ΔE00 from the nearest such tint: the pale inks tried came within 5, and no other ink within 10
CLEAR = 3  # ΔE00: an ink whose solid changes a colour by less, as a glue or a gloss does, has none of its own


@dataclass(frozen=True, eq=False)
class InkRoles:
    rank: Array  # (inks,): 0 for the darkest solid
    black: int | None  # the darkest ink that is near neutral, if it is about as dark as any
    opposed: Array  # (inks, inks), 0–1: how far two inks only cancel each other's hue
    pale: Array  # (inks,): whether its solid is about a tint of one or two other inks, as light cyan's or beige's is
    clear: Array  # (inks,): whether it hardly shows, on the paper or with any other ink

    @classmethod
    def of(cls, model: PrinterModel) -> "InkRoles":
        device = model.device
        solids = to_relative(model.lab(device.solids), model.lab(device.paper))
        darkening, chroma = 100 - solids[:, 0], length(solids[:, 1:])
        neutral = (chroma < _NEUTRAL * darkening) & (darkening > _DARK * darkening.max())
        black = int(np.argmax(darkening * neutral)) if neutral.any() and not device.additive else None
        hue = solids[:, 1:] / np.maximum(chroma, _GREYISH)[:, None]
        apart = np.degrees(np.arccos(np.clip(hue @ hue.T, -1, 1)))
        rank, clear = np.argsort(np.argsort(-darkening)), _clear(model)
        return cls(rank, black, np.interp(apart, _OPPOSED, (0, 1)), _pale(model) & ~clear, clear)


def _clear(model: PrinterModel) -> Array:
    device, solids = model.device, np.eye(len(model.device))
    grounds = (1 - solids[:, None]) * solids / 2  # for each ink: the others' half tones, and the paper
    without, with_it = (model.lab(device.ink(ink)) for ink in (grounds, grounds + solids[:, None]))
    return np.asarray(delta_e(without, with_it).max(axis=1) < CLEAR)


def _pale(model: PrinterModel) -> Array:
    solids = np.eye(len(model.device))
    if model.device.additive or len(solids) == 1:
        return np.zeros(len(solids), bool)
    pairs = np.array(list(combinations(solids, 2)))
    mixtures = (lattice([_TINTS] * 2).reshape(-1, 2) @ pairs).reshape(-1, len(solids))
    apart = delta_e(model.lab(mixtures)[:, None], model.lab(solids))
    return np.asarray(((apart < _ALIKE) & (mixtures == 0)).any(axis=0))
