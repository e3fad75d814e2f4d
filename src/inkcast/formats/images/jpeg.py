"""JPEG images. Further pictures in a camera's file are its previews, depth maps and gain maps, and are passed over."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin

from inkcast.arrays import Array
from inkcast.errors import InputError
from inkcast.formats.images.picture import ORIENTATION, ImageFile, Picture, check_size, pillow_limit, stated_dpi

_END = b"\xff\xd9"
_PROGRESSIVE_BYTES = 920_000_000  # keeps a conversion near 1 GB, and admits the 102 megapixels of medium format
_SPACES = {"L": "GRAYSCALE", "RGB": "RGB", "CMYK": "CMYK"}


def jpeg_pages(path: Path) -> Iterator[ImageFile]:
    # Pillow reads the header, but would hold RGB in four bytes a pixel, and then copy it.
    with (
        path.open("rb") as file,
        pillow_limit(Image, "MAX_IMAGE_PIXELS", None),
        JpegImagePlugin.JpegImageFile(file) as image,
    ):
        scan = file.tell()
        check_size(*image.size, path)
        per_pixel = _progressive_bytes(image, path) if image.info.get("progressive") else len(image.layer)
        exif, profile = image.getexif(), image.info.get("icc_profile")
        if not profile and image.mode == "RGB" and _marked_adobe_rgb(exif):
            profile = imagecodecs.cms_profile("adobergb")
    # Pillow makes up 72 dpi for Exif that states none.
    stated = image.info.get("jfif_unit") or ExifTags.Base.XResolution in exif
    nothing = np.empty((0, 0, len(image.getbands())), np.uint8)
    header = Picture(nothing, None, profile, stated_dpi(image.info.get("dpi") if stated else None), str(path))

    def decode() -> Picture:
        data = path.read_bytes()
        if data.find(_END, scan) < 0:  # the decoder would make up the rest
            raise EOFError("it is cut short")
        pixels = np.atleast_3d(imagecodecs.jpeg8_decode(data, outcolorspace=_SPACES[image.mode]))
        # Four channels are stored as Adobe began it, with the paper at 255.
        return replace(header, pixels=np.invert(pixels, out=pixels) if image.mode == "CMYK" else pixels)

    memory = round(per_pixel * image.width * image.height) + path.stat().st_size
    yield ImageFile.whole(image.height, image.width, header, decode, exif.get(ORIENTATION, 1), memory)


def _marked_adobe_rgb(exif: Image.Exif) -> bool:
    """A camera embeds no profile. Most mark the file as uncalibrated and as a DCF option file, and some as space 2."""
    space = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace)
    return space == 2 or (space == 0xFFFF and exif.get_ifd(ExifTags.IFD.Interop).get(1) == "R03")


def _progressive_bytes(image: JpegImagePlugin.JpegImageFile, path: Path) -> float:
    """A pixel's. Beside the pixels, the decoder must hold two bytes for every stored sample until the last scan."""
    samples = [across * down for _, across, down, _ in image.layer]
    per_pixel: float = len(samples) + 2 * sum(samples) / max(*samples, 1)
    if image.width * image.height > (most := _PROGRESSIVE_BYTES / per_pixel):
        problem = (
            f"This progressive JPEG has {image.width} × {image.height} pixels, and would need over 1 GB of memory."
        )
        cure = f"Save it as a TIFF or a baseline JPEG, or with at most {most // 10**6:.0f} megapixels."
        raise InputError(problem, cure, file=path)
    return per_pixel


def jpeg_bytes(pixels: Array) -> bytes:
    """8-bit grey or sRGB for a screen, with colour at every pixel."""
    return bytes(imagecodecs.jpeg8_encode(np.ascontiguousarray(pixels), 95, subsampling="444"))
