"""Which of a folder's files are one chart's readings, judged by what they hold."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inkcast.app.library import READINGS, Library
from inkcast.errors import InputError
from inkcast.formats import measurements

_ROUNDING = 1 / 255
_LARGEST = 32 << 20  # bytes; a larger file would hold up the page


class Contents(NamedTuple):
    has_values: bool = False
    has_colours: bool = False
    ids: frozenset[str] = frozenset()


def held(library: Library, place: str) -> Contents:
    """Nothing, for a file that cannot be read without being told more."""
    path = library.path(place)
    if not path.is_file() or library.kind(place) != READINGS or (status := path.stat()).st_size > _LARGEST:
        return Contents()
    return _held(path, status.st_mtime_ns)


@lru_cache(256)
def _held(path: Path, changed: int) -> Contents:
    with suppress(InputError):
        patches = measurements.read_patches(path)
        return Contents(patches.device is not None, patches.has_colours, frozenset(patches.ids.tolist()))
    return Contents()


def chart_for(library: Library, readings: Sequence[str], charts: Sequence[str]) -> list[str]:
    """The first of the charts whose patches these are, if any."""
    ids = frozenset[str]().union(*(held(library, file).ids for file in readings))
    for chart in charts:
        if ids and len(held(library, chart).ids) == len(ids):
            with suppress(InputError):
                if _belong([library.path(file) for file in readings], library.path(chart)):
                    return [chart]
    return []


def _belong(readings: list[Path], chart: Path) -> bool:
    """Readings with device values of their own must have the chart's. For others, the command asks how they pair."""
    own, asked = measurements.read_patches(readings), measurements.read_patches(chart)
    if own.device is None:
        return True
    measurements.read_measurements([*readings, chart])
    got, wanted = (np.sort(one.values, axis=0) for one in (own, asked))
    return got.shape == wanted.shape and np.allclose(got, wanted, atol=_ROUNDING)


def among(library: Library, files: Sequence[str], charts: Sequence[str]) -> list[str]:
    """Colours without device values are readings if a chart has as many patches; else they are a list of colours."""
    whole = [file for file in files if held(library, file)[:2] == (True, True)]
    bare = [file for file in files if held(library, file)[:2] == (False, True)]
    attempts = [bare, *([file] for file in bare)]
    return whole or next((some for some in attempts if chart_for(library, some, charts)), [])


def not_replaced(library: Library, earlier: Sequence[str], added: Sequence[str]) -> list[str]:
    """The earlier files that still belong with those added: a chart's file, or its other pages."""
    new = [one.ids for file in added if (one := held(library, file)).has_colours]
    if not new:
        return list(earlier)
    ids = frozenset[str]().union(*new)
    pages = [file for file in earlier if (one := held(library, file)).has_colours and one.ids.isdisjoint(ids)]
    charts = [file for file in earlier if held(library, file)[:2] == (True, False)]
    return pages + chart_for(library, [*pages, *added], charts)
