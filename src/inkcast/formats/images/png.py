"""PNG images."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

from inkcast.arrays import Array
from inkcast.errors import InputError
from inkcast.formats.images.colour_codes import SRGB_CHROMATICITIES, coded_profile, gamma_profile
from inkcast.formats.images.picture import ORIENTATION, ImageFile, Picture, check_size, pillow_limit, stated_dpi

_SRGB_GAMMA = 1 / 2.2
_CODES = re.compile(rb"\0\0\0\x04cICP(.)(.)", re.DOTALL)  # primaries and tone curve, which Pillow does not show
_CHUNK_BYTES = 64 * 2**20  # unpacked. A profile with tables, or Photoshop's history, passes Pillow's 1 MB
_DEPTH_AT, _IN_COLOUR = 24, 2  # the file's bits for each sample, and a bit of the byte after that


def png_pages(path: Path) -> Iterator[ImageFile]:
    # Pillow reads the header, but would cut 16-bit colour to 8 bits.
    with (
        path.open("rb") as file,
        pillow_limit(PngImagePlugin, "MAX_TEXT_CHUNK", _CHUNK_BYTES),
        PngImagePlugin.PngImageFile(file) as image,
    ):
        check_size(*image.size, path)
        exif, length = Image.Exif(), file.tell()
        exif.load(image.info.get("exif", b""))
        file.seek(0)
        chunks = file.read(length)
    depth, kind = chunks[_DEPTH_AT : _DEPTH_AT + 2]
    channels = 3 if kind & _IN_COLOUR else 1
    profile = image.info.get("icc_profile") or _stated_profile(chunks, image.info, channels, path)
    nothing = np.empty((0, 0, channels), np.uint16 if depth == 16 else np.uint8)
    header = Picture(nothing, None, profile, stated_dpi(image.info.get("dpi")), str(path))

    def decode() -> Picture:
        return header.with_samples(imagecodecs.png_decode(path.read_bytes()))

    per_pixel = (channels + image.has_transparency_data) * nothing.itemsize
    memory = per_pixel * image.width * image.height + path.stat().st_size
    yield ImageFile.whole(image.height, image.width, header, decode, exif.get(ORIENTATION, 1), memory)
    if image.is_animated:
        raise InputError("This PNG is an animation.", "Save the frame that you want as an image.", file=path)


def png_bytes(pixels: Array, palette: Array | None = None, title: str = "") -> bytes:
    """8-bit grey or RGB as a PNG file; with a `palette`, (colours, 3) in 0–255, the pixels are indices into it."""
    image, file = Image.fromarray(pixels), io.BytesIO()
    if palette is not None:
        image.putpalette(palette.astype(np.uint8).tobytes())
    (facts := PngImagePlugin.PngInfo()).add_text("Software", "Inkcast")  # so that a later run may replace it
    if title:
        facts.add_text("Title", title)
    image.save(file, "PNG", bits=8, compress_level=2, pnginfo=facts)
    return file.getvalue()


def _stated_profile(chunks: bytes, facts: dict[Any, Any], channels: int, path: Path) -> bytes | None:
    """By cICP, which overrules the rest; or by gAMA and cHRM, unless they are the rough terms that stand for sRGB."""
    if codes := _CODES.search(chunks):
        return coded_profile(ord(codes[1]), ord(codes[2]), channels, path)
    gamma, chromaticities = facts.get("gamma", _SRGB_GAMMA), facts.get("chromaticity", SRGB_CHROMATICITIES)
    if "srgb" in facts or np.allclose([gamma, *chromaticities], [_SRGB_GAMMA, *SRGB_CHROMATICITIES], atol=0.005):
        return None
    return gamma_profile(1 / gamma, chromaticities, channels)
