"""The one way in for measurements and lists of patches: bytes, to tables of named columns, to patches."""

import os
import re
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import BinaryIO, NamedTuple, cast

import numpy as np

from inkcast import formats
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats.measurements import conditions
from inkcast.formats.measurements.columns import ColumnReader, Need, layout_of
from inkcast.formats.measurements.declarations import CONDITIONS, declared_condition
from inkcast.formats.measurements.inks import listed
from inkcast.formats.measurements.joining import combine, line_up
from inkcast.formats.measurements.lamps import read_viewing
from inkcast.formats.measurements.options import DEFAULTS, ReadOptions
from inkcast.formats.measurements.tables import CHART, LIST, MAX_TABLES, SizeLimits, Source, Table, read_tables
from inkcast.formats.measurements.ultraviolet import in_ultraviolet
from inkcast.formats.output import StrPath
from inkcast.measurements import Measurements, Patches, counting

Readable = StrPath | BinaryIO | Sequence[StrPath | BinaryIO] | Patches
_VALUES = "device values (such as RGB_R, CMYK_C, 7CLR_1, or inks named with `inks`)"
_CURVE_END = 0.005
_COLOURS = "measured colours (spectra, Lab or XYZ)"


def read_measurements(
    source: Readable, options: ReadOptions = DEFAULTS, *, device: Device | None = None, prefer: str = ""
) -> Measurements:
    """Device values and the colours that they printed, from one file or from several that belong together.

    A file is a path, or is open for reading bytes. With `device`, the file's channels are lined up with it.
    `prefer` is the measurement condition to read if the files can give it, and `options` name none.
    """
    patches = _read(source, options, None, device, CHART, prefer)
    if patches.device is None:
        raise InputError(f"It has colours but no {_VALUES}.", "Give the chart's file with it.", file=patches.name)
    if not patches.has_colours:
        problem = f"It describes a chart, but has no {_COLOURS}."
        cure = "Print and measure it, then give the readings with it. If it has them, head them L*, a*, b*."
        raise InputError(problem, cure, file=patches.name)
    return patches if isinstance(patches, Measurements) else Measurements(**vars(patches))


def read_patches(
    source: Readable, options: ReadOptions = DEFAULTS, *, need: Need = None, device: Device | None = None
) -> Patches:
    """Whatever files hold, in their order: device values, colours or both. With `need`, that alone, and for certain."""
    patches = _read(source, options, need, device, LIST)
    if (need == "values" and patches.device is None) or (need == "colours" and not patches.has_colours):
        raise InputError(f"These patches have no {_wanted(need)}.", file=patches.name)
    return patches


def read_apart(
    source: Readable, options: ReadOptions = DEFAULTS, *, device: Device | None = None, prefer: str = ""
) -> list[Patches]:
    """Each file of readings alone, joined to its chart's file if it has one: sources for `read_measurements`."""
    if isinstance(source, Patches):
        return [source]
    options = _checked(options)
    files = _files(source, options, CHART)

    def read(some: list[_File]) -> Patches:
        return _in_light(some, conditions.preferring(options, prefer, _tables(some)), None, device)

    charts, readings, notes = list[Patches](), list[Patches](), []
    for scan in _scans(files, options, prefer):
        try:
            alone = read(scan)
        except InputError as error:
            if not options.condition or all(option.name != "condition" for option in error.options):
                raise
            notes.append(f"{scan[0].name}: Left out, as it has no {options.condition} readings.")
        else:
            (readings if alone.has_colours else charts).append(alone)
    if not readings:  # together, M0 and M2 may still give the M1 that was asked for
        return [_finished(read(files), CHART)]
    own = [[chart] for chart in charts] if len(charts) == len(readings) else [charts] * len(readings)
    readings[0] = readings[0].noting(*notes)
    return [_finished(combine([*chart, one], options.join), CHART) for chart, one in zip(own, readings, strict=True)]


class _File(NamedTuple):
    name: str
    tables: list[Table]  # each of one measurement condition
    calibration: Table | None


def _tables(files: list[_File]) -> list[Table]:
    return [table for file in files for table in file.tables]


def _scans(files: list[_File], options: ReadOptions, prefer: str) -> list[list[_File]]:
    """Each file alone, but for those of a dual scan that are to be blended, which pair off in their order."""
    offers = [conditions.offered(file.tables) for file in files]
    single = [offer[0] if len(offer) == 1 else "" for offer in offers]
    kinds = sorted(set(single) - {""})
    alike = [[file for file, own in zip(files, single, strict=True) if own == kind] for kind in kinds]
    asked = conditions.ultraviolet_asked(conditions.preferring(options, prefer, _tables(files)), kinds)
    if asked is None or len(kinds) < 2 or "M2" not in kinds:
        return [[file] for file in files]
    if len(set(map(len, alike))) > 1:
        if options.uv is None:  # then they are separate sheets
            return [[file] for file in files]
        problem = f"The files of {' and '.join(kinds)} readings do not pair off."
        raise InputError(problem, "Give each sheet in each condition, in the same order.")
    return [*map(list, zip(*alike, strict=True)), *([file] for file, own in zip(files, single, strict=True) if not own)]


def _read(
    source: Readable, options: ReadOptions, need: Need, device: Device | None, limits: SizeLimits, prefer: str = ""
) -> Patches:
    if not isinstance(source, Patches):
        options = _checked(options)
        files = _files(source, options, limits)
        options = conditions.preferring(options, prefer, _tables(files))
        source = _finished(_in_light(files, options, need, device), limits)
    if options.apply_curves and need != "colours":
        source = _through_curves(source)
    return line_up(source, device) if device else source


def _files(
    source: StrPath | BinaryIO | Sequence[StrPath | BinaryIO], options: ReadOptions, limits: SizeLimits
) -> list[_File]:
    if not (files := [_file(Source.open(file, limits), options) for file in files_in(source)]):
        raise InputError("No file was given.", "Name at least one.")
    return files


def _finished(patches: Patches, limits: SizeLimits) -> Patches:
    Source(patches.name, b"", limits).check_rows(len(patches))
    return _labelled(patches)


def _in_light(files: list[_File], options: ReadOptions, need: Need, device: Device | None) -> Patches:
    """The readings of one measurement condition, or of two blended to the share of ultraviolet that was asked for."""

    def read(some: list[_File], condition: str, *, noted: bool) -> Patches:
        parts = [_patches(file, replace(options, condition=condition), need, device, noted) for file in some]
        kept, others = conditions.in_condition(parts, condition)
        notes = [f"{part.name}: Left out, as it is {part.condition}." for part in others if noted]
        return combine([kept[0].noting(*notes), *kept[1:]], options.join)

    if need != "values" and (options.uv is not None or options.condition == "M1"):
        offered = conditions.offered(_tables(files))
        percent = conditions.ultraviolet_asked(options, offered)
        # A list of colours to match is what it is, unless it too was read both ways.
        if percent is not None and (need is None or len(offered) > 1):
            lit = conditions.lit_condition(offered, ", ".join(file.name for file in files))
            return in_ultraviolet(read(files, "M2", noted=False), read(files, lit, noted=False), percent)
    return read(files, options.condition or "", noted=True)


def _through_curves(patches: Patches) -> Patches:
    """With the device values that the printer was sent."""
    if not (patches.curves and patches.device):
        problem = "It has no calibration curves (a CAL table) to apply."
        raise InputError(problem, "Give the chart's .ti2 with it, or leave out `apply_curves`.", file=patches.name)
    ends = patches.device.ink(
        patches.curves(patches.device.ink(np.array([[0.0], [1.0]]) * np.ones(len(patches.device))))
    )
    # Nothing would keep a profile within such curves: only inks have limits, and only upper ones.
    if ends[0].max() > _CURVE_END or (patches.device.additive and ends[1].min() < 1 - _CURVE_END):
        cure = "Export them with `inkcast inspect FILE -o curves.cal`, and print through them."
        raise InputError("Its calibration curves stop short of white or black.", cure, file=patches.name)
    sent = replace(patches, values=patches.curves(patches.values), curves=None)
    return sent.noting("The chart's calibration curves are built in: print without them.")


def files_in(source: StrPath | BinaryIO | Iterable[StrPath | BinaryIO]) -> list[StrPath | BinaryIO]:
    """One file or several, as a list."""
    files = list(source) if isinstance(source, Iterable) and not _is_file(source) else [source]
    if strays := [file for file in files if not _is_file(file)]:
        raise InputError(f"{reprlib.repr(strays[0])} is not a file.", "Give a path, or a file that is open for bytes.")
    return cast(list[StrPath | BinaryIO], files)


def _is_file(given: object) -> bool:
    return isinstance(given, str | os.PathLike) or hasattr(given, "read")


def _checked(options: ReadOptions) -> ReadOptions:
    """With the light and the condition spelt as they are inside."""
    if options.uv is not None and options.condition:
        raise InputError("`uv` and `condition` each choose the ultraviolet.", "Give one of them.")
    if options.uv is not None and not 0 <= options.uv <= 200:
        raise InputError(f"The share of ultraviolet is {options.uv:g}%.", "Give `uv` from 0 to 200.")
    if options.condition and options.condition.upper() not in CONDITIONS:
        raise InputError(f"The condition {options.condition} is unknown.", "Use M0, M1, M2 or M3.")
    if options.join not in (None, "id", "location", "order"):
        raise InputError(f"Readings cannot be joined by {options.join}.", "Use id, location or order.")
    for scale in (options.device_scale, options.colour_scale):
        if scale is not None and not 1 <= scale <= 65535:
            raise InputError(f"A scale of {scale:g} makes no sense.", "Use 1, 100, 255 or 65535.")
    illuminant = read_viewing(*options.light()).illuminant
    return replace(options, illuminant=illuminant, condition=options.condition and options.condition.upper())


def _wanted(need: Need) -> str:
    return {"values": _VALUES, "colours": _COLOURS, None: f"{_VALUES} or {_COLOURS}"}[need]


def _file(source: Source, options: ReadOptions) -> _File:
    tables = list(islice(read_tables(source), MAX_TABLES + 1))
    if len(tables) > MAX_TABLES:
        raise InputError(f"It has more than the limit of {MAX_TABLES} tables.", "Split it.", file=source.name)
    if tables and tables[0].kind == "CAL":
        raise tables[0].error("It holds calibration curves, not measurements.", "Give the .ti3 file.")
    calibration = next((table for table in tables if table.kind == "CAL"), None)
    tables = [table for table in tables if table.kind != "CAL"]
    if options.sheet and len(tables) > 1:
        names = [table.title or str(number) for number, table in enumerate(tables, 1)]
        if options.sheet not in names:
            raise InputError(f"It has no sheet {options.sheet}.", f"Choose from {', '.join(names)}.", file=source.name)
        tables = [tables[names.index(options.sheet)]]
    parts = [part for table in tables for part in (conditions.by_condition(table) if table.rows else [table])]
    return _File(source.name, list(map(conditions.by_name, parts)), calibration)


def _patches(file: _File, options: ReadOptions, need: Need, device: Device | None, noted: bool) -> Patches:
    """From the tables that hold something needed. Of several measurement conditions, one is kept."""
    filled = [table for table in file.tables if table.rows]
    offered = conditions.offered(filled)
    chosen = options.condition if options.condition in offered else "".join(offered[:1])
    filled = [table for table in filled if declared_condition(table) in (chosen, "")]
    readers = [ColumnReader(table, options, layout_of(table)) for table in filled]
    if need == "colours":  # beside a sheet of readings, R, G and B are its chart
        readers = [reader for reader in readers if reader.layout.states_colours] or readers
    read = ((reader.table, reader.patches(need, device)) for reader in readers)
    useful = [(table, part) for table, part in read if part.device or part.has_colours]
    parts = [part for _, part in useful]
    if not parts:
        raise _lacking(file, need)
    if len(offered) > 1 and need != "values" and noted:
        note = f"{file.name}: It holds {', '.join(offered)}; {chosen} is used (see `condition` and `uv`)."
        parts[0] = parts[0].noting(note)
    if (count := sum(part.has_colours or need == "values" for part in parts)) > 1:
        parts[0] = parts[0].noting(f"{file.name}: Its {count} tables were all read; `sheet` picks one.")
    patches = combine(parts, options.join)
    if len(parts) > 1 and len(places := [at for table, _ in useful for at in table.places]) == len(patches):
        patches = patches[np.argsort(places)]
    if file.calibration and patches.device and need != "colours":
        return replace(patches, curves=formats.curves_of(file.calibration, patches.device))
    return patches


def _lacking(file: _File, need: Need) -> InputError:
    table = max(file.tables, key=len, default=None)
    if table is None or not table.fields:
        cure = "Put a row of headings, such as R,G,B,L*,a*,b*, above the numbers."
        return InputError("It has no table with headings.", cure, file=file.name)
    if not table.rows:
        return table.error("The table has headings but no rows.", "Export the measurements again.")
    if not table.measured:
        return table.error("It describes a chart: its colours are estimates, not readings.", "Give the readings.")
    return table.error(f"It has no {_wanted(need)}.", f"Check its headings, which are {listed(table)}.")


def _labelled(patches: Patches) -> Patches:
    """Every patch gets an id. X-Rite's programs keep a patch's place on the chart in its name."""
    ids, locations = patches.ids, patches.locations
    if (locations == "").all() and all(re.fullmatch(r"\d?[A-Za-z]{1,2}\d+", name) for name in patches.names.flat):
        locations = patches.names
    if (ids == "").any():
        ids = np.where(ids == "", patches.names, ids)
        ids = np.where(ids == "", counting(len(ids)), ids)
    return replace(patches, ids=ids, locations=locations)
