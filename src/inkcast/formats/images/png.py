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
from inkcast.colorimetry import srgb_decode
from inkcast.errors import InputError
from inkcast.formats.images.picture import (
    ORIENTATION,
    ImageFile,
    Picture,
    check_size,
    pillow_limit,
    refuse_hdr,
    stated_dpi,
)

_SRGB = (1 / 2.2, 0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)  # gamma; x and y of white, red, green, blue
# The cICP chunk numbers primaries and tone curves as ITU-T H.273 does. The wide primaries are BT.2020 and Display P3.
_CODES = re.compile(rb"\0\0\0\x04cICP(..)", re.DOTALL)
_WIDE = {9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046), 12: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)}
_LINEAR = 8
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
    embedded = image.info.get("icc_profile")
    profile = embedded or _coded_profile(chunks, channels, path) or _described_profile(image.info, channels)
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


def _coded_profile(chunks: bytes, channels: int, path: Path) -> bytes | None:
    """What the cICP chunk names, if that is not close to sRGB. Video's tone curves are taken as sRGB's."""
    primaries, curve = found[1] if (found := _CODES.search(chunks)) else (0, 0)
    refuse_hdr(curve, "PNG", path)
    if channels == 1:  # grey has no primaries
        return _described_profile({"gamma": 1}, channels) if curve == _LINEAR else None
    if primaries not in _WIDE and curve != _LINEAR:
        return None
    steps = np.linspace(0, 1, 1024)
    light = np.asarray(steps if curve == _LINEAR else srgb_decode(steps), np.float32)
    corners = _WIDE.get(primaries, _SRGB[3:])
    return imagecodecs.cms_profile("rgb", whitepoint=_SRGB[1:3], primaries=corners, transferfunction=light)


def _described_profile(facts: dict[Any, Any], channels: int) -> bytes | None:
    """What the gAMA and cHRM chunks describe, unless that is sRGB, which many programs put in these rough terms."""
    stated = [facts.get("gamma", _SRGB[0]), *facts.get("chromaticity", _SRGB[1:])]
    if "srgb" in facts or np.allclose(stated, _SRGB, atol=0.005):
        return None
    space, primaries = ("rgb", stated[3:]) if channels == 3 else ("gray", None)
    return imagecodecs.cms_profile(space, gamma=1 / stated[0], whitepoint=stated[1:3], primaries=primaries)
