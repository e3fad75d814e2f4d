"""What a little more of each ink costs, in money, in mud and in grain. It decides among recipes of one colour."""

import numpy as np

from inkcast.arrays import Array
from inkcast.separation.solver import Solver

# Against the squared colour difference, for amounts of ink in 0–1. Each was set by trial, between the round trip and
# the smoothness of the plates that benchmarks/profiles.py and benchmarks/inks.py print.
_THRIFT = 4  # for an ink of average cost
_DEAREST = 16  # times the cheapest; more would buy ink with colour
_OPPOSITION = 100  # for two opposed inks together
_WASTE = 200  # for a clear ink, which nothing else would move from wherever the search began
_GRAIN = 0.1  # for a unit of the variance of colour
_HALF_SAVED = 2  # the miss at which savings count half: they give way where the colour is not being reached
_STRIDE, _STEPS = 1 / 100, 6  # of ink for a unit of price, in each step to the cheapest recipe; longer ones zigzag


def ink_prices(solver: Solver, ink: Array, miss: Array | float = 0) -> Array:
    """(recipes, inks) for such recipes, which miss their colours by (recipes, 1)."""
    inking = solver.inking
    coloured = np.arange(len(inking.costs)) != inking.roles.black
    reached = 1 / (1 + (miss / _HALF_SAVED) ** 2)
    dearer = coloured * (np.minimum(inking.costs / inking.costs.min(), _DEAREST) - 1).astype(np.float32) * reached
    if coloured.sum() > 3:
        opposition = ink @ inking.roles.opposed.astype(np.float32)
        spared = (coloured * (1 - inking.grain_weight * inking.roles.pale)).astype(np.float32)  # pale ink is for using
        prices = _THRIFT * (spared + dearer) * (1 + ink) + _OPPOSITION * opposition
    else:  # three coloured inks leave no choice, unless one is dearer and black can stand in
        prices = _THRIFT * dearer * (len(coloured) > 3)
    if inking.grain_weight:
        prices = prices + _GRAIN * inking.grain_weight * reached * solver.graininess.by_ink(ink)
    return np.asarray(prices + np.float32(_WASTE) * inking.roles.clear)


def cheapest(solver: Solver, ink: Array, target: Array) -> Array:
    """(recipes, inks), each moved on its own, with no thought for smooth plates, to a lower price for its colour."""
    target = solver.within_reach(ink, target)
    for _ in range(_STEPS):
        ink = solver.trade(ink, target, ink - _STRIDE * ink_prices(solver, ink))
    return ink
