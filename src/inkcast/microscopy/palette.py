"""The colours of an image's primaries, and so which cluster is which primary.

A free mixture spends its clusters on blurred edges. This one sees only pixels away from edges, and its centres are
tied together: the substrate and one density per ink place them all, because overlaps are products of their inks.
Colours here are square roots of linear RGB, in which a camera's noise is about even.
"""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array, length
from inkcast.microscopy.filters import blur, window_mean
from inkcast.microscopy.inks import Inks
from inkcast.microscopy.micrograph import Tiles
from inkcast.primaries import demichel

_EVIDENCE = 40  # the image counts as this many independent pixels against the expectations
_STRAY = 0.07  # how far an overlap may lie from the product of its inks
_HUE_DOUBT = 0.11  # radians between an ink's density and the one that its name suggests
_DUST = 0.5  # the likelihood of a colour that is no primary's: a few per cent of the pixels, spread over all colours
_NO_SUBSTRATE = 8.0  # the log-odds against a print with no bare substrate in view
_BARE, _DOTTED = 0.02, 0.002  # the shares from which the substrate and an ink count as seen
_TINT_TAIL = 3.0  # degrees of freedom of the substrate's tint, when every ink is seen
_MIXED = 0.2  # about how much of its neighbours' colour a pixel takes on
_TIGHTEST = 0.025  # no cluster is narrower, so an absent ink gains nothing by splitting another's


@dataclass(frozen=True, eq=False)
class Palette:
    colours: Array  # (primaries, 3)
    shares: Array  # (primaries,): roughly how much of the image each covers


def find_palette(tiles: Tiles, roots: Array, inks: Inks) -> Palette:
    """The likeliest palette from many starts. `roots` are the square roots of the evenly lit tiles."""
    rng = np.random.default_rng(0)
    points, weights = _plateaus(tiles, roots, rng)
    # Light that the surface reflects never meets the ink, so overlaps darken towards this floor and not to zero.
    floor = min(0.7 * float(points.min()) ** 2, 0.1)
    densities = -np.log(points**2 - floor + 1e-4)
    starts = _starts(densities, weights, inks, rng)
    for rounds, kept in (6, 16), (20, 1):
        layers, colours, shares, merit = _fit(starts, points, weights, floor, inks, rounds)
        best = np.argsort(-merit)[:kept]
        starts = layers[best]
    # Inks whose names say nothing are interchangeable: they go from darkest to lightest.
    order, nameless = np.arange(len(inks)), np.flatnonzero(np.isnan(inks.density[:, 0]))
    order[nameless] = nameless[np.argsort(np.exp(-starts[0, 1:][nameless]) @ [0.2, 0.7, 0.1])]
    renamed = inks.bits @ (1 << order)
    return Palette(colours[best[0], renamed], shares[best[0], renamed])


def _plateaus(tiles: Tiles, roots: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The colours of pixels that are flatter than their surroundings, gathered into a hundred weighted points."""
    smooth = blur(roots, 1.0)
    slope = np.sqrt(sum((change**2).sum(axis=0) for change in np.gradient(smooth, axis=(-2, -1))))
    steepness = tiles.pick(slope / (window_mean(slope, 4) + 0.004), 20_000)
    pixels = tiles.pick(smooth, 20_000).T[steepness <= np.quantile(steepness, 0.3)]
    # k-means++ seeds reach the rare colours, which a random choice would miss.
    centres, gap = [], np.ones(len(pixels))
    for _ in range(100):
        centres.append(pixels[np.searchsorted(np.cumsum(gap), rng.random() * gap.sum())])
        gap = np.minimum(gap, length(pixels - centres[-1]) ** 2 + 1e-12)
    points = np.array(centres)
    nearest = np.argmax(pixels @ points.T - (points**2).sum(axis=1) / 2, axis=1)
    counts = np.bincount(nearest)
    means = np.stack([np.bincount(nearest, channel) for channel in pixels.T], axis=1)[counts > 0]
    counts = counts[counts > 0]
    weights = counts**0.75  # rare primaries deserve a little more say than their area
    return np.maximum(means / counts[:, None], 0.02), weights / weights.sum()


def _surprise(layers: Array, inks: Inks) -> tuple[Array, Array]:
    """How far each density is from what is expected of it, in standard deviations, and the slopes of that.

    An ink is judged on its strength, as a ratio, and on its hue. One whose name says nothing may have any hue that
    takes light away. The substrate is about as bright as the brightest pixels, and of the expected tint.
    """
    nameless = np.isnan(inks.density[:, :1])
    found = layers[:, 1:]
    strength = length(found)[..., None] + 1e-3
    hue = np.where(nameless, np.maximum(found, 1e-3), inks.density + 1e-3)
    hue /= length(hue)[..., None]
    usual = np.where(nameless, 1.6, np.maximum(0.85 * length(inks.density)[:, None], 0.2))
    leeway = np.where(nameless, 0.5, 0.35)
    heading = found / strength
    surprise = np.concatenate([np.log(strength / usual) / leeway, (heading - hue) / _HUE_DOUBT], axis=-1)
    turning = (np.eye(3) - heading[..., None] * heading[..., None, :]) / _HUE_DOUBT
    slopes = np.concatenate([(heading / leeway)[..., None, :], turning], axis=-2) / strength[..., None]
    substrate = np.r_[np.full((1, 3), 1 / 3) / 0.35, (np.eye(3) - 1 / 3) / (0.06 if inks.tint_known else 0.24)]
    return (
        np.concatenate([(layers[:, :1] - inks.tint) @ substrate.T, surprise], axis=1),
        np.concatenate([np.broadcast_to(substrate, (len(layers), 1, 4, 3)), slopes], axis=1),
    )


def _starts(densities: Array, weights: Array, inks: Inks, rng: np.random.Generator) -> Array:
    """(starts, 1 + inks, 3): a light colour for the substrate, and for each ink a step from it that suits its name."""
    count = 12 * 2 ** len(inks)
    lightest = np.argsort(densities.sum(axis=1))
    paper = densities[lightest[np.minimum(rng.geometric(0.3, count) - 1, len(lightest) - 1)]]
    paper[::6] = densities[rng.choice(len(weights), len(paper[::6]), p=weights)]
    layers = [paper]
    for density in inks.density:
        steps = densities[rng.choice(len(weights), (count, 12))] - paper[:, None]
        if np.isnan(density).any():
            layers.append(steps[np.arange(count), np.argmax(length(steps) > 0.25, axis=1)])
            continue
        likeness = steps @ density / (length(steps) + 0.1)
        found = steps[np.arange(count), likeness.argmax(axis=1)]
        layers.append(np.where(rng.random((count, 1)) < 0.7, found, density * rng.uniform(0.4, 1.1, (count, 1))))
    starts = np.stack(layers, axis=1)
    # The lightest colour in view may be a solid ink, not the substrate.
    for i, density in enumerate(np.nan_to_num(inks.density)):
        solid = starts if i in inks.solid else starts[1 + i :: 16]
        solid[:, 0] -= 0.8 * density
        solid[:, 1 + i] = np.where(density.any(), 0.8 * density, solid[:, 1 + i])
    return starts


def _fit(
    layers: Array, points: Array, weights: Array, floor: float, inks: Inks, rounds: int
) -> tuple[Array, Array, Array, Array]:
    """EM from all starts at once. For each: its densities, its primaries, their shares and its log-posterior."""
    starts, size, bits = len(layers), layers[0].size, inks.bits
    design = np.c_[np.ones(len(bits)), bits]
    stray = np.where(bits.sum(axis=1, keepdims=True) > 1, _STRAY, 0.01)
    shares, variance = np.full((starts, len(bits)), 1 / len(bits)), np.full((starts, 1), 0.06**2)
    product = colours = np.sqrt(np.exp(-design @ layers) + floor)
    # Scattered light mixes some of every colour into every other, so clusters stretch the way the whole cloud does.
    stretch = np.eye(3) + np.cov(points.T, aweights=weights, ddof=0) * (_MIXED / _TIGHTEST) ** 2
    metric = np.linalg.cholesky(np.linalg.inv(stretch))
    spots, dust = points @ metric, _DUST / np.linalg.det(metric)
    for _ in range(rounds):
        places = colours @ metric
        squared = (places**2).sum(-1)[..., None] - 2 * places @ spots.T + (spots**2).sum(-1)
        # Student's t with 5 degrees of freedom: the remaining edges pull little.
        tail = 1 + squared / (5 * variance[..., None])
        likelihood = (shares * variance**-1.5)[..., None] / np.square(np.square(tail))
        evidence = likelihood.sum(axis=1, keepdims=True) + dust
        belonging = likelihood * (weights / evidence)
        pull = belonging * (8 / 5) / tail
        variance = np.maximum((pull * squared).sum(axis=(1, 2)) / 3, _TIGHTEST**2)[:, None]
        mass = pull.sum(axis=-1, keepdims=True) + 1e-9
        centres = pull @ points / mass
        # Screens are laid independently, so shares lean towards the products of the inks' own.
        shares = belonging.sum(axis=-1)
        inked = np.clip(shares @ bits, 0.01, 0.99)
        shares = 0.3 * shares + 0.7 * demichel(inked)
        # One Gauss-Newton step on the densities; then each primary moves part of the way to its own pixels.
        error = variance[..., None] * np.diag(stretch) / (_EVIDENCE * mass)
        trust = 1 / (error + stray**2)
        slope = -(product**2 - floor) / (2 * product)
        surprise, by_density = _surprise(layers, inks)
        normal = np.einsum("sijc,cd->sicjd", design.T[:, None] * design.T @ (trust * slope**2)[:, None], np.eye(3))
        normal += np.einsum("sicd,ij->sicjd", by_density.swapaxes(2, 3) @ by_density, np.eye(len(inks) + 1))
        gradient = design.T @ (trust * slope * (centres - product)) - (surprise[:, :, None] @ by_density)[:, :, 0]
        step = np.linalg.solve(normal.reshape(starts, size, size), gradient.reshape(starts, size, 1))
        layers = layers + np.clip(step, -0.7, 0.7).reshape(layers.shape)
        product = np.sqrt(np.exp(-design @ layers) + floor)
        colours = product + (centres - product) * stray**2 * trust
    surprises, seen = _surprise(layers, inks)[0] ** 2, belonging.sum(axis=-1)
    cost = surprises.sum(axis=(1, 2)) + (((colours - product) / stray) ** 2).sum(axis=(1, 2))
    merit = _EVIDENCE * np.log(evidence[:, 0]) @ weights - cost / 2 - _NO_SUBSTRATE * np.exp(-seen[:, 0] / _BARE)
    if inks.solid:
        merit += _EVIDENCE * (seen @ bits)[:, inks.solid].sum(axis=1)
    elif seen[merit.argmax(), 0] < _BARE and not inks.tint_known:
        # What passes for a solid ink may be a tinted substrate. If that ink shows dots of its own on it, it is.
        tint, dotted = surprises[:, 0, 1:].sum(axis=1), seen[:, 1 << np.arange(len(inks))].min(axis=1) > _DOTTED
        merit += dotted * (tint - _TINT_TAIL * np.log1p(tint / _TINT_TAIL)) / 2
    return layers, colours, shares, merit
