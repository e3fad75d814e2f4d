"""A Gaussian process whose hyperparameters are learnt from its data."""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array


def squared_distances(first: Array, second: Array) -> Array:
    """(first, second), as one matrix product."""
    left = np.column_stack([first, np.sum(first**2, axis=1), np.ones(len(first), first.dtype)])
    right = np.column_stack([-2 * second, np.ones(len(second), second.dtype), np.sum(second**2, axis=1)])
    squared: Array = left @ right.T
    return np.abs(squared, out=squared)


def correlation(first: Array, second: Array) -> Array:
    """Matérn 3/2."""
    r = np.sqrt(squared_distances(first, second))
    decay: Array = np.exp(-r)
    r += 1
    decay *= r
    return decay


def whitening(covariance: Array) -> Array:
    """The inverse of the Cholesky factor, by halves: NumPy has no triangular solver, and SciPy's is slow to import."""
    half = len(covariance) // 2
    if half < 24:
        return np.tril(np.linalg.inv(np.linalg.cholesky(covariance)))
    inverse = np.zeros_like(covariance)
    upper = inverse[:half, :half] = whitening(covariance[:half, :half])
    across = covariance[half:, :half] @ upper.T
    lower = inverse[half:, half:] = whitening(covariance[half:, half:] - across @ across.T)
    inverse[half:, :half] = -lower @ (across @ upper)
    return inverse
