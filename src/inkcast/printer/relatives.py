"""Finding a printer's relatives among the user's charts, saved models and profiles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePath
from typing import TypeAlias

import numpy as np

from inkcast.arrays import Array, in_parallel
from inkcast.colorimetry import Viewing
from inkcast.device import Device
from inkcast.errors import InputError, first_few
from inkcast.formats.measurements import ReadOptions, channel_order, read_measurements
from inkcast.measurements import Measurements
from inkcast.models import PrinterModel
from inkcast.models.relatives import RelabelledModel, Relative, spans_the_range
from inkcast.models.screening import sift
from inkcast.printer.inking import inking_for
from inkcast.printer.loading import Loadable, holds_printer, load
from inkcast.printer.modelled import Printer
from inkcast.printer.provenance import is_profile_of, left_out_recipes
from inkcast.separation import AUTOMATIC

Like: TypeAlias = Loadable | Measurements | Sequence[Loadable | Measurements]  # a path may be a folder's

_SAME_READING = 0.015  # in Lab: files round to 0.01, and no instrument repeats itself so well
_SAME_VALUE = 1e-3
_MOSTLY = 0.5


class _SameChartError(InputError):
    pass


@dataclass(frozen=True, eq=False)
class Relatives:
    found: tuple[Relative, ...]
    notes: tuple[str, ...]  # of what was passed over
    printers: tuple[Printer, ...]

    @cached_property
    def ink_limit(self) -> float | None:
        """The least total of ink that any of them is held to; 3.0 is 300%."""
        totals = (inking_for(printer, AUTOMATIC).total for printer in self.printers)
        return min(filter(None, totals), default=None)

    @property
    def models(self) -> list[PrinterModel]:
        return [relative.model for relative in self.found]

    @property
    def names(self) -> list[str]:
        return [relative.name for relative in self.found]


def load_relatives(
    like: Like,
    device: Device | None = None,
    viewing: Viewing | None = None,
    *,
    chart: Measurements | None = None,
) -> Relatives:
    """Models of related printers, all with the channels of `device`, or of the first. For example:

        load_relatives(["glossy.ti3", "makers-profiles/"], RGB).models

    What is named must serve. In a folder, whatever cannot is passed over with a note. The readings of the `chart`
    that they are to help are kept out of them, since a relative that had seen those would flatter itself.
    """
    sources = list(_sources(like))

    def opened(entry: tuple[Loadable | Measurements, bool]) -> Printer | InputError | OSError:
        try:
            return _printer_of(entry[0], device, viewing or Viewing(), chart)
        except (InputError, OSError) as error:
            return error

    found: list[Relative] = []
    printers: list[Printer] = []
    passed_over: list[str] = []
    for number, ((source, in_folder), printer) in enumerate(zip(sources, in_parallel(opened, sources), strict=True), 1):
        try:
            if not isinstance(printer, Printer):
                raise printer
            model = _with_channels(printer, device)
        except (InputError, OSError) as error:
            if not (in_folder or isinstance(error, _SameChartError)):
                raise
            passed_over.append(f"{_name(source, number)} ({_cause(error)})")
        else:
            found.append(Relative(_name(source, number), model, left_out_recipes(printer)))
            printers.append(printer)
            device = model.device
    notes = (f"Passed over as relatives: {first_few(passed_over, between='; ')}.",) * bool(passed_over)
    if not found:
        cure = "Give `like` a chart, a saved model or a profile with the same inks, or leave it out."
        raise InputError(" ".join(["No relative was found.", *notes]), cure)
    return Relatives(tuple(found), notes, tuple(printers))


def _sources(like: Like) -> Iterator[tuple[Loadable | Measurements, bool]]:
    """Each source, and whether it merely lies in a folder. A file counts once, however often it is reached."""
    given = list(like) if isinstance(like, Sequence) and not isinstance(like, str) else [like]
    paths = [Path(source) for source in given if isinstance(source, str | PathLike)]
    named = {path.resolve(): path for path in paths if not path.is_dir()}
    within = [file for path in paths if path.is_dir() for file in sorted(path.iterdir())]
    lying = {file.resolve(): file for file in within if file.is_file() and not file.name.startswith(".")}
    yield from ((source, False) for source in given if not isinstance(source, str | PathLike))
    yield from ((file, place not in named) for place, file in (named | lying | named).items())


def _name(source: Loadable | Measurements, number: int) -> str:
    if isinstance(source, str | PathLike):
        return PurePath(source).name
    files = (source if isinstance(source, Measurements) else load(source)).sources
    return PurePath(files[0]).name if files else f"relative {number}"


def _cause(error: InputError | OSError) -> str:
    text = error.problem if isinstance(error, InputError) else error.strerror or "It cannot be opened"
    return text[0].lower() + text[1:].rstrip(".") if text[1].islower() else text.rstrip(".")


def _printer_of(
    source: Loadable | Measurements,
    device: Device | None,
    viewing: Viewing,
    chart: Measurements | None,
) -> Printer:
    if isinstance(source, Measurements) or (isinstance(source, str | PathLike) and not holds_printer(source)):
        options = ReadOptions(illuminant=viewing.illuminant, observer=viewing.observer)
        readings = read_measurements(source, options, device=device, prefer=chart.condition if chart else "")
        if (shared := _shared(readings, chart)).mean() > _MOSTLY:
            raise _SameChartError("It is the chart itself.")
        readings = readings[~shared | readings.is_paper()]
        readings.require_chart()
        if not spans_the_range(readings):
            cure = "Give a whole chart as a relative."
            raise InputError("It covers too little of its printer's range.", cure, file=readings.name)
        # It needs no verdict: if it misrepresents its printer, it will earn no share.
        model, misread, _ = sift(readings)
        return Printer(model, readings[~misread], readings.ink_limit, left_out=model.left_out, sources=readings.sources)
    printer = load(source)
    if chart and _was_made_from(printer, chart):
        raise _SameChartError("It was made from this very chart.")
    return printer


def _was_made_from(printer: Printer, chart: Measurements) -> bool:
    if (known := printer.measurements) and known.device == chart.device:
        return bool(_shared(known, chart).mean() > _MOSTLY)
    return is_profile_of(printer, chart)


def _shared(readings: Measurements, chart: Measurements | None) -> Array:
    """(readings,): which are the chart's own too."""
    shared = np.zeros(len(readings), bool)
    for values, lab in zip(chart.values, chart.lab, strict=True) if chart else ():
        near = np.flatnonzero(np.abs(readings.lab[:, 0] - lab[0]) < _SAME_READING)
        same_colour = np.abs(readings.lab[near] - lab).max(axis=1) < _SAME_READING
        shared[near] |= same_colour & (np.abs(readings.values[near] - values).max(axis=1) < _SAME_VALUE)
    return shared


def _with_channels(printer: Printer, device: Device | None) -> PrinterModel:
    model = printer.model
    if device is None or model.device == device:
        return model
    if (order := [0] if len(device) == len(model.device) == 1 else channel_order(device, model.device)) is None:
        found, needed = (", ".join(one.channels) for one in (model.device, device))
        problem = f"Its channels are {found}, but {needed} are needed."
        raise InputError(problem, "Give a relative with the same inks.", file=", ".join(printer.sources))
    return RelabelledModel(device, model, np.array(order))
