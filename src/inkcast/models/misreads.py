"""Readings that belong to another patch."""

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import delta_e
from inkcast.measurements import Measurements
from inkcast.models.default import CorrectedModel, fit_default


def fit_without_misreads(chart: Measurements) -> tuple[CorrectedModel, Array]:
    """The default model of the sound readings, and a mask of the others."""
    model = fit_default(chart)
    errors = delta_e(model.left_out, chart.lab)
    misread = errors > max(10, 10 * np.median(errors))
    return (fit_default(chart[~misread]) if misread.any() else model), misread
