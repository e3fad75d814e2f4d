"""Writing device values as TIFF, a band of rows at a time.

The directory is written here because tifffile takes a separated image to have exactly four inks.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np

from inkcast.arrays import Array
from inkcast.device import Device
from inkcast.formats.icc import plain_letters

STRIP_ROWS = 16  # every band but the last holds a multiple of this
SPOT, MULTIPLIED_ALPHA = 0, 1  # kinds of extra sample
_CLASSIC_BYTES = 2**32 - 2**24  # a file that ends later needs BigTIFF's offsets
_BYTE, _ASCII, _SHORT, _LONG, _RATIONAL, _UNDEFINED, _LONG8 = 1, 2, 3, 4, 5, 7, 16
_NUMBER = {_SHORT: "H", _LONG: "I", _RATIONAL: "I", _LONG8: "Q"}

Tags = dict[int, tuple[int, bytes | list[int]]]


@dataclass(frozen=True)
class TiffPage:
    """What a page's samples mean. A single channel is grey: the caller gives it with the paper at its highest."""

    space: str  # as in `Device.space`
    channels: tuple[str, ...]
    dpi: tuple[float, float] | None
    profile: bytes = b""
    extras: tuple[int, ...] = ()  # the kind of each sample that follows the channels
    spot_resources: bytes = b""  # Photoshop's
    compress: bool = False


class TiffPages:
    """A file being written. Directories wait for the end, when it is known whether they need BigTIFF's offsets."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._pages: list[tuple[TiffPage, list[tuple[int, ...]], list[int]]] = []  # with bands' shapes, strips' sizes
        self._last_strip = b"", b""  # plain and deflated
        file.write(bytes(16))

    def begin(self, page: TiffPage) -> None:
        self._pages.append((page, [], []))

    def write(self, band: Array) -> None:
        """The next (rows, columns, samples) of uint8 or uint16."""
        page, shapes, sizes = self._pages[-1]
        band = np.ascontiguousarray(band, band.dtype.newbyteorder("<"))
        shapes.append((*band.shape, 8 * band.itemsize))
        for top in range(0, len(band), STRIP_ROWS):  # Linux takes a whole band up to three times more slowly
            strip = band[top : top + STRIP_ROWS]
            sizes.append(self._file.write(self._deflated(strip) if page.compress else strip.data))

    def _deflated(self, strip: Array) -> bytes:
        """Most strips of a chart are the same as the one above."""
        if (plain := strip.tobytes()) != self._last_strip[0]:
            self._last_strip = plain, bytes(imagecodecs.deflate_encode(plain, level=1))
        return self._last_strip[1]

    def finish(self) -> None:
        file, start = self._file, 16
        file.write(bytes(file.tell() % 2))
        end = file.tell()
        big = end + sum(len(page.profile) for page, _, _ in self._pages) > _CLASSIC_BYTES
        for number, (page, shapes, sizes) in enumerate(self._pages, 1):
            _, columns, samples, bits = shapes[0]
            tags: Tags = {
                256: (_LONG, [columns]),
                257: (_LONG, [sum(shape[0] for shape in shapes)]),
                258: (_SHORT, [bits] * samples),
                259: (_SHORT, [8 if page.compress else 1]),
                273: (_LONG8 if big else _LONG, np.cumsum([start, *sizes[:-1]]).tolist()),
                277: (_SHORT, [samples]),
                278: (_LONG, [STRIP_ROWS]),
                279: (_LONG, sizes),
                284: (_SHORT, [1]),  # interleaved
                305: (_ASCII, b"Inkcast\0"),
            }
            tags |= _colour_tags(page) | _resolution_tags(page.dpi)
            tags |= {338: (_SHORT, list(page.extras))} if page.extras else {}
            tags |= {34377: (_BYTE, page.spot_resources)} if page.spot_resources else {}
            tags |= {34675: (_UNDEFINED, page.profile)} if page.profile else {}
            file.write(_directory(tags, file.tell(), big, last=number == len(self._pages)))
            start += sum(sizes)
        file.seek(0)
        file.write(struct.pack("<2s3HQ", b"II", 43, 8, 0, end) if big else struct.pack("<2sHI", b"II", 42, end))


@contextmanager
def tiff_pages_writer(path: Path) -> Iterator[TiffPages]:
    with path.open("wb") as file:
        yield (pages := TiffPages(file))
        pages.finish()


@contextmanager
def tiff_writer(
    path: Path, device: Device, *, dpi: tuple[float, float] | None, profile: bytes = b"", compress: bool = False
) -> Iterator[Callable[[Array], None]]:
    """For a file of one page: a function that takes its next band."""
    with tiff_pages_writer(path) as pages:
        pages.begin(TiffPage(device.space, device.channels, dpi, profile, compress=compress))
        yield pages.write


def _colour_tags(page: TiffPage) -> Tags:
    names = b"".join(plain_letters(name).replace(b"\0", b" ") + b"\0" for name in page.channels)
    if page.space == "GRAY":
        return {262: (_SHORT, [1]), 285: (_ASCII, names)}  # the page is named after its ink
    if page.space == "RGB":
        return {262: (_SHORT, [2])}
    if page.space == "CMYK":
        return {262: (_SHORT, [5]), 332: (_SHORT, [1])}
    return {262: (_SHORT, [5]), 332: (_SHORT, [2]), 333: (_ASCII, names), 334: (_SHORT, [len(page.channels)])}


def _resolution_tags(dpi: tuple[float, float] | None) -> Tags:
    across, down = (Fraction(one).limit_denominator(max(int(2**31 / max(one, 2**11)), 1)) for one in dpi or (1, 1))
    return {
        282: (_RATIONAL, list(across.as_integer_ratio())),
        283: (_RATIONAL, list(down.as_integer_ratio())),
        296: (_SHORT, [2 if dpi else 1]),  # inches, or no stated size
    }


def _directory(tags: Tags, at: int, big: bool, last: bool) -> bytes:
    """The image file directory, followed by the values that do not fit in its entries. The next follows."""
    word, width = ("Q", 8) if big else ("I", 4)
    entries, values = [struct.pack("<Q" if big else "<H", len(tags))], bytearray()
    values_at = at + len(entries[0]) + len(tags) * (4 + 2 * width) + width
    for tag, (kind, content) in sorted(tags.items()):
        data = content if isinstance(content, bytes) else struct.pack(f"<{len(content)}{_NUMBER[kind]}", *content)
        field = data if len(data) <= width else struct.pack(f"<{word}", values_at + len(values))
        if len(data) > width:
            values += data + bytes(len(data) % 2)
        entries.append(struct.pack(f"<HH{word}{width}s", tag, kind, 1 if kind == _RATIONAL else len(content), field))
    return b"".join([*entries, struct.pack(f"<{word}", 0 if last else values_at + len(values)), values])
