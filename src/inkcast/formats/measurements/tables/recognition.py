"""Which format a file is in. A format is a module with `tables(source)`, and a line here and in `__init__.pyi`."""

import re
from collections.abc import Iterable

from inkcast.errors import InputError
from inkcast.formats.measurements import tables as formats
from inkcast.formats.measurements.tables.table import Source, Table

# The first pattern found near the start of a file decides: in its bytes, or else in its text.
BINARY = {
    rb"(?s)\A.{36}acsp": "embedded",
    rb"\APK\x03\x04": "workbook",
    rb"\AASEF\0": "ase",
    rb"\A\W{0,99}<\W?(\?|!|(\w+:)?CxF)": "cxf",
}
TEXT = {
    rb"\ACTI[123]|(\A|[\r\n])\W{0,9}(NUMBER_OF_FIELDS|BEGIN_DATA_FORMAT|BEGIN_DATA\s)": "cgats",
    rb"\A[^\x00-\x08]*\0*\Z": "delimited",
}
_START = 1 << 16


def read_tables(source: Source) -> Iterable[Table]:
    if not source.data or source.data.isspace():
        raise InputError("The file is empty.", "Export the measurements again.", file=source.name)
    if module := _format(BINARY, source) or _format(TEXT, source := source.in_utf8()):
        found: Iterable[Table] = getattr(formats, module).tables(source)
        return found
    cure = "Give CGATS, CxF3, CSV, XLSX or an ICC profile. Save text as UTF-8, and .xls or .ods as .xlsx."
    raise InputError("This is not a kind of file that holds measurements.", cure, file=source.name)


def _format(patterns: dict[bytes, str], source: Source) -> str | None:
    return next((module for pattern, module in patterns.items() if re.search(pattern, source.data[:_START])), None)
