"""An ink's dots, one by one: their areas, roundness and satellites, as ImageJ's particle analysis gives them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from inkcast.arrays import Array
from inkcast.microscopy.micrograph import WORKING_DOT

_MEASURED_DOT, _PARTED_DOT = 28, 7  # the pixels across a dot that are enough to measure it, and to part it from another
_NECK = 0.8  # dots that touch are parted where they narrow to this share of their width
_PINHOLE = 0.3  # of a dot's size: smaller holes would break a mottled dot into several
_SOLID = 0.75  # the coverage above which the gaps are the islands, and no dot can be parted
_SPECK = 3.0  # working pixels of area: anything smaller is noise
_SATELLITE = 1 / 3  # of the typical diameter
_SATELLITE_REACH = 1.5  # typical diameters from its dot's edge
_HEAVIEST = 0.15  # no one blot or letter has more of the say in the typical diameter
_EIGHT = np.ones((3, 3), bool)


@dataclass(frozen=True, eq=False)
class Particles:
    """One entry for each dot. Lengths are in the image's pixels."""

    x: Array
    y: Array
    area: Array
    circularity: Array  # 4π area / perimeter²: 1 for a disc
    satellites: Array
    whole: Array  # False where the edge of the field cuts it

    @property
    def diameter(self) -> Array:
        """Of a disc with the same area."""
        return np.asarray(2 * np.sqrt(self.area / np.pi))


@dataclass(frozen=True, eq=False)
class Dots:
    """An ink's dots. Those that touch are parted at the neck between them."""

    count: int
    diameter: float | None  # in pixels: half of the ink in whole dots lies in larger ones
    merged: bool  # most of the ink is in one piece, so there are no dots to count or size
    circularity: float | None  # likewise a median by area
    satellites: int  # specks under a third of that diameter, which are not counted as dots
    each: Particles


def find_dots(inked: Array, visible: Array, dot_size: float) -> Dots:
    """`inked` and `visible` are boolean images; `dot_size` is about the dots' diameter, in pixels."""
    skip = max(1, int(dot_size / _MEASURED_DOT))
    inked, visible, size = inked[::skip, ::skip], visible[::skip, ::skip], dot_size / skip
    pieces = _pieces(inked, size) if inked.sum() < _SOLID * visible.sum() else ndimage.label(inked)[0]
    total = int(pieces.max()) + 1
    area, y, x = _moments(pieces, total)
    y, x = y + 0.5 / skip, x + 0.5 / skip
    circularity = np.minimum(4 * np.pi * area / np.maximum(_perimeters(pieces, total), 1) ** 2, 1)
    whole = np.ones(total, bool)
    inside = np.pad(visible, 1)
    whole[pieces[~(inside[2:, 1:-1] & inside[:-2, 1:-1] & inside[1:-1, 2:] & inside[1:-1, :-2])]] = False
    real = area >= max(1, _SPECK * (size / WORKING_DOT) ** 2)
    merged = bool(area.max() > max(area.sum() / 2, visible.sum() / 4))

    # Where every large dot is cut by the edge, the whole ones are only specks.
    largest = _median_by_area(area[real], area[real]) if real.any() else 0.0
    sized = real & whole & (area > _SATELLITE**4 * largest)
    typical = _median_by_area(area[sized], area[sized]) if sized.any() and not merged else None
    dot = real & (area >= _SATELLITE**2 * (typical or largest))
    hosts = np.zeros(total, int)
    radius = np.sqrt(area / np.pi)
    for speck in np.flatnonzero(real & ~dot) if typical else ():
        near = _SATELLITE_REACH * 2 * np.sqrt((typical or 0) / np.pi) + radius[speck]
        window = pieces[tuple(slice(max(int(at - near), 0), int(at + near) + 1) for at in (y[speck], x[speck]))]
        if len(around := window[dot[window]]):
            hosts[around[np.argmin(np.hypot(y[around] - y[speck], x[around] - x[speck]) - radius[around])]] += 1
    return Dots(
        count=int(dot.sum()),
        diameter=typical and 2 * skip * float(np.sqrt(typical / np.pi)),
        merged=merged,
        circularity=typical and _median_by_area(circularity[sized], area[sized]),
        satellites=int((real & ~dot).sum()),
        each=Particles(skip * x[dot], skip * y[dot], skip**2 * area[dot], circularity[dot], hosts[dot], whole[dot]),
    )


def _pieces(inked: Array, size: float) -> Array:
    """A number for each dot. Each pixel goes to the nearest core of its island, where the ink is locally widest."""
    pieces, count = ndimage.label(inked)
    skip = max(1, round(size / _PARTED_DOT))
    depth = ndimage.distance_transform_edt(np.pad(_thinned(_without_pinholes(inked, size), skip), 1))[1:-1, 1:-1]
    wide = (depth > _NECK * ndimage.maximum_filter(depth, _PARTED_DOT)) & inked[::skip, ::skip]
    cores, found = ndimage.label(wide, _EIGHT)
    if not found:
        return np.asarray(pieces)
    home = np.zeros(found + 1, pieces.dtype)
    home[cores[wide]] = pieces[::skip, ::skip][wide]
    nearest = cores[tuple(ndimage.distance_transform_edt(~wide, return_distances=False, return_indices=True))]
    rows, columns = (np.minimum((np.arange(n) + skip // 2) // skip, (n - 1) // skip) for n in inked.shape)
    # An island with one core or none stays whole, however near another's core it reaches.
    parted = (np.bincount(home[1:], minlength=count + 1) > 1)[pieces]
    island, core = pieces[parted], nearest.take(columns, axis=1)[rows][parted]
    fallback = np.zeros(count + 1, pieces.dtype)
    fallback[home[1:]] = np.arange(1, found + 1)
    pieces[parted] = count + np.where(home[core] == island, core, fallback[island])
    return np.asarray(pieces)


def _without_pinholes(inked: Array, size: float) -> Array:
    gaps, count = ndimage.label(~inked)
    return np.asarray((_moments(gaps, count + 1)[0] < (_PINHOLE * size) ** 2)[gaps])


def _thinned(inked: Array, skip: int) -> Array:
    """One pixel in `skip` each way, inked only if those that it stands for are: no notch is skipped."""
    for axis in 0, 1:
        kept, near = np.arange(0, inked.shape[axis], skip), range(-(skip // 2), skip // 2 + 1)
        inked = np.all([inked.take(kept + step, axis, mode="clip") for step in near], axis=0)
    return inked


def _moments(pieces: Array, total: int) -> tuple[Array, Array, Array]:
    """Each piece's area, mean row and mean column, from its runs along the rows. Piece 0 has no area."""
    padded = np.pad(pieces, ((0, 0), (1, 1)))
    rows, edges = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), pieces.shape[1] + 1)
    starts = np.flatnonzero(rows[1:] == rows[:-1])
    rows, first, end = rows[starts], edges[starts], edges[starts + 1]
    names = pieces[rows, first]
    area, y, x = (
        np.bincount(names, (end - first) * (names > 0) * each, total) for each in (1, rows, (first + end - 1) / 2)
    )
    return area, y / np.maximum(area, 1), x / np.maximum(area, 1)


def _perimeters(pieces: Array, total: int) -> Array:
    """By Crofton's formula, from the crossings of lines in four directions."""
    flat, row, crossings = np.pad(pieces, 1).ravel(), pieces.shape[1] + 2, np.zeros(total)
    for step, spacing in (1, 1), (row, 1), (row + 1, np.sqrt(0.5)), (row - 1, np.sqrt(0.5)):
        leaving = np.flatnonzero(flat[:-step] != flat[step:])  # a line enters a piece as often as it leaves it
        crossings += 2 * spacing * np.bincount(flat[leaving], minlength=total)
    return crossings * np.pi / 8


def _median_by_area(values: Array, areas: Array) -> float:
    return float(np.quantile(values, 0.5, weights=np.minimum(areas, _HEAVIEST * areas.sum()), method="inverted_cdf"))
