from dataclasses import dataclass

import numpy as np
import pytest

from inkcast.colorimetry import spectra_to_lab
from inkcast.device import Device
from inkcast.formats.reading import read_measurements
from inkcast.measurements import Measurements
from support import FOGRA39

BANDS = np.arange(380.0, 731, 10)
ABSORBS = (620, 535, 440, 575, 480, 660, 510, 410)  # nm: the middle of each simulated ink's band


@dataclass(frozen=True)
class Press:
    """A simulated printer that is no Neugebauer model: dye layers that crowd each other, under a shiny surface."""

    device: Device
    ground: float = 0.88
    surface: float = 0.015
    gain: float = 0.12
    opaque: bool = False  # its inks hide the ground with their own colour, as on a dark glaze

    def spectra(self, values):
        ink = self.device.ink(values)
        film = (ink + 4 * self.gain * ink * (1 - ink)) / (1 + 0.08 * ink.sum(axis=1, keepdims=True))
        density = 0.1 + 2.6 * np.exp(-(((BANDS - np.array(ABSORBS)[: len(self.device), None]) / 45) ** 2))
        ground = self.ground * (1 - 0.15 * np.exp((380 - BANDS) / 60))
        if self.opaque:
            ground = ground + (0.85 - ground) * (1 - np.exp(-2 * film.sum(axis=1, keepdims=True)))
        return self.surface + ground * np.exp(-film @ density)

    def lab(self, values):
        return spectra_to_lab(self.spectra(values), BANDS)

    def recipes(self, count, seed=0, limit=3.0):
        """Paper, each solid, then random recipes within the limit, many on the faces."""
        inks = len(self.device)
        ink = np.random.default_rng(seed).uniform(-0.15 * inks, 1.1, (count * 3, inks)).clip(0, 1)
        ink = ink[ink.any(axis=1)]
        ink *= np.minimum(1, limit / ink.sum(axis=1, keepdims=True))
        return self.device.ink(np.vstack([np.zeros(inks), np.eye(inks), ink])[:count])

    def measure(self, values, noise=0.004, seed=0):
        wobble = np.random.default_rng(seed).standard_normal((len(values), 3)).repeat(12, axis=1)
        spectra = self.spectra(values) * (1 + noise * wobble)
        return Measurements.of(self.device, values, spectra=spectra, wavelengths=BANDS)

    def chart(self, count, seed=0, **options):
        return self.measure(self.recipes(count, seed), seed=seed, **options)


@pytest.fixture(scope="session")
def press():
    """Makes a simulated printer from a device, or a number of inks."""

    def make(inks, **traits):
        return Press(inks if isinstance(inks, Device) else Device(tuple("PQRSTUVW"[:inks])), **traits)

    return make


@pytest.fixture(scope="session")
def fogra():
    return read_measurements(FOGRA39)
