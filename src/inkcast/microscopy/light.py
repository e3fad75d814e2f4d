"""Uneven light: a smooth gain over the image."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from inkcast.arrays import Array
from inkcast.microscopy.micrograph import Tiles

VEIL = 0.02  # added before taking roots, which would magnify whatever a camera does to its deepest shadows
_DEGREE = 4
_DOWN, _ACROSS = np.nonzero(np.add.outer(np.arange(_DEGREE + 1), np.arange(_DEGREE + 1)) <= _DEGREE)


@dataclass(frozen=True, eq=False)
class Light:
    """The logarithm of the gain is a polynomial in the position, for each channel."""

    terms: Array  # (3, terms)

    @classmethod
    def of(cls, tiles: Tiles) -> "Light":
        """A first, colourless estimate: the surface that the brightest tenth of the pixels lie above."""
        basis = _basis(tiles, 4000)
        level = np.log(tiles.pick(tiles.rgb, 4000).mean(axis=0) + 1e-4)
        weights = np.ones_like(level)
        for _ in range(25):  # quantile regression, by reweighted least squares
            terms = _regress(basis, level, weights, 3e-4)
            above = level - terms @ basis
            weights = np.where(above > 0, 0.9, 0.1) / np.maximum(np.abs(above), 0.02)
        return cls(np.tile(terms, (3, 1)))

    def roots(self, tiles: Tiles) -> Array:
        """The square root of the tiles as they would look in even light; about 1 at their brightest."""
        grid = np.zeros((3, 1, _DEGREE + 1, _DEGREE + 1), np.float32)
        grid[:, 0, _DOWN, _ACROSS] = self.terms
        down, across = (legvander(place, _DEGREE).astype(np.float32) for place in (tiles.y, tiles.x))
        return np.asarray(np.sqrt(tiles.rgb * np.exp(-(down @ grid @ across.swapaxes(1, 2))) + VEIL))

    def refined(self, tiles: Tiles, seen: Array, expected: Array) -> "Light":
        """With the smooth part of the ratio between two square-root images taken in."""
        basis, seen, expected = _basis(tiles, 8000), tiles.pick(seen, 8000), tiles.pick(expected, 8000)
        ratio = 2 * np.log(seen / expected)
        weights = expected**2 / (1 + (ratio / 0.2) ** 2)
        steps = np.array([_regress(basis, *channel, 1e-4) for channel in zip(ratio, weights, strict=True)])
        steps[:, 0] = 0  # the overall level belongs to the primaries' colours
        return Light(self.terms + steps)


def _basis(tiles: Tiles, count: int) -> Array:
    y, x = (tiles.pick(place, count) for place in np.broadcast_arrays(tiles.y[:, :, None], tiles.x[:, None, :]))
    return np.asarray(legvander(y, _DEGREE).T[_DOWN] * legvander(x, _DEGREE).T[_ACROSS], float)


def _regress(basis: Array, values: Array, weights: Array, stiffness: float) -> Array:
    weighted = basis * (weights / weights.sum())
    return np.linalg.solve(weighted @ basis.T + stiffness * np.diag((_DOWN + _ACROSS) ** 2), weighted @ values)
