"""A printer as a mixture of its adapted relatives and of its own few patches.

The shares are those that best foretell each reading when it is left out: stacking (Breiman, "Stacked regressions",
1996). So a relative that does not help gets none.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from inkcast.arrays import Array, in_parallel
from inkcast.colorimetry import delta_e_axes
from inkcast.measurements import Measurements
from inkcast.models.gaussian_process import CorrectedModel, Floor, correct, fit_default, mean_miss
from inkcast.models.protocol import PrinterModel
from inkcast.models.relatives.adaptation import adapt, first_look
from inkcast.models.relatives.adapted import AdaptedModel
from inkcast.models.relatives.related import RelatedModel, Relative
from inkcast.models.relatives.spread import gaps_of, spans_the_range, typical_recipes
from inkcast.primaries import primary_inks

_MOST_RELATIVES = 4
_LARGE, _HOPELESS = 200, 3  # with more readings, a relative that looks so many times worse than they do is not tried
_LEAST_SHARE = 0.04  # any less is not worth the time that a member takes
# These two were chosen on sixteen pairs of unlike printers, so that none is 2% worse than having no relative.
_PHYSICS_OPTIMISM = 0.4  # the physical model has seen the left-out reading, and flatters whatever leans on it
_HALFTONE_PREFERENCE = 1.0  # a logarithm; a left-out corner tests extrapolation, which a profile never needs
_HALFTONE = 0.05  # from paper and from the solid
_ROBUST_ROUNDS, _SMALL_MISS = 4, 0.3  # reweighted least squares, for the least mean miss; a share of that mean
_RIDGE = 0.01  # relatives that are nearly the same share evenly
_MOST_CAUTION = 2  # in a chart's gaps, real printers' errors were up to twice what the process foresaw
# Between well-spread readings, printers are smoother than the process fears. Where little of its variance is noise,
# this share of the rest never shows in the mean error, on thirty pairs of printers.
_OVERSTATED = 0.5
_EVEN_WITNESS = 60  # readings
_MEAN_OVER_RMS = 0.88  # of a normal error that is longer one way than the others


class _Candidate(NamedTuple):
    model: AdaptedModel | CorrectedModel
    left_out: Array
    optimism: float
    calibration: float  # its true mean error over its uncertainty
    hindsight: Array


def fit_with_relatives(
    chart: Measurements, relatives: Sequence[Relative], alone: CorrectedModel | None = None
) -> RelatedModel:
    """The model of a chart, which may be small but has a reading of the paper, given models of related printers.

    `alone` is the chart's default model, if that has been fitted and can be trusted. For example:

        model = fit_with_relatives(sixty_patches, [Relative("glossy", fit_default(glossy_chart))])
    """
    if alone is None and spans_the_range(chart):
        alone = fit_default(chart)

    miss, typical = partial(mean_miss, chart=chart), typical_recipes(chart)

    def adapted(relative: Relative) -> _Candidate:
        model, left_out, foreseen = adapt(relative.model, chart, alone.base if alone else None)
        optimism = 1 + _PHYSICS_OPTIMISM * np.clip(model.share_of_physics(), 0, 1) * (alone is not None)
        # A few misses are a noisy witness, so they only partly overrule the process's own word.
        surprise = (miss(left_out) / (_MEAN_OVER_RMS * foreseen)) ** (len(chart) / (len(chart) + _EVEN_WITNESS))
        tempered = np.sqrt(1 - _OVERSTATED * model.unknown_share(typical)) if alone else 1
        hindsight = relative.hindsight(chart.values)
        return _Candidate(model, left_out + hindsight, optimism, min(tempered, _MEAN_OVER_RMS) * surprise, hindsight)

    tried = _worth_trying(relatives, chart, miss(alone.left_out) if alone and len(chart) > _LARGE else None)
    candidates = in_parallel(adapted, [relatives[number] for number in tried])
    candidates += [_Candidate(alone, alone.left_out, 1, 1, np.zeros_like(chart.lab))] if alone else []
    everyone = _shares(chart, np.stack([(one.left_out - chart.lab) * one.optimism for one in candidates], axis=-1))
    members, shares = [one for one, share in zip(candidates, everyone, strict=True) if share], everyone[everyone > 0]
    helped = np.zeros(len(relatives))
    helped[tried] = everyone[: len(tried)]

    # Leaving a reading out of a small chart opens a wider gap than any that the model has, most of all at a corner.
    left_out = np.tensordot(shares, [one.left_out for one in members], 1)
    weights = shares * [one.calibration * miss(left_out) / miss(one.left_out) for one in members]
    weights *= 1 if alone else np.clip(gaps_of(chart), 1, _MOST_CAUTION)
    foreseen = weights @ [one.model.uncertainty(typical).mean() for one in members]
    # What a relative misses between the chart's recipes is handed on, and these readings cannot show it.
    expected = max(foreseen, miss(chart.lab + np.tensordot(shares, [one.hindsight for one in members], 1)))
    weights *= expected / foreseen
    left_out = chart.lab + (left_out - chart.lab) * expected / miss(left_out)

    models = tuple(one.model for one in members)
    corners = np.tensordot(shares, [model.lab(primary_inks(len(chart.device))) for model in models], 1)
    return RelatedModel(
        chart.device,
        models,
        shares,
        weights,
        Floor.under(np.vstack([chart.lab, corners])),
        _spectral(chart, relatives[int(helped.argmax())].model, helped.sum(), alone),
        chart.viewing,
        left_out,
        tuple(relative.name for relative in relatives),
        helped,
        float(alone.uncertainty(typical).mean()) if alone else None,
    )


def _worth_trying(relatives: Sequence[Relative], chart: Measurements, miss_alone: float | None) -> list[int]:
    """The few most promising. Adapting takes time, and so does each member in every prediction."""
    looks = np.array([first_look(relative, chart) for relative in relatives])
    best = np.argsort(looks, kind="stable")[:_MOST_RELATIVES]
    return sorted(int(one) for one in best if miss_alone is None or looks[one] < _HOPELESS * miss_alone)


def _spectral(
    chart: Measurements, closest: PrinterModel, helped: float, alone: CorrectedModel | None
) -> PrinterModel | None:
    """The model that knows the spectra's shapes best."""
    has_spectra = chart.wavelengths.size > 0
    if has_spectra and np.array_equal(closest.bands(), chart.wavelengths) and helped > 0.5:
        return correct(closest, chart)
    if has_spectra and alone:
        return alone
    return closest if closest.bands().size and helped > 0.5 else None


def _shares(chart: Measurements, misses: Array) -> Array:
    """(candidates,): summing to 1, and few of them above 0, from (readings, 3, candidates) misses in Lab."""
    misses = delta_e_axes(chart.lab).transpose(2, 0, 1) @ misses
    halftoned = np.mean(np.minimum(chart.values, 1 - chart.values) > _HALFTONE, axis=1)
    importance = np.exp(_HALFTONE_PREFERENCE * halftoned)
    kept = np.ones(misses.shape[-1], bool)
    while (found := _least_mean_miss(misses[..., kept], importance)).min() < _LEAST_SHARE:
        kept[np.flatnonzero(kept)[found.argmin()]] = False
    shares = np.zeros(len(kept))
    shares[kept] = found
    return shares


def _least_mean_miss(misses: Array, importance: Array) -> Array:
    """Shares that sum to 1, but may be negative."""
    weights = importance
    for _ in range(_ROBUST_ROUNDS):
        products = np.einsum("r,roi,roj->ij", weights / weights.sum(), misses, misses)
        shares = np.linalg.solve(products + np.diag(_RIDGE * products.diagonal() + 1e-12), np.ones(len(products)))
        shares /= shares.sum()
        sizes = np.linalg.norm(misses @ shares, axis=1) + 1e-6
        weights = importance / (sizes + _SMALL_MISS * sizes.mean())
    return np.asarray(shares)
