"""Several tables into one: readings joined to their chart, and sheets or repeat scans merged."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import delta_e, resampling
from inkcast.curves import Curves
from inkcast.device import RGB, Device
from inkcast.errors import InputError, counted
from inkcast.formats.measurements.inks import are_different_inks, channel_order, numbered, side_by_side
from inkcast.measurements import Patches, counting

# Median ΔE00 between files at equal device values: worth a note, and too much for one printer and paper.
_DRIFT, _OTHER_PRINT = 1.5, 5.0
_SAME_VALUE = 0.005  # about one step of 255
_MOST_UNEXPLAINED = 0.75  # of the variance of colour, by a plane through the device values; a shuffle leaves all


def combine(parts: Sequence[Patches], join: str | None) -> Patches:
    """One list of patches, in the order of the readings."""
    charts = [part for part in parts if not part.has_colours]
    readings = [part for part in parts if part.has_colours]
    if not charts or not readings:
        return _merge(parts)
    if len(charts) != len(readings):
        charts = [_merge(charts)] * len(readings)
    merged = _merge([_join(chart, read, join) for chart, read in zip(charts, readings, strict=True)])
    if len(merged) < (printed := sum(len(part) for part in parts if not part.has_colours)):
        return merged.noting(f"The chart has {printed} patches, but only {counted(len(merged), 'reading')}.")
    return merged


def line_up(patches: Patches, device: Device) -> Patches:
    """The same patches with the channels of `device`, in its order."""
    if patches.device is None or patches.device == device:
        return patches
    if len(device) == 1 and patches.device == RGB and np.ptp(patches.values, axis=1).max(initial=0) < _SAME_VALUE:
        return _in_channels(patches, device, [0], inverted=not device.additive)  # for a black-and-white mode
    if (order := channel_order(patches.device, device)) is None:
        problem = f"Its channels are {', '.join(patches.device.channels)}, but {', '.join(device.channels)} are needed."
        cure = "Give a file for the same printer, or rename its columns; `inks` renames those with CGATS names."
        raise InputError(problem, cure, file=patches.name)
    return _in_channels(patches, device, order)


def _in_channels(patches: Patches, device: Device, order: list[int], *, inverted: bool = False) -> Patches:
    values, curves = patches.values[:, order], patches.curves
    if curves:
        x, y = ([1 - part[i][::-1] if inverted else part[i] for i in order] for part in (curves.x, curves.y))
        curves = Curves(tuple(x), tuple(y))
    return replace(patches, device=device, values=1 - values if inverted else values, curves=curves)


def _join(chart: Patches, readings: Patches, join: str | None) -> Patches:
    assert chart.device
    both = replace(
        readings,
        ink_limit=readings.ink_limit or chart.ink_limit,
        sources=tuple(dict.fromkeys(chart.sources + readings.sources)),
        notes=chart.notes + readings.notes,
    )
    if readings.device:  # the chart has only its ink names, limit and curves to add
        if chart.device == numbered(len(readings.device)):
            return replace(both, curves=both.curves or chart.curves)
        # ArgyllCMS hands back its own letters for the inks, in the chart's order.
        rows = _look_up(chart.ids, readings.ids) if len(chart.device) == len(readings.device) else None
        same = rows is not None and np.allclose(chart.values[rows], readings.values, atol=_SAME_VALUE)
        both = replace(both, device=chart.device) if same else line_up(both, chart.device)
        return replace(both, curves=_common_curves([chart, both]))
    rows, how = _rows_in_chart(chart, readings, join)
    printed = chart[rows]
    joined = replace(
        both,
        device=chart.device,
        values=printed.values,
        curves=chart.curves,
        ids=np.where(printed.ids == "", readings.ids, printed.ids),
        names=np.where(printed.names == "", readings.names, printed.names),
        locations=np.where(printed.locations == "", readings.locations, printed.locations),
    )
    if not _colours_follow_values(joined):
        problem = f"Joined by {how}, the colours have nothing to do with the device values of {chart.name}."
        raise InputError(problem, "Give the chart that was printed, or another `join`.", file=readings.name)
    if chart.sources == readings.sources and how != "order":
        return joined
    return joined.noting(f"{readings.name}: Joined to {chart.name} by {how}.")


def _rows_in_chart(chart: Patches, readings: Patches, join: str | None) -> tuple[Array, str]:
    """Each reading's row in the chart, and what it was found by."""
    ours, theirs = (
        [labels for labels in (p.locations, p.names, p.ids) if (labels != "").all()] for p in (chart, readings)
    )
    if join == "order" or not (join or ours or theirs):
        if len(chart) != len(readings):
            problem = f"It has {counted(len(readings), 'reading')} for the {len(chart)} patches of {chart.name}."
            cure = "Give one reading for each patch, in the chart's order, or give both files a SAMPLE_ID column."
            raise InputError(problem, cure, file=readings.name)
        return np.arange(len(chart)), "order"
    if all(place.count("-") == 2 for place in readings.locations.flat):  # strips may be lettered on from page to page
        theirs.insert(1, np.char.partition(readings.locations, "-")[:, 2])
    by_id = _look_up(chart.ids, readings.ids) if join != "location" else None
    places = (
        _look_up(a, b) for a in ours for b in theirs if join != "id" and (a is not chart.ids or b is not readings.ids)
    )
    by_place = next((rows for rows in places if rows is not None), None)
    if by_place is None and by_id is not None:
        return by_id, "id"
    if by_place is None:
        known = {_plain(label) for labels in ours for label in labels.tolist()}
        strange = [label for label in (theirs[-1].tolist() if theirs else []) if _plain(label) not in known]
        problem = f"Its patch {strange[0]} is not in" if strange and ours else "No unique id or location ties it to"
        cure = "Give the chart that was printed or, if both list the patches in the same order, `join=order`."
        raise InputError(f"{problem} {chart.name}.", cure, file=readings.name)
    if by_id is None or np.array_equal(by_id, by_place):
        return by_place, "location" if by_id is None else "id"
    if np.array_equal(readings.ids, counting(len(readings))):  # the instrument's running count
        return by_place, "location"
    problem = f"Its ids and its locations point to different patches of {chart.name}."
    raise InputError(problem, "Choose with `join=id` or `join=location`.", file=readings.name)


def _look_up(labels: Array, wanted: Array) -> Array | None:
    """None unless the labels are unique and all the wanted ones are among them."""
    rows = {_plain(label): row for row, label in enumerate(labels.tolist()) if label}
    found = np.array([rows.get(_plain(label), -1) for label in wanted.tolist()])
    return found if len(rows) == len(labels) and found.min() >= 0 else None


def _plain(label: str) -> str:
    """`A01` is `a1`, as are `A-1` and `1-A` from a row and a column; `7.0` is `7`."""
    plain = re.sub(r"(?<![\d.])0+(?=\d)|\.0+$", "", label.casefold())
    place = re.fullmatch(r"(?:(\d+)-)?(?:([a-z]{1,2})-(\d+)|(\d+)-([a-z]{1,2}))", plain)
    return "".join(filter(None, place.group(1, 2, 5, 3, 4))) if place else plain


def _colours_follow_values(patches: Patches) -> bool:
    """A plane through the device values explains most of any real chart's colour, and none of a shuffled one's."""
    inputs = np.hstack([patches.values, np.ones((len(patches), 1))])
    if len(patches) < 10 * inputs.shape[1] or np.ptp(patches.values, axis=0).max() < 0.5:
        return True
    left = patches.lab - inputs @ np.linalg.lstsq(inputs, patches.lab)[0]
    return bool(left.var(axis=0).sum() <= _MOST_UNEXPLAINED * patches.lab.var(axis=0).sum())


def _merge(parts: Sequence[Patches]) -> Patches:
    first = parts[0]
    if len(parts) == 1:
        return first
    if odd := [part for part in parts if (part.device is None) != (first.device is None)]:
        lacking = first if odd[0].device else odd[0]
        raise InputError("It has no device values, unlike the others.", "Give its chart file too.", file=lacking.name)
    alone = (one.device for one in parts if one.device and len(one.device) == 1 and not one.curves)
    inks = [device.channels[0] for device in alone if not device.additive]
    if len(inks) == len(parts) and are_different_inks(inks):  # a file for each ink's ramp
        device, which = side_by_side(inks)
        parts = [replace(one, device=device, values=one.values * ink) for one, ink in zip(parts, which, strict=True)]
    if devices := [part.device for part in parts if part.device]:
        named = next((device for device in devices if device != numbered(len(device))), devices[0])
        parts = [line_up(part, named) for part in parts]
    conditions = {part.condition: part.name for part in parts if part.condition}
    if len(conditions) > 1:
        problem = " and ".join(f"{name} is {condition}" for condition, name in conditions.items())
        raise InputError(
            f"Measurement conditions are never mixed: {problem}.",
            "Choose one with `condition`, or blend two with `uv`. Rename a file if only its name says so.",
        )
    notes = [note for part in parts for note in part.notes]
    if conditions and not all(part.condition for part in parts):
        notes.append(f"Readings that state no measurement condition are taken to be {min(conditions)} like the rest.")
    if len({part.curves is None for part in parts}) > 1:
        notes.append("Readings without calibration curves are taken to have been printed through those of the rest.")
    bands = _common_bands([part.wavelengths for part in parts])
    if not len(bands) and any(len(part.wavelengths) for part in parts):
        notes.append("Not all the readings have spectra, so only their Lab is used.")
    parts = [_on_bands(part, bands) for part in parts]
    merged = replace(
        parts[0].followed_by(*parts[1:]),
        ink_limit=max((part.ink_limit for part in parts if part.ink_limit), default=None),
        condition=min(conditions, default=""),
        curves=_common_curves(parts),
        notes=tuple(dict.fromkeys(notes)),
    )
    return merged.noting(*_drift(merged, parts)) if merged.device and merged.has_colours else merged


def _common_curves(parts: Sequence[Patches]) -> Curves | None:
    stated = [(part.name, part.curves) for part in parts if part.curves]
    for name, curves in stated[1:]:
        ramps = np.linspace(0, np.ones(len(curves)), 101)
        if np.abs(curves(ramps) - stated[0][1](ramps)).max() > _SAME_VALUE:
            problem = f"It was printed through other calibration curves than {stated[0][0]}."
            raise InputError(problem, "Give the readings of one calibration.", file=name)
    return stated[0][1] if stated else None


def _common_bands(all_bands: list[Array]) -> Array:
    """The coarsest file's bands, over the range that all the files cover."""
    coarsest = min(all_bands, key=len)
    if not len(coarsest):
        return coarsest
    start, end = max(bands[0] for bands in all_bands), min(bands[-1] for bands in all_bands)
    return np.asarray(coarsest[(coarsest > start - 5) & (coarsest < end + 5)])


def _on_bands(patches: Patches, bands: Array) -> Patches:
    if np.array_equal(patches.wavelengths, bands):
        return patches
    spectra = patches.spectra @ resampling(patches.wavelengths, bands) if len(bands) else patches.spectra[:, :0]
    return replace(patches, spectra=spectra, wavelengths=bands)


def _drift(merged: Patches, parts: Sequence[Patches]) -> Iterator[str]:
    """Files of different papers, or sheets whose ids each start from 1, must not be averaged as repeats."""
    recipes = merged.recipes()
    earliest = np.unique(recipes, return_index=True)[1][recipes]
    start = 0
    for part in parts:
        earlier = earliest[start : start + len(part)]
        shared = earlier < start
        gap = np.median(delta_e(part.lab[shared], merged.lab[earlier[shared]])) if shared.any() else 0
        problem = f"The same device values differ by {gap:.1f} ΔE00 from the readings before it."
        if gap > _OTHER_PRINT:
            cure = "Give the readings of one printer and paper; `sheet` picks one table of a file."
            raise InputError(problem, cure, file=part.name)
        if gap > _DRIFT:
            yield f"{part.name}: {problem}"
        start += len(part)
