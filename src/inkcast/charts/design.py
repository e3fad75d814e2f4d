"""Which patches to print."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from scipy.linalg import blas

from inkcast.arrays import Array
from inkcast.charts.appearance import guess_printer
from inkcast.device import CMYK, Device
from inkcast.errors import InputError
from inkcast.lookup import cube_corners, evenly_spread
from inkcast.models import PrinterModel
from inkcast.models.gaussian_process import recipe_covariance
from inkcast.separation import Inking

MAX_PATCHES = 30_000
_MOST_CHOSEN = 1000  # past this many, an even spread teaches as much as a choice
_MOST_KNOWN = 1200
_JUDGED = 1600  # candidates whose colours the choice is meant to pin down
_OUTER = 900  # further candidates, most of them on the faces
_EXCHANGES = 110  # twice through a chart of sixty; a larger one gains little from them
_LEVELS = 255  # values lie on 8-bit steps, so that every driver prints what the files list

# Muted mid-tones of nine hues, as of skin, sky and foliage. They also betray a print that was colour managed.
_HUES = 2 * np.pi * (np.arange(9)[:, None] / 9 + np.arange(3) / 3)
_MUTED = np.resize([0.3, 0.42, 0.55, 0.42], (9, 1)) + 0.1 * np.cos(_HUES)

Prior = Callable[[Array], tuple[Array, Array]]  # from device values: the covariance of their colours, and their noise


def printable(ink: Array, limits: Inking) -> Array:
    """(recipes, inks) brought within the limits, and on to 8-bit steps."""
    steps = _LEVELS * limits.within(np.minimum(ink, np.floor(limits.limits * _LEVELS + 1e-6) / _LEVELS))
    fits = np.rint(steps).sum(axis=1, keepdims=True) <= _total(limits) * _LEVELS + 1e-6
    return np.asarray(np.where(fits, np.rint(steps), np.floor(steps + 1e-6)) / _LEVELS)


def solids(limits: Inking) -> Array:
    """(inks, inks): each ink alone, as heavy as it may be."""
    return printable(np.diag(limits.limits), limits)


def least_patches(device: Device) -> int:
    return 3 * len(device) + 4


def profiling_patches(
    device: Device, count: int, limits: Inking, earlier: PrinterModel | None = None, related: Prior | None = None
) -> Array:
    """(count, channels): the landmarks, then the recipes that teach the model most.

    `earlier` tells roughly what the printer prints, and what is still unknown of it. `related` tells the latter
    instead, for a printer whose relatives are known.
    """
    inks = len(device)
    if not (least := least_patches(device)) <= count <= MAX_PATCHES:
        raise InputError(f"A chart of {count} patches cannot be made.", f"Ask for {least} to {MAX_PATCHES:,}.")
    landmarks = _landmarks(device, count, limits, earlier, ends_only=related is not None)
    even = spread(limits, max(count - len(landmarks) - _MOST_CHOSEN, 0), seed=1, overhang=0.15)
    known = printable(np.concatenate([landmarks, even]), limits)
    corners = cube_corners(inks)
    outer = spread(limits, _OUTER, seed=5, overhang=0.3)
    # Pictures dwell near the greys, and separations leave some of many inks out: both count for more than their volume.
    random = np.random.default_rng(9)
    greys = _greys(device, random.random(_JUDGED // 10), limits, earlier)
    near_grey = np.clip(greys + random.normal(0, 0.06, greys.shape) * (greys > 0), 0, 1)
    # Relatives already tell the shape of the gamut's surface, so it counts for less.
    overhang = 0.03 if related else 0.14 if inks > 3 else 0.06
    judged = spread(limits, _JUDGED - len(greys), seed=2, overhang=overhang)
    candidates = printable(np.concatenate([near_grey, judged, outer, corners]), limits)
    prior = related or partial(recipe_covariance, device, model=earlier or guess_printer(device))
    recipes = device.ink(np.concatenate([known[:_MOST_KNOWN], candidates]))
    (covariance, noise), first = prior(recipes), len(recipes) - len(candidates)
    chosen = _most_telling(covariance, noise, first, count - len(known))
    if related:
        chosen = _exchanged(covariance, noise, first, chosen)
    return device.ink(np.concatenate([known, candidates[chosen]]))


def verification_patches(device: Device, limits: Inking, earlier: PrinterModel | None = None) -> Array:
    """What `verify` looks at: paper, each ink's ramp, overprints, greys, and mixtures to fill three strips or so."""
    inks = len(device)
    ramps = [solids(limits) * tint for tint in (1, 0.7, 0.4, 0.2)]
    # Black hides a cast, so greys are mixed without it.
    greys = _greys(device, np.array([0.1, 0.25, 0.4, 0.6, 0.8]), limits, earlier, inks=3 if device == CMYK else inks)
    overprints = [_overprints(inks), *[np.array([[1, 1, 1, 0]])] * (device == CMYK)]
    fixed = np.concatenate([np.zeros((2, inks)), *ramps, *overprints, greys, [_black(device, limits, earlier)]])
    if device.space in ("RGB", "CMY", "CMYK"):
        fixed = np.concatenate([fixed, _MUTED @ np.eye(3, inks)])
    mixtures = spread(limits, max(63 - len(fixed), 4 * inks), seed=3)
    return device.ink(printable(np.concatenate([fixed, mixtures]), limits))


def _landmarks(device: Device, count: int, limits: Inking, earlier: PrinterModel | None, ends_only: bool) -> Array:
    """Paper, black, solids, overprints, ramps and greys, as amounts of ink. They grow with the root of the count.

    Relatives already tell the shape of the last three.
    """
    inks, root = len(device), np.sqrt(count)
    repeats = int(np.clip(root / 6, 1, 8))
    tints = np.linspace(0, 1, int(np.clip(root / max(inks + 1, 4), 1, 14)) + 2)[1:-1]
    groups = [
        np.zeros((repeats + (not ends_only), inks)),
        solids(limits),
        np.tile(_black(device, limits, earlier), (repeats, 1)),
    ]
    if ends_only:
        return np.concatenate(groups)
    groups += [solids(limits) * tint for tint in tints]
    if inks > 1 and count >= 12 * inks:
        groups += [
            _overprints(inks),
            _greys(device, np.linspace(0, 1, int(min(root / 4, 24)) + 2)[1:-1], limits, earlier),
        ]
    return np.concatenate(groups)


def _black(device: Device, limits: Inking, earlier: PrinterModel | None) -> Array:
    """Every ink. With four or more, the darkest stays full and the others share what the limit leaves."""
    alone = solids(limits)
    if len(device) < 4:
        return limits.limits
    darkest = alone[(earlier or guess_printer(device)).lab(device.ink(alone))[:, 0].argmin()]
    others = alone.sum(axis=0) - darkest
    return np.asarray(darkest + others * min((_total(limits) - darkest.sum()) / max(others.sum(), 1 / _LEVELS), 1))


def _overprints(inks: int) -> Array:
    return np.array([first + second for first, second in combinations(np.eye(inks), 2)]).reshape(-1, inks)


def _greys(device: Device, darkness: Array, limits: Inking, earlier: PrinterModel | None, inks: int = 8) -> Array:
    """Mixtures that print near neutral, by custom or by the earlier model, of the first so many `inks`."""
    if earlier is None:
        if device.space in ("CMY", "CMYK"):
            others = darkness - 0.4 * darkness * (1 - darkness)  # 50, 40, 40 is the pressman's grey
            return np.stack([darkness, others, others, 0 * darkness], axis=-1)[:, : len(device)]
        return np.outer(darkness, np.full(len(device), min(3 / len(device), 1)))
    ink = spread(limits, 20_000, seed=4) * np.linspace([0], [1], 20_000)  # pale ones too
    ink[:, inks:] = 0
    lab, paper = earlier.lab(device.ink(ink)), earlier.lab(device.paper)
    greys = paper + darkness[:, None] * ([lab[:, 0].min(), 0, 0] - paper)
    return np.asarray(ink[[np.argmin(((lab - grey) ** 2) @ [0.1, 1, 1]) for grey in greys]])


def spread(limits: Inking, count: int, seed: int, overhang: float = 0.06) -> Array:
    """Recipes spread evenly within the limit, with an overhang that lands on its faces: the gamut's surface."""
    inks, limit, random = len(limits.limits), _total(limits), np.random.default_rng(seed)
    even = evenly_spread(count, random.random(inks))
    ink = np.clip(even + overhang * (even - 0.7), 0, 1) if inks > 1 else even
    # With many inks, few are used at once.
    ink *= limits.limits * (random.random(ink.shape) < 4 / inks)
    total = ink.sum(axis=1, keepdims=True)
    depth = np.minimum((1 + overhang) * random.random((count, 1)) ** (1 / min(inks, 4)), 1)
    return np.asarray(np.where(total > limit, ink * depth * limit / np.maximum(total, limit), ink))


def _total(limits: Inking) -> float:
    return limits.total or len(limits.limits)


def _most_telling(covariance: Array, noise: Array, first: int, count: int) -> Array:
    """Which of the recipes after the `first`, which are read anyway, to read: each the one that most lessens the
    variance summed over the judged recipes (Cohn, Ghahramani and Jordan 1996, "Active learning with statistical
    models")."""
    cross = covariance[:first, first:]
    taught = np.linalg.solve(covariance[:first, :first] + np.diag(noise[:first]), cross)
    covariance = (covariance[first:, first:] - cross.T @ taught).astype(np.float32)
    # Single precision halves the time; the floor keeps its rounding from leaving a variance below zero.
    variance = (1.001 * covariance.diagonal() + noise[first:]).astype(np.float32)
    judged = covariance[:_JUDGED]
    gain = np.einsum("jc,jc->c", judged, judged)
    # A reading takes the outer product of its `lesson` from the covariance; that is never formed, only applied.
    lessons, chosen = np.zeros((count, len(covariance)), np.float32), np.zeros(count, int)
    for step in range(count):
        chosen[step] = best = np.argmax(gain / variance)
        past = lessons[:step]
        lessons[step] = lesson = (covariance[best] - past[:, best] @ past) / np.sqrt(variance[best])
        seen = lesson[:_JUDGED]
        gain += lesson * (lesson * (seen @ seen) - 2 * (seen @ judged - (past[:, :_JUDGED] @ seen) @ past))
        variance -= lesson**2
        gain[best] = -np.inf
    return chosen


def _exchanged(covariance: Array, noise: Array, first: int, chosen: Array) -> Array:
    """The `chosen`, each in turn given up for the recipe that most lessens the mean error, now that the rest are known
    (Fedorov's exchange). An early choice was made as if it were the last, so it lies too near the middle."""
    read = np.concatenate([np.arange(first), first + chosen])
    cross = covariance[read, first:]
    taught = np.linalg.solve(covariance[np.ix_(read, read)] + np.diag(noise[read]), cross)
    left, noise, chosen = covariance[first:, first:] - cross.T @ taught, noise[first:], chosen.copy()

    def learn(recipe: int, sign: int) -> None:
        """Add its reading, or with a sign of −1 take that away. BLAS does it in place."""
        row = left[recipe].copy()
        blas.dger(-1 / (row[recipe] + sign * noise[recipe]), row, row, a=left.T, overwrite_a=True)

    for place in np.resize(np.arange(len(chosen)), min(_EXCHANGES, 2 * len(chosen))):
        learn(chosen[place], -1)
        judged, variance = left[:_JUDGED], left.diagonal()
        # An error is the root of a variance, so a gain counts for less where much is unknown.
        gain = np.einsum("j,jc,jc->c", variance[:_JUDGED] ** -0.5, judged, judged) / (variance + noise)
        gain[np.delete(chosen, place)] = -np.inf
        chosen[place] = gain.argmax()
        learn(chosen[place], 1)
    return chosen
