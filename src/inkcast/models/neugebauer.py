"""The Yule-Nielsen spectral Neugebauer model: a halftone is a mosaic of paper, inks and their overprints."""

from dataclasses import dataclass, field

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import Viewing, lab_to_xyz, xyz_to_lab
from inkcast.measurements import Measurements
from inkcast.models.protocol import PrinterModel, by_colour

# Three broad bands stand in for spectra that were not measured: X, Y and Z overlap too much to mix as light does.
# These are the ROMM primaries (ISO 22028-2), which keep surface colours positive. White is (1, 1, 1) on both sides.
_BROAD_TO_XYZ = np.array([[0.8273, 0.1402, 0.0325], [0.2880, 0.7119, 0.0001], [0.0, 0.0, 1.0]])
_DARKEST = 1e-4  # reflectance; instruments report zero and below in deep shadows
_LEVELS = np.linspace(0, 1, 256)
_SPANS = 6  # of the spline that a dot-gain curve is
_LARGEST_N = 12.0


def demichel(coverages: Array) -> Array:
    """(..., 2**inks): the area of each primary when dots overlap at random. Bit i of its index is ink i."""
    inks = np.moveaxis(coverages, -1, 0)
    areas = np.ones((2 ** len(inks), *inks.shape[1:]), np.result_type(coverages, np.float32))
    for i, covered in enumerate(inks):
        np.multiply(areas[: 2**i], covered, out=areas[2**i : 2 ** (i + 1)])
        areas[: 2**i] *= 1 - covered
    return np.moveaxis(areas, 0, -1)


def primary_inks(inks: int) -> Array:
    """(2**inks, inks): 1 where a primary holds an ink."""
    return np.arange(2**inks)[:, None] >> np.arange(inks) & 1


def reflectances(chart: Measurements) -> Array:
    """(readings, bands), positive: the spectra, or three broad bands where the chart has only Lab."""
    bands = (
        chart.spectra if chart.wavelengths.size else lab_to_xyz(chart.lab, np.ones(3)) @ np.linalg.inv(_BROAD_TO_XYZ).T
    )
    return np.maximum(bands, _DARKEST)


def reflectance_to_lab(reflectance: Array, wavelengths: Array, viewing: Viewing) -> Array:
    """The way back from `reflectances`."""
    weights = viewing.weights(wavelengths) / viewing.white if wavelengths.size else _BROAD_TO_XYZ.T
    return xyz_to_lab(reflectance @ weights, np.ones(3))


@dataclass(frozen=True, eq=False)
class Neugebauer(PrinterModel):
    """R = (Σ area · primary^(1/n))^n, with Demichel's areas of the inks' effective coverages."""

    primaries: Array  # (2**inks, bands), in the order of `demichel`; three broad bands if there are no wavelengths
    wavelengths: Array
    n: float = 1.0
    curves: Array | None = None  # (inks, levels): effective coverage at evenly spaced amounts of ink; None is no gain
    viewing: Viewing = field(default_factory=Viewing)

    def coverages(self, values: Array) -> Array:
        """(..., inks): the area that each ink covers, dot gain included."""
        ink = np.clip(self.device.ink(values), 0, 1)
        return ink if self.curves is None else _along(self.curves, ink)

    def mix(self, areas: Array) -> Array:
        """(..., bands): the reflectance of a mosaic with these (..., 2**inks) areas."""
        mixed: Array = (areas @ np.maximum(self.primaries, 0) ** (1 / self.n)) ** self.n
        return mixed

    def reflectance(self, values: Array) -> Array:
        """(..., bands): spectra, or the three broad bands."""
        return self.mix(demichel(self.coverages(values)))

    def lab(self, values: Array) -> Array:
        return by_colour(lambda v: reflectance_to_lab(self.reflectance(v), self.wavelengths, self.viewing), values)

    def bands(self) -> Array:
        return self.wavelengths

    def spectra(self, values: Array) -> Array:
        return by_colour(self.reflectance, values) if self.wavelengths.size else super().spectra(values)

    def parameters(self) -> dict[str, object]:
        inks = np.array(self.device.channels)
        names = ["+".join(inks[holds > 0]) or "paper" for holds in primary_inks(len(inks))]
        gain = self.coverages(np.full(len(inks), 0.5)) - 0.5
        lab = reflectance_to_lab(self.primaries, self.wavelengths, self.viewing)
        found: dict[str, object] = {
            "n": self.n,
            "dot_gain": dict(zip(self.device.channels, gain.tolist(), strict=True)),
            "primaries": dict(zip(names, lab.tolist(), strict=True)),
        }
        if self.wavelengths.size:
            found["wavelengths"] = self.wavelengths.tolist()
            found["primary_spectra"] = dict(zip(names, self.primaries.tolist(), strict=True))
        return found


def fit_neugebauer(chart: Measurements, *, n: float | None = None, dot_gain: bool = True) -> Neugebauer:
    """Primaries, n and dot-gain curves that fit the whole chart. A given `n` is held; so are straight curves."""
    ink, measured = chart.device.ink(chart.values), reflectances(chart)
    some = slice(None, None, -(-len(chart) // 3000))
    exponent, curves = _fit_shape(ink[some], _condensed(measured[some], chart.wavelengths), n, dot_gain)
    roots, *_ = _fit_primaries(ink, _along(curves, ink), measured, exponent)
    primaries = np.clip(roots, (measured.min(axis=0) / 2) ** exponent, (measured.max(axis=0) * 1.2) ** exponent)
    return Neugebauer(chart.device, primaries ** (1 / exponent), chart.wavelengths, 1 / exponent, curves, chart.viewing)


def _along(curves: Array, ink: Array) -> Array:
    levels = np.linspace(0, 1, curves.shape[1])
    return np.stack([np.interp(ink[..., i], levels, curve) for i, curve in enumerate(curves)], axis=-1)


def _condensed(measured: Array, wavelengths: Array) -> Array:
    """At most eight bands of the visible range, which settle n and the curves as well as all would."""
    visible = np.flatnonzero((wavelengths >= 420) & (wavelengths <= 670))
    if len(visible) < 8:
        return measured
    return np.stack([measured[:, group].mean(axis=1) for group in np.array_split(visible, 8)], axis=1)


def _bends(ink: Array) -> Array:
    """(..., bends): cubic B-splines, brought to zero on paper and on the solid."""

    def splines(x: Array) -> Array:
        distance = np.abs(x[..., None] * _SPANS - np.arange(-1, _SPANS + 2))
        return (np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3) / 6

    at_paper, at_solid = splines(np.array([0.0, 1.0]))
    bends: Array = splines(ink) - (1 - ink[..., None]) * at_paper - ink[..., None] * at_solid
    return bends


def _overprints(coverages: Array, measured: Array) -> Array:
    """(2**inks, bands): the primaries guessed from the inks alone, as filters stacked under a shiny surface."""
    surface = 0.8 * measured.min(axis=0)
    design = np.column_stack([np.ones(len(coverages)), coverages])
    weights = np.exp(-coverages.sum(axis=1, keepdims=True))
    densities = np.linalg.lstsq(design * weights, np.log(measured - surface) * weights, rcond=1e-6)[0]
    stacked = np.exp(np.minimum(densities[0] + primary_inks(coverages.shape[1]) @ densities[1:], 0.5))
    guess: Array = np.minimum(surface + stacked, measured.max(axis=0))
    return guess


def _fit_primaries(ink: Array, coverages: Array, measured: Array, exponent: float) -> tuple[Array, Array, Array, Array]:
    """The primaries' roots by least squares in lightness, each band alone; unprinted ones stay at their guess.

    Also each reading's weight in each band, the weighted misfit, and the bands' normal matrices.
    """
    areas, guess = demichel(coverages), _overprints(coverages, measured)
    weights = (measured + 0.002) ** (1 / 3) / measured**exponent / exponent * (measured / (measured + 0.002))
    weights[~ink.any(axis=1)] *= 5
    pull = 0.003 * (guess ** (1 / 3 - exponent) / exponent) ** 2
    normal = np.stack([(a := areas * w[:, None]).T @ a + np.diag(p) for w, p in zip(weights.T, pull.T, strict=True)])
    wanted = areas.T @ (weights**2 * measured**exponent) + pull * guess**exponent
    roots = np.linalg.solve(normal, wanted.T[..., None])[..., 0].T
    return roots, weights, weights * (areas @ roots - measured**exponent), normal


def _fit_shape(ink: Array, measured: Array, n: float | None, dot_gain: bool) -> tuple[float, Array]:
    """1/n and the curves, by Gauss-Newton steps with the primaries projected out (Kaufman 1975)."""
    inks, bends = ink.shape[1], _bends(ink)
    count = bends.shape[-1]
    curvature = np.diff(np.eye(count), 2, axis=0)
    stiffness = np.zeros((1 + inks * count,) * 2)
    stiffness[0, 0] = 1e-3
    stiffness[1:, 1:] = np.kron(np.eye(inks), 0.02 * curvature.T @ curvature + 1e-5 * np.eye(count))
    start = np.r_[1 / (n or 2.5), np.zeros(inks * count)]
    free = np.r_[n is None, np.full(inks * count, dot_gain)]

    def attempt(shape: Array) -> tuple[float, Array, tuple[Array, Array, Array, Array]]:
        coverages = ink + np.einsum("pib,ib->pi", bends, shape[1:].reshape(inks, count))
        fitted = _fit_primaries(ink, coverages, measured, shape[0])
        return np.sum(fitted[2] ** 2) + (shape - start) @ stiffness @ (shape - start), coverages, fitted

    shape = start
    cost, coverages, (roots, weights, misfit, normal) = attempt(shape)
    for _ in range(12 if free.any() else 0):
        areas, holds = demichel(coverages), primary_inks(inks)
        by_exponent = (_fit_primaries(ink, coverages, measured, shape[0] + 1e-4)[2] - misfit) / 1e-4
        # The mix is linear in each coverage, so its slope is the mix of what that ink changes in each primary.
        slopes = np.stack(
            [areas @ ((roots - roots[np.arange(2**inks) ^ 1 << i]) * (2 * holds[:, [i]] - 1)) for i in range(inks)], -1
        )
        hessian, gradient = stiffness.copy(), stiffness @ (shape - start)
        for band, w in enumerate(weights.T):
            by_bend = ((w[:, None] * slopes[:, band])[..., None] * bends).reshape(len(ink), -1)
            jacobian = np.column_stack([by_exponent[:, band], by_bend])
            shared = areas.T @ (w[:, None] * jacobian)
            hessian += jacobian.T @ jacobian - shared.T @ np.linalg.solve(normal[band], shared)
            gradient += jacobian.T @ misfit[:, band]
        moving = free.copy()
        moving[0] &= not (shape[0] <= 1 / _LARGEST_N if gradient[0] > 0 else shape[0] >= 1)
        step = np.zeros(len(shape))
        step[moving] = -np.linalg.solve(hessian[np.ix_(moving, moving)], gradient[moving])
        for size in (1, 0.4, 0.1):
            trial = shape + size * step
            trial[0] = np.clip(trial[0], 1 / _LARGEST_N, 1) if free[0] else trial[0]
            tried = attempt(trial)
            if tried[0] < cost:
                break
        else:
            break
        shape, before = trial, cost
        cost, coverages, (roots, weights, misfit, normal) = tried
        if cost > 0.99 * before:
            break
    curves = _LEVELS + shape[1:].reshape(inks, count) @ _bends(_LEVELS).T
    return float(shape[0]), np.maximum.accumulate(np.clip(curves, 0, 1), axis=1)
