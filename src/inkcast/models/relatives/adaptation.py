"""Adapting one relative to a chart."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import delta_e, delta_e_axes
from inkcast.measurements import Measurements
from inkcast.models.gaussian_process import END_WEIGHT, CorrectedModel, inverse_from, is_an_end, pools, whiten
from inkcast.models.protocol import PrinterModel
from inkcast.models.relatives.adapted import AdaptedModel, Tangent, root_mean_square
from inkcast.models.relatives.changes import COLOUR_SIZES, Changes
from inkcast.models.relatives.evidence import IS_NOISE, NAMES, USUAL_VARIANCES, LearntVariances, learn_variances
from inkcast.models.relatives.related import Relative
from inkcast.models.relatives.spread import typical_recipes

_MOST_TO_LEARN, _MOST_CENTRES = 80, 240  # recipes; a larger chart tells the rest best by itself
_MOST_TO_LOOK_AT = 50
_LIBERAL = np.where(IS_NOISE, 1, 4)  # a first look allows changes of twice the usual size
_ROUNDS = 3  # of Gauss-Newton; a fourth changes no error by 1%
_ACROSS_A_SHEET = 0.3  # ΔE00; one corner of a sheet differs this much from the rest, so it is no change to follow
_OF_THE_NOISE = 0.8  # then none of ninety updates of nine unchanged printers, from 20 or 50 patches, is a tenth worse
_DISAGREEMENT = 0.5  # of the relatives' differences, the share that a new printer shows in ways of its own
_ANY, _OF_COLOUR, _OF_PAPER = (
    IS_NOISE | np.isin(NAMES, names) for names in (NAMES, list(COLOUR_SIZES), ["paper", "ends"])
)


class Adaptation(NamedTuple):
    model: AdaptedModel
    left_out: Array  # (readings, 3): each reading's Lab as predicted without any reading of its recipe
    foreseen: float  # the mean uncertainty of those predictions


class _Solution(NamedTuple):
    model: AdaptedModel
    misses: Array  # (centres, 3): of each when it is left out
    covariance: Array  # (centres, 3, 3): of that miss


class _Readings(NamedTuple):
    """Readings, and the tangent there of the model so far."""

    model: AdaptedModel  # with their recipes as its centres, and no weights yet
    lab: Array
    tangent: Tangent
    covariances: Array

    @classmethod
    def of(cls, model: AdaptedModel, lab: Array, values: Array | None = None, counts: Array | None = None) -> Self:
        """At the model's own centres, unless others are given."""
        values, counts = model.centres if values is None else values, model.counts if counts is None else counts
        tangent, moved = model.tangent(values), replace(model, centres=values, counts=counts, weights={})
        return cls(moved, lab, tangent, model.covariances(tangent, tangent, counts))

    def learn(self, among: Array, start: Array | None = None) -> LearntVariances:
        return learn_variances(self.covariances, (self.lab - self.tangent.unchanged).ravel(), among, start)

    def solve(self, variances: Array, *, keep_remapping: bool = False) -> _Solution:
        """A recipe is left out in closed form (Rasmussen and Williams 2006, equation 5.12), three outputs at once."""
        inverse = inverse_from(whiten(np.tensordot(variances, self.covariances, 1)))
        targets = self.lab - (self.tangent.remapped if keep_remapping else self.tangent.unchanged)
        alpha = (inverse @ targets.ravel()).reshape(-1, 3)
        weights = {
            name: variance * np.einsum("ros,ro->rs", shapes, alpha)
            for variance, (name, (shapes, reach)) in zip(variances, self.tangent.changes.items(), strict=True)
            if reach != "reading"
        }
        covariance = np.linalg.inv(np.einsum("rirj->rij", inverse.reshape(alpha.shape * 2)))
        model = replace(self.model, variances=variances, weights=weights)
        return _Solution(model, np.einsum("rij,rj->ri", covariance, alpha), covariance)


def adapt(relative: PrinterModel, chart: Measurements, physics: PrinterModel | None = None) -> Adaptation:
    """`physics` is a physical model of the chart itself, if the chart is enough for one."""
    means, counts = chart.weighted()
    weighted = counts * np.where(is_an_end(means), END_WEIGHT, 1)
    some, rows = (
        pools(means.values, most, int(means.is_paper().argmax()))[0] for most in (_MOST_TO_LEARN, _MOST_CENTRES)
    )
    unread = replace(_unread(relative, physics), centres=means.values[some], counts=weighted[some])

    readings = _Readings.of(unread, means.lab[some])
    same, changed = readings.learn(_OF_PAPER), readings.learn(_ANY)
    for _ in range(_ROUNDS - 1):
        readings = _Readings.of(readings.solve(changed.variances).model, readings.lab)
        changed = readings.learn(_ANY, changed.variances)
    if len(rows) > len(some):
        so_far = readings.solve(changed.variances).model
        readings = _Readings.of(so_far, means.lab[rows], means.values[rows], weighted[rows])
    anew = readings.solve(changed.variances)
    # The remapping has moved since the last tangent, so the changes of colour are found again from where it ended.
    recoloured = _Readings.of(anew.model, readings.lab).solve(changed.variances * _OF_COLOUR, keep_remapping=True)
    weights = anew.model.weights | {name: recoloured.model.weights[name] for name in COLOUR_SIZES}

    # A few noisy readings always suggest some change, and it does harm if only the paper, or nothing, is new.
    repapered = _Readings.of(replace(anew.model, weights={}), readings.lab).solve(same.variances)
    share = _chance_of_change(changed.evidence - same.evidence, readings.lab, anew.misses, repapered.misses)
    share *= _worth_following(anew.model, repapered.model, chart, has_gaps=physics is None)

    def expected(if_changed: Array, if_same: Array) -> Array:
        return np.asarray(share * if_changed + (1 - share) * if_same)

    weights = {name: expected(weights[name], repapered.model.weights[name]) for name in weights}
    # A chart with gaps may miss a kind of change altogether, so none is taken to be smaller than usual.
    possible = changed.variances if physics else np.maximum(changed.variances, USUAL_VARIANCES * ~IS_NOISE)
    model = replace(anew.model, variances=expected(possible, same.variances), weights=weights)
    left_out = model.lab(means.values)
    # Akaike's (1974) correction, since the variances have seen every reading.
    optimism = np.exp(changed.freedom / readings.lab.size)
    left_out[rows] = readings.lab - expected(optimism * anew.misses, repapered.misses)
    foreseen = root_mean_square(readings.lab, expected(anew.covariance, repapered.covariance))
    return Adaptation(model, left_out[chart.recipes()], float(np.average(foreseen, weights=counts[rows])))


def first_look(relative: Relative, chart: Measurements) -> float:
    """Roughly the mean ΔE00 that adapting this relative would leave, in a tenth of the time."""
    means, _ = chart.averaged()
    some = pools(means.values, _MOST_TO_LOOK_AT, int(means.is_paper().argmax()))[0]
    readings = _Readings.of(_unread(relative.model), means.lab[some], means.values[some], np.ones(len(some)))
    misses = readings.solve(_LIBERAL * USUAL_VARIANCES).misses - relative.hindsight(means.values)[some]
    return float(delta_e(readings.lab, readings.lab - misses).mean())


def covariance_given(relatives: Sequence[PrinterModel], candidates: Array) -> tuple[Array, Array]:
    """What is unknown of a new printer when only its relatives are known, in ΔE00².

    For (recipes, channels) candidates in 0–1, this is the covariance of their colours, and each one's noise: the usual
    changes from any one relative, and the directions in which the relatives differ among themselves.
    """
    labs = np.array([relative.lab(candidates) for relative in relatives])
    middle = labs.mean(axis=0)
    model = _unread(relatives[delta_e(labs, middle).mean(axis=1).argmin()])
    covariance, noises = model.covariance(candidates)
    differences = np.einsum("ijr,krj->rki", delta_e_axes(middle), labs - middle).reshape(len(candidates), -1)
    features = model.features(candidates)
    disagreement = differences @ differences.T / len(relatives) * model.changes.broad.covariance(features, features)
    return covariance + _DISAGREEMENT**2 * disagreement, noises


def _chance_of_change(log_odds: float, lab: Array, if_changed: Array, if_same: Array) -> float:
    """There are two witnesses. The evidence's odds need only a few readings, but trust the noise to be as described.
    The misses of left-out readings trust nothing, but need many."""
    changed, same = (delta_e(lab, lab - misses).mean() + 1e-6 for misses in (if_changed, if_same))
    by_misses = lab.size * np.log(same / changed)
    return float(1 + np.tanh((log_odds + by_misses) / 4)) / 2


def _worth_following(changed: AdaptedModel, same: AdaptedModel, chart: Measurements, *, has_gaps: bool) -> float:
    """From 0 for a change that is within the unevenness of one sheet, to 1 for a plain one."""

    def moved_at(values: Array) -> float:
        return float(delta_e(changed.lab(values), same.lab(values)).mean())

    moved, least = moved_at(typical_recipes(chart)), _ACROSS_A_SHEET
    if has_gaps:
        # Neighbouring recipes share a flaw of the sheet or of the relative, and it grows when carried into a gap. So
        # the change must show where it was read, and stand out from the noise there.
        noise = np.sqrt(changed.covariance(changed.centres)[1]).mean()
        moved, least = min(moved, moved_at(changed.centres)), max(least, _OF_THE_NOISE * noise)
    return moved**4 / (moved**4 + least**4)


def _unread(relative: PrinterModel, physics: PrinterModel | None = None) -> AdaptedModel:
    """Before any reading but the paper's, which every chart has."""
    physics = physics or (relative.base if isinstance(relative, CorrectedModel) else relative)
    paper, counts = relative.device.paper[None], np.array([END_WEIGHT])
    return AdaptedModel(relative.device, relative, physics, Changes.of(relative), USUAL_VARIANCES, paper, counts, {})
