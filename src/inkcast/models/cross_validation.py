"""Errors on patches that a model was not fitted to."""

from collections.abc import Callable

import numpy as np

from inkcast.arrays import Array, in_parallel
from inkcast.measurements import Measurements
from inkcast.models.protocol import PrinterModel

FOLDS = 5


def folds_of(chart: Measurements, folds: int = FOLDS) -> Array:
    """Each reading's fold. Repeats stay together: a model that has seen one of them has seen the answer."""
    recipe = chart.recipes()
    return np.asarray(np.random.default_rng(0).permutation(recipe.max() + 1)[recipe] % folds)


def cross_validate(
    fit: Callable[[Measurements], PrinterModel], chart: Measurements, folds: int = FOLDS
) -> tuple[Array, Array]:
    """Each reading's Lab and spectrum, as predicted by a model fitted to the other folds."""
    fold = folds_of(chart, folds)
    lab, spectra = np.empty(chart.lab.shape), np.empty(chart.spectra.shape)

    def predict(held: Array) -> None:
        model = fit(chart[~held])
        lab[held], spectra[held] = model.lab(chart.values[held]), model.spectra(chart.values[held])

    in_parallel(predict, [fold == number for number in np.unique(fold)])
    return lab, spectra
