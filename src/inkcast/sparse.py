"""Interpolation as a matrix. It stands apart from `lookup`, whose other users should not wait for SciPy."""

import numpy as np
from scipy.sparse import csr_array

from inkcast.arrays import Array


def weighted_sums(index: Array, weight: Array, nodes: int) -> csr_array:
    """(points, nodes), from indices and weights that are each (terms, points), as `lookup.corners` gives them."""
    starts = np.arange(0, index.size + 1, len(index), dtype=np.int32)
    return csr_array((weight.T.ravel(), index.T.astype(np.int32).ravel(), starts), (index.shape[1], nodes))
