"""A table applied to pixels.

Little CMS interpolates grey and RGB faster than NumPy, so the table is handed to it as device links of at most four
outputs each: its binding takes no more channels than that. The binding also resamples a link at every call, which for
CMYK takes longer than it saves. So that, and the sources that it does not take, are left to NumPy.
"""

from dataclasses import dataclass, replace
from math import prod

import imagecodecs
import numpy as np

from inkcast.arrays import Array, in_blocks, in_parallel, run_starts
from inkcast.curves import Curves
from inkcast.formats.icc.container import Header, assemble
from inkcast.formats.icc.linking import ProfilePair, even_tone, white_is_bare
from inkcast.formats.icc.luts import FULL_LAB, write_lut16
from inkcast.formats.icc.working_spaces import lab_profile
from inkcast.formats.polarity import as_stored
from inkcast.lookup import LookupTable, blend, corners, interpolate, lattice

CUBE = 256**3  # the colours of an 8-bit RGB image
SET_UP = 1_000_000  # pixels that Little CMS could convert in the time that it takes to begin a call, as measured
_NODES = {1: 255, 2: 65, 3: 41, 4: 23, 5: 13, 6: 9, 7: 7, 8: 5}  # by the number of source channels
_LAB_NODES = 65
_SPACES = {1: "GRAY", 3: "RGB"}
_CURVE_ENTRIES = 4096
_BLOCK = 65536  # pixels that NumPy takes at a time, so that they stay in the cache
_FLAGS = imagecodecs.CMS.FLAGS
_KEEP_CURVES = _FLAGS.NOWHITEONWHITEFIXUP | _FLAGS.CLUT_PRE_LINEARIZATION | _FLAGS.CLUT_POST_LINEARIZATION


def sampled(pair: ProfilePair) -> LookupTable:
    """What two profiles do together, between values as files store them. White gets exactly no ink."""
    source, target, inputs = pair.source.device, pair.target.device, len(pair.source.device)
    curves, nodes = even_tone(pair.source), _NODES[inputs]
    white = source.paper
    if pair.source is lab_profile():  # the greys lie on nodes, which crowd towards them
        side, white = np.linspace(0, 1, _LAB_NODES // 2 + 1) ** 1.5, FULL_LAB.encode(np.array([100, 0, 0]))
        opponent = np.r_[-128 * side[:0:-1], 127 * side]
        axes = FULL_LAB.encode(np.column_stack([np.linspace(0, 100, _LAB_NODES), opponent, opponent]))
        curves, nodes = Curves.through(list(axes.T)), _LAB_NODES
    asked = as_stored(source, lattice(curves.nodes((nodes,) * inputs)).reshape(-1, inputs))
    values = in_blocks(pair, asked)
    if pair.intent != "absolute" and white_is_bare(pair.target):
        values[np.abs(asked - white).max(axis=1) < 1e-9] = target.paper
    return LookupTable(curves, as_stored(target, values).reshape(*(nodes,) * inputs, -1).astype(np.float32))


@dataclass(frozen=True, eq=False)
class PixelTable:
    """Takes and gives pixels as image files hold them: one channel is grey, with the paper at its highest."""

    table: LookupTable
    passes: tuple[tuple[str, bytes, bytes], ...]  # the space that each gives, a link with the grid, one with the curves
    cube: Array | None = None  # (CUBE, outputs) of uint8: the answer for every 8-bit colour

    @classmethod
    def of(cls, table: LookupTable) -> "PixelTable":
        inputs, outputs, nodes = len(table.shape), table.grid.shape[-1], max(table.shape)
        if inputs not in _SPACES:
            return cls(table, ())
        if min(table.shape) < nodes:  # version 4 allows that, but Little CMS resamples to equal axes
            nodes = max(min(nodes, 2 * _NODES[inputs]), _NODES[inputs])
            axes = [np.linspace(0, 1, nodes)] * inputs
            table = replace(table, grid=interpolate(table.grid, lattice(axes), table.simplex))
        before, after = _entries(table.curves, inputs), _entries(table.output, outputs)
        passes = []
        for first in range(0, outputs, 4):
            grid, curves = table.grid[..., first : first + 4], after[first : first + 4]
            # Three outputs are called CMY, because Little CMS would bend an RGB to RGB link's grid to suit itself.
            name, width = {1: ("GRAY", 1), 4: ("CMYK", 4)}.get(len(curves), ("CMY", 3))
            padded, straight = np.arange(width) % len(curves), _entries(None, width)
            with_grid = _device_link(_SPACES[inputs], name, before, grid[..., padded], straight)
            passes.append((name, with_grid, _device_link(name, name, straight, np.empty((0, width)), curves[padded])))
        return cls(table, tuple(passes))

    def with_cube(self) -> "PixelTable":
        """For three channels: with every 8-bit colour worked out once, which pays from about twice as many pixels."""
        halves = np.arange(CUBE, dtype="<u4").view(np.uint8).reshape(2, 256, -1, 4)
        answers = np.concatenate(in_parallel(lambda half: self(half[..., :3], np.dtype(np.uint8)), halves))
        return replace(self, cube=np.ascontiguousarray(answers).reshape(CUBE, -1))

    def __call__(self, pixels: Array, dtype: np.dtype[np.generic], room: Array | None = None) -> Array:
        """(rows, columns, channels) of uint8 or uint16. The result may lie in `room`, if that has bytes enough."""
        if self.cube is not None and pixels.dtype == dtype == np.uint8:
            return _from_cube(self.cube, pixels)
        if not self.passes:
            return _by_numpy(self.table, pixels, dtype)
        space = _SPACES[len(self.table.shape)]
        shape = (*pixels.shape[:2], self.table.grid.shape[-1])
        fits = room is not None and shape[2] in (3, 4) and len(room) >= prod(shape) * dtype.itemsize
        parts = [
            imagecodecs.cms_transform(
                pixels[..., 0] if space == "GRAY" else pixels,
                with_grid,
                with_curves,
                colorspace=space.lower(),
                outcolorspace=name.lower(),
                planar=False,
                outdtype=dtype,
                out=np.ndarray(shape, dtype, room) if fits else None,  # type: ignore[arg-type]
                # Little CMS resamples a link on the grid that the third byte names: ours, so nothing is lost.
                flags=self.table.shape[0] << 16 | _KEEP_CURVES | _FLAGS.NOCACHE,
            ).reshape(*pixels.shape[:2], -1)
            for name, with_grid, with_curves in self.passes
        ]
        return (parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1))[..., : shape[2]]


def _from_cube(cube: Array, pixels: Array) -> Array:
    flat = np.ascontiguousarray(pixels).reshape(-1)
    count, index = len(flat) // 3, np.empty(_BLOCK, np.intp)
    result = np.empty((count, cube.shape[1]), np.uint8)
    # Four bytes from each pixel's first hold its place in the cube. The last pixel has no fourth.
    words = np.ndarray((count - 1,), "<u4", flat.data, strides=(3,))
    for start in range(0, count - 1, len(index)):
        block = words[start : start + len(index)]
        places = np.bitwise_and(block, CUBE - 1, out=index[: len(block)])
        cube.take(places, axis=0, out=result[start : start + len(block)], mode="clip")
    result[-1] = cube[int.from_bytes(flat[-3:].tobytes(), "little")]
    return result.reshape(*pixels.shape[:2], -1)


def _by_numpy(table: LookupTable, pixels: Array, dtype: np.dtype[np.generic]) -> Array:
    inputs, outputs, top = len(table.shape), table.grid.shape[-1], np.iinfo(pixels.dtype).max
    positions = table.curves(np.linspace(np.zeros(inputs), 1, top + 1)).T.astype(np.float32, "C")
    levels = np.linspace(np.zeros(outputs), 1, 65536)
    levels = table.output(levels) if table.output else levels
    answers = np.rint(levels * (256**dtype.itemsize - 1)).T.astype(dtype, "C")
    flat, nodes = pixels.reshape(-1, inputs), table.grid.reshape(-1, outputs)
    result = np.empty((len(flat), outputs), dtype)
    for start in range(0, len(flat), _BLOCK):
        plates = np.ascontiguousarray(flat[start : start + _BLOCK].T)
        # Much of a page is paper or flat tints, so a run of equal pixels is worked out once.
        new = run_starts(plates)
        places = np.array(list(map(np.take, positions, plates.compress(new, axis=1))))
        values = blend(nodes, *corners(table.shape, places.T, simplex=inputs)).clip(0, 1)
        sent = np.stack(list(map(np.take, answers, (values * 65535 + 0.5).astype(np.uint16).T)), axis=1)
        result[start : start + _BLOCK] = sent.take(new.cumsum() - 1, axis=0)
    return result.reshape(*pixels.shape[:2], -1)


def _entries(curves: Curves | None, channels: int) -> Array:
    """(channels, entries). Straight lines get two entries, so that Little CMS leaves them out."""
    ramp = np.linspace(np.zeros(channels), 1, _CURVE_ENTRIES)
    entries = curves(ramp) if curves else ramp
    return np.asarray(ramp[[0, -1]] if np.abs(entries - ramp).max() < 1 / 65535 else entries).T


def _device_link(source: str, target: str, before: Array, grid: Array, after: Array) -> bytes:
    return assemble(Header("link", source, target, 2), {"A2B0": write_lut16(before, grid, after)})
