"""What a study is given: which image shows which patch, the solids' spectra and the patches' own."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import resampling
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats import StrPath
from inkcast.formats.images import Contents, is_segmentation, passed_over
from inkcast.measurements import Measurements, Patches
from inkcast.microscopy import suggests_colour
from inkcast.models.physical import Neugebauer, fit_neugebauer
from inkcast.primaries import primary_inks

Tints = dict[tuple[float, ...], Array]
_TINT = re.compile(r"([^\W\d_]+)[ _=-]?[1-9]\d")
_NO_PHOTOGRAPH = {"mask", "truth", "labels", "overlay", "segmented"}  # as other programs name what they drew


@dataclass(frozen=True, eq=False)
class Patch:
    file: Path
    values: Array  # (inks of the study,), nominal, 0–1
    inks: tuple[int, ...]  # those that it holds, in the order of its name

    @property
    def name(self) -> str:
        return self.file.stem

    @property
    def primaries(self) -> Array:
        """The study's index of each of the patch's own primaries."""
        return np.asarray(primary_inks(len(self.inks)) @ (1 << np.array(self.inks, int)))

    @property
    def is_solid(self) -> bool:
        return bool(np.isin(self.values, (0, 1)).all())


def _photographs(folder: StrPath, used: Iterable[StrPath]) -> tuple[list[Path], list[str]]:
    """In natural order, so that C20M100 follows C20M90; and notes on all else that is not `used`."""
    inside, known = Contents.of(folder), {Path(path).resolve() for path in used}
    drawn = [file for file in inside.images if is_segmentation(file)]
    notes = [
        *passed_over([file for file in inside.strays if file.resolve() not in known]),
        *passed_over([one for one in inside.folders if one.resolve() not in known], "subfolders are not searched"),
        *passed_over(drawn, "Inkcast's own labels or overlays"),
    ]
    files = [file for file in inside.images if file not in drawn]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda number: number[0].zfill(9), file.name)), notes


def find_patches(
    folder: StrPath, device: Device, table: Patches | None, used: Iterable[StrPath] = ()
) -> tuple[list[Patch], list[str]]:
    """The folder's images with their nominal values, from their names or from a table; and notes on the others."""
    patches: list[Patch] = []
    files, passed = _photographs(folder, used)
    notes = []
    for file in files:
        if table is None:
            levels = _levels_in_name(file.stem, device)
        else:
            rows = _rows_named(table, file)
            levels = dict(enumerate(table.values[rows[0]])) if len(rows) else None
        if levels is None:
            why = "it is not in the table" if table else f"it names no patch of {', '.join(device.channels)}"
            notes.append(f"{file.name} was left out: {why}.")
        elif any(patch.name == file.stem for patch in patches):
            raise InputError(f"Two images are named {file.stem}.", f"Rename one, such as {file.stem}_b.", file=file)
        else:
            values = np.array([levels.get(ink, 0.0) for ink in range(len(device))])
            patches.append(Patch(file, values, tuple(ink for ink, level in levels.items() if level)))
    if all(patch.is_solid for patch in patches):
        gap = "_" if any(name[-1].isdigit() for name in device.channels) else ""
        example = gap.join(f"{name}{gap}{level}" for name, level in zip(device.channels, (20, 30), strict=False))
        cure = f"Name them like {example}.png, after the inks of the solids, or list them with `patches`."
        raise InputError(" ".join(["This folder has no images of halftone patches.", *passed]), cure, file=folder)
    return patches, passed + notes


def _levels_in_name(name: str, device: Device) -> dict[int, float] | None:
    """C20M30 or blue20_brown12.5, with any remark before or after; or paper."""
    if name.casefold() == "paper":
        return {}
    inks = "|".join(f"({re.escape(ink)})" for ink in device.channels)
    pair = re.compile(rf"[ _,+-]*(?<![^\W\d_])(?:{inks})[ _=-]?(\d+(?:[.,]\d+)?) ?%?", re.I)
    if not (first := pair.search(name)):
        return None
    before, name = name[: first.start()], name[first.start() :]
    if before[-1:].isdigit() and name[0].isalpha():
        return None  # the K of 5000K_2 is a unit
    levels: dict[int, float] = {}
    capitals = False
    while found := pair.match(name):
        *named, number = found.groups()
        ink, level = next(i for i, each in enumerate(named) if each), float(number.replace(",", "."))
        if capitals and found[0][0] in " _-" and named[ink].islower() and named[ink] not in device.channels:
            break  # the c2 of M70Y30_c2 tags a repeat
        capitals = named[ink].isupper()
        if ink in levels or level > 100:
            return None
        levels[ink], name = level / 100, name[found.end() :]
    # C20M30_K40 and C20T40 hold an ink that the solids lack, which is no remark. C20M30K0 does not.
    if re.match(r"[^\W\d_]+0*[1-9]", name) or any(map(suggests_colour, _TINT.findall(f"{before}/{name}"))):
        return None
    # Nor is a part of an ink's name, as in light_blue20 or 20C_30M.
    remarks = _words(f"{before}/{name}")
    if before and remarks & _words(" ".join(device.channels)):
        return None
    return None if remarks & _NO_PHOTOGRAPH else levels


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.casefold()))


def _rows_named(table: Patches, file: Path) -> Array:
    wanted = [file.stem.casefold(), file.name.casefold()]
    by_name, by_id = (np.flatnonzero(np.isin(np.char.lower(text), wanted)) for text in (table.names, table.ids))
    return by_name if len(by_name) else by_id


def solids_model(solids: Patches) -> tuple[Neugebauer, list[str]]:
    """The plain Neugebauer model of the solids in a file, which may be a whole chart; and a note on any it lacks."""
    device = solids.device
    _require_spectra(solids)
    if device is None:
        cure = "Add a column for each ink, with 100 where it is printed and 0 elsewhere, and name them with `inks`."
        raise InputError("It does not say which inks each reading holds.", cure, file=solids.name)
    if device.additive:
        raise InputError("An RGB driver hides its inks.", "Give solids with one column for each ink.", file=solids.name)
    chart = Measurements(**vars(solids))[np.flatnonzero(np.isin(solids.values.round(3), (0, 1)).all(axis=1))]
    index = chart.values.round().astype(int) @ (1 << np.arange(len(device)))
    needed = {0: "the bare substrate"} | {1 << i: f"solid {name}" for i, name in enumerate(device.channels)}
    if missing := [name for primary, name in needed.items() if primary not in index]:
        raise InputError(f"There is no reading of {' or '.join(missing)}.", "Measure and add it.", file=solids.name)
    primaries = fit_neugebauer(chart, n=2, dot_gain=False).primaries
    for primary in set(index):
        primaries[primary] = np.maximum(chart.spectra[index == primary].mean(axis=0), 0)
    lacking = len(primaries) - len(set(index))
    notes = [f"Overprints not among the solids were estimated from their inks: {lacking} of them."] if lacking else []
    return Neugebauer(device, primaries, solids.wavelengths), notes


def measured_spectra(measured: Patches, patches: list[Patch], device: Device, wavelengths: Array) -> Array:
    """(patches, wavelengths): the mean of the readings with each patch's name or else its values; NaN if none."""
    _require_spectra(measured)
    spectra = np.full((len(patches), len(wavelengths)), np.nan)
    for i, patch in enumerate(patches):
        rows = _rows_named(measured, patch.file)
        if not len(rows) and measured.device == device:
            rows = np.flatnonzero((np.abs(measured.values - patch.values) < 0.003).all(axis=1))
        if len(rows):
            spectra[i] = measured.spectra[rows].mean(axis=0) @ resampling(measured.wavelengths, wavelengths)
    if np.isnan(spectra).all():
        cure = "Give each reading its image's name as SAMPLE_NAME, or its ink values."
        raise InputError("No reading belongs to any of the images.", cure, file=", ".join(measured.sources))
    return spectra


def measured_tints(measured: Patches | None, patches: list[Patch], spectra: Array, model: Neugebauer) -> Tints:
    """The spectrum of each tint that was measured, photographed or not, by its nominal values."""
    values = np.array([patch.values for patch in patches])
    if measured is not None and measured.device == model.device:
        values = np.r_[measured.values, values]
        spectra = np.r_[measured.spectra @ resampling(measured.wavelengths, model.wavelengths), spectra]
    known = np.isfinite(spectra[:, 0])
    return dict(zip(map(tuple, values[known].round(3).tolist()), spectra[known], strict=True))


def _require_spectra(readings: Patches) -> None:
    if not readings.wavelengths.size:
        cure = "The Neugebauer model mixes spectra: export the readings with them."
        raise InputError("These readings have no spectra.", cure, file=", ".join(readings.sources))
