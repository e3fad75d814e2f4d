"""Calibration curves: ArgyllCMS's .cal, and tables in percent to type or load into a RIP.

A curve's `x` is the device value asked for and its `y` the value to send, both 0–1. The format is described in
ArgyllCMS's documentation, `cal_format.html`.
"""

import numpy as np

from inkcast.arrays import Array
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats import icc
from inkcast.formats.measurements import (
    argyll_letters,
    channel_order,
    device_field,
    device_fields,
    find_inks,
    key,
    names_an_ink,
    writing,
)
from inkcast.formats.measurements.tables import CHART, Source, Table, read_tables
from inkcast.formats.output import StrPath

CURVE_SUFFIXES = (".cal", ".csv", ".txt", ".cgats")
TABLE_STEPS = np.array([0, 1, 2, 3, *range(5, 100, 5), 98, 100]) / 100  # what RIPs and press charts usually list
_ROWS = 256
_FULL_SCALES = (1, 100, 255, 65535)
_ROUNDING = 1e-3
_TYPING_SLIP = 0.02  # a typed curve that falls by more has a wrong digit
_LAYOUT = "Give a .cal file, or a table with the tints asked for in its first column and then a column for each ink."


def read_curves(path: StrPath, device: Device) -> Curves:
    """The curves for `device` in a .cal file, in the CAL table of a .ti2 or .ti3, or in a CSV, XLSX or CGATS table."""
    tables = list(read_tables(Source.open(path, CHART)))
    return curves_of(next((table for table in tables if table.kind == "CAL"), tables[0]), device)


def carried_curves(profile: "icc.IccProfile") -> Curves | None:
    """Those that a profile's chart was printed through, with or without its readings."""
    if not icc.unapplied_curves(profile):
        return None
    tables = read_tables(Source(profile.name, profile.data))
    return next((curves_of(table, profile.device) for table in tables if table.kind == "CAL"), None)


def curves_of(table: Table, device: Device) -> Curves:
    """The curves in a table, in the order of the device's channels."""
    if table.kind.startswith("CTI") or len(table.fields) < 2 or len(table) < 2:
        raise table.error("It holds no calibration curves.", _LAYOUT)
    if (made_for := table.keywords.get("DEVICE_CLASS", "OUTPUT").upper()) != "OUTPUT":
        raise table.error(f"These curves are for a device of the class {made_for}.", "Give a printer's curves.")
    columns = [column for column, name in enumerate(table.fields) if name and key(name) != "sampleid"]
    inks = _ink_columns(table, columns, device)
    first = next(column for column in columns if column not in inks)
    numbers = table.numbers([first, *inks])
    order = np.argsort(numbers[:, 0], kind="stable")
    asked = numbers[order, 0]
    full = min(_FULL_SCALES, key=lambda scale: abs(scale - asked[-1]))
    asked, sent = asked / full, numbers[order, 1:] / full
    if max(abs(asked[0]), abs(asked[-1] - 1)) > _ROUNDING:
        problem = f"{table.fields[first]} runs from {asked[0] * full:g} to {asked[-1] * full:g}."
        raise table.error(problem, "Curves need a row for bare paper and one for the solid: 0 and 100, or 0 and 1.")
    faults = {
        "The row repeats another's tint.": np.diff(asked, prepend=-1) == 0,
        f"A value lies outside 0 to {full}.": np.abs(sent - 0.5).max(axis=1) > 0.5 + _ROUNDING,
        "A curve falls here.": (table.kind != "CAL") & (np.diff(sent, axis=0, prepend=0).min(axis=1) < -_TYPING_SLIP),
    }
    for problem, rows in faults.items():
        if rows.any():
            raise table.error(problem, "Correct or remove it.", int(order[rows.argmax()]))
    if np.ptp(sent, axis=0).max() < _TYPING_SLIP:
        raise table.error("These curves send almost no ink.", f"Give every column from 0 to {full}.")
    return Curves((asked,) * len(device), tuple(sent.clip(0, 1).T))


def cal_text(curves: Curves, device: Device) -> str:
    """A whole .cal file, which is also the table that follows the patches in a .ti2 or .ti3."""
    letters = argyll_letters(device)
    asked = np.linspace(0, 1, _ROWS)
    names = [f"{letters}_{letter}" for letter in ("I", *letters)]
    columns = dict(zip(names, [asked, *_sent(curves, asked).T], strict=True))
    keywords = {"DESCRIPTOR": "Calibration curves", "DEVICE_CLASS": "OUTPUT", "COLOR_REP": writing.argyll_space(device)}
    return writing.cgats_text(columns, keywords | writing.device_keywords(device, argyll=True), "CAL")


def curves_text(curves: Curves, device: Device, suffix: str) -> str:
    """The curves as `.cal`, or in percent at `TABLE_STEPS` as `.csv` or CGATS (`.txt`, `.cgats`)."""
    if (suffix := suffix.lower()) not in CURVE_SUFFIXES:
        raise InputError(f"Curves cannot be written as '{suffix}'.", f"End the name in {', '.join(CURVE_SUFFIXES)}.")
    if suffix == ".cal":
        return cal_text(curves, device)
    asked, sent = (100 * TABLE_STEPS).round(2), (100 * _sent(curves, TABLE_STEPS)).round(2).T
    if suffix == ".csv":
        return writing.csv_text({"Tint asked for": asked} | dict(zip(device.channels, sent, strict=True)))
    # Curve-making programs put the tint in SAMPLE_NAME, and that is where RIPs look for it.
    columns = {"SAMPLE_ID": np.arange(1, len(asked) + 1), "SAMPLE_NAME": np.char.mod("%.2f", asked)}
    keywords = {"DESCRIPTOR": "Calibration curves: the values to send"} | writing.device_keywords(device)
    return writing.cgats_text(columns | dict(zip(device_fields(device), sent, strict=True)), keywords)


def _sent(curves: Curves, asked: Array) -> Array:
    return curves(np.repeat(asked[:, None], len(curves), axis=1))


def _ink_columns(table: Table, columns: list[int], device: Device) -> list[int]:
    """The column of tints usually comes first, and is no ink whatever its heading."""
    ink_first = names_an_ink(table.fields[columns[0]]) and len(device) > 1
    free = columns[not ink_first :]
    if len(free) == len(device) == 1 and not device_field(table.fields[free[0]]):
        return free
    if len(columns) <= len(device) or not (inks := find_inks(table, free, None, device)):
        raise table.error(f"Its columns are not curves for {', '.join(device.channels)}.", _LAYOUT)
    found, columns = inks
    order = channel_order(found, device)
    # ArgyllCMS passes curves on without the names of the inks that its letters stand for.
    if "INK_NAME_1" not in table.keywords and table.fields[0] == f"{argyll_letters(device)}_I":
        order = list(range(len(device))) if order is None else order
        if order != sorted(order):
            problem = "It does not say whether its letters are the inks, or ArgyllCMS's stand-ins for them."
            raise table.error(problem, "Give the curves as a table with the inks' names as headings.")
    if order is None:
        problem = f"These curves are for {', '.join(found.channels)}, not {', '.join(device.channels)}."
        raise table.error(problem, "Give this printer's curves.")
    return [columns[channel] for channel in order]
