"""Reflectance spectra to colour, by ASTM E308 weights."""

import re
import zlib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike

from inkcast.arrays import Array, refusing
from inkcast.colorimetry.spaces import D50, xyz_to_lab
from inkcast.errors import InputError

ILLUMINANTS = ("D50", "D55", "D65", "D75", "A", "C", "F2", "F7", "F11", "LED-B3")
OBSERVERS = (2, 10)
_SPECTRUM = re.compile(r"(\d+(\.\d+)?=\d+(\.\d+)?( |\Z)){8,}")
_LEAST_WHITE = 0.02  # X and Z, where Y is 1; candlelight has a Z of 0.13


@dataclass(frozen=True)
class Viewing:
    """The light that a print is seen in, and the CIE observer who sees it.

    The light is a CIE illuminant's name, or a measured spectrum written out in full, `380=12.5 390=14.1 …`. So
    whatever stores it as text keeps all of it.
    """

    illuminant: str = "D50"
    observer: int = 2

    def __post_init__(self) -> None:
        if self.illuminant not in ILLUMINANTS and not _SPECTRUM.fullmatch(self.illuminant):
            cure = f"Use one of {', '.join(ILLUMINANTS)}, or a file with the spectrum of your light."
            raise InputError(f"The illuminant {self.illuminant[:40]} is unknown.", cure)
        if self.observer not in OBSERVERS:
            raise InputError(f"The observer {self.observer} is unknown.", "Use 2 or 10.")

    @classmethod
    def measured(cls, wavelengths: ArrayLike, power: ArrayLike, observer: int = 2) -> "Viewing":
        """A lamp's spectrum, in any unit of power, at rising wavelengths that span 400–700 nm."""
        nm, power = np.asarray(wavelengths, float), np.maximum(power, 0)
        seen = _cie()["nm"]
        nm, power = (part[(nm >= seen[0]) & (nm <= seen[-1])] for part in (nm, power))
        if len(nm) < 2 or nm[0] > 400 or nm[-1] < 700 or not 0 < np.diff(nm).min() <= np.diff(nm).max() <= 20:
            problem = "The light's spectrum does not cover 400–700 nm in steps of at most 20 nm."
            raise InputError(problem, "Export the whole spectrum.")
        if 0 < power.max() < np.inf:
            pairs = zip(nm, 100 * power / power.max(), strict=True)
            viewing = cls(" ".join(f"{band:.6g}={part:.3f}" for band, part in pairs), observer)
            if viewing.white.min() > _LEAST_WHITE:
                return viewing
        raise InputError("This light is dark, or too far from white to judge prints in.", "Measure it again.")

    def __str__(self) -> str:
        return f"{self.light}/{self.observer}°"

    @property
    def light(self) -> str:
        """The illuminant's name. A measured light is told from others by a checksum, as in LAMP-3FA2."""
        named = self.illuminant in ILLUMINANTS
        return self.illuminant if named else f"LAMP-{zlib.crc32(self.illuminant.encode()) & 0xFFFF:04X}"

    @property
    def white(self) -> Array:
        """The XYZ that Lab is relative to."""
        return D50 if self == STANDARD else _stimulus(self).sum(axis=0)

    def weights(self, wavelengths: ArrayLike) -> Array:
        """(bands, 3): `spectra @ weights` is XYZ. The bands may have any range and spacing."""
        return _weights(self, tuple(np.asarray(wavelengths, float)))


STANDARD = Viewing()


def spectra_to_lab(spectra: ArrayLike, wavelengths: ArrayLike, viewing: Viewing = STANDARD) -> Array:
    """(..., bands) of reflectance in 0–1, at rising wavelengths in nm, to (..., 3).

    >>> spectra_to_lab([0.1842] * 4, [400, 500, 600, 700], Viewing("D65", 10))[0].round(1)
    np.float64(50.0)
    """
    with refusing("These are not spectra at those wavelengths.", "Give rows with a number for each wavelength."):
        return xyz_to_lab(np.asarray(spectra) @ viewing.weights(wavelengths), viewing.white)


def resampling(bands: Array, wanted: Array) -> Array:
    """(bands, wanted): `spectra @ resampling` gives the spectra at other wavelengths.

    As ASTM E2022: Lagrange cubics, quadratics in the two end intervals, and the end values held beyond them.
    """
    at = np.clip(wanted, bands[0], bands[-1])
    interval = np.clip(np.searchsorted(bands, at) - 1, 0, len(bands) - 2)
    near = interval + np.arange(-1, 3)[:, None]
    exists = (near >= 0) & (near < len(bands))
    near = np.clip(near, 0, len(bands) - 1)
    matrix = np.zeros((len(bands), len(at)))
    for i in range(4):
        weight = exists[i].astype(float)
        for j in set(range(4)) - {i}:
            both = exists[i] & exists[j]
            weight[both] *= (at - bands[near[j]])[both] / (bands[near[i]] - bands[near[j]])[both]
        matrix[near[i], np.arange(len(at))] += weight
    return matrix


@lru_cache(maxsize=256)
def _weights(viewing: Viewing, bands: tuple[float, ...]) -> Array:
    return resampling(np.array(bands), _cie()["nm"]) @ _stimulus(viewing)


@lru_cache(maxsize=64)
def _stimulus(viewing: Viewing) -> Array:
    cie = _cie()
    if viewing.illuminant in ILLUMINANTS:
        power = cie[viewing.illuminant]
    else:  # straight lines, as a cubic would ring beside a fluorescent tube's spikes
        power = np.interp(cie["nm"], *np.array([pair.split("=") for pair in viewing.illuminant.split()], float).T)
    product = np.stack([power * cie[f"{axis}{viewing.observer}"] for axis in "xyz"], axis=-1)
    return np.asarray(product / product[:, 1].sum())


@cache
def _cie() -> dict[str, Array]:
    """The CIE's tables at 1 nm. They are a file because importing colour-science would take longer than most jobs."""
    header, *rows = files(__package__).joinpath("cie.csv").read_text().splitlines()
    return dict(zip(header.split(","), np.loadtxt(rows, delimiter=",").T, strict=True))
