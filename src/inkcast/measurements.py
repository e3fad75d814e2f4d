"""The measured chart, and lists of patches that have only device values or only colours."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from inkcast.arrays import Array, refusing
from inkcast.colorimetry import Viewing, delta_e, spectra_to_lab
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.errors import InputError

_BARE = 0.005  # less of every ink than this is bare paper
_ROUNDING = 1e-4  # how far arithmetic in single precision may carry a device value past 0 or 1
_BRIGHTEST = 3.0  # reflectance; brighteners reach about 1.3, and fluorescent inks over 2
_BLUE, _RED = 450, 650  # nm; spectra span at least this


def device_values(device: Device, values: ArrayLike) -> Array:
    """(..., channels) in 0–1, checked, from whatever a caller gave."""
    numbers = _numbers(values, "device values")
    if numbers.shape[-1:] != (len(device),):
        problem = f"The device values have the shape {numbers.shape}."
        raise InputError(problem, f"Give rows of {len(device)}: {', '.join(device.channels)}.")
    if numbers.size and (numbers.min() < -_ROUNDING or numbers.max() > 1 + _ROUNDING):
        problem = f"The device values run from {numbers.min():g} to {numbers.max():g}."
        raise InputError(problem, "Give 0–1: divide percentages by 100, and 8-bit values by 255.")
    return numbers.clip(0, 1)


def _numbers(given: ArrayLike, what: str) -> Array:
    with refusing(f"The {what} are not rows of numbers.", "Give rows of equal length."):
        numbers = np.asarray(given, float)
    if not np.isfinite(numbers).all():
        raise InputError(f"Some {what} are not finite numbers.", "Remove those rows.")
    return numbers


def _rows(given: ArrayLike, what: str, width: int, count: int | None = None) -> Array:
    numbers = _numbers(given, what)
    if numbers.shape[1:] != (width,):
        raise InputError(f"The {what} have the shape {numbers.shape}.", f"Give rows of {width}.")
    if count not in (None, len(numbers)):
        raise InputError(f"There are {count} rows of device values, but {len(numbers)} {what}.", "Give one for each.")
    return numbers


def counting(count: int) -> Array:
    """The ids 1, 2, 3 …"""
    return np.arange(1, count + 1).astype(f"U{len(str(count))}")


@dataclass(frozen=True, eq=False)
class Patches:
    """One row per patch, in the file's order. What the file lacks has no columns."""

    _OPTIONAL: ClassVar = ("names", "files", "dates", "vague_days", "stamps")
    PER_PATCH: ClassVar = ("values", "lab", "spectra", "ids", "locations", *_OPTIONAL)

    device: Device | None
    values: Array  # (patches, channels), 0–1
    lab: Array  # (patches, 3), under `viewing`
    spectra: Array  # (patches, bands), 0–1
    wavelengths: Array  # (bands,), nm
    ids: Array  # (patches,), text
    locations: Array  # (patches,), text: the place on the chart, or ""
    ink_limit: float | None = None  # as the file declares it; 3.0 is 300%
    viewing: Viewing = field(default_factory=Viewing)
    condition: str = ""  # M0, M1, M2 or M3, where known
    sources: tuple[str, ...] = ()  # the files read
    names: Array = field(default_factory=lambda: np.empty(0, str))  # (patches,), text, or ""
    notes: tuple[str, ...] = ()  # what reading assumed, for the user to see
    files: Array = field(default_factory=lambda: np.empty(0, str))  # (patches,): where each was read from, or ""
    dates: Array = field(default_factory=lambda: np.empty(0, str))  # (patches,): ISO 8601, or ""
    curves: Curves | None = None  # the calibration that the chart was printed through: from `values` to what was sent
    # (patches,) of text that tells a log's sheets apart: a day such as 04/03/2026, which is no date; the page and time
    vague_days: Array = field(default_factory=lambda: np.empty(0, str), metadata={"stored": False})
    stamps: Array = field(default_factory=lambda: np.empty(0, str), metadata={"stored": False})

    def __post_init__(self) -> None:
        for name in self._OPTIONAL:
            if len(getattr(self, name)) != len(self):
                object.__setattr__(self, name, np.full(len(self), ""))

    @classmethod
    def numbered(cls, *, device: Device | None = None, values: Array | None = None, lab: Array | None = None) -> Self:
        """From arrays of device values, of D50/2° Lab, or of both; the ids count from 1."""
        count = max((len(given) for given in (values, lab) if given is not None), default=0)
        nothing = np.empty((count, 0))
        values, lab = (nothing if given is None else np.asarray(given, float) for given in (values, lab))
        return cls(device, values, lab, nothing, np.empty(0), counting(count), np.full(count, ""))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Array | slice) -> Self:
        """The patches that a mask, indices or a slice pick."""
        return replace(self, **{name: getattr(self, name)[rows] for name in self.PER_PATCH})

    def __repr__(self) -> str:
        inks = [", ".join(self.device.channels)] if self.device else []
        bands = f"{len(self.wavelengths)} bands" if len(self.wavelengths) else "Lab" * self.has_colours
        facts = filter(None, [f"{len(self)} patches", *inks, bands, self.condition, self.name])
        return f"<{type(self).__name__}: {'; '.join(facts)}>"

    @property
    def name(self) -> str:
        """What to call the chart in a message."""
        return ", ".join(self.sources)

    @property
    def has_colours(self) -> bool:
        return bool(self.lab.shape[1])

    def labels(self) -> list[str]:
        """What to call each patch in a message: its id, and its place if that is known, as in `12 at A12`."""
        pairs = zip(self.ids.tolist(), self.locations.tolist(), strict=True)
        return [f"{id_} at {place}" if place and place != id_ else id_ for id_, place in pairs]

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=self.notes + notes)

    def followed_by(self, *others: "Patches") -> Self:
        """With the rows, sources and notes of others that have the same channels and bands."""
        parts: list[Patches] = [self, *others]
        rows: dict[str, Any] = {name: np.concatenate([getattr(one, name) for one in parts]) for name in self.PER_PATCH}
        sources = tuple(dict.fromkeys(source for one in parts for source in one.sources))
        notes = tuple(dict.fromkeys(note for one in parts for note in one.notes))
        return replace(self, **rows, sources=sources, notes=notes)

    def recipes(self) -> Array:
        """Each reading's recipe, numbered from 0 in order of first appearance. Repeats share a number."""
        steps = np.ascontiguousarray(np.rint(self.values * 1e4), np.uint16)
        _, first, recipe = np.unique(steps.view(f"S{2 * steps.shape[1]}"), return_index=True, return_inverse=True)
        return np.argsort(np.argsort(first))[recipe.ravel()]


@dataclass(frozen=True, eq=False, repr=False)
class Measurements(Patches):
    """Device values with the colours that they printed: one row per reading, repeats included."""

    device: Device

    @classmethod
    def of(
        cls,
        device: Device,
        values: ArrayLike,
        *,
        lab: ArrayLike | None = None,
        spectra: ArrayLike | None = None,
        wavelengths: ArrayLike | None = None,
    ) -> "Measurements":
        """From (readings, channels) in 0–1, with either D50/2° Lab, or spectra in 0–1 and their wavelengths in nm.

        >>> Measurements.of(Device(("K",)), [[0], [1]], lab=[[95, 0, -2], [16, 0, 0]])
        <Measurements: 2 patches; K; Lab>
        """
        values = device_values(device, _rows(values, "device values", len(device)))
        if spectra is not None and wavelengths is not None:
            bands = _numbers(wavelengths, "wavelengths").ravel()
            if len(bands) < 2 or np.diff(bands).min() <= 0 or bands[0] > _BLUE or bands[-1] < _RED:
                raise InputError("The wavelengths do not rise across the visible range.", "Give them in nm, in order.")
            spectra = _rows(spectra, "spectra", len(bands), len(values))
            if spectra.max(initial=0) > _BRIGHTEST:
                raise InputError(f"The spectra reach {spectra.max():g}.", "Give 0–1: divide percentages by 100.")
            chart = cls.numbered(device=device, values=values, lab=spectra_to_lab(spectra, bands))
            return replace(chart, spectra=spectra, wavelengths=bands)
        if lab is None:
            raise TypeError("Give lab, or spectra and wavelengths.")
        return cls.numbered(device=device, values=values, lab=_rows(lab, "Lab colours", 3, len(values)))

    def is_paper(self) -> Array:
        """(readings,): which are of the bare substrate."""
        return np.asarray(self.device.ink(self.values).max(axis=1) < _BARE)

    def require_chart(self) -> None:
        """Refuse readings from which no model of the whole printer can be made."""
        distinct, least = len(np.unique(self.recipes())), 2 * len(self.device) + 2
        if distinct < least:
            problem = f"It has too few patches: {distinct} different, where the least for these inks is {least}."
            raise InputError(problem, "Measure a larger chart; `inkcast chart` makes one.", file=self.name)
        for channel, spread in zip(self.device.channels, np.ptp(self.values, axis=0), strict=True):
            if spread < _BARE:
                cure = "Measure a chart that varies it, or name only the other inks with `inks`."
                raise InputError(f"The channel {channel} is the same in every patch.", cure, file=self.name)
        if len(self.device) > 1 and not self.device.additive and np.ptp(self.values, axis=1).max() < _BARE:
            cure = "Measure a chart with colours, or give one column as a single ink."
            raise InputError("Its channels are equal in every patch, so it shows only greys.", cure, file=self.name)
        if not self.is_paper().any():
            bare = "every channel at its highest" if self.device.additive else "every ink at 0"
            cure = f"Add a reading of the bare paper, with {bare}, or check `device_scale`."
            raise InputError("It has no paper patch.", cure, file=self.name)
        if np.ptp(self.lab, axis=0).max() < 1:
            raise InputError("Every patch has the same colour.", "Measure the chart again.", file=self.name)

    def averaged(self) -> tuple["Measurements", Array]:
        """One row per recipe, and the number of readings behind each."""
        recipe = self.recipes()
        _, first, counts = np.unique(recipe, return_index=True, return_counts=True)

        def mean(columns: Array) -> Array:
            total = np.zeros((len(counts), columns.shape[1]))
            np.add.at(total, recipe, columns)
            return total / counts[:, None]

        return replace(self[first], lab=mean(self.lab), spectra=mean(self.spectra)), counts

    def weighted(self) -> tuple["Measurements", Array]:
        """One row per recipe, and its readings over the usual number.

        Reading a whole chart again averages the instrument's noise away, but not the printer's finest detail, which
        a model takes for noise too.
        """
        means, counts = self.averaged()
        return means, counts / np.median(counts)

    def repeat_noise(self) -> float | None:
        """Mean ΔE00 of one reading from the true colour, as the repeats tell it; None without repeats."""
        means, counts = self.averaged()
        recipe = self.recipes()
        repeated = counts[recipe] > 1
        if not repeated.any():
            return None
        n = counts[recipe][repeated]
        return float(np.mean(delta_e(self.lab, means.lab[recipe])[repeated] * np.sqrt(n / (n - 1))))
