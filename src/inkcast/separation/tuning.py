"""Fitting plates to the way that engines read them: true between the nodes, and with no sharp bends."""

from collections.abc import Callable

import numpy as np

from inkcast.arrays import Array
from inkcast.lookup import Curves, corners
from inkcast.separation.inking import Inking
from inkcast.separation.plates import along, as_plates, as_recipes

_ROUNDS, _STEPS, _RATE, _MOMENTUM = 4, 4, 0.9, 0.7
_GRADIENT_STEP = (1.6, 3.0, 3.0)  # how far L*, a* and b* move in a 64th of a gradient across sRGB
_OVERSHOOT = 0.05  # more would put a sharp corner where the clipping begins
_BEND = 0.02  # the most that an ink's slope should change from one such step to the next
_DRIVER_BEND = 0.012  # an RGB channel moves the colour further than an ink does


def tune(plates: Array, curves: Curves, inking: Inking, samples: Array, better: Callable[[Array], Array]) -> Array:
    """Plates whose trilinear readings at the Lab `samples` are what `better` makes of those readings.

    Nodes just outside the gamut may pass 0 or 1. The profile clips after it interpolates, so an ink can then reach
    its end at the gamut's surface, and not only at the next node.
    """
    shape = plates.shape[1:]
    index, weight = corners(shape, curves(samples).astype(np.float32))
    index = index.astype(np.intp)

    def read(plates: Array) -> Array:
        return np.asarray(
            np.einsum("cp,icp->pi", weight, plates.reshape(len(plates), -1).take(index, axis=1), order="F")
        )

    def spread(amounts: Array) -> Array:
        """The transpose of `read`: each sample's amounts, shared out among its nodes."""
        sums = [np.bincount(index.ravel(), (weight * one).ravel(), plates[0].size) for one in amounts.T]
        return np.array(sums, np.float32).reshape(-1, *shape)

    support = spread(np.ones((len(samples), 1)))[0]
    rate = _RATE / (support + 0.5)
    straighten = _bend_limiter(curves, support, _DRIVER_BEND if inking.total is None else _BEND)
    previous = plates
    for _ in range(_ROUNDS):
        wanted = better(inking.within(read(plates))).astype(np.float32, order="F")
        low, high = wanted - (wanted < 1e-6), wanted + (wanted > 1 - 1e-6)  # past an end is as good as at it
        for _ in range(_STEPS):
            ahead, previous = plates + _MOMENTUM * (plates - previous), plates
            got = read(ahead)
            plates = straighten(ahead + rate * spread(np.minimum(np.maximum(got, low), high) - got))
    return limited(plates, inking)


def _bend_limiter(curves: Curves, support: Array, most: float) -> Callable[[Array], Array]:
    """A function that takes from plates half of any bend beyond `most`, and leaves gentler ones alone."""
    # Where no printable colour depends on a node, smoothness is free.
    allowance = most * (0.4 + 0.6 * support / (support + 0.3))
    axes = []
    for axis, (nodes, step) in enumerate(zip(curves.nodes(support.shape), _GRADIENT_STEP, strict=True)):
        gaps = np.diff(nodes)[:, None] / step
        bends = np.diff(np.diff(np.eye(len(nodes)), axis=0) / gaps, axis=0)
        spans = np.minimum((gaps[1:] + gaps[:-1]) / 2, 1.4) * np.eye(len(nodes))[1:-1]
        axes.append((bends, 0.5 * bends.T / (bends**2).sum(axis=1), along(spans, allowance[None], axis)[0]))

    def straighten(plates: Array) -> Array:
        printed = plates.clip(0, 1)
        overshoot = (plates - printed).clip(-_OVERSHOOT, _OVERSHOOT)
        for axis, (bends, undo, allowed) in enumerate(axes):
            bend = along(bends, printed, axis)
            size = np.sqrt(np.einsum("i...,i...->...", bend, bend))
            bend *= 1 - allowed / np.maximum(size, allowed)
            printed -= along(undo, bend, axis)
        return np.asarray(printed.clip(0, 1) + overshoot)

    return straighten


def limited(plates: Array, inking: Inking) -> Array:
    """Plates that keep the limits between the nodes too, for which an overshoot past 1 must count as ink."""
    recipes = as_recipes(plates)
    ink = inking.within(recipes)
    over = np.maximum(recipes - 1, 0) * (ink >= 1)
    if inking.total is not None:
        room = np.maximum(inking.total - ink.sum(axis=1, keepdims=True), 0)
        over *= np.minimum(room / (over.sum(axis=1, keepdims=True) + 1e-9), 1)
    return as_plates(ink + over + np.minimum(recipes, 0), plates.shape[1:])
