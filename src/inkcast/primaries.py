"""Neugebauer's primaries: the paper, each ink, and their overprints. Bit i of a primary's index is ink i."""

from collections.abc import Sequence

import numpy as np

from inkcast.arrays import Array


def primary_inks(inks: int) -> Array:
    """(2**inks, inks): 1 where a primary holds an ink."""
    return np.arange(2**inks)[:, None] >> np.arange(inks) & 1


def primary_names(inks: Sequence[str]) -> tuple[str, ...]:
    """paper, C, M, C+M and so on."""
    return tuple("+".join(np.compress(held, inks)) or "paper" for held in primary_inks(len(inks)))


def demichel(coverages: Array) -> Array:
    """(..., 2**inks): the area of each primary when dots overlap at random."""
    inks = np.moveaxis(coverages, -1, 0)
    areas = np.ones((2 ** len(inks), *inks.shape[1:]), np.result_type(coverages, np.float32))
    for i, covered in enumerate(inks):
        np.multiply(areas[: 2**i], covered, out=areas[2**i : 2 ** (i + 1)])
        areas[: 2**i] *= 1 - covered
    return np.moveaxis(areas, 0, -1)
