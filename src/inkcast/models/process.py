"""A Gaussian process conditioned on a chart: its mean, and what it still doubts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkcast.arrays import Array
from inkcast.models.gaussian import LeftOut, as_columns, as_rows, left_out, matern, pools, squared_distances, tiles
from inkcast.models.kernel import Features, Kernel

MOST_CENTRES = 3000
_NEIGHBOURS, _HOME = 320, 64  # centres that a variance is taken from; centres that share one such set
_CACHE_BYTES = 400_000


@dataclass(frozen=True, eq=False)
class Process:
    kernel: Kernel
    centres: Features
    counts: Array  # (centres,): how many readings each stands for
    weights: Array  # (centres, outputs); the first three are L*, a* and b*

    def mean(self, features: Features, outputs: int | None = None) -> Array:
        """(recipes, outputs): all the outputs, or only the first few."""
        columns, field, tones = self._expansion
        field = np.ascontiguousarray(field[:, :outputs])
        near = np.concatenate(
            [matern(piece, self.kernel.smoothness) @ field for piece in self._distances(features, columns)]
        )
        curves = np.tensordot(features.tones(), tones[..., :outputs], 1)
        along = np.einsum("rt,rto->ro", self.kernel.tints(features), curves)
        return np.asarray(near * self.kernel.amplitudes(features)[:, None] + along)

    def variance(self, features: Features) -> Array:
        """(recipes,): of a new reading. The nearest few hundred centres say nearly as much as all, and far sooner."""
        columns, home_of, neighbourhoods = self._neighbourhoods
        home = home_of[np.concatenate([piece.argmin(axis=1) for piece in self._distances(features, columns)])]
        variance = self.kernel.variances(features)
        for number in np.unique(home):
            near, white = neighbourhoods[number]
            explained = self.kernel.covariance(features[home == number], near) @ white.T
            variance[home == number] -= np.einsum("ij,ij->i", explained, explained)
        return np.asarray(np.maximum(variance, 0) + self.kernel.noises(features))

    def covariance(self, features: Features) -> Array:
        """(recipes, recipes): exact, and without noise."""
        explained = self.kernel.whitening(self.centres, self.counts) @ self.kernel.covariance(self.centres, features)
        return np.asarray(self.kernel.covariance(features, features) - explained.T @ explained)

    def _distances(self, features: Features, columns: Array) -> Iterator[Array]:
        """The squared distances to the centres, in pieces that stay in the cache."""
        rows = as_rows(self.kernel.points(features)).astype(columns.dtype)
        step = max(1, _CACHE_BYTES // columns[0].nbytes)
        return (squared_distances(rows[start : start + step], columns) for start in range(0, len(rows) or 1, step))

    @cached_property
    def _expansion(self) -> tuple[Array, Array, Array]:
        """The centres as columns, the field's weights on them, and the tone curves' coefficients."""
        field = self.kernel.amplitudes(self.centres)[:, None] * self.weights
        # Single precision is twice as quick. It is good to a few thousandths of a unit of Lab, unless nearly noiseless
        # readings have made the weights large.
        precision = np.float32 if np.linalg.norm(field[:, :3]) < 1e4 else np.float64
        tinted = self.kernel.tints(self.centres)[:, :, None] * self.weights[:, None]
        tones = np.tensordot(self.centres.tones().T, tinted, 1)
        return as_columns(self.kernel.points(self.centres)).astype(precision), field.astype(precision), tones

    @cached_property
    def _neighbourhoods(self) -> tuple[Array, Array, list[tuple[Features, Array]]]:
        """The centres as columns, the neighbourhood that each is at home in, and each one's centres and whitening."""
        points = self.kernel.points(self.centres)
        columns, home_of, neighbourhoods = as_columns(points), np.zeros(len(points), int), []
        for number, home in enumerate(tiles(points, _HOME if len(points) > _NEIGHBOURS else _NEIGHBOURS)):
            home_of[home] = number
            near = np.argsort(squared_distances(as_rows(points[home]), columns).min(axis=0))[:_NEIGHBOURS]
            neighbourhoods.append((self.centres[near], self.kernel.whitening(self.centres[near], self.counts[near])))
        return columns, home_of, neighbourhoods


def condition(kernel: Kernel, features: Features, targets: Array, counts: Array) -> tuple[Process, LeftOut]:
    """The process through `targets`, each the mean of `counts` readings, and how it misses their Lab when left out.

    Every recipe is a centre, up to `MOST_CENTRES`. Past that, each joins the pool of its nearest centre, and pools are
    left out whole. The variance is that of one reading.
    """
    centres, pool = pools(features.inks(), MOST_CENTRES, first=int(counts.argmax()))
    pooled = np.bincount(pool, counts)
    white = kernel.whitening(features[centres], pooled)
    noises = (kernel.noises(features[centres]) / pooled)[:, None]
    process = Process(kernel, features[centres], pooled, white.T @ (white @ targets[centres]))
    for _ in range(3 if len(centres) < len(targets) else 0):
        # Move each centre by what the process still misses of its whole pool.
        remaining = np.zeros_like(process.weights)
        np.add.at(remaining, pool, counts[:, None] * (targets - process.mean(features)))
        remaining = remaining / pooled[:, None] - noises * process.weights
        process = replace(process, weights=process.weights + white.T @ (white @ remaining))
    doubts = left_out(white, targets[centres, :0]).variance[:, None] - noises
    misses = targets[:, :3] - process.mean(features, 3) + (doubts * process.weights[:, :3])[pool]
    return process, LeftOut(misses, np.maximum(doubts[pool, 0], 0) + kernel.noises(features))
