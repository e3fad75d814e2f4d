"""The measured chart."""

from dataclasses import dataclass, field, replace

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import Viewing, delta_e, spectra_to_lab
from inkcast.device import Device


@dataclass(frozen=True, eq=False)
class Measurements:
    """One row per reading, in the file's order, repeats included."""

    device: Device
    values: Array  # (readings, channels), 0–1
    lab: Array  # (readings, 3), under `viewing`
    spectra: Array  # (readings, bands), 0–1; no columns where the file has no spectra
    wavelengths: Array  # (bands,), nm
    ids: Array  # (readings,), text
    locations: Array  # (readings,), text: the place on the chart, or ""
    ink_limit: float | None = None  # as the file declares it; 3.0 is 300%
    viewing: Viewing = field(default_factory=Viewing)
    condition: str = ""  # M0, M1, M2 or M3, where known
    sources: tuple[str, ...] = ()  # the files read

    @classmethod
    def of(
        cls,
        device: Device,
        values: Array,
        *,
        lab: Array | None = None,
        spectra: Array | None = None,
        wavelengths: Array | None = None,
    ) -> "Measurements":
        """From arrays: device values with either D50/2° Lab, or spectra and their wavelengths."""
        count = len(values)
        if spectra is not None and wavelengths is not None:
            lab = spectra_to_lab(spectra, wavelengths)
        elif lab is not None:
            spectra, wavelengths = np.empty((count, 0)), np.empty(0)
        else:
            raise TypeError("Give lab, or spectra and wavelengths.")
        values, lab, spectra, wavelengths = (np.asarray(a, float) for a in (values, lab, spectra, wavelengths))
        return cls(device, values, lab, spectra, wavelengths, np.arange(1, count + 1).astype(str), np.full(count, ""))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Array | slice) -> "Measurements":
        """The readings that a mask, indices or a slice pick."""
        return replace(
            self,
            values=self.values[rows],
            lab=self.lab[rows],
            spectra=self.spectra[rows],
            ids=self.ids[rows],
            locations=self.locations[rows],
        )

    @property
    def name(self) -> str:
        """What to call the chart in a message."""
        return ", ".join(self.sources)

    def recipes(self) -> Array:
        """Each reading's recipe, numbered from 0 in order of first appearance. Repeats share a number."""
        _, first, recipe = np.unique(self.values.round(4), axis=0, return_index=True, return_inverse=True)
        return np.argsort(np.argsort(first))[recipe.ravel()]

    def averaged(self) -> tuple["Measurements", Array]:
        """One row per recipe, and the number of readings behind each."""
        recipe = self.recipes()
        _, first, counts = np.unique(recipe, return_index=True, return_counts=True)

        def mean(columns: Array) -> Array:
            total = np.zeros((len(counts), columns.shape[1]))
            np.add.at(total, recipe, columns)
            return total / counts[:, None]

        return replace(self[first], lab=mean(self.lab), spectra=mean(self.spectra)), counts

    def repeat_noise(self) -> float | None:
        """Mean ΔE00 of one reading from the true colour, as the repeats tell it; None without repeats."""
        means, counts = self.averaged()
        recipe = self.recipes()
        repeated = counts[recipe] > 1
        if not repeated.any():
            return None
        n = counts[recipe][repeated]
        return float(np.mean(delta_e(self.lab, means.lab[recipe])[repeated] * np.sqrt(n / (n - 1))))
