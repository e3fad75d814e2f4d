"""What a table says of each patch besides its values and colours: its id, name and place, and when it was read."""

import re
from contextlib import suppress
from itertools import accumulate

import numpy as np

from inkcast.arrays import Array
from inkcast.errors import InputError
from inkcast.formats.measurements import declarations
from inkcast.formats.measurements.headings import ColumnLayout, heads_an_ink, key
from inkcast.formats.measurements.tables import Table, is_number
from inkcast.measurements import counting


def labels_of(table: Table, layout: ColumnLayout) -> tuple[Array, Array, Array]:
    """Ids, names and locations."""
    blank = np.full(len(table), "")
    found = {label: table.text(column) for label, column in layout.labels.items()}
    if "location" not in found and {"row", "column"} <= set(found):
        parts = (found[part].tolist() for part in ("page", "row", "column") if part in found)
        found["location"] = np.array(["-".join(filter(None, place)) for place in zip(*parts, strict=True)])
    stated, others = {"id", "name", "location"} & set(found), layout.others
    with suppress(InputError):  # a long remark is no label
        if not stated and 0 in (*others, layout.labels.get("row")):
            found |= _first_column_as_label(table)
        elif stated == {"id"} and (after := layout.labels["id"] + 1) in others:
            found |= _column_as_names(table, after)
    return found.get("id", blank), found.get("name", blank), found.get("location", blank)


def names_come_first(table: Table, layout: ColumnLayout) -> bool:
    """In a list, which is joined to nothing, names may repeat, and may be catalogue numbers such as Pantone's."""
    first, heading = table.cell(0, 0), table.fields[0]
    if 0 not in layout.others or heads_an_ink(heading) or _heads_a_time(heading):
        return False
    return first.isdigit() if is_number(first) else bool(first)


def ids_and_names_of_list(table: Table) -> tuple[Array, Array]:
    """The names are its first column. If they repeat they cannot serve as ids, so the rows are counted."""
    blank = np.full(len(table), "")
    try:
        names = table.text(0)
    except InputError:  # a long remark is no label
        return blank, blank
    return counting(len(names)) if len(set(names.tolist())) < len(names) else blank, names


def times_of(table: Table, layout: ColumnLayout) -> tuple[Array, Array, Array]:
    """Dates, vague days and stamps."""
    labels = layout.labels
    written, pages = (filled_down(table, labels.get(label)) for label in ("date", "page"))
    minutes = re.sub(r"(?<=\d:\d\d):[\d.]+", "", "\n".join(written)).split("\n")  # of which there are few
    dates = declarations.iso_dates(set(minutes)) if "date" in labels else {"": declarations.declared_date(table)}
    days = {text: "" if dates[text] else "".join(re.findall(r"\d\d?[/-]\d\d?[/-]\d+", text)) for text in dates}
    times = {text: dates[text][11:16] if dates[text] else text.replace(days[text], "") for text in dates}
    heading = table.fields[labels["page"]] if "page" in labels else ""
    stamps = [f"{page and heading} {page} {times[text]}" for text, page in zip(minutes, pages, strict=True)]
    return np.array([dates[text] for text in minutes]), np.array([days[text] for text in minutes]), np.array(stamps)


def filled_down(table: Table, column: int | None) -> list[str]:
    """A table may give its date, sheet or ink once, in the first row of each."""
    cells = [""] * len(table) if column is None else table.text(column).tolist()
    return list(accumulate(cells, lambda above, cell: cell or above))


def _first_column_as_label(table: Table) -> dict[str, Array]:
    """Whatever its heading, a first column of distinct words, or of 1, 2, 3 … in any order, labels the patches."""
    if not is_number(table.cell(0, 0)):
        return _column_as_names(table, 0)
    if heads_an_ink(table.fields[0]):
        return {}
    ids = table.text(0)
    return {"id": ids} if set(ids.tolist()) == set(counting(len(table)).tolist()) else {}


def _column_as_names(table: Table, column: int) -> dict[str, Array]:
    """If it holds distinct words. Its heading may be in any language."""
    if is_number(table.cell(0, column)) or _heads_a_time(table.fields[column]):
        return {}
    names = table.text(column)
    return {"name": names} if len(set(names.tolist())) == len(table) else {}


def _heads_a_time(heading: str) -> bool:
    return key(heading).startswith(("date", "time"))
