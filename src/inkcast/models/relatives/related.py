"""The model that `fit_with_relatives` makes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import Viewing
from inkcast.models.gaussian_process import LEAST_WEIGHT, Conditioned, CorrectedModel, Floor, with_lab
from inkcast.models.protocol import PrinterModel, by_colour
from inkcast.models.relatives.adapted import AdaptedModel

_SAME_CHART = 1 / 3  # of a relative's recipes; two different charts share fewer, and a much larger one has no such gaps


class Relative(NamedTuple):
    name: str  # what the user knows it by; a saved model keeps it, so never with its folder
    model: PrinterModel
    left_out: Array | None = None  # (recipes, channels + 3): those that it read, each with its Lab as predicted without

    def hindsight(self, values: Array) -> Array:
        """(recipes, 3): how its Lab would change if it had not read these recipes itself.

        A relative that was read on the same chart is far better at that chart's recipes than between them.
        """
        change = np.zeros((len(values), 3))
        if self.left_out is None:
            return change
        read, lab = self.left_out[:, :-3], self.left_out[:, -3:]
        _, first, recipe = np.unique(np.vstack([read, values]).round(2), axis=0, return_index=True, return_inverse=True)
        rows = first[recipe.ravel()[len(read) :]]
        shared = rows < len(read)
        if len(set(rows[shared])) > _SAME_CHART * len(read):
            change[shared] = lab[rows[shared]] - self.model.lab(values[shared])
        return change


@dataclass(frozen=True, eq=False)
class RelatedModel(Conditioned):
    """A mixture of adapted relatives, and of the chart's own default model if that helps."""

    members: tuple[AdaptedModel | CorrectedModel, ...]
    shares: Array  # (members,): they sum to 1
    calibrations: Array  # (members,): what each one's uncertainty adds to the mixture's, per unit
    floor: Floor
    spectral: PrinterModel | None  # whose spectra are brought to the mixture's Lab
    viewing: Viewing
    left_out: Array  # (readings, 3): as each is missed without its recipe, at the size of a typical recipe's miss
    names: tuple[str, ...]  # of every relative that was offered
    helped: Array  # (names,): their shares; the rest is the chart's own
    error_alone: float | None  # the mean ΔE00 that the chart would give alone, if it is enough for a model
    least_weight: float = LEAST_WEIGHT

    def lab(self, values: Array) -> Array:
        return by_colour(self._lab, values)

    def bands(self) -> Array:
        return self.spectral.bands() if self.spectral else super().bands()

    def spectra(self, values: Array) -> Array:
        if (spectral := self.spectral) is None:
            return super().spectra(values)
        bands = self.bands()
        return by_colour(
            lambda rows: with_lab(spectral.spectra(rows), self._lab(rows), bands, self.viewing, self.least_weight),
            values,
        )

    def uncertainty(self, values: Array) -> Array:
        return np.tensordot(self.calibrations, [member.uncertainty(values) for member in self.members], 1)

    def covariance(self, candidates: Array) -> tuple[Array, Array]:
        return self.members[int(self.shares.argmax())].covariance(candidates)

    def unknown_share(self) -> float:
        return float(self.shares @ [member.unknown_share() for member in self.members])

    def parameters(self) -> dict[str, object]:
        shares = self.helped.round(3).tolist()
        return {"relatives": [{"name": name, "share": share} for name, share in zip(self.names, shares, strict=True)]}

    def _lab(self, values: Array) -> Array:
        return self.floor(np.tensordot(self.shares, [member.lab(values) for member in self.members], 1))


@dataclass(frozen=True, eq=False)
class RelabelledModel(PrinterModel):
    """A relative that has the same inks in another order, or counts its one grey channel the other way."""

    model: PrinterModel
    order: Array  # (channels,): where each of the model's is among the device's

    def lab(self, values: Array) -> Array:
        return self.model.lab(self._translated(values))

    def bands(self) -> Array:
        return self.model.bands()

    def spectra(self, values: Array) -> Array:
        return self.model.spectra(self._translated(values))

    def _translated(self, values: Array) -> Array:
        return self.model.device.ink(self.device.ink(values)[..., self.order])
