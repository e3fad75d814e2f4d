"""What a chart means for the prints that will be made from it: its paper, and its calibration."""

import numpy as np

from inkcast.colorimetry import delta_e, spectra_to_lab
from inkcast.measurements import Measurements, Patches
from inkcast.models import PrinterModel

_GLOW = 0.06  # how far paper peaks in the blue above its green: a blue tint alone, read in M2, stays under this
_BLUISH = -3.0  # b* that paper seldom reaches without brighteners
_PERFECT = 0.1  # in Lab; no real paper comes so near to L* 100 with no tint
_FAR_BETTER = 0.5  # of the mean ΔE00
_BLUE, _GREEN = np.arange(420, 470, 10), np.arange(520, 570, 10)  # nm: where brighteners glow, and just beyond


def is_brightened(chart: Measurements) -> bool | None:
    """Brighteners turn ultraviolet into blue. M2 and M3 readings are made without ultraviolet, so they cannot tell."""
    paper = chart[chart.is_paper()]
    if not paper or paper.condition in ("M2", "M3"):
        return None
    if not len(bands := paper.wavelengths):
        return bool(paper.lab[:, 2].mean() < _BLUISH)
    blue, green = (np.interp(nm, bands, paper.spectra.mean(axis=0)) for nm in (_BLUE, _GREEN))
    return bool(blue.max() - green.mean() > _GLOW)


def brightener_note(chart: Measurements) -> str | None:
    """What the measurement condition means for this paper, if anything can be said."""
    brightened, readings = is_brightened(chart), f"{chart.condition} readings".strip()
    if chart.condition == "M2":
        return (
            "M2 readings leave out ultraviolet, so these colours suit LED light and prints behind UV glass. "
            "If the paper has brighteners it will look bluer in daylight: M0 readings as well, with `uv`, allow for it."
        )
    if brightened is None or chart.condition.startswith("UV"):
        return None
    if not brightened:
        known = chart.condition and len(chart.wavelengths)
        note = f"The paper shows little sign of brighteners, so its {readings} serve with or without ultraviolet."
        return note if known else None
    has, shift = ("has", f"at least {_glow(chart):.0f} b* ") if len(chart.wavelengths) else ("may have", "")
    return (
        f"The paper {has} brighteners, whose glow is in these {readings}. Under LEDs or behind UV glass it will look "
        f"{shift}yellower, and so will light greys: M2 readings as well, with `uv`, allow for it."
    )


def relative_note(chart: Measurements) -> str | None:
    paper = chart.lab[chart.is_paper()]
    if not len(paper) or np.abs(paper.mean(axis=0) - [100, 0, 0]).max() > _PERFECT:
        return None
    return (
        "The paper reads as a perfect white, so these readings seem to be relative to it. Absolute colours, as in "
        "proofs and spot colours, will be too light. Export the readings again as absolute."
    )


def calibration_note(chart: Patches) -> str | None:
    if not chart.curves:
        return None
    return (
        "The chart was printed through calibration curves, which are kept with its readings. Print through them too: "
        "`inkcast inspect FILE -o curves.cal` exports them. If your printer cannot load curves, use `apply_curves`."
    )


def _glow(chart: Measurements) -> float:
    """The b* of the paper's peak in the blue. Bare fibre falls towards the blue, so the whole glow is greater."""
    bands, paper = chart.wavelengths, chart.spectra[chart.is_paper()].mean(axis=0)
    levelled = np.where(bands < _GREEN[0], np.minimum(paper, np.interp(_GREEN[0], bands, paper)), paper)
    return float(np.diff(spectra_to_lab([paper, levelled], bands)[:, 2])[0])


def built_in_curves_note(chart: Measurements, model: PrinterModel) -> str | None:
    """A model does not record that its chart's curves were built in, but a later chart's colours show it."""
    if not chart.curves:
        return None
    asked, sent = (delta_e(model.lab(one), chart.lab).mean() for one in (chart.values, chart.curves(chart.values)))
    if sent >= _FAR_BETTER * asked:
        return None
    return (
        f"With their calibration curves applied, these readings are {sent:.2f} ΔE00 from the profile, not {asked:.2f}. "
        "If it was built with `apply_curves`, give that here too."
    )
