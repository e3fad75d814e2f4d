"""Readings that belong to another patch: swapped patches, and strips or pages read out of step or out of turn.

A flexible model bends to a bad strip and hides it. So suspicion starts with the stiff physical model, and a suspect is
judged only by a prediction in which no suspect has a part.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from inkcast.arrays import Array, in_blocks, in_parallel
from inkcast.colorimetry import delta_e
from inkcast.measurements import Measurements
from inkcast.models.gaussian_process import (
    CorrectedModel,
    Features,
    Kernel,
    as_columns,
    as_rows,
    correct,
    expected_error,
    fit_base,
    fit_default,
    learn_errors,
    left_out,
    squared_distances,
    tiles,
)
from inkcast.models.protocol import PrinterModel
from inkcast.models.screening.places import reading_orders

PLAIN_TO_SEE = 3.0  # ΔE00; a lone reading that misses by less is kept, however exact the others are
SHIFTS = (-2, -1, 1, 2)  # how far a strip slips
_GROSS = 10.0  # ΔE00; more than a change of paper, or a kink in a standard, can explain
# Median left-out ΔE00. Published standards have 0.01–0.07, and the steadiest measured chart in colour has 0.23.
_SMOOTHED, _SMOOTHED_IF_REPEATS_EQUAL = 0.12, 0.3
_EQUAL_REPEATS = 0.02  # ΔE00; they were computed, or averaged by someone who looked at them. Instruments have 0.1
_UNEVEN = 4  # typical errors; a stretch of an unevenly printed ramp is off by up to three
_LEAST_ERROR = 0.05  # ΔE00; no forecast is taken to be better


class _Proof(NamedTuple):
    lone: float  # how many times its typical error one reading must miss by
    strip: float  # the log odds that a run of readings is out of step


_SUSPICION, _CONVICTION = _Proof(4, 12), _Proof(6, 20)


class _Forecast(NamedTuple):
    lab: Array  # (readings, 3)
    typical: Array  # (readings,): the ΔE00 that a sound reading exceeds half of the time


_Forecaster = Callable[[Array], _Forecast]  # from a mask of the readings to do without


class Sifted(NamedTuple):
    model: CorrectedModel  # of the readings that are not misread
    misread: Array  # (readings,): a mask
    strays: Array  # (readings,): the misreads whose colour is no other patch's


def fewest_to_judge(chart: Measurements, earlier: PrinterModel | None) -> int:
    """With fewer readings than this, no single one can be judged by the others."""
    return (8 if earlier is None else 4) * len(chart.device)


def sift(chart: Measurements, earlier: PrinterModel | None = None) -> Sifted:
    """Tell the misreads from the sound readings. With an `earlier` model of the printer, fewer readings will do."""
    fit = fit_default if earlier is None else partial(correct, earlier)
    if len(chart) < fewest_to_judge(chart, earlier):
        return Sifted(fit(chart), *np.zeros((2, len(chart)), bool))
    misread, kernel = _accuse(chart, fit_base if earlier is None else lambda _: earlier)
    model = fit(chart[~misread], kernel)
    errors = np.zeros(len(chart))
    errors[misread] = delta_e(model.lab(chart.values[misread]), chart.lab[misread])
    noise = float(np.median(delta_e(model.left_out, chart.lab[~misread]))) + _LEAST_ERROR
    strays = _strays(chart, model, misread, errors, noise)

    # Its tile may have failed a lone reading that the whole chart predicts well.
    acquitted = _lone(chart, misread) & (errors < PLAIN_TO_SEE / 2)
    if earlier is not None:  # a change of paper is what an update is for
        acquitted |= chart.is_paper() & strays & (errors < _GROSS) & misread[chart.is_paper()].all()
    elif len(chart.device) == 1:  # a ramp may bend or stall at either end, where no other reading bears it out
        for end in chart.values[:, 0] == np.array([[chart.values.min()], [chart.values.max()]]):
            acquitted |= end & _lone(chart, misread) & (errors < _GROSS) & misread[end].all()
    if _is_smoothed(chart[~misread], noise):  # nobody read it; unless rows were moved, its kinks are the standard's own
        # A kink may be near another's colour by chance. Rows that moved change places, go together, or are copies.
        suspects = misread & ~strays
        copied = np.isin(chart.lab, chart.lab[~misread]).all(axis=1)
        moved = _swapped(chart, model, suspects, errors, noise) | (suspects & (copied | ~_lone(chart, suspects)))
        wrong = moved | (errors >= _GROSS)
        acquitted |= ~wrong & ~(np.roll(wrong, 1) & np.roll(wrong, -1))
    if (misread & acquitted).any():
        model = fit(chart[~misread | acquitted], model.errors.kernel)
    return Sifted(model, misread & ~acquitted, strays & ~acquitted)


def _accuse(chart: Measurements, stiff: Callable[[Measurements], PrinterModel]) -> tuple[Array, Kernel]:
    """A mask of the misreads, and the kernel that was learnt on the way."""

    def by_stiff_model(suspects: Array) -> _Forecast:
        lab = stiff(chart[~suspects]).lab(chart.values)
        return _Forecast(lab, np.full(len(chart), np.median(delta_e(lab, chart.lab)) + _LEAST_ERROR))

    suspects = _settle(chart, by_stiff_model, np.zeros(len(chart), bool), _SUSPICION)
    base = stiff(chart[~suspects])
    suspects = _settle(chart, _by_neighbours(chart, base, Kernel.usual(chart.device)[0]), suspects, _SUSPICION)
    kernel = learn_errors(base, chart[~suspects]).kernel
    return _settle(chart, _by_neighbours(chart, base, kernel), suspects, _CONVICTION), kernel


def _lone(chart: Measurements, misread: Array) -> Array:
    """The misreads with none beside them."""
    lone = misread.copy()
    for order in reading_orders(chart):
        lone[order] &= ~np.roll(misread[order], 1) & ~np.roll(misread[order], -1)
    return lone


def _strays(chart: Measurements, model: CorrectedModel, misread: Array, errors: Array, noise: float) -> Array:
    """The misreads that neither suit another misread's patch, as after a swap, nor repeat a sound reading."""
    strays = misread & ~_swapped(chart, model, misread, errors, noise)
    if strays.any():
        strays[strays.copy()] = _distance(chart.lab[strays], chart.lab[~misread]) > 2 * noise
    return strays


def _swapped(chart: Measurements, model: CorrectedModel, among: Array, errors: Array, noise: float) -> Array:
    """Those `among` the misreads that have the colour of another's patch."""
    swapped = among.copy()
    if among.any():
        values = chart.values[among]
        near = np.minimum(3 * np.median(model.uncertainty(values)) + noise, errors[among] / 2)
        swapped[among] = _distance(chart.lab[among], model.lab(values)) < near
    return swapped


def _distance(lab: Array, colours: Array) -> Array:
    """The ΔE00 from each of `lab` to the nearest of `colours`."""
    columns = as_columns(colours)
    nearest = in_blocks(lambda some: squared_distances(as_rows(some), columns).argmin(axis=1), lab, rows=256)
    return delta_e(lab, colours[nearest])


def _is_smoothed(chart: Measurements, noise: float) -> bool:
    """Whether these are a standard's computed colours, which no instrument could read so steadily.

    More inks spread the same number of patches thinner, so that even exact colours foretell each other less well.
    """
    repeats, thinness = chart.repeat_noise(), max(len(chart.device) / 4, 1)
    limit = _SMOOTHED * thinness if repeats is None else _SMOOTHED
    if repeats is not None and repeats < _EQUAL_REPEATS:
        limit = _SMOOTHED_IF_REPEATS_EQUAL * thinness
    return len(chart.device) > 2 and noise - _LEAST_ERROR < limit


def _settle(chart: Measurements, forecaster: _Forecaster, suspects: Array, proof: _Proof) -> Array:
    """Forecast without the suspects and judge every reading afresh, until the suspects stay the same."""
    orders = reading_orders(chart)
    for _ in range(4):
        before, suspects = suspects, _judge(chart, forecaster(suspects), orders, proof)
        if suspects.mean() > 0.75:  # too few would be left to judge by
            return before
        if np.array_equal(before, suspects):
            break
    return suspects


def _by_neighbours(chart: Measurements, base: PrinterModel, kernel: Kernel) -> _Forecaster:
    """Forecasts each reading from the others in its tile of like colours."""
    lab = base.lab(chart.values)
    features, targets = Features.of(chart.device, chart.values, lab), chart.lab - lab
    noises, groups = kernel.noises(features), tiles(lab, max(350, 90 * len(chart.device)))

    def forecast(suspects: Array) -> _Forecast:
        counts = np.where(suspects, 1e-7, 1.0)
        misses, variance = np.zeros_like(lab), np.zeros(len(lab))

        def predict(rows: Array) -> None:
            misses[rows], variance[rows] = left_out(kernel.whitening(features[rows], counts[rows]), targets[rows])

        in_parallel(predict, groups)
        unknown = np.maximum(variance - noises / counts, 0) + noises
        deviations = np.median(np.abs(misses) / np.sqrt(unknown)[:, None], axis=0) + 1e-6
        predicted, expected = chart.lab - misses, expected_error(lab, unknown, deviations)
        return _Forecast(predicted, expected * np.median(delta_e(predicted, chart.lab) / expected) + _LEAST_ERROR)

    return forecast


def _judge(chart: Measurements, forecast: _Forecast, orders: list[Array], proof: _Proof) -> Array:
    """The readings that miss their own forecast by far, or that lie in a run which suits other patches' better."""
    lab, paper = chart.lab, chart.is_paper()
    errors = delta_e(forecast.lab, lab)
    misread: Array = errors > np.maximum(proof.lone * forecast.typical, PLAIN_TO_SEE)
    if misread[paper].all():
        # The first touch of ink can change a ground more than its neighbours tell, as on a dark glaze. So a paper is
        # believed if it is further out in lightness than forecast: another patch's colour would lie further in.
        # It is believed, too, if its repeats agree.
        outwards = forecast.lab[paper, 0] - np.median(lab[:, 0])
        alike = paper.sum() > 1 and delta_e(lab[paper], lab[paper].mean(axis=0)).max() < PLAIN_TO_SEE / 3
        misread[paper] = ((lab - forecast.lab)[paper, 0] * outwards < 0) & (not alike)
    in_step = _surprise(errors, forecast.typical)
    worst = np.argsort(-errors / forecast.typical)[: max(misread.sum(), len(lab) // 20)][:200]
    lookalikes = squared_distances(as_rows(lab[worst]), as_columns(forecast.lab)).argpartition(3, axis=1)[:, :3]
    # With one channel, a stretch that merely printed darker has the very colours of the patches further on.
    least = np.maximum(_UNEVEN * forecast.typical * (len(chart.device) == 1), PLAIN_TO_SEE / 2)
    for order in orders:
        place = np.argsort(order)
        for shift in {*SHIFTS, *_common_leaps(place[worst, None] - place[lookalikes])}:
            other = np.roll(order, shift)
            out_of_step = _surprise(delta_e(forecast.lab[other], lab[order]), forecast.typical[other])
            for run in _runs(in_step[order] - out_of_step, proof.strip):
                misread[order[run]] |= errors[order[run]].mean() > least[order[run]].mean()
    return misread


def _common_leaps(leaps: Array) -> list[int]:
    """How far a page or strip that was read in another's turn lies from its place, either way."""
    sizes, votes = np.unique(np.abs(leaps[leaps != 0]), return_counts=True)
    common = sizes[votes >= max(votes.max(initial=0) / 2, 5)][:3]
    return [*common.tolist(), *(-common).tolist()]


def _surprise(error: Array, typical: Array) -> Array:
    """The negative log density of a miss, under Student's t in three dimensions with five degrees of freedom."""
    return np.asarray(4 * np.log1p(0.55 * (error / typical) ** 2) + 3 * np.log(typical))


def _runs(odds: Array, least: float) -> list[slice]:
    """The stretches of three or more whose log odds add up to `least`."""
    gains = odds - 0.5  # a small price for each reading keeps a run from spreading over mere ties
    runs, start, end, total, best = [], 0, 0, 0.0, 0.0
    for at, gain in enumerate([*gains.tolist(), -np.inf], 1):
        total += gain
        if total > best:
            best, end = total, at
        elif total <= 0 or total <= best - least:
            if best >= least and end - start >= 3:
                runs.append(slice(start, end))
            start, total, best = at, 0.0, 0.0
    return runs
