"""A photograph of printed dots, brought to a working scale at which its dots have one size, and read in tiles.

Images in this package are planar, (channels, ..., rows, columns), because whole planes are what NumPy is quick at.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress, product

import numpy as np
from PIL import Image

from inkcast.arrays import Array, in_parallel
from inkcast.colorimetry import srgb_decode
from inkcast.microscopy.field import Circle
from inkcast.microscopy.filters import interpolate, normalise, winners
from inkcast.microscopy.scale import dot_size

WORKING_DOT = 14.0  # working pixels across a dot; every other length in this package is chosen for it
_FINEST_STEP, _MOST_ENLARGED = 0.5, 1e6  # small dots are enlarged up to twice, and up to this many pixels
_FEWEST = 100**2  # working pixels, however few the dots
_ENOUGH = 45_000  # working pixels; a twin of fewer trains a classifier that depends on which way up the image is
SUBSTRATE_QUANTILE = 0.98  # of each channel: what is taken for the substrate, where nothing better is known
SMALLEST = 32  # pixels, each way
_SAMPLE_TILE, _SAMPLE_GRID, _BORDER = 80, 5, 5
_TILE, _MARGIN = 192, 16  # working pixels that are labelled at a time, and the widest filter's reach
_LARGEST_TILE = 600  # in the image's pixels


@dataclass(frozen=True, eq=False)
class Tiles:
    """Equal pieces of a micrograph."""

    rgb: Array  # (3, tiles, rows, columns), linear light
    visible: Array  # (tiles, rows, columns), False outside the field
    y: Array  # (tiles, rows), −1 at the top of the field and 1 at its bottom
    x: Array  # (tiles, columns)

    @cached_property
    def inner(self) -> Array:
        """Flat indices of the visible pixels whose surroundings are in the tile too, shuffled: a slice is a sample."""
        inside = np.zeros_like(self.visible)
        inside[:, _BORDER:-_BORDER, _BORDER:-_BORDER] = True
        return np.random.default_rng(0).permutation(np.flatnonzero(inside & self.visible))

    @property
    def coloured(self) -> bool:
        return bool((self.rgb != self.rgb[0]).any())

    def pick(self, planes: Array, count: int, draw: int = 0) -> Array:
        """(..., up to `count`): the same random pixels from any planes of these tiles; others for another `draw`."""
        if (count, draw) not in self._picked:
            self._picked[count, draw] = np.sort(np.roll(self.inner, -draw * count)[:count])
        return planes.reshape(*planes.shape[:-3], -1).take(self._picked[count, draw], axis=-1)

    @cached_property
    def _picked(self) -> dict[tuple[int, int], Array]:
        return {}

    def __getitem__(self, some: slice) -> "Tiles":
        return Tiles(self.rgb[:, some], self.visible[some], self.y[some], self.x[some])

    def mirrored(self, copies: int) -> "Tiles":
        """With up to three mirror images. They add no pixels, but vary the twin that is made from them."""
        flips = [(1, 1), (-1, 1), (1, -1), (-1, -1)][: max(copies, 1)]
        return Tiles(
            np.concatenate([self.rgb[..., ::down, ::across] for down, across in flips], axis=1),
            np.concatenate([self.visible[:, ::down, ::across] for down, across in flips]),
            np.concatenate([self.y[:, ::down] for down, _ in flips]),
            np.concatenate([self.x[:, ::across] for _, across in flips]),
        )

    def shares(self, labels: Array, count: int) -> Array:
        """(count,): the share of the inner pixels that has each label."""
        return np.bincount(labels.ravel()[self.inner], minlength=count) / len(self.inner)


@dataclass(frozen=True, eq=False)
class Segmenter:
    """A method, fitted to one image."""

    scores: Callable[[Tiles], Array]  # (primaries, tiles, rows, columns); the highest wins
    colours: Array  # (primaries, 3), linear RGB
    weighted: bool = False  # the scores are log-posteriors, and a primary's area is its mean posterior


@dataclass(frozen=True, eq=False)
class Micrograph:
    pixels: Array  # (rows, columns, 3), sRGB as uint8 or uint16
    visible: Array  # (rows, columns), bool: the field of view
    source: str = ""  # the file, for messages
    origin: tuple[int, int] = (0, 0)  # the x and y in the whole image at which these pixels start
    field: Circle | None = None  # among these pixels, if the field is round
    white: int | None = None  # the top of the camera's range, if its file held linear light
    notes: tuple[str, ...] = ()  # on how the file was read

    @cached_property
    def dot_size(self) -> float:
        """In the image's pixels."""
        return dot_size(self.pixels, self.visible)

    @cached_property
    def step(self) -> float:
        """The image's pixels to one working pixel. Dots then have one size, whatever the magnification."""
        finest = np.clip(np.sqrt(self.visible.size / _MOST_ENLARGED), _FINEST_STEP, 1)
        coarsest = min(np.sqrt(np.count_nonzero(self.visible) / _FEWEST), min(self.visible.shape) / SMALLEST)
        return float(max(min(self.dot_size / WORKING_DOT, coarsest), finest))

    @cached_property
    def sample(self) -> Tiles:
        """Tiles from all over the field, on which the methods learn. They cover a small one entirely."""
        first, span = self._extent
        if span.prod() <= (_SAMPLE_TILE * _SAMPLE_GRID) ** 2:
            return self._tiles([first.tolist()], span.tolist()).mirrored(_ENOUGH // int(span.prod()))
        size = np.minimum(span, _SAMPLE_TILE)
        counts = np.minimum(span // size, np.ceil(_SAMPLE_GRID**2 / np.minimum(span // size, _SAMPLE_GRID)[::-1]))
        starts = (
            np.linspace(first[i], first[i] + span[i] - size[i], int(counts[i])).astype(int).tolist() for i in (0, 1)
        )
        grid = list(product(*starts))
        seen = self._tiles(grid, size.tolist()).visible.mean(axis=(1, 2))
        return self._tiles(list(compress(grid, seen >= 0.5 * seen.max())), size.tolist())

    def around(self, points: Array) -> Tiles:
        """The 3 × 3 working pixels at each of (points, 2) positions, x and y in the image's pixels."""
        corners = (points[:, ::-1] / self.step).astype(int) - 1
        return self._tiles(np.clip(corners, 0, np.array(self._working[1].shape) - 3).tolist(), (3, 3))

    def label(self, *segmenters: Segmenter) -> list[tuple[Array, Array]]:
        """For each: every pixel's best primary, as uint8 and 0 outside the field; and the area of each primary."""
        labels, shape = np.zeros((len(segmenters), *self.visible.shape), np.uint8), self._working[1].shape
        side = int(np.clip(_LARGEST_TILE / self.step, _MARGIN, _TILE))  # enlarged scores must stay small too
        # Where each of the image's rows and columns lies among the working pixels.
        places = [(np.arange(full) + 0.5) * few / full for full, few in zip(self.visible.shape, shape, strict=True)]

        def fill(corner: tuple[int, int]) -> Array:
            first = [max(start - _MARGIN, 0) for start in corner]
            size = [min(corner[axis] + side + _MARGIN, shape[axis]) - first[axis] for axis in (0, 1)]
            rows, columns = (slice(*np.searchsorted(places[i], [corner[i], corner[i] + side])) for i in (0, 1))
            areas = np.zeros((len(segmenters), len(segmenters[0].colours)))
            if (seen := self.visible[rows, columns]).any():
                tile, down, across = self._tiles([first], size), places[0][rows], places[1][columns]
                top, left = corner[0] - first[0], corner[1] - first[1]
                own = np.s_[:, top : top + side, left : left + side]
                for segmenter, best, area in zip(segmenters, labels[:, rows, columns], areas, strict=True):
                    scores = segmenter.scores(tile)[:, 0]
                    best[:] = winners(interpolate(scores, down - first[0], across - first[1])) * seen
                    if segmenter.weighted:
                        area += normalise(scores[own]).sum(axis=(1, 2), where=tile.visible[own])
                    else:
                        area += np.bincount(best[seen], minlength=len(area))
            return areas

        sums = np.sum(in_parallel(fill, list(product(range(0, shape[0], side), range(0, shape[1], side)))), axis=0)
        return list(zip(labels, sums / sums.sum(axis=1, keepdims=True), strict=True))

    def typical_colour(self, quantile: float = 0.5) -> Array:
        """Linear RGB: a quantile of each channel."""
        return np.asarray(np.quantile(self.sample.pick(self.sample.rgb, 20_000), quantile, axis=1))

    @cached_property
    def _working(self) -> tuple[Array, Array]:
        """The linear RGB, (3, rows, columns), and the field, in working pixels."""
        rows, columns = (round(length / self.step) for length in self.visible.shape)

        def resized(plane: Array, kernel: Image.Resampling) -> Array:
            return np.asarray(Image.fromarray(plane).resize((columns, rows), kernel))

        visible = resized(self.visible * np.uint8(255), Image.Resampling.BOX) == 255
        rgb, linear = np.empty((3, rows, columns), np.float16), _linear(np.iinfo(self.pixels.dtype).max)
        for channel, plane in enumerate(rgb):
            light = linear[self.pixels[..., channel]]
            if visible.any() and not visible.all():  # a dark surround would bleed into the field
                light[~self.visible] = light.mean(where=self.visible, dtype=float)
            plane[:] = np.maximum(resized(light, Image.Resampling.BICUBIC), 0)
        return rgb, visible

    @cached_property
    def _extent(self) -> tuple[Array, Array]:
        """The field's first row and column, and its height and width, in working pixels."""
        visible = self._working[1]
        if not visible.any():
            return np.zeros(2, int), np.ones(2, int)
        first, last = np.array([np.flatnonzero(visible.any(axis=axis))[[0, -1]] for axis in (1, 0)]).T
        return first, last + 1 - first

    def _tiles(self, corners: Sequence[Sequence[int]], size: Sequence[int]) -> Tiles:
        rgb, visible = self._working
        windows = [np.s_[..., top : top + size[0], left : left + size[1]] for top, left in corners]
        first, span = self._extent
        y, x = (((np.array(corners) - first)[:, [i]] + np.arange(size[i]) + 0.5) * 2 / span[i] - 1 for i in (0, 1))
        return Tiles(
            np.stack([rgb[window] for window in windows], axis=1).astype(np.float32),
            np.stack([visible[window] for window in windows]),
            y.astype(np.float32),
            x.astype(np.float32),
        )


@cache
def _linear(top: int) -> Array:
    return srgb_decode(np.arange(top + 1) / top).astype(np.float32)
