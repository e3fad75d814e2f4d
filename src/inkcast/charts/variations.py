"""Pages of variations around recipes, to print and hold beside a sample. Lengths are in millimetres."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from inkcast.arrays import Array
from inkcast.charts.layout import HEADING, MARGIN
from inkcast.charts.pages import write_text
from inkcast.charts.paper import page_size
from inkcast.colorimetry import lab_to_srgb
from inkcast.errors import InputError
from inkcast.formats import StrPath, replacing, together, write_file
from inkcast.formats.images import PER_MM, Drawing, pdf_bytes, write_tiff
from inkcast.formats.measurements import customary_scale
from inkcast.models import PrinterModel
from inkcast.results import Facts, plain

_BLOCKS = ("Lighter", "As light as the match", "Darker")
_TITLE, _LABEL, _GAP = 5.0, 4.0, 2.0  # above a block, below a patch, and between patches
_SMALLEST, _LARGEST = (140.0, 200.0), (210.0, 297.0)  # to fit the labels; and what the hand can hold beside a sample


@dataclass(frozen=True, eq=False, repr=False)
class Variations:
    """A page for each colour."""

    printer: PrinterModel
    names: list[str]
    values: Array  # (colours, 3, 5, 5, channels), by lightness, row and column; NaN for what cannot be printed
    step: float  # ΔE00
    lettering: Array  # the device values that text is printed in

    def save(self, path: StrPath, page: str = "A4") -> list[Path]:
        """As one PDF, or as a TIFF for each colour, numbered if there are several."""
        path, (width, height) = Path(path), page_size(page)
        if width < _SMALLEST[0] or (height or np.inf) < _SMALLEST[1]:
            raise InputError("The variations do not fit on this page.", "Use a `page` of A5 or more, upright.")
        drawings = (self._drawing(colour, width, height or _LARGEST[1]) for colour in range(len(self.names)))
        if path.suffix.lower() == ".pdf":
            solids = self.printer.lab(self.printer.device.solids)
            write_file(path, pdf_bytes(drawings, lab_to_srgb(solids)))
            return [path]
        if path.suffix.lower() not in (".tif", ".tiff"):
            raise InputError("Variations are written as PDF or TIFF.", "End the name in .pdf or .tif.", file=path)
        numbered = [path.with_stem(f"{path.stem}-{number:02}") for number in range(1, len(self.names) + 1)]
        paths = numbered if len(numbered) > 1 else [path]
        with together():
            for each, drawing in zip(paths, drawings, strict=True):
                with replacing(each) as scratch:
                    write_tiff(scratch, drawing)
        return paths

    def _drawing(self, colour: int, width: float, height: float) -> Drawing:
        device, values = self.printer.device, self.values[colour]
        size = round(width * PER_MM), round(height * PER_MM)
        letters, (blocks, rows, columns) = Image.new("1", size), values.shape[:3]
        room = np.minimum((width, height), _LARGEST) - 2 * MARGIN
        across, tall = (room[0] + _GAP) / columns, (room[1] - HEADING) / blocks
        down = (tall - _TITLE) / rows
        # The number tells apart names in alphabets that the font lacks.
        write_text(letters, f"{colour + 1}. Variations of {self.names[colour]}", (MARGIN, MARGIN), 4.5, room[0], "la")
        legend = f"Steps of {self.step:g} dE00: redder to the right, yellower upwards. The match is marked with stars."
        inks = f"Print with colour management off. Numbers are {' / '.join(device.channels)}."
        for line, text in enumerate((legend, inks)):
            write_text(letters, text, (MARGIN, MARGIN + 6.5 + 4 * line), 3, room[0], "la")
        for block, title in enumerate(_BLOCKS):
            write_text(letters, title, (MARGIN, MARGIN + HEADING + block * tall + 0.5), 3.4, room[0], "la")

        printable, boxes = ~np.isnan(values[..., 0]), []
        for block, row, column in np.argwhere(printable):
            left, top = MARGIN + column * across, MARGIN + HEADING + block * tall + _TITLE + row * down
            boxes.append([left, top, left + across - _GAP, top + down - _LABEL])
            label = " / ".join(f"{value:.4g}" for value in values[block, row, column] * customary_scale(device))
            if (block, row, column) == (blocks // 2, rows // 2, columns // 2):
                label = f"** {label} **"
            write_text(
                letters, label, (left + (across - _GAP) / 2, top + down - _LABEL + 0.3), 2.6, across - _GAP, "ma"
            )
        pixels = np.rint(np.array(boxes) * PER_MM).astype(int)
        return Drawing(device, size, pixels, values[printable], letters.tobytes(), self.lettering)

    def to_dict(self) -> Facts:
        return plain(pages=len(self.names), step=self.step, patches=np.isfinite(self.values[..., 0]).sum())

    def __repr__(self) -> str:
        return f"<Variations: {len(self.names)} colours, in steps of {self.step:g} ΔE00>"
