"""Whether a study's images show the patches that they are named after."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import delta_e
from inkcast.models.physical import gain_curves
from inkcast.studies.inputs import Patch

_DISAGREE, _LEAST_GAP = 2.0, 0.01  # repeats disagree beyond this many deviations of their difference, and this area
# Less of an ink may cover more, by chance or by spreading on another, but not by this many deviations and this area.
_CONTRADICT, _LEAST_REVERSAL = 3.0, 0.1
_LEAST_COLOUR_GAP = 4.0  # ΔE00: ten points of an ink or more, and twice what a rightly named simulation misses by


@dataclass(frozen=True)
class Disagreement:
    """Among repeats of a patch."""

    ink: str
    coverage: dict[str, float]  # by image


@dataclass(frozen=True, eq=False)
class Naming:
    """What the images' names say, beside what was seen in them. Arrays are (patches, inks)."""

    inks: tuple[str, ...]
    patches: list[Patch]
    nominal: Array
    physical: Array
    deviations: Array  # of `physical`

    def disagreements(self) -> Iterator[Disagreement]:
        """Images of one patch whose coverages of an ink differ by more than their uncertainties allow."""
        _, patch = np.unique(self.nominal, axis=0, return_inverse=True)
        for rows in (np.flatnonzero(patch.ravel() == number) for number in range(patch.max() + 1)):
            for name, area, spread in zip(self.inks, self.physical[rows].T, self.deviations[rows].T, strict=True):
                allowed = np.maximum(_DISAGREE * np.hypot(spread[:, None], spread), _LEAST_GAP)
                if (np.abs(area[:, None] - area) > allowed).any():
                    yield Disagreement(name, {self.patches[i].name: float(a) for i, a in zip(rows, area, strict=True)})

    def reversals(self) -> Iterator[str]:
        """For each ink, the two images in which less of it most plainly covers more. No dot gain does that."""
        for name, level, area, spread in self._by_ink():
            allowed = np.maximum(_CONTRADICT * np.hypot(spread[:, None], spread), _LEAST_REVERSAL)
            excess = (area[:, None] - area - allowed) * (level[:, None] < level)
            if excess.max() > 0:
                less, more = (
                    f"{area[i]:.0%} in {self.patches[i].file.name} (printed at {level[i]:.0%})"
                    for i in np.unravel_index(excess.argmax(), excess.shape)
                )
                yield f"Images contradict their names: {name} covers {less}, but only {more}."

    def misfiled(self, predicted: Array, own: Array, readings: dict[tuple[float, ...], Array]) -> Iterator[str]:
        """Images that predict their own readings far worse than the others do, and another patch's reading well.

        It takes their `predicted` Lab, its ΔE00 from their `own` readings or NaN, and the Lab of every measured tint.
        """
        if len(ranked := np.sort(own[np.isfinite(own)])) < 3:
            return
        # A swap spoils two. More than that is the model's own error, as when one n does not suit every ink.
        allowed = max(_CONTRADICT * ranked[-3], _LEAST_COLOUR_GAP)
        for i in np.flatnonzero(own > allowed):
            if (others := delta_e(predicted[i], list(readings.values()))).min() < own[i] / _CONTRADICT:
                levels = zip(self.inks, list(readings)[others.argmin()], strict=True)
                yield (
                    f"{self.patches[i].file.name} contradicts its reading by {own[i]:.1f} ΔE00, and matches "
                    f"that of {''.join(f'{ink}{100 * level:g}' for ink, level in levels if level) or 'paper'}."
                )

    def off_their_curves(self) -> Iterator[str]:
        """For each ink, an image far from the dot gain of the rest. A printer might do that, so it is only noted."""
        for name, level, area, spread in self._by_ink():
            rows = np.flatnonzero((level > 0) & (level < 1))
            if len(np.unique(level[rows])) < 3:
                continue
            x, y, others = level[rows, None], area[rows, None], ~np.eye(len(rows), dtype=bool)
            gaps = np.array([(gain_curves(x[rest], y[rest])(x) - y)[:, 0] for rest in others])
            odd = (gaps**2).sum(axis=1, where=others).argmin()  # the rest agree best without it
            row, gap = rows[odd], gaps[odd, odd]
            if abs(gap) > max(_CONTRADICT * spread[row], _LEAST_REVERSAL):
                seen = f"{name} covers {area[row]:.0%} in {self.patches[row].name}"
                yield f"{seen}, where the other images suggest {area[row] + gap:.0%}. Check its name."

    def _by_ink(self) -> Iterator[tuple[str, Array, Array, Array]]:
        return zip(self.inks, self.nominal.T, self.physical.T, self.deviations.T, strict=True)
