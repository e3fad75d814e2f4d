"""Uneven light: a smooth gain over the image."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from inkcast.arrays import Array
from inkcast.microscopy.micrograph import Tiles

VEIL = 0.02  # added before taking roots, which would magnify whatever a camera does to its deepest shadows
_DEGREE = 4  # enough for a vignette that is off centre
_DOWN, _ACROSS = np.nonzero(np.add.outer(np.arange(_DEGREE + 1), np.arange(_DEGREE + 1)) <= _DEGREE)
_PIXELS = 12_000
_BRIGHTEST = 0.9  # the quantile of the pixels that shows the light
_GAPS, _GAPS_ABOVE = 0.995, 0.5  # a quantile, and in logarithms how far above that it may lie
_STIFFNESS, _FIRST_STIFFNESS = 1e-4, 3e-4  # ridges that keep the polynomial tame where no pixel holds it
_CAST = 0.12  # in logarithms: a colour further from the local ground's is an ink, such as the palest real yellow (0.3)
_DARK_CHANNEL = 0.1  # added before a logarithm, for a channel that a solid ink leaves almost empty
_MISLABELLED = 0.2  # in logarithms: a larger difference from the rendered image comes from a wrong label


@dataclass(frozen=True, eq=False)
class Light:
    """The logarithm of the gain is a polynomial in the position, for each channel."""

    terms: Array  # (3, terms)

    @classmethod
    def of(cls, tiles: Tiles) -> "Light":
        """A first estimate, from the brightest pixels."""
        basis, rgb = _basis(tiles), tiles.pick(tiles.rgb, _PIXELS)
        level = np.log(rgb.mean(axis=0) + 1e-4)
        weights = np.ones_like(level)
        for _ in range(25):  # quantile regression (Koenker and Bassett, 1978), by reweighted least squares
            terms = _regress(basis, level, weights, _FIRST_STIFFNESS)
            above = level - terms @ basis
            weights = np.where(above > 0, _BRIGHTEST, 1 - _BRIGHTEST) / np.maximum(np.abs(above), 0.02)
        # In a deep shadow that level is the ink's, and the few gaps in it are far brighter.
        terms[0] += max(np.quantile(above, _GAPS) - _GAPS_ABOVE, 0)
        return cls(terms + _cast(basis, rgb * np.exp(-terms @ basis)))

    def roots(self, tiles: Tiles) -> Array:
        """The square root of the tiles as they would look in even light; about 1 at their brightest."""
        grid = np.zeros((3, 1, _DEGREE + 1, _DEGREE + 1), np.float32)
        grid[:, 0, _DOWN, _ACROSS] = self.terms
        down, across = (legvander(place, _DEGREE).astype(np.float32) for place in (tiles.y, tiles.x))
        gain = np.clip(down @ grid @ across.swapaxes(1, 2), -12, 3)  # a polynomial runs wild outside the field
        return np.asarray(np.sqrt(tiles.rgb * np.exp(-gain * tiles.visible - self._level * ~tiles.visible) + VEIL))

    def refined(self, tiles: Tiles, seen: Array, expected: Array) -> "Light":
        """With the smooth part of the ratio between two square-root images taken in."""
        basis, seen, expected = _basis(tiles), tiles.pick(seen, _PIXELS), tiles.pick(expected, _PIXELS)
        ratio = 2 * np.log(seen / expected)
        weights = expected**2 / (1 + (ratio / _MISLABELLED) ** 2)
        steps = np.array([_regress(basis, *channel, _STIFFNESS) for channel in zip(ratio, weights, strict=True)])
        steps[:, 0] = 0  # the overall level belongs to the primaries' colours
        return Light(self.terms + steps)

    @property
    def _level(self) -> Array:
        return self.terms[:, :1, None, None].astype(np.float32)


def _cast(basis: Array, rgb: Array) -> Array:
    """(3, terms): how the commonest light colour drifts over the image. Left in, that passes for a pale ink."""
    logs = np.log(rgb + _DARK_CHANNEL)
    level = logs.mean(axis=0)
    bright = np.exp(8 * np.minimum(level - np.quantile(level, 0.8), 0))
    chroma = np.array([each - np.quantile(each, 0.5, weights=bright, method="inverted_cdf") for each in logs - level])
    terms = np.zeros((3, len(basis)))
    for _ in range(8):  # with Geman and McClure's weights, which ignore other colours altogether
        weights = bright / (1 + ((chroma - terms @ basis) ** 2).sum(axis=0) / _CAST**2) ** 2
        terms = _regress(basis, chroma.T, weights, _STIFFNESS).T
    terms[:, 0] = 0
    return terms


def _basis(tiles: Tiles) -> Array:
    y, x = (tiles.pick(place, _PIXELS) for place in np.broadcast_arrays(tiles.y[:, :, None], tiles.x[:, None, :]))
    return np.asarray(legvander(y, _DEGREE).T[_DOWN] * legvander(x, _DEGREE).T[_ACROSS], float)


def _regress(basis: Array, values: Array, weights: Array, stiffness: float) -> Array:
    weighted = basis * (weights / weights.sum())
    return np.linalg.solve(weighted @ basis.T + stiffness * np.diag((_DOWN + _ACROSS) ** 2), weighted @ values)
