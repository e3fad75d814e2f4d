"""How a converted image will look, from a regular sample of its pixels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array, in_blocks, run_starts
from inkcast.colorimetry import delta_e, lab_to_srgb
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats import as_stored
from inkcast.formats.icc import IccProfile, ProfilePair

PREVIEW_SIDE = 1200  # pixels; the sample is no larger
UNPRINTABLE = 2.0  # ΔE00 from the nearest that the printer can do
_WARNING_COLOUR = (255, 0, 255)


@dataclass(frozen=True, eq=False)
class Sample:
    before: Array  # (rows, columns, channels), as stored
    after: Array  # the same, before any calibration curves
    shown: Array  # (rows, columns): whether the pixel is not wholly transparent
    origin: IccProfile | None
    target: IccProfile | None
    intent: str
    compensated: bool

    def soft_proof(self, paper_colour: bool = True) -> Array:
        """The print as sRGB pixels. Without its `paper_colour`, the paper is the screen's white."""
        target, intent = _known(self.target, "destination"), "absolute" if paper_colour else "relative"
        shown = _by_pixel(lambda v: np.rint(255 * lab_to_srgb(target.to_lab(v, intent))), target.device, self.after)
        return shown.astype(np.uint8)

    def out_of_gamut(self) -> Array:
        """(rows, columns): the pixels that no colorimetric conversion could print."""
        origin, target = _known(self.origin, "source"), _known(self.target, "destination")
        intent = "absolute" if self.intent == "absolute" else "relative"
        exact = ProfilePair.between(origin, target, intent, self.intent != "relative" or self.compensated)

        def miss(values: Array) -> Array:
            wanted = exact.wanted(values)
            return delta_e(wanted, target.to_lab(target.from_lab(wanted, intent), intent))

        return np.asarray((_by_pixel(miss, origin.device, self.before)[..., 0] > UNPRINTABLE) & self.shown)

    @staticmethod
    def warned(pixels: Array, out_of_gamut: Array) -> Array:
        """A soft proof, magenta where it is out of gamut."""
        return np.where(out_of_gamut[..., None], np.array(_WARNING_COLOUR, np.uint8), pixels)


def _known(profile: IccProfile | None, side: str) -> IccProfile:
    if profile is None:
        raise InputError(f"A link does not hold the colours of its {side}.", f"Name that profile with `{side}`.")
    return profile


def _by_pixel(work: Callable[[Array], Array], device: Device, pixels: Array) -> Array:
    """Once for each colour: a photograph has far fewer than it has pixels, and in order they are quicker to look up."""
    plates = pixels.reshape(-1, pixels.shape[-1]).T
    order = np.lexsort(plates)
    plates = plates.take(order, axis=1)
    new = run_starts(plates)
    colours = np.empty_like(order)
    colours[order] = new.cumsum() - 1
    values = as_stored(device, plates.compress(new, axis=1).T / np.float32(np.iinfo(pixels.dtype).max))
    return in_blocks(work, values).take(colours, axis=0).reshape(*pixels.shape[:2], -1)
