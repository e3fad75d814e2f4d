"""The default model: physics first, and a Gaussian process on what the physics misses."""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array, in_blocks
from inkcast.device import Device
from inkcast.measurements import Measurements
from inkcast.models.gaussian import correlation, whitening
from inkcast.models.neugebauer import fit_neugebauer
from inkcast.models.protocol import PrinterModel, by_colour


@dataclass(frozen=True, eq=False)
class CorrectedModel(PrinterModel):
    base: PrinterModel
    centres: Array
    weights: Array
    left_out: Array  # (readings, 3): each reading's Lab as predicted without any reading of its recipe

    def lab(self, values: Array) -> Array:
        def block(v: Array) -> Array:
            return self.base.lab(v) + in_blocks(lambda x: correlation(2 * x, self.centres) @ self.weights, v, rows=128)

        return by_colour(block, values)

    def bands(self) -> Array:
        return self.base.bands()

    def spectra(self, values: Array) -> Array:
        return self.base.spectra(values)

    def uncertainty(self, values: Array) -> Array:
        return by_colour(lambda v: 0.4 + 2 * (1 - correlation(2 * v, self.centres).max(axis=1)) ** 0.5, values)

    def parameters(self) -> dict[str, object]:
        return self.base.parameters()


def fit_default(chart: Measurements) -> CorrectedModel:
    return correct(fit_neugebauer(chart), chart)


def correct(base: PrinterModel, chart: Measurements) -> CorrectedModel:
    means, counts = chart.averaged()
    white = whitening(correlation(2 * means.values, 2 * means.values) + np.diag(0.005 / counts))
    weights = white.T @ (white @ (means.lab - base.lab(means.values)))
    left_out = means.lab - weights / np.sum(white**2, axis=0)[:, None]
    return CorrectedModel(chart.device, base, 2 * means.values, weights, left_out[chart.recipes()])


def doubt(device: Device, candidates: Array, model: PrinterModel | None = None) -> tuple[Array, Array]:
    return correlation(2 * candidates, 2 * candidates), np.full(len(candidates), 0.005)
