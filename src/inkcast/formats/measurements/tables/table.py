"""A file's bytes, the table of named columns that every format makes of them, and the limits on both."""

import io
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

import charset_normalizer
import numpy as np

from inkcast.arrays import Array
from inkcast.errors import InputError
from inkcast.formats.output import StrPath

MAX_COLUMNS = 2_000
MAX_LINE = 100_000  # characters
MAX_LABEL = 200  # characters in a patch's id, name or location
MAX_TABLES = 100
# Unicode, and what Windows writes in the West. The first that fits is taken: a table is no prose, and a detector that
# weighs a few names against all code pages reads Crème as Crčme.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_HEADER_LINES = 5_000
_BLOCK = 4096
_BREAKS = str.maketrans("\t\r\n", "   ")
_SPELLINGS = {",": ".", "%": "", "\N{MINUS SIGN}": "-", "'": ""}


@dataclass(frozen=True)
class SizeLimits:
    rows: int
    megabytes: int


CHART = SizeLimits(rows=100_000, megabytes=256)  # measurements that a model is fitted to
LIST = SizeLimits(rows=2_000_000, megabytes=1024)  # values or colours that pass through a model


@dataclass(frozen=True)
class Source:
    """The bytes of a file, or of a part of one."""

    name: str
    data: bytes
    limits: SizeLimits = CHART

    @classmethod
    def open(cls, file: StrPath | BinaryIO, limits: SizeLimits) -> "Source":
        """From a path, or from a file that is open for reading bytes, which is left open."""
        name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", "")
        source = cls(os.fspath(name) if isinstance(name, str | os.PathLike) else "", b"", limits)
        try:
            if isinstance(file, str | os.PathLike):
                source.check_size(Path(file).stat().st_size)
                with Path(file).open("rb") as opened:
                    return cls.open(opened, limits)
            source = replace(source, data=file.read((limits.megabytes << 20) + 1))  # a pipe has no size to ask for
        except OSError as error:
            raise InputError(f"It cannot be read: {error.strerror}.", "Check the path.", file=source.name) from error
        if not isinstance(source.data, bytes):
            raise InputError("It is open as text.", 'Open it for bytes, with the mode "rb".', file=source.name)
        source.check_size(len(source.data))
        return source

    def check_size(self, size: int) -> None:
        if size > self.limits.megabytes << 20:
            raise InputError(
                f"It holds more than the limit of {self.limits.megabytes} MB.", "Split it.", file=self.name
            )

    def check_rows(self, count: int, allowance: int = 0) -> None:
        if count > self.limits.rows + allowance:
            raise InputError(f"It has more than the limit of {self.limits.rows:,} rows.", "Split it.", file=self.name)

    def in_utf8(self) -> "Source":
        fits = charset_normalizer.from_bytes(
            self.data, steps=1, chunk_size=1, threshold=np.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        )
        return replace(self, data=str(fits.best()).encode())

    def lines(self) -> Iterator[str]:
        """Of a source `in_utf8`, whatever ends them."""
        self.check_rows(max(self.data.count(b"\n"), self.data.count(b"\r")), _HEADER_LINES)
        text = io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8")
        for number, line in enumerate(text, 1):
            if len(line) > MAX_LINE:
                cure = "Give each patch a line of its own."
                raise InputError(f"The line is over {MAX_LINE:,} characters long.", cure, file=self.name, line=number)
            yield line


Row = tuple[int, list[str]]  # a line number and its cells


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of text. A row is one tab-separated string: a million rows of separate cells would not fit."""

    file: str
    fields: tuple[str, ...]
    rows: list[str]
    lines: list[int]  # where each row is in the file; 0 if the format has no lines
    keywords: Mapping[str, str] = field(default_factory=dict)  # as CGATS names them; repeats are joined by newlines
    title: str = ""  # a worksheet's name
    places: tuple[int, ...] = ()  # each row's turn in a file whose tables are interleaved, as CxF's are
    # What the format itself settles.
    kind: str = ""  # the first word of a CGATS table, such as CTI3 or CAL
    device_scale: float | None = None
    colour_scale: float | None = None
    standard_viewing: bool = False  # Lab is for D50/2° unless declared otherwise
    measured: bool = True  # False where colours are only a chart's estimates
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, file: str, fields: Sequence[str], rows: Iterable[Row], keywords: Mapping[str, str]) -> "Table":
        width = len(fields)
        if width > MAX_COLUMNS:
            raise InputError(f"It has more than the limit of {MAX_COLUMNS:,} columns.", "Remove some.", file=file)
        texts, lines = [], []
        for line, cells in rows:
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    cure = "Mend the row. In a file separated by commas, decimal commas need quotes."
                    raise InputError(f"The row has more values than the {width} columns.", cure, file=file, line=line)
                cells = cells[:width] + [""] * (width - len(cells))
            text = "\t".join(cells)
            if text.count("\t") >= width or "\n" in text or "\r" in text:
                text = "\t".join(cell.translate(_BREAKS) for cell in cells)
            texts.append(text)
            lines.append(line)
        return cls(file, tuple(name.translate(_BREAKS).strip() for name in fields), texts, lines, keywords)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def name(self) -> str:
        return f"{self.file} [{self.title}]" if self.title else self.file

    def only(self, rows: Iterable[int]) -> "Table":
        picked = list(rows)
        texts, lines = [self.rows[row] for row in picked], [self.lines[row] for row in picked]
        return replace(self, rows=texts, lines=lines, places=self.places and tuple(self.places[row] for row in picked))

    def error(self, problem: str, cure: str, row: int | None = None) -> InputError:
        line = None if row is None else self.lines[row]
        problem = f"Patch {row + 1}: {problem}" if row is not None and not line else problem
        return InputError(problem, cure, file=self.name, line=line)

    def cell(self, row: int, column: int) -> str:
        return self.rows[row].split("\t")[column].strip()

    def text(self, column: int) -> Array:
        """(rows,): a column of labels."""
        cells = [row.split("\t", column + 1)[column].strip() for row in self.rows]
        if len(longest := max(cells, key=len)) > MAX_LABEL:
            problem = f"{self.fields[column]} is over {MAX_LABEL} characters long."
            raise self.error(problem, "Shorten it.", cells.index(longest))
        return np.array(list(map(unescaped, cells)))

    def numbers(self, columns: Sequence[int]) -> Array:
        """(rows, columns), all finite."""
        numbers = np.empty((len(self), len(columns)))
        for start in range(0, len(self), _BLOCK):
            block = _parse(self.rows[start : start + _BLOCK], columns)
            if block is None:
                row = next(i for i in range(start, len(self)) if _parse([self.rows[i]], columns) is None)
                column = next(j for j in columns if _parse([self.rows[row]], [j]) is None)
                found = f"is '{cell[:40]}', not a number" if (cell := self.cell(row, column)) else "has no value"
                raise self.error(f"{self.fields[column]} {found}.", "Correct the value or remove the row.", row)
            numbers[start : start + _BLOCK] = block
        return numbers


def unescaped(label: str) -> str:
    """The apostrophe that keeps a spreadsheet from running a label as a formula is not part of the label."""
    return label[1:] if label[:1] == "'" and label.lstrip("'").startswith(("=", "+", "-", "@")) else label


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"\s*'?[-+\N{MINUS SIGN}]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*%?\s*", cell[:60]))


def _parse(rows: list[str], columns: Sequence[int]) -> Array | None:
    text = "\t\n".join(rows) + "\t"  # the extra tab keeps NumPy from skipping an empty row
    text = unicodedata.normalize("NFKC", text)  # full-width digits, no-break spaces
    for typed, plain in _SPELLINGS.items():
        text = text.replace(typed, plain)
    try:
        numbers = np.loadtxt(text.split("\n"), delimiter="\t", usecols=columns, comments=None, ndmin=2)
    except ValueError:
        return None
    return numbers if (np.abs(numbers) < 1e30).all() else None
