"""Filters over the last two axes of float32 images."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product

import numpy as np

from inkcast.arrays import Array

LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # JPEG's
_BLOCK = 16  # rows of a banded matrix that are multiplied at a time; 16 to 32 are quickest
_Banded = list[tuple[slice, Array]]  # for each block of rows, the columns that are not zero and their weights


def blur(planes: Array, sigma: float, reach: int | None = None) -> Array:
    """A Gaussian blur, cut off `reach` pixels from the centre. Near a border it averages what is inside."""
    reach = int(4 * sigma + 1) if reach is None else reach
    return _filtered(planes, *(_gaussian(size, sigma, reach) for size in planes.shape[-2:]))


def window_mean(planes: Array, reach: int = 1) -> Array:
    return blur(planes, np.inf, reach)


@lru_cache(maxsize=64)
def _gaussian(size: int, sigma: float, reach: int) -> _Banded:
    def profile(offset: Array) -> Array:
        return np.asarray(np.exp(-0.5 * np.minimum(offset / sigma, 8) ** 2) * (offset <= reach))

    return _banded(np.arange(size), size, reach, profile)


def interpolate(planes: Array, rows: Array, columns: Array) -> Array:
    """Bilinear interpolation at a grid of rising places, measured in pixels from the top left corner."""
    down, across = (
        _banded(np.clip(places - 0.5, 0, size - 1), size, 1, lambda offset: np.maximum(1 - offset, 0))
        for places, size in zip((rows, columns), planes.shape[-2:], strict=True)
    )
    return _filtered(planes, down, across)


def _banded(places: Array, size: int, reach: int, kernel: Callable[[Array], Array]) -> _Banded:
    """The weighted means, at each of the `places`, of the pixels within `reach` along a line of this `size`."""
    blocks = np.append(places, places[-1:].repeat(-len(places) % _BLOCK)).reshape(-1, _BLOCK)
    width = min(int(np.ptp(blocks.astype(int), axis=1).max()) + 2 * reach + 1, size)
    firsts = np.clip(blocks[:, 0].astype(int) - reach, 0, size - width)
    weights = kernel(np.abs((blocks - firsts[:, None])[..., None] - np.arange(width)))
    weights = (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)
    return [(slice(at, at + width), weights[i, : len(places) - i * _BLOCK]) for i, at in enumerate(firsts.tolist())]


def _filtered(planes: Array, down: _Banded, across: _Banded) -> Array:
    """Products with small matrices are many times faster than a sliding filter, whatever its width."""
    rows, columns = (sum(len(weights) for _, weights in band) for band in (down, across))
    lines = planes.reshape(-1, planes.shape[-1])
    half = np.empty((len(lines), columns), np.result_type(planes, np.float32))
    for i, (near, weights) in enumerate(across):
        np.matmul(lines[:, near], weights.T, out=half[:, i * _BLOCK : (i + 1) * _BLOCK])
    half, whole = half.reshape(*planes.shape[:-1], columns), np.empty((*planes.shape[:-2], rows, columns), half.dtype)
    for i, (near, weights) in enumerate(down):
        np.matmul(weights, half[..., near, :], out=whole[..., i * _BLOCK : (i + 1) * _BLOCK, :])
    return whole


def adaptive_nearest_neighbour(planes: Array) -> Array:
    """The edge-preserving vector filter of the paper's section 3, on (channels, ..., rows, columns).

    A 3 × 3 mean with weights (d_max − d) / (d_max − d_min), where d is a pixel's summed distance to the other eight.
    """
    rows, columns = planes.shape[-2:]
    padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(1, 1), (1, 1)], mode="edge")
    window = [padded[..., y : y + rows, x : x + columns] for y in range(3) for x in range(3)]
    summed = np.zeros((3, 3, *planes.shape[1:]), np.float32)
    # The 36 pairs in a window lie only 12 different steps apart, so 12 maps of distance serve them all.
    for down, across in [(0, 1), (0, 2), *product((1, 2), range(-2, 3))]:
        step = padded - np.roll(padded, (-down, -across), axis=(-2, -1))
        distance = np.sqrt(np.einsum("c...,c...->...", step, step))
        for y, x in product(range(3 - down), range(max(0, -across), min(3, 3 - across))):
            summed[y, x] += distance[..., y : y + rows, x : x + columns]
            summed[y + down, x + across] += distance[..., y : y + rows, x : x + columns]
    summed = summed.reshape(9, *planes.shape[1:])
    weights = summed.max(axis=0) - summed + 1e-9  # d_max − d_min cancels; a flat window gets equal weights
    weights /= weights.sum(axis=0)
    return np.asarray(sum(weight * pixel for weight, pixel in zip(weights, window, strict=True)))


def normalise(scores: Array) -> Array:
    """Probabilities from their logarithms, along the first axis (the multinomial logistic function)."""
    # The floor keeps float32 away from denormal numbers, which are very slow.
    odds = np.exp(np.maximum(scores - scores.max(axis=0), -40))
    odds /= odds.sum(axis=0)
    return np.asarray(odds)


def winners(scores: Array) -> Array:
    """The argmax along the first axis as uint8; plane by plane, which is much faster than NumPy's strided one."""
    best = scores.max(axis=0)
    labels = np.zeros(best.shape, np.uint8)
    for label in range(1, len(scores)):
        np.maximum(labels, (scores[label] == best).view(np.uint8) * np.uint8(label), out=labels)
    return labels


def one_hot(labels: Array, count: int) -> Array:
    return np.equal.outer(np.arange(count, dtype=np.uint8), labels).astype(np.float32)
