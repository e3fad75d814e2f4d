"""Reading TIFF: grey, palette, RGB, Lab and any set of inks, with alpha and spot channels, a band at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE

from inkcast.arrays import Array
from inkcast.errors import InputError
from inkcast.formats.images import photoshop
from inkcast.formats.images.picture import (
    MAX_PIXELS,
    ORIENTATION,
    ImageFile,
    Picture,
    check_size,
    damage_reported,
    stated_dpi,
)

MAX_CHANNELS, MAX_PAGES = 16, 1000
_TALLEST_SEGMENT = 1024  # rows; a TIFF compressed in larger pieces is decoded once, whole
_KEPT_BYTES = 128 * 2**20  # of decoded strips or tiles: a row of 512-pixel tiles across 65,536 pixels of CMYK
_CHANNELS = {"MINISWHITE": 1, "MINISBLACK": 1, "PALETTE": 1, "RGB": 3, "CIELAB": 3, "ICCLAB": 3}
_Decode = Callable[[bytes | None, int], Any]  # tifffile's, from the bytes and the number of a strip or tile


def tiff_pages(path: Path) -> Iterator[ImageFile]:
    with tifffile.TiffFile(path) as file:
        found = False
        for number, frame in enumerate(file.pages):
            if number == MAX_PAGES:
                raise InputError(f"This TIFF has over {MAX_PAGES:,} pages.", "Split it.", file=path)
            if not ((page := frame.aspage()).is_reduced or page.is_mask):
                found = True
                yield _image(path, page)
        if not found:  # a thumbnail is all that a raw file shows
            if not file.pages:
                raise ValueError("it holds no image")
            cure = "Export the full image as a TIFF of its own."
            raise InputError("The image in this file is only a preview.", cure, file=path)


def _image(path: Path, page: tifffile.TiffPage) -> ImageFile:
    kind, extras = _checked_kind(path, page), _extras(page)
    channels = page.samplesperpixel - len(extras)
    alpha_at = next((channels + at for at, extra in enumerate(extras) if extra != EXTRASAMPLE.UNSPECIFIED), None)
    spots_at = [at for at in range(channels, page.samplesperpixel) if at != alpha_at]
    palette = (np.asarray(page.colormap).T >> 8).astype(np.uint8) if kind == "PALETTE" else None
    facts = _facts(path, page, kind, channels, spots_at)
    decode = partial(page.decode, jpegtables=page.jpegtables)  # tifffile needs the file open to make its decoder

    def band(decode: _Decode, rows: slice) -> Picture:
        with damage_reported(path):
            stored = _stored_rows(path, page, decode, *rows.indices(page.imagelength)[:2])
            return picture(stored)

    def picture(stored: Array) -> Picture:
        samples = _full_scale(stored, page.bitspersample)
        pixels = samples[..., :channels] if palette is None else palette[stored[..., 0].astype(np.intp)]
        alpha = None if alpha_at is None else samples[..., alpha_at]
        if alpha is not None and EXTRASAMPLE.ASSOCALPHA in extras and not facts.lab:
            top = np.iinfo(pixels.dtype).max
            straight = pixels * (np.float32(top) / np.maximum(alpha, 1))[..., None]
            pixels = np.minimum(straight.round(), top).astype(pixels.dtype)
        if kind == "MINISWHITE" or (kind == "SEPARATED" and not facts.inks and channels == 1):
            pixels = ~pixels
        pixels = _version_4_lab(pixels, signed=kind == "CIELAB") if facts.lab else pixels
        return replace(facts, pixels=pixels, alpha=alpha, spots=samples[..., spots_at] if spots_at else None)

    header = picture(np.zeros((0, 0, page.samplesperpixel), page.dtype))
    orientation = int(page.tags.valueof(ORIENTATION, 1))
    if orientation == 1 and (page.is_final or (page.tilelength or page.rowsperstrip) <= _TALLEST_SEGMENT):
        return ImageFile(page.imagelength, page.imagewidth, header, lambda: partial(band, _remembering(decode, page)))
    memory = 2 * page.nbytes  # a piece may be the whole page, and is copied into place
    whole = partial(band, decode, slice(None))
    return ImageFile.whole(page.imagelength, page.imagewidth, header, whole, orientation, memory)


def _remembering(decode: _Decode, page: tifffile.TiffPage) -> _Decode:
    """A wide image's bands are lower than its strips or tiles, so the last two rows of those are kept decoded."""
    in_a_row = page.shaped[0] * -(-page.imagewidth // (page.tilewidth or page.imagewidth))
    each = page.nbytes * prod(page.chunks) // page.size
    return lru_cache(min(2 * in_a_row, _KEPT_BYTES // max(each, 1)))(decode)


def _extras(page: tifffile.TiffPage) -> list[int]:
    """What each channel after the colour is. OpenCV writes RGB with alpha, and does not declare the alpha."""
    undeclared = page.photometric == tifffile.PHOTOMETRIC.RGB and page.samplesperpixel == 4
    return list(page.extrasamples) or [EXTRASAMPLE.UNASSALPHA] * undeclared


def _checked_kind(path: Path, page: tifffile.TiffPage) -> str:
    """The photometric interpretation of a page that can be read."""
    check_size(page.imagewidth, page.imagelength, path)
    if page.tilewidth * page.tilelength * page.tiledepth > MAX_PIXELS:
        raise ValueError("its tiles are larger than any image")
    kind, channels = tifffile.PHOTOMETRIC(page.photometric).name, page.samplesperpixel - len(_extras(page))
    if kind == "YCBCR" and page.compression == tifffile.COMPRESSION.JPEG:
        kind = "RGB"  # the JPEG decoder converts it
    plain = page.sampleformat == 1 and page.bitspersample <= 16 and page.imagedepth == 1
    expected = max(channels, 1) if kind == "SEPARATED" else _CHANNELS.get(kind)
    if channels != expected or not plain or page.samplesperpixel > MAX_CHANNELS:
        problem = f"This TIFF holds {page.samplesperpixel} channels of {page.dtype} as {kind}."
        cure = (
            f"Save it as grey, RGB, Lab or inks, with up to {MAX_CHANNELS} channels of 8- or 16-bit unsigned integers."
        )
        raise InputError(problem, cure, file=path)
    return kind


def _facts(path: Path, page: tifffile.TiffPage, kind: str, channels: int, spots_at: list[int]) -> Picture:
    """All that is known of a page but its pixels."""
    scaled = "XResolution" in page.tags and page.resolutionunit != tifffile.RESUNIT.NONE
    dpi = stated_dpi(page.get_resolution(tifffile.RESUNIT.INCH) if scaled else None)
    profile = page.iccprofile if isinstance(page.iccprofile, bytes | None) else b""  # there, but unusable
    if profile:  # a page is in a cycle with its file, and would keep these megabytes until the next collection
        del page.tags["InterColorProfile"]
    resources = page.tags.valueof("ImageResources", b"") if spots_at else b""
    resources = photoshop.channel_resources(resources) if isinstance(resources, bytes) else b""

    names = [*str(page.tags.valueof("InkNames", "")).split("\0"), *[""] * MAX_CHANNELS]
    shown = [*[""] * channels, *photoshop.channel_names(resources), *[""] * MAX_CHANNELS]
    is_cmyk, is_plate = channels == 4 and page.tags.valueof("InkSet", 1) == 1, channels == 1 and not spots_at
    spots_come_last = spots_at == list(range(page.samplesperpixel - len(spots_at), page.samplesperpixel))
    return Picture(
        np.empty(0),
        profile=None if kind.endswith("LAB") else profile,
        dpi=dpi,
        source=str(path),
        inks=tuple(names[:channels]) if kind == "SEPARATED" and not (is_cmyk or is_plate) else (),
        lab=kind.endswith("LAB"),
        spot_names=tuple(names[at] or shown[at] for at in spots_at),
        spot_resources=resources if spots_come_last else b"",  # as they are written
        label=str(page.tags.valueof("PageName", names[0])),
        bilevel=page.bitspersample == 1,
    )


def _version_4_lab(pixels: Array, *, signed: bool) -> Array:
    """CIELab has signed a* and b*. With 16 bits, both kinds count those in 256ths, and ICCLab's L* ends at 0xFF00."""
    middle = 1 << 8 * pixels.itemsize - 1
    pixels = pixels ^ np.array([0, middle, middle], pixels.dtype) if signed else pixels
    if pixels.itemsize == 1:
        return pixels
    stretch = np.array([1 if signed else 257 / 256, 257 / 256, 257 / 256], np.float32)
    return np.asarray(np.minimum(np.rint(pixels * stretch), 0xFFFF), np.uint16)


def _stored_rows(path: Path, page: tifffile.TiffPage, decode: _Decode, start: int, stop: int) -> Array:
    """(rows, columns, samples), from only those strips or tiles that hold them."""
    planes, _, rows, columns, interleaved = page.shaped
    assert page.dtype is not None
    samples = np.zeros((planes, stop - start, columns, interleaved), page.dtype)
    with path.open("rb") as file:
        if page.is_final:  # a plain array on disk, however it is cut into strips
            for number, plane in enumerate(samples):
                file.seek(page.dataoffsets[0] + (number * rows + start) * plane[0].nbytes)
                if file.readinto(plane.data) < plane.nbytes:
                    raise EOFError("it is cut short")
            if not np.dtype(page.parent.byteorder + page.dtype.char).isnative:
                samples.byteswap(inplace=True)
        else:
            height = page.tilelength or page.rowsperstrip
            down, across = -(-rows // height), -(-columns // (page.tilewidth or columns))
            for index in (
                np.arange(planes * down * across)
                .reshape(planes, down, -1)[:, start // height : -(-stop // height)]
                .flat
            ):
                file.seek(page.dataoffsets[index])
                data = file.read(min(page.databytecounts[index], page.parent.filehandle.size)) or None
                segment, (plane, _, top, left, _), _ = decode(data, int(index))
                if segment is not None:
                    part = segment[0, max(start - top, 0) : stop - top, : columns - left]
                    samples[plane, max(top - start, 0) :, left:][: part.shape[0], : part.shape[1]] = part
    return samples[0] if planes == 1 else np.moveaxis(samples[..., 0], 0, -1)


def _full_scale(samples: Array, bits: int) -> Array:
    """Samples of 1 to 16 bits, stretched to fill 8 or 16."""
    if bits in (8, 16):
        return samples
    kind = np.uint8 if bits < 8 else np.uint16
    return np.linspace(0, np.iinfo(kind).max, 2**bits).round().astype(kind)[samples.astype(kind)]
