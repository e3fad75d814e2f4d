"""Where readings lie: their order on the chart, and their names in a message."""

import re
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from inkcast.arrays import Array
from inkcast.errors import and_more
from inkcast.measurements import Measurements

_MOST_NAMED = 60
_NEARLY_ALL = 0.9  # a step is placed only to within a few readings


def reading_orders(chart: Measurements) -> list[Array]:
    """The orders that strips may have been read in: the file's, and the chart's rows and columns if it tells them."""
    orders = [np.arange(len(chart))]
    if all(chart.locations):
        _, first, file = np.unique(chart.files, return_index=True, return_inverse=True)
        places = [[part.rjust(12) for part in re.findall(r"\d+|[^\W\d]+", place)] for place in chart.locations]
        across = sorted(orders[0], key=lambda i: (first[file[i]], places[i]))
        down = sorted(orders[0], key=lambda i: (first[file[i]], places[i][:-2] + places[i][-2:][::-1]))
        orders += [np.array(across), np.array(down)]
    return list({order.tobytes(): order for order in orders}.values())


def named(readings: Measurements, most: int = _MOST_NAMED) -> str:
    """As in `12 at A12, 13 at A13 in one.ti3; 7 in two.ti3`. Ids start afresh in each file, so the file is told."""
    first, by_file = readings[:most], dict[str, list[str]]()
    for label, file in zip(first.labels(), first.files.tolist(), strict=True):
        by_file.setdefault(file, []).append(label)
    alike = len({PurePath(file).name for file in by_file}) < len(by_file)
    groups = (
        ", ".join(names) + f" in {file if alike else PurePath(file).name}" * bool(file)
        for file, names in by_file.items()
    )
    return "; ".join(groups) + and_more(len(readings) - most)


def stretch(chart: Measurements, rows: Array) -> str:
    """Readings that follow one another: `of two.ti3`, or `from patch 12 at A12 to patch 80 at D5 in one.ti3`."""
    part = chart[rows]
    files, counts = np.unique(part.files, return_counts=True)
    file = files[counts.argmax()]
    ours = chart.files == file
    if not ours.all() and counts.max() >= _NEARLY_ALL * max(ours.sum(), len(part)):
        return f"of {PurePath(file).name}"
    first = part[:1] if len(files) > 1 else replace(part[:1], files=np.array([""]))
    return f"from patch {named(first)} to patch {named(part[-1:])}"


def misread_notes(misreads: Measurements | None) -> list[str]:
    """A sentence that names the misreads with their places and files, if there are any."""
    return [f"Left out as misread: {named(misreads)}."] if misreads else []
