"""How a pattern of primaries looks to the camera.

Light crosses the ink, part of it travels sideways in the substrate, it crosses the ink again, and the lens blurs it,
blue most of all (Ruckdeschel and Hauser, "Yule-Nielsen effect in printing: a physical analysis", 1978).
The camera may then blur colour more than brightness, as JPEG does, and clip the highlights.
"""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array
from inkcast.microscopy.filters import LUMA, blur
from inkcast.microscopy.micrograph import Tiles
from inkcast.primaries import primary_inks

_FITTED_PIXELS = 24_000
# Short, complete scatter round small dots looks the same as little scatter round larger ones. Limits keep them apart.
_MOST_SCATTERED, _LEAST_SCATTER = 0.75, 1.5
_BLEED = 1.5  # working pixels over which a camera smears colour
_FRINGE = 3.0  # working pixels over which a simple lens spreads blue, as seen through two eyepieces
_SIMULATED_GRAIN = 0.03
# How hard the colours are held to the palette's, as shares of the pixels: always, and more as the grain passes that of
# simulations. Real dots are not flat, and a free primary drifts off to their rims.
_HELD, _INKS_HELD, _OVERLAPS_HELD = 5e-4, 2e-3, 2e-2
_SHAPES = 5  # the fields after the colours


@dataclass(frozen=True, eq=False)
class Optics:
    """Lengths are standard deviations, in working pixels."""

    colours: Array  # (primaries, 3): the square root of each solid's linear RGB, which is what one crossing lets by
    focus: float = 1.2  # the lens's blur
    scatter: float = 3.5  # how far light travels sideways
    scattered: float = 0.4  # the share of the light that does
    bleeding: float = 0.0  # the share of the colour, as against brightness, that the camera smears
    fringing: float = 0.0  # the share of blue that the lens leaves out of focus

    def render(self, areas: Array) -> Array:
        """The square root of the image of `areas`, (primaries, tiles, rows, columns), which sum to 1 in each pixel."""
        colours = self.colours.T.astype(np.float32)
        passed, straight_back = np.tensordot(colours, areas, 1), np.tensordot(colours**2, areas, 1)
        returned = (1 - self.scattered) * straight_back + self.scattered * passed * blur(passed, self.scatter)
        focused = blur(returned, self.focus)
        focused[2] += self.fringing * (blur(focused[2], _FRINGE) - focused[2])
        return self._bled(np.sqrt(np.maximum(focused, 1e-4)))

    def refined(self, tiles: Tiles, roots: Array, ceiling: Array, areas: Array, anchor: Array) -> "Optics":
        """One robust Gauss-Newton step towards the image `roots`. The camera clips at `ceiling`.

        The colours stay near the `anchor`, and leave it more readily ink by ink than primary by primary.
        """

        def pick(planes: Array) -> Array:
            return tiles.pick(planes, _FITTED_PIXELS)

        rendered = pick(self.render(areas))
        error = pick(roots) - rendered
        # A clipped pixel says only that the truth is at least so bright.
        telling = (error > 0) | (pick(roots) < pick(ceiling))
        error *= telling
        nudged = (self._moved(step) for step in 0.05 * np.eye(_SHAPES))
        by_shape = np.stack([(pick(optics.render(areas)) - rendered) / 0.05 for optics in nudged], axis=1)
        # To first order the image is a linear blur of the colours, which is near enough for a slope.
        by_colour = pick(blur(areas + self.scattered / 2 * (blur(areas, self.scatter) - areas), self.focus))
        squared = (error**2).sum(axis=0)
        weights = 1 / (1 + squared / (6 * np.median(squared) + 1e-9))

        count = len(self.colours)
        normal, gradient = np.diag(np.r_[np.zeros(3 * count), np.full(_SHAPES, 2e-6)]), np.zeros(3 * count + _SHAPES)
        layers = np.c_[np.ones(count), primary_inks(count.bit_length() - 1)]
        rough = (np.median(squared) / _SIMULATED_GRAIN**2) ** 2
        for channel in range(3):
            tied = layers * anchor[:, [channel]] / 0.6  # a mid-tone moves as freely as the constants say
            by_ink, by_primary = _HELD + _INKS_HELD * rough, _HELD + _OVERLAPS_HELD * rough
            stiffness = np.linalg.inv(tied @ tied.T / by_ink + np.eye(count) / by_primary)
            block = slice(channel * count, (channel + 1) * count)
            normal[block, block], gradient[block] = stiffness, stiffness @ (anchor - self.colours)[:, channel]
        normal, gradient = normal * weights.sum(), gradient * weights.sum()
        for channel in range(3):
            slopes = np.concatenate([by_colour, by_shape[channel]])
            own = np.r_[channel * count : (channel + 1) * count, -_SHAPES:0]
            normal[np.ix_(own, own)] += (slopes * (weights * telling[channel])) @ slopes.T
            gradient[own] += slopes @ (weights * error[channel])
        step = np.linalg.solve(normal, gradient)
        step /= max(1, np.abs(step[-_SHAPES:]).max() / 0.4)
        moved = self._moved(step[-_SHAPES:])
        focus = float(np.clip(moved.focus, 0.4, 6))
        return Optics(
            np.maximum(self.colours + step[:-_SHAPES].reshape(3, count).T, 0.02),
            focus,
            float(np.clip(moved.scatter, _LEAST_SCATTER * focus, 12)),
            float(np.clip(moved.scattered, 0, _MOST_SCATTERED)),
            float(np.clip(moved.bleeding, 0, 1)),
            float(np.clip(moved.fringing, 0, 1)),
        )

    def _bled(self, roots: Array) -> Array:
        smear = blur(roots, _BLEED) - roots
        return np.asarray(roots + self.bleeding * (smear - np.tensordot(LUMA, smear, 1)))

    def _moved(self, step: Array) -> "Optics":
        focus, scatter = (np.exp(step[:2]) * (self.focus, self.scatter)).tolist()
        shares = np.add(step[2:], (self.scattered, self.bleeding, self.fringing)).tolist()
        return Optics(self.colours, focus, scatter, *shares)
