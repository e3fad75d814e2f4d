"""Which program wrote an image."""

from pathlib import Path

import tifffile
from PIL import PngImagePlugin


def tiff_software(path: Path) -> str:
    """Empty if the file does not say, or is damaged."""
    try:
        with tifffile.TiffFile(path) as image:
            return str(image.pages.first.software)
    except (ValueError, LookupError):
        return ""


def is_written_plate(path: Path) -> bool:
    """Whether this is a TIFF of one ink from Inkcast."""
    if tiff_software(path) != "Inkcast":
        return False
    with tifffile.TiffFile(path) as image:
        return "PageName" in image.pages.first.tags


def is_segmentation(path: Path) -> bool:
    """Whether these are Inkcast's labels or its overlay. Its mark alone will not do: simulated micrographs bear it."""
    try:
        with PngImagePlugin.PngImageFile(path) as image:
            overlay = "overlay" in f"{image.info.get('Title')} {path.stem}".casefold()  # early ones have no title
            return image.info.get("Software") == "Inkcast" and (overlay or image.mode != "RGB")
    except (OSError, SyntaxError, ValueError):
        return False
