"""Adobe Swatch Exchange: a designer's library, as a table of names and Lab."""

import struct
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from inkcast.colorimetry import srgb_to_lab
from inkcast.errors import InputError, counted
from inkcast.formats.measurements.tables.table import Source, Table

_COLOUR = 0x0001  # other blocks open and close groups
_NUMBERS = {b"LAB ": 3, b"RGB ": 3, b"CMYK": 4, b"Gray": 1}


def tables(source: Source) -> Iterator[Table]:
    try:
        swatches = list(_swatches(source))
    except (struct.error, KeyError, ValueError) as error:
        raise InputError("These swatches are damaged or cut short.", "Save them again.", file=source.name) from error
    rows, recipes, notes = [], [], []
    for name, space, numbers in swatches:
        if space in (b"LAB ", b"RGB "):
            lab = np.multiply(numbers, [100, 1, 1]) if space == b"LAB " else srgb_to_lab(np.clip(numbers, 0, 1))
            rows.append((0, [name, *(f"{part:.4f}" for part in lab)]))
        else:
            recipes.append(name)
    if not rows:
        problem = "It has no Lab or RGB swatches, and CMYK or grey ones do not say what colour they print."
        raise InputError(problem, "Change their colour mode to Lab, and save them again.", file=source.name)
    if any(space == b"RGB " for _, space, _ in swatches):
        notes.append("RGB swatches were read as sRGB, whose white is L* 100.")
    if recipes:
        some = counted(len(recipes), "was", "were")
        notes.append(f"CMYK and grey swatches have no set colour, so {some} left out, from {recipes[0]}.")
    table = Table.of(source.name, ["SAMPLE_NAME", "LAB_L", "LAB_A", "LAB_B"], rows, {})
    yield replace(table, standard_viewing=True, notes=tuple(notes))


def _swatches(source: Source) -> Iterator[tuple[str, bytes, tuple[float, ...]]]:
    """Each one's name, colour space and numbers, laid out as `formats.swatches` writes them."""
    data, start = source.data, 12
    (blocks,) = struct.unpack_from(">I", data, 8)
    for count in range(blocks):
        source.check_rows(count)
        kind, size = struct.unpack_from(">HI", data, start)
        block, start = data[start + 6 : start + 6 + size], start + 6 + size
        if kind == _COLOUR:
            end = 2 + 2 * int.from_bytes(block[:2])
            name, space = block[2:end].decode("utf-16-be", "replace").rstrip("\0"), block[end : end + 4]
            yield name, space, struct.unpack_from(f">{_NUMBERS[space]}f", block, end + 4)
