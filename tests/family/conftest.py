from functools import cache

import numpy as np
import pytest

from inkcast.device import RGB, Device
from inkcast.formats.writing import measurements_text
from inkcast.measurements import Measurements
from inkcast.workflows.fit import fit

BANDS = np.arange(400.0, 701, 20)
PEAKS = (620, 540, 440, 480, 580, 660, 510, 410)


def print_spectra(device, values):
    """A simulated printer that is none of the models: stacked filters, bent ramps and a glossy surface."""
    densities = 2.6 * np.exp(-(((BANDS - np.array(PEAKS[: len(device)])[:, None]) / 55) ** 2)) + 0.1
    ink = device.ink(values)
    return 0.01 + 0.88 * np.exp(-(0.7 * ink + 0.3 * ink**2) @ densities)


@cache
def simulated_chart(inks="RGB", patches=300, seed=0, spectral=True):
    device = RGB if inks == "RGB" else Device(tuple(f"Ink {n + 1}" for n in range(inks)))
    rng, count = np.random.default_rng(seed), len(device)
    ramps = np.concatenate([np.eye(count) * amount for amount in (0.25, 0.5, 0.75, 1)])
    ink = np.vstack([np.zeros(count), ramps, rng.uniform(-0.1, 1.1, (patches, count)).clip(0, 1)])[:patches]
    values = device.ink(ink)
    spectra = print_spectra(device, values) * (1 + rng.normal(0, 0.002, (patches, 1)))
    chart = Measurements.of(device, values, spectra=spectra, wavelengths=BANDS)
    return chart if spectral else Measurements.of(device, values, lab=chart.lab)


@pytest.fixture(scope="session")
def simulate():
    return simulated_chart


@pytest.fixture(scope="session")
def truth():
    """The simulated printer's Lab, without noise."""
    return lambda device, values: (
        Measurements.of(device, values, spectra=print_spectra(device, values), wavelengths=BANDS).lab
    )


@pytest.fixture(scope="session")
def hue_printer():
    return fit(simulated_chart(), "hue-networks")


@pytest.fixture
def chart_file(tmp_path):
    path = tmp_path / "chart.ti3"
    path.write_text(measurements_text(simulated_chart(patches=120), ".ti3"))
    return path
