"""What a profile keeps of its chart even when the readings are not embedded: the group `readings` of its settings."""

import zlib
from contextlib import suppress
from typing import Any

import numpy as np

from inkcast.arrays import Array
from inkcast.measurements import Measurements
from inkcast.printer.modelled import Printer

_MOST_RECIPES = 240  # a larger chart's model is nearly as good between its recipes as at them


def readings_settings(printer: Printer) -> dict[str, Any]:
    """For the printer's profile. One that is rebuilt from another's table inherits them."""
    if not printer.measurements:
        return dict(printer.provenance)
    facts = {"checksum": _checksum(printer.measurements, printer.misreads), "condition": printer.condition}
    rows = left_out_recipes(printer)
    return facts | ({"left_out": rows.round(4).tolist()} if rows is not None and len(rows) <= _MOST_RECIPES else {})


def is_profile_of(printer: Printer, chart: Measurements) -> bool:
    return printer.provenance.get("checksum") == _checksum(chart)


def left_out_recipes(printer: Printer) -> Array | None:
    """(recipes, channels + 3): each that its chart had, with the Lab that was predicted without it."""
    if (chart := printer.measurements) and printer.left_out is not None:
        return np.hstack([chart.values, printer.left_out])[np.unique(chart.recipes(), return_index=True)[1]]
    with suppress(ValueError, TypeError):
        rows = np.array(printer.provenance.get("left_out"), float)
        if rows.shape[1:] == (len(printer.device) + 3,) and (np.abs(rows) < 1000).all():
            return rows
    return None


def _checksum(*parts: Measurements | None) -> int:
    lightnesses = np.concatenate([part.lab[:, 0] for part in parts if part])
    return zlib.crc32(np.sort(np.rint(100 * lightnesses)).astype("<i4").tobytes())
