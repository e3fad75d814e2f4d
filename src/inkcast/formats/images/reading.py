"""Opening an image of any format. Each format's library is loaded only when a file needs it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inkcast.errors import InputError
from inkcast.formats import images
from inkcast.formats.images.picture import ImageFile, Picture, damage_reported
from inkcast.formats.output import StrPath

IMAGE_FORMATS = "TIFF, PNG, JPEG, BMP, WebP or AVIF"
IMAGE_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".webp", ".avif")
_READERS = {  # by how a file begins
    rb"II[*+]\0|MM\0[*+]": "tiff_pages",  # in full, since Olympus's and Panasonic's raw files begin alike
    rb"\x89PNG": "png_pages",
    rb"\xff\xd8\xff": "jpeg_pages",
    rb"BM.{13}\0\0\0|RIFF....WEBP|....ftyp(....)*avi[fs]": "pillow_pages",
}
_HEIC = rb"....ftyp(....)*he[iv][cx]"


def read_image(path: StrPath) -> Picture:
    """The first image of a file, whatever its name ends in. Palettes are expanded and rotation tags applied."""
    first = next(pages := open_pages(path))
    second = None
    with suppress(InputError):  # a page that cannot be read is not like the first
        second = next(pages, None) if first.header.space == "GRAY" else None
    if second and (second.header.space, second.rows, second.columns) == ("GRAY", first.rows, first.columns):
        cure = "Save it as one image: in ImageJ, with Image > Type > RGB Color, or as a single slice."
        raise InputError("This TIFF is a stack of grey channels or slices.", cure, file=path)
    return first.opened()(slice(None))


def open_pages(path: StrPath) -> Iterator[ImageFile]:
    """Each full image in a file; previews and masks are passed over. There is at least one."""
    with Path(path).open("rb") as file:
        start = file.read(32)
    reader = next((reader for magic, reader in _READERS.items() if re.match(magic, start, re.DOTALL)), None)
    if reader is None and re.match(_HEIC, start, re.DOTALL):
        cure = "Export it from your photo program as a JPEG or a TIFF, with its profile."
        raise InputError("This is a HEIC image, which Inkcast cannot read.", cure, file=path)
    if reader is None:
        raise InputError(f"This is not a {IMAGE_FORMATS} image.", "Save it as one of those.", file=path)
    with damage_reported(path):
        yield from getattr(images, reader)(Path(path))
