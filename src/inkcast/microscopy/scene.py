"""What a micrograph shows, learnt from it alone: the light, the primaries' colours, the optics and a classifier.

The current labels are rendered through the current optics, and the real image's own grain is added. That makes a
twin of the image whose truth is known, and a classifier trained on the twin labels the real image better. A few such
rounds settle all four.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkcast.arrays import Array, length
from inkcast.microscopy.classifier import Classifier, surroundings
from inkcast.microscopy.filters import blur, normalise, winners
from inkcast.microscopy.inks import Inks
from inkcast.microscopy.light import VEIL, Light
from inkcast.microscopy.micrograph import Tiles
from inkcast.microscopy.optics import Optics
from inkcast.microscopy.palette import Palette, find_palette
from inkcast.primaries import demichel

_ROUNDS, _CLEANED_ROUNDS = 6, 2
_TRAINING_PIXELS = 20_000
_CLIPPED = 0.985  # linear light from which a pixel counts as burnt out
_GRAIN = 0.75  # the share of the misfit that is the image's own grain; the rest comes from wrong labels


@dataclass(frozen=True, eq=False)
class Scene:
    inks: Inks
    sample: Tiles
    light: Light
    palette: Palette
    optics: Optics
    classifier: Classifier
    confusion: Array  # (true, labelled): shares of the twin's pixels
    grain: float  # how far a typical pixel lies from the rendered image
    misfit: float  # the share of the contrast that the rendered image leaves unexplained, fine noise aside
    detail: float  # the share of the contrast that is on the scale of dots

    def scores(self, tiles: Tiles) -> Array:
        return self.classifier.scores(self.features(tiles))

    def features(self, tiles: Tiles) -> Array:
        # The less the twin resembles the image, the less its classifier's finest distinctions are worth.
        return surroundings(
            self.light.roots(tiles), float(np.clip(10 * (self.misfit - 0.1), 0, 0.7 * self.optics.focus))
        )

    @cached_property
    def labels(self) -> Array:
        """Of the sample."""
        return winners(self.scores(self.sample))

    @cached_property
    def shares(self) -> Array:
        """Of the sample, for each primary."""
        seen = self.labels.ravel()[self.sample.inner]
        return np.bincount(seen, minlength=len(self.confusion)) / len(seen)

    @cached_property
    def look_alikes(self) -> list[list[int]]:
        """Groups of primaries that may well be there, but whose colours differ by little more than the grain."""
        colours, likely = self.optics.colours, self.confusion.sum(axis=1) > 0.005
        # The first colours count too: two that begin alike can drift apart by taking a dot's rim and its core.
        apart = np.minimum(*(length(each[:, None] - each) for each in (colours, self.palette.colours)))
        near = apart < 0.08 * colours[0].max() + self.grain
        linked = np.linalg.matrix_power(near & likely & likely[:, None], len(colours))
        return sorted(map(list, {tuple(np.flatnonzero(row).tolist()) for row in linked if row.sum() > 1}))

    @property
    def solids(self) -> Array:
        """(primaries, 3): the linear RGB that each would have as a solid, in even light."""
        return np.asarray(np.maximum(self.optics.colours**2 - VEIL, 1e-3))

    @property
    def mean_colour(self) -> Array:
        """The sample's linear RGB, in even light."""
        roots = self.sample.pick(self.light.roots(self.sample), len(self.sample.inner))
        return np.asarray((roots**2).mean(axis=1, dtype=float) - VEIL)


def learn_scene(sample: Tiles, inks: Inks) -> Scene:
    light = Light.of(sample)
    roots = light.roots(sample)
    palette = find_palette(sample, roots, inks)
    optics, classifier = Optics(palette.colours), Classifier.nearest(palette.colours, palette.shares)
    specks = _specks(len(inks), roots.shape[1:])
    clipped = replace(sample, rgb=np.full((1, 1, 1, 1), _CLIPPED, np.float32))
    for turn in range(_ROUNDS):
        # Sharpened probabilities place an edge within its pixel.
        areas = normalise(3 * classifier.scores(surroundings(roots)))
        planes = np.tensordot(inks.bits.T.astype(np.float32), areas, 1)
        if turn < _CLEANED_ROUNDS:  # at first, a blurred edge is often taken for a thin ring of some other ink
            planes = _sharpened(blur(planes, 1.5) - 0.5, 8)
            areas = _overlaid(planes)
        ceiling = light.roots(clipped)
        optics = optics.refined(sample, roots, ceiling, areas, palette.colours)
        rendered = np.minimum(optics.render(areas), ceiling)
        light = light.refined(sample, roots, rendered)
        roots = light.roots(sample)
        misfit = roots - rendered

        # Each ink's dots move to another tile, and the grain turns round. A ring that the labels wrongly put round
        # another ink's dots then no longer teaches the classifier to expect one.
        areas = _overlaid(np.stack([np.roll(plane, i, axis=0) for i, plane in enumerate(np.abs(planes - specks))]))
        grain = float(np.median(length(sample.pick(misfit, _TRAINING_PIXELS).T)))
        twin = optics.render(areas) + _GRAIN * np.clip(misfit, -3 * grain, 3 * grain)[..., ::-1, ::-1]  # not its dust
        twin = np.minimum(twin, ceiling)
        features, wanted = (sample.pick(each, _TRAINING_PIXELS) for each in (surroundings(twin), areas))
        if turn == 0:  # Newton's method is quicker from no opinion than from a confident, wrong one
            classifier = Classifier(0 * classifier.weights).trained(features[:, ::3], wanted[:, ::3], 7)
        classifier = classifier.trained(features, wanted, 2 if turn else 1).balanced(features, wanted.mean(axis=1))

    confusion = np.zeros((len(areas), len(areas)))
    np.add.at(confusion, (winners(wanted), winners(classifier.scores(features))), 1 / features.shape[1])
    smooth = blur(roots, 1.0)
    contrast, unexplained, fine = (
        float(np.sqrt(sample.pick(planes, _TRAINING_PIXELS).var(axis=1).sum())) + 1e-3
        for planes in (smooth, blur(misfit, 1.0), smooth - blur(roots, 12.0))
    )
    scene = Scene(
        inks, sample, light, palette, optics, classifier, confusion, grain, unexplained / contrast, fine / contrast
    )
    return _shared_out(scene) if scene.look_alikes else scene


def _shared_out(scene: Scene) -> Scene:
    """An ink hidden under black is taken to cover as much there as where it can be seen."""
    shares = scene.shares.copy()
    for _ in range(50):
        expected = demichel(shares @ scene.inks.bits) + 1e-9
        for group in scene.look_alikes:
            shares[group] = expected[group] * shares[group].sum() / expected[group].sum()
    features = scene.sample.pick(scene.features(scene.sample), 3 * _TRAINING_PIXELS)
    return replace(scene, classifier=scene.classifier.balanced(features, shares))


def _specks(inks: int, shape: tuple[int, ...]) -> Array:
    """Small dots over 2% of the area, so that the classifier knows an ink that the labels have missed so far."""
    field = blur(np.random.default_rng(0).standard_normal((inks, *shape), np.float32), 3.0)
    return _sharpened(field / field.std() - 2.1, 6)


def _sharpened(height: Array, steepness: float) -> Array:
    return np.asarray(np.clip(height * steepness + 0.5, 0, 1))


def _overlaid(planes: Array) -> Array:
    """The primaries' planes from the inks'."""
    return np.moveaxis(demichel(np.moveaxis(np.minimum(planes, 1), 0, -1)), -1, 0)
