"""A chart's pages: patches, spacers, labels and instructions."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkcast.arrays import Array
from inkcast.charts.layout import BAND_MARGIN, BAND_TITLE, LABEL, MARGIN, PageLayout
from inkcast.formats.icc import plain_letters
from inkcast.formats.images import PER_MM, Drawing
from inkcast.models import PrinterModel

_font = lru_cache(32)(ImageFont.load_default)  # a page has hundreds of labels in a few sizes


def draw_page(
    layout: PageLayout,
    page: int,
    slots: Array,
    printer: PrinterModel,
    spacer: Array,
    ink: Array,
    heading: Sequence[str],
) -> Drawing:
    """`slots` holds the device values of every place on the chart; `printer` says roughly how they will look.

    Spacers are printed in `spacer`, and lettering in `ink`. The `heading` is a title and two lines of instructions;
    a band has room for the title alone.
    """
    device, strips = printer.device, layout.pages[page]
    values = slots.reshape(layout.strips, layout.steps, -1)[strips.start : strips.stop]
    corners = np.array([[layout.corner(strip, step) for step in range(layout.steps + 1)] for strip in strips])
    (width, height), gap, run_up = layout.patch, layout.instrument.spacer, layout.instrument.run_up[0]
    patches = np.concatenate([corners, corners + layout.patch], axis=-1)[:, :-1]
    spacers = np.concatenate([corners - [0, gap], corners + np.array([width, 0])], axis=-1)

    # A spacer is bare or inked, whichever differs more from the nearer of its neighbours. Paper lies past each end.
    paper, bold = printer.lab(np.array([device.paper, spacer]))[:, 0]
    lightness = np.pad(printer.lab(values)[..., 0], [(0, 0), (1, 1)], constant_values=paper)
    neighbours = np.array([lightness[:, :-1], lightness[:, 1:]])
    inked = np.abs(neighbours - bold).min(axis=0) > np.abs(neighbours - paper).min(axis=0)
    boxes = np.concatenate([patches.reshape(-1, 4), spacers[inked]])
    colours = np.concatenate([values.reshape(-1, len(device)), np.tile(spacer, (inked.sum(), 1))])

    size = round(layout.page[0] * PER_MM), round(layout.page[1] * PER_MM)
    lettering = Image.new("1", size)
    if layout.is_band:
        side = Image.new("1", (size[1], round(BAND_TITLE * PER_MM)))
        write_text(side, heading[0], (LABEL + run_up, 0.8), 2.8, layout.page[1] - LABEL - 2 * run_up, "la")
        lettering.paste(side.rotate(90, expand=True), (size[0] - round((BAND_TITLE + BAND_MARGIN) * PER_MM), 0))
    else:
        room = layout.page[0] - 2 * MARGIN
        write_text(
            lettering, f"{heading[0]}, page {page + 1} of {len(layout.pages)}", (MARGIN, MARGIN), 4.5, room, "la"
        )
        for line, instruction in enumerate(heading[1:]):
            write_text(lettering, instruction, (MARGIN, MARGIN + 6.5 + 4 * line), 3, room, "la")
    for strip, (left, top) in zip(strips, corners[:, 0], strict=True):
        write_text(
            lettering, layout.strip_name(strip), (left + width / 2, top - gap - run_up), LABEL - 1, width - 1, "md"
        )
    for left, top, step in ((*at, step) for bank in corners[:: layout.across] for step, at in enumerate(bank[:-1])):
        write_text(lettering, layout.step_name(step), (left - 1.5, top + height / 2), 2.6, 4, "rm")

    return Drawing(device, size, np.rint(boxes * PER_MM).astype(int), colours, lettering.tobytes(), ink)


def write_text(image: Image.Image, text: str, at: tuple[float, float], tall: float, widest: float, anchor: str) -> None:
    """Lengths are in millimetres. Text that would be wider than `widest` is set smaller."""
    text = plain_letters(" ".join(text.split())).decode()  # the built-in font has little else
    natural = _font(tall * PER_MM).getlength(text) / PER_MM
    font = _font(max(tall * PER_MM * min(widest / natural, 1), 4))
    ImageDraw.Draw(image).text((at[0] * PER_MM, at[1] * PER_MM), text, fill=1, font=font, anchor=anchor)
