"""Charts that no printer could have made, whatever single readings are left out."""

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import delta_e
from inkcast.device import CMY, CMYK
from inkcast.measurements import Measurements
from inkcast.models.gaussian_process import CorrectedModel, as_columns, as_rows, squared_distances
from inkcast.models.physical import fit_neugebauer
from inkcast.models.screening.misreads import PLAIN_TO_SEE, SHIFTS, Sifted
from inkcast.models.screening.places import named
from inkcast.models.screening.verdict import Fault

# The limits are empirical. Each lies in the gap between sound charts, rough tiles among them, and the same charts
# shuffled or shifted. Shares are of the chart's spread: the median ΔE00 of its patches from its middle colour.
_BETTER_MOVED = 1.5  # how many times better the readings must suit the physics when moved
_UNPREDICTABLE_SHARE, _UNPREDICTABLE = 0.5, 8.0  # the mean cross-validated error must pass both
_UNRELATED_SHARE, _UNPHYSICAL_SHARE, _OPAQUE_SHARE, _FAR = 0.75, 0.4, 0.7, 10.0
_PREDICTABLE = 2.0  # mean cross-validated ΔE00
_MANY_MISREADS, _TOO_MANY_MISREADS = 0.1, 0.27  # shares of the readings
_INVERTED = 10.0  # L* by which paper is darker than all inks together
_ZIGZAG = 4.0  # ΔE76; sound charts show none, however rough
_DRIVER_TURN, _INK_TURN = 0.1, 0.35  # shares of a ramp's whole change
MANY_STRAYS = 0.03  # of the readings
_CLUSTERED = 0.45  # of their neighbours misread too; strips of a grid have a third, and whole planes two thirds
_MOST_SCATTER = 2.5  # mean ΔE00 of readings about their own model; the roughest real lasers have 1.5
_MOST_ERROR = 3.0  # the same when each is left out, however large the chart
_SPARSE_ERROR = 26.0  # left-out ΔE00 times the root of the recipes for each ink; those lasers reach 18
_IMPOSSIBLE = "No printer could have made this chart:"
_CHECK_THE_CHART = (
    "Check that the readings belong to this chart, that its pages and strips were read in order, "
    "and that no rows or columns are on another scale, such as 0–1 among 0–100."
)
_UNRELATED = Fault("order", f"{_IMPOSSIBLE} its colours do not follow its device values.", _CHECK_THE_CHART)


def shift_fault(chart: Measurements) -> Fault | None:
    """A chart in grid order that is all out of step looks smooth, but suits the physics far better once moved back."""

    def misfit(shift: int) -> float:
        moved = Measurements.of(chart.device, chart.values, lab=np.roll(chart.lab, shift, axis=0))[:3000]
        return float(delta_e(fit_neugebauer(moved, n=2).lab(moved.values), moved.lab).mean())

    if (as_read := misfit(0)) > PLAIN_TO_SEE and _BETTER_MOVED * min(map(misfit, SHIFTS)) < as_read:
        problem = f"{_IMPOSSIBLE} most of its readings are out of step with its device values."
        return Fault("order", problem, "Look for a missing or doubled reading, or measure it again.")
    return None


def unrelated_fault(sound: Measurements, model: CorrectedModel, share_misread: float) -> Fault | None:
    """Readings that, misreads apart, still do not follow from their device values."""
    spread, errors = _spread(sound), delta_e(model.left_out, sound.lab)
    enough = len(model.errors.counts) > 4 * 2 ** len(sound.device)  # with fewer recipes, honest errors are large too
    erratic = errors.mean() > max(_UNPREDICTABLE_SHARE * spread, _UNPREDICTABLE)
    unpredictable = erratic if enough else _is_unrelated(sound, model)
    stiff_error = min(delta_e(stiff.lab(sound.values), sound.lab).mean() for stiff in (model.base, model.base.base))
    # Opaque inks are far from the physics too, but they are predictable, and so get more room.
    room = _UNPHYSICAL_SHARE if errors.mean() > _PREDICTABLE else _OPAQUE_SHARE
    unphysical = stiff_error > max(room * spread, _FAR)
    partly_mended = share_misread > _MANY_MISREADS and errors.mean() > max(2 * np.median(errors), 1)
    return _UNRELATED if unpredictable or unphysical or partly_mended or share_misread > _TOO_MANY_MISREADS else None


def few_unrelated_fault(chart: Measurements, model: CorrectedModel) -> Fault | None:
    """The same for a chart too small to judge single readings in."""
    return _UNRELATED if _is_unrelated(chart, model) else None


def inversion_fault(model: CorrectedModel) -> Fault | None:
    device = model.device
    paper, inked = model.lab(np.stack([device.paper, 1 - device.paper]))[:, 0]
    if (device.additive or device in (CMY, CMYK)) and paper < inked - _INVERTED:
        cure = "Check that the device values are not inverted. Inks that lighten a dark ground need names, by `inks`."
        return Fault("order", f"{_IMPOSSIBLE} its bare paper is darker than its inks.", cure)
    return None


def page_fault(chart: Measurements, sifted: Sifted) -> Fault | None:
    """When two pages of a grid change places, one may be found out while the other passes for the printer's own bend.

    The sign is many misreads that are neighbours in device values, and whose colours no other misread's patch claims.
    """
    if sifted.strays.sum() < max(MANY_STRAYS * len(chart), 10):
        return None
    some = chart.values[sifted.strays][:: 1 + sifted.strays.sum() // 300]
    distances = squared_distances(as_rows(some), as_columns(chart.values))
    neighbours = distances.argsort(axis=1, kind="stable")[:, 1 : 1 + 2 * len(chart.device)]
    if sifted.misread[neighbours].mean() < _CLUSTERED:
        return None
    first = named(chart[sifted.misread][:1])
    problem = (
        f"{_IMPOSSIBLE} {sifted.misread.sum():,} readings, from patch {first}, do not suit their patches, and the "
        "patches that they belong to cannot be told. Pages may have changed places."
    )
    return Fault("order", problem, _CHECK_THE_CHART)


def zigzag_fault(chart: Measurements, model: CorrectedModel) -> Fault | None:
    """Pages of a grid that changed places agree with their own neighbours, but make an ink's colour go to and fro.

    One turn is allowed, since a heavy load of a real ink can bronze or burn out. But no process ink turns while it is
    light, or turns far, and a driver hardly lets it turn at all.
    """
    ink = chart.device.ink(chart.values)
    lighter = np.argsort(ink.sum(axis=1), kind="stable")[np.linspace(0, len(ink) // 2, 16, dtype=int)]
    for channel, name in enumerate(chart.device.channels):
        ramps = np.repeat(ink[lighter, None], 25, axis=1)
        ramps[..., channel] = np.linspace(0, ink[:, channel].max(), 25)
        lab = model.lab(chart.device.ink(ramps)).mean(axis=0)
        progress = lab @ np.linalg.svd(lab - lab.mean(axis=0)).Vh[0]
        turned = max(_setback(progress), _setback(-progress)) > _ZIGZAG
        if chart.device.additive or chart.device in (CMY, CMYK):
            falls = min((np.maximum.accumulate(way) - way for way in (progress, -progress)), key=np.max)
            furthest = (_DRIVER_TURN if chart.device.additive else _INK_TURN) * np.ptp(progress)
            turned |= falls[: len(falls) // 2].max() > _ZIGZAG or falls.max() > max(furthest, _ZIGZAG)
        if turned:
            return Fault("order", f"{_IMPOSSIBLE} its colour goes back and forth as {name} rises.", _CHECK_THE_CHART)
    return None


def roughness_fault(chart: Measurements, model: CorrectedModel) -> Fault | None:
    """Readings that scatter about their own model, or that foretell each other worse than their fewness excuses."""
    some = chart[:: 1 + len(chart) // 500]
    scatter, error = delta_e(model.lab(some.values), some.lab).mean(), delta_e(model.left_out, chart.lab).mean()
    sparse = _SPARSE_ERROR * np.sqrt(len(chart.device) / len(model.errors.counts))
    if scatter <= _MOST_SCATTER and error <= max(sparse, _MOST_ERROR):
        return None
    problem = f"No sound printer is this rough: its readings miss what the others foretell by {error:.1f} ΔE00."
    return Fault("rough", problem, "Check the nozzles and the instrument, let the print dry, and measure it again.")


def _setback(values: Array) -> float:
    """The largest fall that has as large a rise both before it and after it."""
    before = values - np.minimum.accumulate(values)
    after = np.maximum.accumulate(values[::-1])[::-1] - values
    return float(np.triu(np.minimum(values[:, None] - values, np.minimum.outer(before, after))).max())


def _spread(chart: Measurements) -> float:
    return float(np.median(delta_e(chart.lab, np.median(chart.lab, axis=0))))


def _is_unrelated(chart: Measurements, model: CorrectedModel) -> bool:
    """Whether the other readings tell hardly more about a patch than the chart's middle colour does."""
    return bool(np.median(delta_e(model.left_out, chart.lab)) > max(_UNRELATED_SHARE * _spread(chart), _FAR))
