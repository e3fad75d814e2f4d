"""What a micrograph shows, learnt from it alone: the light, the primaries' colours, the optics and a classifier.

The current labels are rendered through the current optics, and the real image's own grain is added. That makes a
twin of the image whose truth is known, and a classifier trained on the twin labels the real image better. A few such
rounds settle all four.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from inkcast.arrays import Array, length
from inkcast.microscopy.classifier import Classifier, surroundings
from inkcast.microscopy.filters import blur, normalise, winners
from inkcast.microscopy.inks import MAX_INKS, Inks, hue_likeness
from inkcast.microscopy.light import VEIL, Light
from inkcast.microscopy.micrograph import WORKING_DOT, Tiles
from inkcast.microscopy.optics import Optics
from inkcast.microscopy.palette import Palette, find_palette
from inkcast.microscopy.priors import FAINTEST
from inkcast.microscopy.shares import shared_out, without_rims
from inkcast.primaries import demichel

_ROUNDS, _CLEANED_ROUNDS, _TRIAL_ROUNDS = 6, 2, 3
_AVERAGED_ROUNDS = 3  # each trains on other pixels, so their mean is steadier than the last
_TRAINING_PIXELS = 20_000
_OPTICS_PIXELS = 30_000  # enough for the optics' few numbers, so each round fits them to some of the tiles
_CLIPPED = 0.985  # linear light from which a pixel counts as burnt out
_GRAIN = 0.75  # the share of the misfit that is the image's own grain; the rest comes from wrong labels
_RARE, _FEWEST_SPECKS = 0.03, 0.002  # specks bring an ink, or its gaps, up to this share of the twin
_STRIPE = 40  # working pixels: about three dots
_ALIKE = 0.08  # of the substrate's colour: with the grain, the distance within which two primaries are confused
_LIKELY = 0.005  # the share from which a primary may well be there
_SPARSE = 0.15  # a lighter tint's misfit is judged as if it had this coverage
# One more ink leaves 0.77 of the misfit or more on real photographs with every ink named, and 0.5 or less without.
_SUSPECT_MISFIT, _EXPLAINED, _SAME_HUE = 0.22, 0.6, 0.97
_SIMULATED_MISFIT = 0.1  # what noise and mottle alone leave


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
    contrast: float  # the standard deviation of the colours
    misfit: float  # the share of the contrast that the rendered image leaves unexplained, fine noise aside
    detail: float  # the share of the contrast that is on the scale of dots
    rims: Array  # (primaries,): the area that each lost when false rims were taken away

    def scores(self, tiles: Tiles) -> Array:
        return self.classifier.scores(self.features(tiles))

    def features(self, tiles: Tiles) -> Array:
        # The less the twin resembles the image, the less its classifier's finest distinctions are worth.
        softer = np.clip(10 * (self.misfit - _SIMULATED_MISFIT), 0, 0.7 * self.optics.focus)
        return surroundings(self.light.roots(tiles), float(softer))

    @cached_property
    def labels(self) -> Array:
        """Of the sample."""
        return winners(self.scores(self.sample))

    @cached_property
    def shares(self) -> Array:
        """Of the sample, for each primary."""
        return self.sample.shares(self.labels, len(self.confusion))

    @cached_property
    def separation(self) -> Array:
        """(primaries, primaries): the distance between two colours, where 1 is the least that can be told."""
        # The first colours count too: two that begin alike can drift apart by taking a dot's rim and its core.
        apart = np.minimum(*(length(each[:, None] - each) for each in (self.optics.colours, self.palette.colours)))
        return np.asarray(apart / (_ALIKE * self.optics.colours[0].max() + self.grain))

    @cached_property
    def look_alikes(self) -> list[list[int]]:
        """Groups of primaries that may well be there, but whose colours differ by little more than the grain."""
        likely = np.maximum(self.confusion.sum(axis=1), self.palette.chances @ self.palette.rivals) > _LIKELY
        linked = np.linalg.matrix_power((self.separation < 1) & likely & likely[:, None], len(likely))
        return sorted(map(list, {tuple(np.flatnonzero(row).tolist()) for row in linked if row.sum() > 1}))

    @property
    def sharpness(self) -> float:
        """The variance in the octave of a dot's edge, over that in the next coarser: 0.2 to 0.4 if in focus."""
        fine, middle, coarse = self.sample.pick(
            surroundings(self.light.roots(self.sample))[:9], _TRAINING_PIXELS
        ).reshape(3, 3, -1)
        return float((fine - middle).var(axis=1).sum() / ((middle - coarse).var(axis=1).sum() + 1e-12))

    @property
    def solids(self) -> Array:
        """(primaries, 3): the linear RGB that each would have as a solid, in even light."""
        return np.asarray(np.maximum(self.optics.colours**2 - VEIL, 1e-3))

    @property
    def densities(self) -> Array:
        """(inks, 3): as found, to compare with the expected `inks.density`."""
        return np.asarray(np.log(self.solids[0] / self.solids[1 << np.arange(len(self.inks))]))

    @property
    def inked(self) -> Array:
        """Of the sample, the share of each ink."""
        return np.asarray(self.shares @ self.inks.bits)

    @cached_property
    def with_unnamed_ink(self) -> "Scene | None":
        """The scene with one more ink, last, if this one fits poorly and that explains why."""
        if self.misfit < _SUSPECT_MISFIT or len(self.inks) == MAX_INKS:
            return None
        fuller = learn_scene(self.sample, self.light, self.inks.and_another(), _TRIAL_ROUNDS)
        # Neither the rim or the core of a named ink's dots is another ink, nor is the substrate's mottle.
        named, other = fuller.densities[:-1][fuller.inked[:-1] > _LIKELY], fuller.densities[-1]
        distinct = (hue_likeness(named, other) < _SAME_HUE).all() and length(other) > FAINTEST
        return fuller if distinct and fuller.misfit < _EXPLAINED * self.misfit else None

    @property
    def mean_colour(self) -> Array:
        """The sample's linear RGB, in even light."""
        roots = self.sample.pick(self.light.roots(self.sample), len(self.sample.inner))
        return np.asarray((roots**2).mean(axis=1, dtype=float) - VEIL)


def learn_scene(sample: Tiles, light: Light, inks: Inks, rounds: int = _ROUNDS) -> Scene:
    """`light` is a first estimate."""
    roots = light.roots(sample)
    palette = find_palette(sample, roots, inks)
    optics, classifier = Optics(palette.colours), Classifier.nearest(palette.colours, palette.shares)
    speckle = blur(np.random.default_rng(0).standard_normal((len(inks), *roots.shape[1:]), np.float32), 3.0)
    clipped, history = replace(sample, rgb=np.full((1, 1, 1, 1), _CLIPPED, np.float32)), []
    skip = int(np.clip(len(sample.inner) // _OPTICS_PIXELS, 1, len(sample.visible)))
    for turn in range(rounds):
        # Sharpened probabilities place an edge within its pixel.
        areas = normalise(3 * classifier.scores(surroundings(roots)))
        planes = np.tensordot(inks.bits.T.astype(np.float32), areas, 1)
        if turn < _CLEANED_ROUNDS:  # at first, a blurred edge is often taken for a thin ring of some other ink
            planes = _sharpened(blur(planes, 1.5) - 0.5, 8)
            areas = _overlaid(planes)
        ceiling = light.roots(clipped)
        some = slice(turn % skip, None, skip)
        optics = optics.refined(sample[some], roots[:, some], ceiling[:, some], areas[:, some], palette.colours)
        rendered = np.minimum(optics.render(areas), ceiling)
        light = light.refined(sample, roots, rendered)
        roots = light.roots(sample)
        misfit = roots - rendered

        areas = _overlaid(_rearranged(sample, planes, speckle / speckle.std(), turn))
        grain = float(np.median(length(sample.pick(misfit, _TRAINING_PIXELS).T)))
        # The grain is turned round, so that it no longer goes with the labels, and its dust is left out.
        twin = optics.render(areas) + _GRAIN * np.clip(misfit * sample.visible, -3 * grain, 3 * grain)[..., ::-1, ::-1]
        twin = np.minimum(twin, ceiling)
        features, wanted = (sample.pick(each, _TRAINING_PIXELS, turn) for each in (surroundings(twin), areas))
        if turn == 0:  # Newton's method is quicker from no opinion than from a confident, wrong one
            classifier = Classifier(0 * classifier.weights).trained(features[:, ::3], wanted[:, ::3], 7)
        classifier = classifier.trained(features, wanted, 2 if turn else 1).balanced(features, wanted.mean(axis=1))
        history.append(classifier.weights)

    classifier = Classifier(np.mean(history[-_AVERAGED_ROUNDS:], axis=0))
    confusion = np.zeros((len(areas), len(areas)))
    np.add.at(confusion, (winners(wanted), winners(classifier.scores(features))), 1 / features.shape[1])
    smooth = blur(roots, 1.0)
    contrast, unexplained, fine = (
        float(np.sqrt(sample.pick(planes, _TRAINING_PIXELS).var(axis=1).sum())) + 1e-3
        for planes in (smooth, blur(misfit, 1.0), smooth - blur(roots, WORKING_DOT))
    )
    # A few dots, or a few gaps, add little to the contrast however plain they are, while the mottle stays.
    inked = sample.pick(planes, 5 * _TRAINING_PIXELS).mean(axis=1)
    fuller = np.sqrt(_SPARSE * (1 - _SPARSE) / max((inked * (1 - inked)).max(), _FEWEST_SPECKS))
    plainest = max(contrast, float(fuller * np.sqrt(max(contrast**2 - unexplained**2, 0))))
    figures = grain, contrast, unexplained / plainest, fine / contrast
    scene = Scene(inks, sample, light, palette, optics, classifier, confusion, *figures, rims=np.zeros(len(areas)))
    features = scene.features(sample)
    scores = classifier.scores(features)
    shares = without_rims(sample, scores, inks, palette)
    scene = replace(scene, rims=sample.shares(winners(scores), len(scores)) - shares)
    shares = shared_out(shares, scene.separation, inks)
    return replace(scene, classifier=classifier.balanced(sample.pick(features, len(sample.inner)), shares))


def _rearranged(sample: Tiles, planes: Array, speckle: Array, turn: int) -> Array:
    """The inks' planes for the twin.

    In every other stripe each ink's dots move by a step of their own, so that a ring that the labels wrongly put round
    another ink's dots does not teach the classifier to expect one. The stripes between keep dots that really are
    aligned. Specks show it an ink that the labels have missed so far; more than that, and a doubtful ink would grow
    with every round.
    """
    steps = np.outer(np.arange(len(planes)), [1, 23 + 7 * turn, 37 - 5 * turn])
    moved = np.stack([np.roll(plane, step, (0, 1, 2)) for plane, step in zip(planes, steps, strict=True)])
    kept = (np.arange(planes.shape[-1]) + 29 * turn) // _STRIPE % 2 == 0
    # Where a step would bring in what lies outside the field, the ink stays too.
    arrives = np.stack([np.roll(sample.visible, step, (0, 1, 2)) for step in steps])
    inked = sample.pick(planes, 5 * _TRAINING_PIXELS).mean(axis=1)
    lacking = np.maximum(_RARE - np.minimum(inked, 1 - inked), _FEWEST_SPECKS)
    levels = np.array([NormalDist().inv_cdf(share) for share in lacking], np.float32)
    specks = _sharpened(np.roll(speckle, 31 * turn, axis=-1) + levels[:, None, None, None], 6)
    return np.asarray(np.abs(np.where(kept | ~arrives, planes, moved) - specks))


def _sharpened(height: Array, steepness: float) -> Array:
    return np.asarray(np.clip(height * steepness + 0.5, 0, 1))


def _overlaid(planes: Array) -> Array:
    """The primaries' planes from the inks'."""
    return np.moveaxis(demichel(np.moveaxis(np.minimum(planes, 1), 0, -1)), -1, 0)
