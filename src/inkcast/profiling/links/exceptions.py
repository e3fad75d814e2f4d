"""Where a link puts clean plates before exact colour: black alone, pure tints, and inks that pass through."""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array
from inkcast.curves import Curves

_FADE = 0.1  # an exception has faded out by this much of another ink, so that photographs barely meet it
_NEARLY_SOLID = 0.2  # black is drawn to its solid from this far; less bends the plates, and more costs colour
_ROLL_OFF = 2  # two solid blacks are brought together over this many times their difference in L*


@dataclass(frozen=True, eq=False)
class Exceptions:
    shared: Array  # (source inks, destination inks): 1 for the same ink
    unchanged: Array  # (source inks,): whether it passes through
    black: int | None  # the source's, if the destination has it too
    black_curve: Curves | None  # from the source's black alone to the destination's; None for no such exception
    pure_tints: bool
    solids: bool
    rich_black: bool = False  # whether solid black stays solid over other inks too, as overprinted text needs

    def __call__(self, ink: Array) -> tuple[Array, Array]:
        """For (points, source inks): the amount to which each destination ink is held, and how firmly, 0–1."""
        amounts, ink = ink @ self.shared, ink * ~self.unchanged
        ranked = np.sort(ink, axis=1)
        # Among the palest colours, an ink counts by its share: 3% each of three inks is a grey, and not a pure tint.
        fade = np.clip(ranked[:, -1:], 1e-6, _FADE)

        def absent(amount: Array) -> Array:
            share = np.minimum(amount / fade, 1)
            return np.asarray(1 - share * share * (3 - 2 * share))

        hold = np.zeros_like(amounts)
        if self.pure_tints:
            spoilers = self.shared.sum(axis=1) == 0
            if self.black is not None and self.black_curve is None:
                spoilers[self.black] = True
            hold = absent(amounts) * absent(ink[:, spoilers].max(axis=1, keepdims=True, initial=0))
            if ink.shape[1] > 2:
                hold *= absent(ranked[:, -3:-2])
        if self.solids:
            few = absent(ranked[:, -3:-2]) if ink.shape[1] > 2 else 1
            hold = np.maximum(hold, few * absent(1 - amounts))
        if self.black is not None and self.black_curve is not None:
            black, alone = ink[:, [self.black]], absent(np.delete(ink, self.black, 1).max(1, keepdims=True, initial=0))
            amounts += alone * (self.black_curve(black) - black) * self.shared[self.black]
            hold = np.maximum(hold, alone)
            if self.rich_black:
                solid = 1 - np.minimum((1 - black) / _NEARLY_SOLID, 1) ** 3
                hold = np.maximum(hold, solid * self.shared[self.black])
        return amounts, np.maximum(hold, self.unchanged @ self.shared)


def matched_black(asked: Array, printed: Array) -> Curves:
    """The curve under which a ramp of black prints the L* that is asked of it, and 100% stays 100%.

    Both arguments are L* at even steps from no ink to full. Where the two solids differ, the last tints share it out.
    """
    asked, printed, tints = np.minimum.accumulate(asked), np.minimum.accumulate(printed), np.linspace(0, 1, len(asked))
    gap = printed[-1] - asked[-1]
    span = np.clip(_ROLL_OFF * abs(gap), 1e-3, max(asked[0] - asked[-1], 1e-3))
    asked = np.minimum.accumulate(asked + gap * np.clip(1 - (asked - asked[-1]) / span, 0, 1) ** 2)
    amounts = np.interp(-asked, -printed, tints)
    amounts[[0, -1]] = 0, 1
    return Curves((tints,), (amounts,))
