"""BMP, WebP and AVIF images, which Pillow decodes to 8 bits."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from inkcast.errors import InputError
from inkcast.formats.images.colour_codes import coded_profile, refuse_hdr
from inkcast.formats.images.picture import ORIENTATION, ImageFile, Picture, check_size, pillow_limit, stated_dpi

_CODES = re.compile(rb"\0\0\0\x13colrnclx\0(.)\0(.)", re.DOTALL)  # an AVIF's primaries and curve, which Pillow hides
_BYTES_A_PIXEL = 13  # measured, at the peak of decoding
_BMP_HEADER, _BMP_COLOUR = 14, struct.Struct("<I52x4s52x2I")  # BITMAPV5HEADER: size, colour space, profile's place


def pillow_pages(path: Path) -> Iterator[ImageFile]:
    with _open(path) as image:
        check_size(*image.size, path)
        if getattr(image, "is_animated", False):
            raise InputError("This image is an animation.", "Save the frame that you want as an image.", file=path)
        profile, orientation = image.info.get("icc_profile"), image.getexif().get(ORIENTATION, 1)
    mode = {"1": "L", "P": "RGB"}.get(image.mode, image.mode)
    nothing = np.empty((0, 0, channels := len(mode.removesuffix("A"))), np.uint8)
    if image.format == "AVIF":
        profile = _avif_profile(path, profile, channels)
    if image.format == "BMP":
        profile = _bmp_profile(path)
    header = Picture(nothing, None, profile, stated_dpi(image.info.get("dpi")), str(path))

    def decode() -> Picture:
        with _open(path) as image:
            return header.with_samples(np.asarray(image if image.mode == mode else image.convert(mode)))

    memory = _BYTES_A_PIXEL * image.width * image.height
    yield ImageFile.whole(image.height, image.width, header, decode, orientation, memory)


@contextmanager
def _open(path: Path) -> Iterator[Image.Image]:
    """The limit stays lifted, because the AVIF decoder goes by it too, and would stop at 45 megapixels."""
    with pillow_limit(Image, "MAX_IMAGE_PIXELS", None), Image.open(path, formats=("BMP", "WEBP", "AVIF")) as image:
        yield image


def _bmp_profile(path: Path) -> bytes | None:
    """Pillow passes over it."""
    with path.open("rb") as file:
        file.seek(_BMP_HEADER)
        size, space, start, length = _BMP_COLOUR.unpack(file.read(_BMP_COLOUR.size).ljust(_BMP_COLOUR.size))
        file.seek(_BMP_HEADER + start)
        return file.read(length) if size >= _BMP_COLOUR.size and space[::-1] == b"MBED" else None


def _avif_profile(path: Path, embedded: bytes | None, channels: int) -> bytes | None:
    """A thumbnail or a gain map has codes of its own, so all must agree. With none, only the video stream knows."""
    codes = {(ord(primaries), ord(curve)) for primaries, curve in _CODES.findall(path.read_bytes())}
    for _, curve in codes:
        refuse_hdr(curve, path)
    if embedded:
        return embedded
    profiles = [coded_profile(*pair, channels, path) for pair in codes]
    if not profiles or (len(profiles) > 1 and any(profiles)):
        problem = "This AVIF has no profile, and does not name one colour space."
        raise InputError(problem, "Export it as sRGB, or as a TIFF with its profile.", file=path)
    return profiles[0]
