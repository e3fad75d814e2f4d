"""The sheets in a log. Its dates and sheet numbers tell them apart, and a sheet ends where its patches start again."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from inkcast.arrays import Array
from inkcast.measurements import Measurements

_SAME_PATCHES = 0.75  # a sheet may lack a few; the halves of a shuffled chart that has each patch twice share 0.5
_FEWEST = 4  # different patches on a sheet: the solids of a press


def sheets_in(readings: Measurements) -> Iterator[Measurements]:
    """Each table's, in order. Those that their dates do not tell apart are named in `files`."""
    for rows in _groups(readings.files):
        table = readings[rows]
        days = np.char.add(table.dates.astype("U10"), table.vague_days)
        yield from _named([sheet for day in _groups(days) for run in _stamped(table[day]) for sheet in _repeats(run)])


def _groups(labels: Array) -> list[Array]:
    """The rows of each label, in order of first appearance."""
    _, which, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return sorted(np.split(np.argsort(which, kind="stable"), np.cumsum(counts)[:-1]), key=lambda rows: rows[0])


def _stamped(day: Measurements) -> list[Measurements]:
    """The readings of each stamp, if stamps are those of whole sheets and not of pages or of single patches."""
    groups, recipes = _groups(day.stamps), day.recipes()
    whole = np.median([len(set(recipes[rows])) for rows in groups]) >= _SAME_PATCHES * len(set(recipes))
    return [day[rows] for rows in groups] if whole else [day]


def _repeats(run: Measurements) -> list[Measurements]:
    """Cut where the patches start again. A chart's own repeats have other places or names, or come in another order."""
    places = run.locations if len(set(run.stamps)) > 1 else np.char.add(run.locations, run.names)
    patches = np.unique(np.char.add(run.recipes().astype("U6"), np.char.add(" ", places)), return_inverse=True)[1]
    starts = [0]
    while length := _first_length(patches[starts[-1] :]):
        starts.append(starts[-1] + length)
    if len(starts) == 1:
        return [run]
    steps = patches[:-1] * len(run) + patches[1:]
    in_order = np.isin(steps[starts[1] :], steps[: starts[1]]).mean() >= _SAME_PATCHES
    return [run[slice(*ends)] for ends in pairwise([*starts, None])] if in_order or (places != "").all() else [run]


def _first_length(patches: Array) -> int | None:
    """The readings of the first sheet, if at least half as many follow that repeat its patches, in any order."""
    count, kinds = len(patches), patches.max() + 1
    new = np.bincount(np.unique(patches, return_index=True)[1], minlength=count)
    different = np.concatenate([[0], np.cumsum(new)])  # in so many readings

    def unpaired(length: int) -> int:
        first, second = (np.bincount(patches[at : at + length], minlength=kinds) for at in (0, length))
        return int(np.maximum(second - first, 0).sum())

    lengths = np.arange(1, 2 * count // 3 + 1)
    ends = np.minimum(2 * lengths, count)
    spare = (1 - _SAME_PATCHES) * (ends - lengths)
    possible = lengths[(different[lengths] >= _FEWEST) & (different[ends] - different[lengths] <= spare)]
    least = next((length for length in possible if unpaired(length) <= spare[length - 1]), None)
    if least is None:
        return None
    return int(min(possible[(possible >= least) & (possible <= least / _SAME_PATCHES)], key=unpaired))


def _named(sheets: list[Measurements]) -> list[Measurements]:
    days = [str(sheet.dates[0])[:10] for sheet in sheets]
    if len(set(days)) == len(sheets):
        return sheets
    stamps = (f"{sheet.vague_days[0]} {sheet.stamps[0]}" for sheet in sheets)
    names = [" ".join(stamp.replace("/", "-").split()) for stamp in stamps]  # a slash would make a folder
    if len(set(zip(days, names, strict=True))) < len(sheets):
        names = [f"{name} #{number}".strip() for number, name in enumerate(names, 1)]
    return [
        replace(sheet, files=np.char.add(sheet.files, f" [{name}]" if name else ""))
        for sheet, name in zip(sheets, names, strict=True)
    ]
