"""Finding the table in a sheet that a person laid out: titles above it, gaps within it, totals and remarks below."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from inkcast.errors import InputError, first_few
from inkcast.formats.measurements.headings import HEX, LABELS, familiar, key, unit
from inkcast.formats.measurements.tables.table import Row, Source, Table, is_number

TOP = 60  # the headings are among this many rows that are not blank
_UNIT = re.compile(r"(?i)\s*[(\[]?(|[-–%°]|[a-zµ]{1,3}|units?|0\s*(-|–|\.\.)\s*\d+)(?<!nan)(?<!inf)[)\]]?\s*")
_SUMMARY = re.compile(r"(?i)\s*((grand |sub)?totals?|sum|mean|average|avg|median|std\.? ?dev\w*)\s*:?\s*")


def split_lines(source: Source, separator: str) -> Iterator[Row]:
    """The rows of delimited text that are not blank."""
    lines = map(str.strip, source.lines()) if separator == " " else source.lines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        cure = "Close or remove the quotation mark."
        raise InputError(f"The row cannot be split: {error}.", cure, file=source.name, line=start) from error


def find_headings(top: Sequence[Row]) -> tuple[tuple[int, int], int]:
    """How convincing the best row of headings is, and which row that is."""
    scores = [(familiar(cells), sum(bool(cell.strip()) and not is_number(cell) for cell in cells)) for _, cells in top]
    # Titles may use a familiar word, but headings have numbers under them.
    heads = [any(_has_value(below, cells) for _, below in top[i + 1 : i + 3]) for i, (_, cells) in enumerate(top)]
    scores = [score if score[0] > 2 or numeric else (0, 0) for score, numeric in zip(scores, heads, strict=True)]
    best = max(scores, default=(0, 0))
    return best, scores.index(best) if scores else 0


def find_table(file: str, rows: Iterable[Row]) -> Table:
    """From rows that are not blank."""
    rows = iter(rows)
    top = list(islice(rows, TOP))
    score, at = find_headings(top)
    if score == (0, 0):
        return Table(file, (), [], [])
    keywords = dict(_keyword(cells) for _, cells in top[:at])
    headings = top[at][1]
    units = top[at + 1][1] if at + 1 < len(top) else headings
    if headings[0] == "#" and len(units) == len(headings) - 1:  # headings in a comment, as NumPy writes them
        headings = headings[1:]
    if units is not headings and all(map(_UNIT.fullmatch, units)) and not all(map(str.isalpha, units)):
        pairs = zip_longest(headings, units, fillvalue="")
        headings = [f"{name} ({below.strip(' ()[]')})" if unit(below) else name for name, below in pairs]
        at += 1
    body = chain(top[at + 1 :], rows)
    if key(headings[0]) in ("wavelength", "nm", "lambda", "wl", "λ"):  # a spectrum down each column
        headings, *across = map(list, zip_longest(["Name", *headings[1:]], *(c for _, c in body), fillvalue=""))
        body = chain((0, cells) for cells in across if any(cells))
    skipped: list[int] = []
    table = Table.of(file, headings, _patches(body, headings, skipped), keywords)
    lines = first_few(list(map(str, skipped)))
    return replace(table, notes=(f"Remarks or totals were passed over, on line {lines}.",)) if skipped else table


def _has_value(cells: list[str], headings: list[str]) -> bool:
    """A number or a hex code. One of three digits needs a heading that says so, since #101 is more often a label."""
    codes = ((HEX.fullmatch(cell), heading) for cell, heading in zip_longest(cells, headings, fillvalue=""))
    return any(map(is_number, cells)) or any(
        code and (len(code[1]) >= 6 or key(heading) in LABELS["hex"].split()) for code, heading in codes
    )


def _keyword(cells: list[str]) -> tuple[str, str]:
    """`Illuminant: D65` above the table means what it would in CGATS."""
    filled = [cell for cell in cells if cell.strip()]
    name, *values = re.split("[:=]", filled[0], maxsplit=1) + filled[1:]
    return "_".join(re.findall(r"[\w°]+", name.upper())), " ".join(values).strip()


def _patches(rows: Iterable[Row], headings: list[str], skipped: list[int]) -> Iterator[Row]:
    for line, cells in rows:
        first = cells[0] or next(filter(None, cells))
        if not first[0].isdigit():
            if cells == headings:
                continue
            remark = not _has_value(cells, headings) and sum(map(bool, cells)) <= min(2, len(headings) / 2)
            comment = first[0] == "#" and not first[1:].isalnum() and len(cells) < len(headings)  # #12 is a name
            if remark or comment or _SUMMARY.fullmatch(first):
                skipped.append(line)
                continue
        yield line, cells
