"""From a label image to areas, their uncertainty, and the dots' number and size."""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array
from inkcast.microscopy.diagnosis import outline_lengths
from inkcast.microscopy.scene import Scene

_BLOCKS = 4  # each way
_SPECK = 4  # working pixels: anything smaller is not counted as a dot


@dataclass(frozen=True)
class Dots:
    """An ink's separate islands. Dots that touch are one island."""

    count: int
    diameter: float | None  # of a disc with the median area of those wholly in view, in pixels
    merged: bool  # most of the ink is in one island, so the count and the size say little


def count_labels(labels: Array, visible: Array, primaries: int) -> Array:
    """(blocks, primaries): the visible pixels of each primary, in each of 16 parts of the image."""
    counts = []
    for band, band_seen in zip(np.array_split(labels, _BLOCKS), np.array_split(visible, _BLOCKS), strict=True):
        for block, seen in zip(np.array_split(band, _BLOCKS, 1), np.array_split(band_seen, _BLOCKS, 1), strict=True):
            counts.append(np.bincount(block[seen], minlength=primaries))
    return np.array(counts)


def uncertainty(scene: Scene, counts: Array, labels: Array, members: Array) -> Array:
    """One standard deviation for the area of each region; `members`, (primaries, regions), says what a region holds.

    `counts` are of the whole image, and `labels` are the same method's for the scene's sample.
    """
    sizes = counts.sum(axis=1, keepdims=True)
    areas = counts.sum(axis=0) @ members / sizes.sum()
    # Another field of view on the same print would hold other dots.
    sampling = (((counts @ members - sizes * areas) / sizes.sum()) ** 2).sum(axis=0) * _BLOCKS**2 / (_BLOCKS**2 - 1)
    # Where an edge lies within its blur depends on how the ink thins there, which the image does not show.
    edges = outline_lengths(scene.labels, members) * (0.1 * scene.optics.focus + scene.misfit)
    # The twin shows how much the classifier mixes up; most of it cancels.
    mixed_up = np.einsum("ij,ijr->r", scene.confusion, members[:, None] != members) / 4
    hidden = sum(scene.shares[group].sum() * members[group].std(axis=0) / 3 for group in scene.look_alikes)
    # A method that ignores the optics is off by about its distance from the one that does not.
    own = np.bincount(labels.ravel()[scene.sample.inner], minlength=len(members)) / len(scene.sample.inner)
    return np.asarray(np.sqrt(sampling + edges**2 + mixed_up**2 + hidden**2 + ((own - scene.shares) @ members) ** 2))


def find_dots(labels: Array, ink: int, binning: int) -> Dots:
    from scipy import ndimage

    islands, count = ndimage.label(labels[::binning, ::binning] & (1 << ink))
    areas = sum(np.bincount(band.ravel(), minlength=count + 1) for band in np.array_split(islands, 16))
    areas = np.r_[0, np.asarray(areas)[1:]]
    whole = areas >= _SPECK
    whole[np.r_[islands[0], islands[-1], islands[:, 0], islands[:, -1]]] = False
    diameter = 2 * binning * float(np.sqrt(np.median(areas[whole]) / np.pi)) if whole.any() else None
    return Dots(int((areas >= _SPECK).sum()), diameter, bool(areas.max() > max(areas.sum() / 2, islands.size / 4)))
