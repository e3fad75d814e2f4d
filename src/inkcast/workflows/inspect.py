"""What measurement files hold, and whether a sound profile can be built from them."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from inkcast import printer, profiling
from inkcast.arrays import Array, one_blas_thread
from inkcast.colorimetry import Viewing
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats import StrPath, cal_text, carried_curves, icc, write_file
from inkcast.formats.measurements import (
    DEFAULTS,
    Readable,
    ReadOptions,
    Stray,
    average_sheets,
    odd_one_out,
    read_measurements,
    read_patches,
    strays,
    write_measurements,
)
from inkcast.formats.measurements.tables import CHART, embeds_readings
from inkcast.measurements import Patches
from inkcast.models import screening
from inkcast.results import Facts, plain


@dataclass(frozen=True, eq=False)
class Inspection:
    """What was understood. A fact that the files cannot tell is None."""

    patches: Patches
    lacks: str | None  # why no profile can be built from it
    distinct: int | None = None  # different device values
    total_ink: float | None = None  # the most in any patch; 3.0 is 300%
    paper: Array | None = None  # Lab
    black: Array | None = None  # Lab of the darkest patch
    repeat_noise: float | None = None  # ΔE00
    brighteners: bool | None = None
    profiles: "tuple[profiling.Survey, ...]" = ()  # the one that the readings are embedded in
    screened: "screening.Screening | None" = None  # the verdict and the misreads, if it is a chart
    sheets: tuple[Stray, ...] = ()  # if several files have the same patches
    notes: tuple[str, ...] = ()

    @property
    def average(self) -> Patches:
        """One row for each patch: the mean of the sheets, without their misreads."""
        if not self.patches.has_colours:
            raise InputError("It has no readings to average.", "Give the readings too.", file=self.patches.name)
        return average_sheets(self.patches, self.screened.misread if self.screened else None)

    @property
    def findings(self) -> list[str]:
        return profiling.findings_of(self.profiles) if self.profiles else []

    def __repr__(self) -> str:
        readings = "\n".join(f"{name:<13}{text}" for name, text in self._facts() if text)
        return f"{ProfileComparison(self.profiles)!r}\n\n{readings}" if self.profiles else readings

    def save(self, path: StrPath, *, average: bool = False) -> None:
        """One row per reading, or their `average`, with D50/2° Lab, as `.csv`, `.ti3`, or CGATS (`.txt`, `.cgats`).

        As `.cal`, the calibration curves that the chart was printed through.
        """
        patches = self.average if average else self.patches
        if Path(path).suffix.lower() == ".cal":
            return _save_curves(path, patches.curves, patches.device, patches.name)
        if patches.has_colours and patches.viewing != Viewing() and not len(patches.wavelengths):
            problem = f"Its colours are for {patches.viewing}; without spectra, D50/2° Lab cannot be written."
            raise InputError(problem, "Export spectra from the instrument.", file=patches.name)
        return write_measurements(patches, path)

    def to_dict(self) -> Facts:
        patches, device = self.patches, self.patches.device
        screened = self.screened.to_dict() if self.screened else {"verdict": None, "misread": [], "misread_files": []}
        return screened | plain(
            **{name: fact for name, fact in vars(self).items() if name != "screened"} | {"patches": len(patches)},
            calibrated=patches.curves is not None,
            space=device.space if device else None,
            channels=device.channels if device else (),
            wavelengths=patches.wavelengths,
            condition=patches.condition or None,
            viewing=patches.viewing,
            ink_limit=patches.ink_limit,
        )

    def _facts(self) -> list[tuple[str, str | None]]:
        patches, device, bands = self.patches, self.patches.device, self.patches.wavelengths
        kind = f"spectra, {bands[0]:g}–{bands[-1]:g} nm in {len(bands)} bands" if len(bands) else "Lab or XYZ"
        colours = "; ".join(filter(None, [kind, patches.condition, str(patches.viewing)]))
        limit = f"; the file's limit is {patches.ink_limit:.0%}" if patches.ink_limit else ""
        glow = {True: "likely: M0, M1 and M2 readings of this paper will differ", False: "no sign", None: None}
        hidden = "not seen by M2 readings" if patches.condition == "M2" and self.paper is not None else None
        return [
            ("Read", patches.name),
            ("Patches", f"{len(patches)}" + (f" ({self.distinct} different)" if self.distinct else "")),
            ("Channels", ", ".join(device.channels) if device else None),
            ("Total ink", f"up to {self.total_ink:.0%}{limit}" if self.total_ink else None),
            ("Colours", colours if patches.has_colours else None),
            ("Paper", _lab_text(self.paper)),
            ("Black", _lab_text(self.black)),
            ("Repeat noise", None if self.repeat_noise is None else f"{self.repeat_noise:.2f} ΔE00"),
            ("Brighteners", glow[self.brighteners] or hidden),
            *(("Sheet", str(sheet)) for sheet in self.sheets),
            *(("Note", note) for note in self.notes),
            ("To profile", self.lacks or "ready"),
        ]


@dataclass(frozen=True, eq=False)
class ProfileComparison:
    """Several profiles, or one that embeds no readings."""

    profiles: "tuple[profiling.Survey, ...]"

    @property
    def findings(self) -> list[str]:
        return profiling.findings_of(self.profiles)

    def __repr__(self) -> str:
        columns = [{"Profile": survey.name} | survey.figures() for survey in self.profiles]
        width = max(len(cell) for column in columns for cell in column.values()) + 3
        rows = (f"{label:<20}" + "".join(column[label].ljust(width) for column in columns) for label in columns[0])
        return "\n".join([*map(str.rstrip, rows), *self.findings])

    def save(self, path: StrPath, *, average: bool = False) -> None:
        """Only as `.cal`: the calibration curves that one profile carries."""
        first, *others = (survey.profile for survey in self.profiles)
        if Path(path).suffix.lower() == ".cal" and not others:
            return _save_curves(path, carried_curves(first), first.device, first.name)
        problem = "Profiles' readings are not merged." if others else "It has no measurements in it."
        raise InputError(problem, "Give one profile that embeds its readings.", file=first.name)

    def to_dict(self) -> Facts:
        return plain(patches=0, profiles=self.profiles, findings=self.findings)


@one_blas_thread()
def inspect(source: Readable, options: ReadOptions = DEFAULTS) -> Inspection | ProfileComparison:
    """Read files as every command does, and describe them, even a chart without readings or the reverse.

    ICC profiles, ours or anyone's, are judged by their tables, and several are compared.
    """
    paths = [
        one for one in (source if isinstance(source, list | tuple) else [source]) if isinstance(one, str | PathLike)
    ]
    if not paths or not all(Path(path).is_file() and icc.is_profile_file(path) for path in paths):
        return _inspect_patches(source, options)
    profiles = tuple(map(printer.survey_of, paths))
    if len(profiles) > 1 or not embeds_readings(profiles[0].profile.tags):
        return ProfileComparison(profiles)
    return replace(_inspect_patches(source, options), profiles=profiles)


def _inspect_patches(source: Readable, options: ReadOptions) -> Inspection:
    patches = read_patches(source, options)
    measurements, screened = None, None
    try:
        measurements = read_measurements(patches)
        if len(measurements) > CHART.rows:
            raise InputError(f"It has more than the limit of {CHART.rows:,} rows.", "Split it.")
        screened = screening.screen(measurements)
        lacks = " ".join(map(str, screened.verdict.faults)) or None
    except InputError as error:
        lacks = f"{error.problem} {error.cure}"
    sheets = strays(patches, screened.misread if screened else None)
    notes = [*patches.notes, printer.calibration_note(patches)]
    notes += [printer.brightener_note(measurements)] if measurements else []
    notes += screening.misread_notes(screened.misreads) if screened else []
    if odd := odd_one_out(sheets):
        notes.append(f"{odd.file} strays far more than the other sheets. Measure it again, or leave it out.")
    device = patches.device
    paper = measurements[measurements.is_paper()] if measurements else None
    return Inspection(
        patches,
        lacks,
        distinct=int(patches.recipes().max()) + 1 if device else None,
        total_ink=float(patches.values.sum(axis=1).max()) if device and not device.additive else None,
        paper=paper.lab.mean(axis=0) if paper else None,
        black=patches.lab[patches.lab[:, 0].argmin()] if patches.has_colours else None,
        repeat_noise=measurements.repeat_noise() if measurements else None,
        brighteners=printer.is_brightened(paper) if paper else None,
        screened=screened,
        sheets=tuple(sheets),
        notes=tuple(filter(None, notes)),
    )


def _save_curves(path: StrPath, curves: Curves | None, device: Device | None, source: str) -> None:
    if not (curves and device):
        cure = "`inkcast calibrate` makes new ones."
        raise InputError("It has no calibration curves (a CAL table).", cure, file=source)
    write_file(path, cal_text(curves, device))


def _lab_text(lab: Array | None) -> str | None:
    return None if lab is None else "L* {:z.1f}, a* {:z.1f}, b* {:z.1f}".format(*lab)
