"""Simulated printers of one to eight inks, and engines other than ours to read profiles with."""

import shutil
import subprocess
from functools import cache

import iccdev
import numpy as np
import pytest

from inkcast.device import Device
from inkcast.models.neugebauer import Neugebauer
from inkcast.primaries import primary_inks
from inkcast.separation.options import IccOptions, InkOptions
from inkcast.workflows.fit import fit
from inkcast.workflows.printer import Printer
from inkcast.workflows.profile import profile
from support import FOGRA39

NM = np.arange(400.0, 701, 10)


def _absorbing(low, high, density):
    return 0.03 + density / (1 + np.exp((low - NM) / 12)) / (1 + np.exp((NM - high) / 12))


DENSITIES = {
    "C": _absorbing(565, 900, 1.3),
    "M": _absorbing(490, 595, 1.3),
    "Y": _absorbing(200, 500, 1.4),
    "K": _absorbing(200, 900, 1.6),
    "Orange": _absorbing(200, 570, 1.3),
    "Green": _absorbing(200, 460, 1.0) + _absorbing(570, 900, 1.2),
    "Violet": _absorbing(480, 660, 1.2),
    "Grey": _absorbing(200, 900, 0.5),
}


def _simulated(inks, paper=0.88):
    device = Device.named(inks)
    names = "CMY" if device.additive else device.channels
    density = primary_inks(len(device)) @ np.array([DENSITIES[name] for name in names])
    return Printer(Neugebauer(device, 0.008 + paper * 10**-density, NM, n=2.0))


@pytest.fixture(scope="session")
def simulated():
    return _simulated


@pytest.fixture(scope="session")
def press():
    return fit(FOGRA39)


@pytest.fixture(scope="session")
def built(press):
    """The profile of a simulated ink set, or of FOGRA39, built once."""

    @cache
    def build(inks="FOGRA39", version=2, **ink):
        printer = press if inks == "FOGRA39" else _simulated(inks)
        return profile(printer, ink=InkOptions(**ink), icc=IccOptions(icc_version=version))

    return build


@pytest.fixture
def on_disk(tmp_path):
    def save(result):
        path = tmp_path / f"{id(result)}.icc"
        result.save(path)
        return path

    return save


@pytest.fixture(scope="session")
def little_cms():
    """Runs transicc from one profile to another; `*Lab` and `*sRGB` are its own."""
    if not shutil.which("transicc"):
        pytest.skip("Little CMS's transicc is not installed")

    def run(source, target, values, intent, *flags):
        text = "\n".join(" ".join(f"{value:.5f}" for value in row) for row in values) + "\n"
        command = ["transicc", "-n", "-c0", f"-t{intent}", f"-i{source}", f"-o{target}", *flags]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
        return np.array([line.split() for line in done.stdout.splitlines() if line.strip()], float)

    return run


@pytest.fixture(scope="session")
def reference_engine():
    """The ICC's own engine on one profile, relative intent: device values 0-1 to Lab, or back."""

    def run(path, values, *, forward):
        with iccdev.IccCmm(first_is_input=forward) as engine:
            engine.attach(str(path), intent=iccdev.Intent.RelativeColorimetric)
            engine.begin()
            coded = values if forward else (values + np.array([0, 128, 128])) / [100, 255, 255]
            result = engine.apply_ndarray(np.ascontiguousarray(coded, np.float32))
        return result * [100, 255, 255] - [0, 128, 128] if forward else result

    return run
