"""Measured prints against what they should have been."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import scipy

import inkcast
from inkcast.arrays import Array, one_blas_thread
from inkcast.colorimetry import ErrorSummary, delta_e
from inkcast.errors import InputError, counted
from inkcast.formats.measurements import (
    DEFAULTS,
    Readable,
    ReadOptions,
    read_apart,
    read_measurements,
    read_patches,
    sheets_in,
)
from inkcast.measurements import Measurements, Patches
from inkcast.printer import Loadable, Printer, holds_printer, inking_for, load
from inkcast.profiling import ULTRAVIOLET, Check, Drift, Sheet, Trend, is_grey
from inkcast.profiling import Tolerances as Tolerances
from inkcast.results import Facts, plain
from inkcast.separation import AUTOMATIC

PROOF = Tolerances()
_SAME_RECIPE = 0.0025  # 8-bit rounding moves a value less
_UNREACHABLE = 2.0  # ΔE00 between a target and the colour that its recipe should print
_STANDARD = re.compile(r"(?i)(fogra|ifra|gracol|swop|snap|crpc|cgats|tr ?00|japan ?color|jc20|pso|iso|aptec)")


@dataclass(frozen=True, eq=False, repr=False)
class Verification:
    printer: Printer
    measured: Measurements  # the readings of all the sheets
    aim: Array  # (readings, 3): Lab
    sheets: tuple[Sheet, ...]
    notes: tuple[str, ...]

    @property
    def passed(self) -> bool:
        """Whether every sheet did."""
        return all(sheet.passed for sheet in self.sheets)

    @property
    def errors(self) -> Array:
        return np.concatenate([sheet.errors for sheet in self.sheets])

    @property
    def summary(self) -> ErrorSummary:
        return ErrorSummary.of(self.errors)

    @property
    def checks(self) -> list[Check]:
        """Each check on the sheet that does worst in it."""
        every = [check for sheet in self.sheets for check in sheet.checks]
        return [
            max(
                (check for check in every if check.name == name), key=lambda one: -1 if one.value is None else one.value
            )
            for name in dict.fromkeys(check.name for check in every)
        ]

    @property
    def worst(self) -> Sheet:
        return max(self.sheets, key=lambda sheet: (not sheet.passed, sheet.summary.mean))

    @property
    def drift(self) -> Drift:
        """That of the worst sheet."""
        return self.worst.drift

    @property
    def trend(self) -> Trend | None:
        return Trend.of(self.sheets)

    @property
    def findings(self) -> list[str]:
        """What drifted, in sentences."""
        if len(self.sheets) == 1:
            return self.worst.findings
        found = [f"{sheet.name}: {finding}" for sheet in self.sheets for finding in sheet.findings]
        return [*found, trend.finding] if (trend := self.trend) else found

    def to_dict(self) -> Facts:
        return plain(
            passed=self.passed,
            patches=len(self.measured),
            delta_e=self.summary,
            checks={check.name: check.to_dict() for check in self.checks},
            drift=self.drift,
            findings=self.findings,
            sheets=self.sheets,
            trend=self.trend,
            notes=self.notes,
        )

    def __repr__(self) -> str:
        verdict = "passed" if self.passed else "failed"
        return f"<Verification {verdict}: {counted(len(self.measured), 'reading')}, ΔE00 {self.summary}>"


@one_blas_thread()
def verify(
    reference: "Loadable | Measurements",
    measurements: Readable,
    *,
    targets: Readable | None = None,
    tolerances: Tolerances = PROOF,
    options: ReadOptions = DEFAULTS,
) -> Verification:
    """Judge prints against a profile, a saved model, or the file of a reference data set such as FOGRA39.

    Each file of readings is a sheet with a verdict of its own. With `targets`, each patch is judged against the colour
    that was asked for, found by its id.
    """
    printer, listed = _reference(reference, options)
    # Merged, a good sheet would hide a bad one.
    apart = read_apart(measurements, printer.reading(options), device=printer.device, prefer=printer.condition)
    prints = [sheet for one in apart for sheet in sheets_in(printer.read(one, options))]
    measured = _together(prints)
    notes = [*measured.notes]
    expected = printer.model.lab(measured.values)
    if listed is not None:
        rows = _rows_of_recipes(measured, listed)
        expected[rows >= 0] = listed.lab[rows[rows >= 0]]
        if missing := np.sum(rows < 0):
            notes.append(f"{missing:,} of the patches are not in the reference; their aims come from a model of it.")

    aim = expected
    if targets is not None:
        wanted = read_patches(targets, _light(printer.reading(options)), need="colours")
        parts = prints if all(len(one) == len(wanted) for one in prints) else [measured]
        aim = wanted.lab[[row for part in parts for row in _rows_of_ids(part, wanted, notes)]]
        if beyond := np.sum(delta_e(aim, expected) > _UNREACHABLE):
            notes.append(
                f"{beyond:,} of the targets may be out of gamut, or have other recipes: the reference expects their "
                f"patches to miss by over {_UNREACHABLE:g} ΔE00."
            )
    ends = np.cumsum([len(one) for one in prints])[:-1]
    inking = inking_for(printer, AUTOMATIC)
    limits = np.minimum(inking.limits, inking.total or 1)
    sheets = tuple(
        _judged(printer, *parts, limits, tolerances)
        for parts in zip(prints, np.split(expected, ends), np.split(aim, ends), strict=True)
    )
    if len(sheets) > 1 and (undated := [sheet.name for sheet in sheets if not sheet.date]):
        names = ", ".join(dict.fromkeys(undated))
        notes.append(f"Left out of the trend, for want of a certain date such as 2026-03-04: {names}.")
        if vague := next(filter(None, measured.vague_days.tolist()), ""):
            notes.append(f"In {vague}, either the day or the month could come first. Write the year first.")
    return Verification(printer, measured, aim, sheets, tuple(dict.fromkeys(notes)))


def _judged(
    printer: Printer, sheet: Measurements, expected: Array, aim: Array, limits: Array, tolerances: Tolerances
) -> Sheet:
    drift = Drift.of(printer.model, sheet, expected)
    theirs = _condition_of(printer, sheet.condition) if ULTRAVIOLET in dict(drift.causes) else ""
    causes = tuple(drift.findings((sheet.condition, theirs)))
    return Sheet(sheet, aim, is_grey(printer.model, sheet.values, expected), limits, tolerances, drift, causes)


def _condition_of(printer: Printer, ours: str) -> str:
    """The measurement condition of the reference, if it tells. Another maker's profile may embed several."""
    if printer.condition:
        return printer.condition
    for condition in (ours, None) if printer.profile and printer.profile.name else ():
        with suppress(InputError):
            return read_patches(printer.sources, ReadOptions(condition=condition or None)).condition
    return ""


def _together(sheets: list[Measurements]) -> Measurements:
    if not all(np.array_equal(sheet.wavelengths, sheets[0].wavelengths) for sheet in sheets):
        sheets = [replace(sheet, spectra=sheet.spectra[:, :0], wavelengths=np.empty(0)) for sheet in sheets]
    return sheets[0].followed_by(*sheets[1:])


def _reference(source: "Loadable | Measurements", options: ReadOptions) -> tuple[Printer, Measurements | None]:
    """The printer and, if it came as a data set, the colours that the set lists."""
    if isinstance(source, str | PathLike):
        path = Path(source)
        if not path.exists() and _STANDARD.match(path.name):
            cure = (
                "Reference data does not come with Inkcast. Download it from the ICC's registry, "
                "https://registry.color.org/cmyk-registry/, and give its file; or give the standard's ICC profile."
            )
            raise InputError("There is no such file.", cure, file=source)
        if holds_printer(path) or path.suffix.lower() in (".icc", ".icm"):
            return load(source), None
    elif not isinstance(source, Measurements):
        return load(source), None
    listed = read_measurements(source, _light(options))
    printer = inkcast.fit(listed, find_misreads=False, accept_unsound=True)
    assert printer.measurements is not None
    return printer, printer.measurements.averaged()[0]


def _light(options: ReadOptions) -> ReadOptions:
    """The options that hold for every file; the others describe only the print's."""
    return ReadOptions(
        illuminant=options.illuminant, observer=options.observer, condition=options.condition, uv=options.uv
    )


def _rows_of_recipes(measured: Measurements, listed: Measurements) -> Array:
    """The row of `listed` with each reading's device values, or -1."""
    distance, rows = scipy.spatial.KDTree(listed.values).query(
        measured.values, p=np.inf, distance_upper_bound=_SAME_RECIPE
    )
    return np.where(np.isfinite(distance), rows, -1)


def _rows_of_ids(measured: Measurements, wanted: Patches, notes: list[str]) -> list[int]:
    row = {id_: number for number, id_ in enumerate(wanted.ids.tolist())}
    # `chart` moves ids that reading software cannot take into the names.
    for labels in (measured.ids.tolist(), measured.names.tolist()):
        if len(row) == len(wanted) and set(labels) <= row.keys():
            return [row[label] for label in labels]
    if len(measured) != len(wanted):
        problem = f"Its {len(wanted):,} colours do not pair with the {len(measured):,} readings, by id or by count."
        raise InputError(problem, "Give each target the SAMPLE_ID of its patch.", file=wanted.name)
    notes.append("The targets' ids are not the readings', so they were paired in the order of their rows.")
    return list(range(len(wanted)))
