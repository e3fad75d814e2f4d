"""Black generation: how much black ink each colour should have, where coloured inks could stand in for it.

The least black is under colour removal (UCR), and the most is full grey component replacement (GCR). Between them,
black is an aim that the plan weighs against smooth plates. Towards either end, smoothness gives way.
"""

import numpy as np

from inkcast.arrays import Array
from inkcast.separation.inking import LEAST_LIMIT, SMOOTH_BLACK, Inking
from inkcast.separation.plates import blur
from inkcast.separation.solver import Solver

# How far an ink is drawn down, in search of an end. Each is more than the ink can move, since the others hold back.
_LESS_COLOUR, _LESS_BLACK = 1.5, 5.0
_STEPS = 4  # that the search takes; further ones moved no recipe visibly


def black_plate(inking: Inking, black: int, blackest: Array) -> Array:
    """The amount of black to aim for at each node: a share of what it has in `blackest`, the plates of full GCR."""
    most = blackest / np.maximum(inking.limits, LEAST_LIMIT)[:, None, None, None]
    grey = _past_start(inking, most[black]) ** np.float32(1 / max(inking.gcr, 0.01))
    # Deep, vivid colours have only their blackest recipe. Leaning to it early spares the plate a cliff there.
    vivid = np.clip(2 * np.delete(most, black, axis=0).max(axis=0) - 1, 0, 1) * min(2 * inking.gcr, 1)
    plate = inking.limits[black] * (grey + vivid * (most[black] - grey))
    return np.asarray(blur(plate[None].astype(np.float32))[0])


def insistence(inking: Inking) -> float:
    """From −1 for the least black, through 0 for all middling amounts, to 1 for the most."""
    if inking.roles.black is None or len(inking.limits) == 1:
        return 0.0
    return float(np.interp(inking.gcr, (0, *SMOOTH_BLACK, 1), (-1, 0, 0, 1)))


def with_black_insisted(solver: Solver, ink: Array, target: Array) -> Array:
    """The plan's (recipes, inks), each moved on its own towards the least or the most black for its colour."""
    inking = solver.inking
    if not (share := insistence(inking)):
        return ink
    black, target = np.arange(ink.shape[1]) == inking.roles.black, solver.within_reach(ink, target)
    end, anchor = ink, ink - (_LESS_COLOUR * ~black if share > 0 else _LESS_BLACK * black)
    for _ in range(_STEPS):
        end = solver.trade(end, target, anchor)
    most = end[:, black] / inking.limits[black] + 1e-6
    moved = share * _past_start(inking, most) / most if share > 0 else -share
    return np.asarray(ink + moved * (end - ink), np.float32)


def _past_start(inking: Inking, most: Array) -> Array:
    return np.asarray(np.clip((most - inking.black_start) / (1 - inking.black_start), 0, 1))
