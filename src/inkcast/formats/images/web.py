"""WebP and AVIF images, which Pillow decodes to 8 bits."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from inkcast.errors import InputError
from inkcast.formats.images.picture import (
    ORIENTATION,
    ImageFile,
    Picture,
    check_size,
    pillow_limit,
    refuse_hdr,
)

# An AVIF's colr boxes, which Pillow does not show, number primaries and tone curves as ITU-T H.273 does.
_CODES = re.compile(rb"\0\0\0\x13colrnclx\0(.)\0(.)", re.DOTALL)
_SRGB_PRIMARIES, _SRGB_CURVES = (1, 2), (1, 2, 6, 13)  # 2 is unspecified, and video's curves are taken as sRGB's
_BYTES_A_PIXEL = 13  # measured, at the peak of decoding


def web_pages(path: Path) -> Iterator[ImageFile]:
    with _open(path) as image:
        check_size(*image.size, path)
        if getattr(image, "is_animated", False):
            raise InputError("This image is an animation.", "Save the frame that you want as an image.", file=path)
        profile, orientation = image.info.get("icc_profile"), image.getexif().get(ORIENTATION, 1)
    if image.format == "AVIF":
        _check_codes(path, bool(profile))
    channels = len(image.mode.removesuffix("A"))
    header = Picture(np.empty((0, 0, channels), np.uint8), None, profile, None, str(path))

    def decode() -> Picture:
        with _open(path) as image:
            return header.with_samples(np.asarray(image))

    memory = _BYTES_A_PIXEL * image.width * image.height
    yield ImageFile.whole(image.height, image.width, header, decode, orientation, memory)


@contextmanager
def _open(path: Path) -> Iterator[Image.Image]:
    """The limit stays lifted, because the AVIF decoder goes by it too, and would stop at 45 megapixels."""
    with pillow_limit(Image, "MAX_IMAGE_PIXELS", None), Image.open(path, formats=("WEBP", "AVIF")) as image:
        yield image


def _check_codes(path: Path, has_profile: bool) -> None:
    """A thumbnail or a gain map has codes of its own, so all must agree. With none, only the video stream knows."""
    codes = [(ord(primaries), ord(curve)) for primaries, curve in _CODES.findall(path.read_bytes())]
    for _, curve in codes:
        refuse_hdr(curve, "AVIF", path)
    is_srgb = codes and all(primaries in _SRGB_PRIMARIES and curve in _SRGB_CURVES for primaries, curve in codes)
    if not (has_profile or is_srgb):
        problem = "This AVIF has no profile, and is not marked as sRGB."
        raise InputError(problem, "Export it as sRGB, or as a TIFF with its profile.", file=path)
