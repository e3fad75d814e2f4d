"""A chart that is laid out: its pages, and the files for reading software."""

import zlib
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inkcast.arrays import Array, in_parallel
from inkcast.charts import argyll
from inkcast.charts.folder import page_names, replacing_chart
from inkcast.charts.layout import PageLayout
from inkcast.charts.pages import draw_page
from inkcast.charts.pxf import pxf_text, takes_pxf
from inkcast.colorimetry import lab_to_srgb
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.formats import StrPath, cal_text, replacing, write_file
from inkcast.formats.images import Drawing, pdf_bytes, write_tiff
from inkcast.formats.measurements import writing
from inkcast.measurements import Patches
from inkcast.models import PrinterModel
from inkcast.results import Facts, plain


@dataclass(frozen=True, eq=False, repr=False)
class Chart:
    patches: Patches  # ids, device values and places, in the order that the files list them
    layout: PageLayout
    slots: Array  # the slot of each patch, then of the bare ones that fill the strips
    appearance: PrinterModel  # the earlier model, or a guess
    solids: Array  # (inks, inks): the most of each ink alone that marks and lettering may use
    recognisable: bool  # whether reading software can tell the strips apart by their expected colours
    expected_error: float | None = None  # mean ΔE00 of a model made from it, if that chose its size

    @property
    def device(self) -> Device:
        return self.appearance.device

    @property
    def curves(self) -> Curves | None:
        """The pages hold the values after these, and the files the values before."""
        return self.patches.curves

    @property
    def number(self) -> int:
        """Printed on every page and written in the .ti2, so that a print is not read with another chart's file."""
        sent = self.curves(self.patches.values) if self.curves else self.patches.values
        return zlib.crc32(sent.round(5).tobytes() + self.slots.tobytes() + repr(self.layout).encode()) % 9000 + 1000

    @property
    def for_i1profiler(self) -> list[str]:
        """The files that i1Profiler can load. It draws its own pages, which would lack the curves."""
        if self.curves or not takes_pxf(self.device):
            return []
        return ["chart.pxf", *["chart.txt"] * (self.device.space in ("RGB", "CMYK"))]

    def save(self, folder: StrPath) -> list[Path]:
        """Write the pages and the files for reading software. An earlier chart in the folder is replaced."""
        folder, patches = Path(folder), self.patches
        padded = np.concatenate([patches.values, np.tile(self.device.paper, (len(self.slots) - len(patches), 1))])
        texts, pages = self._texts(padded), page_names(len(self.layout.pages))
        names = ["chart.pdf", *pages, *texts]
        with replacing_chart(folder, names):
            for name, text in texts.items():
                write_file(folder / name, text)
            drawings = self._drawings(padded[np.argsort(self.slots)])
            solids = self.appearance.lab(self.device.solids)
            write_file(folder / "chart.pdf", pdf_bytes(drawings, lab_to_srgb(solids)))
            with ExitStack() as outputs:
                scratch = [outputs.enter_context(replacing(folder / name)) for name in pages]
                in_parallel(lambda page: write_tiff(scratch[page], drawings[page]), range(len(pages)))
        return [folder / name for name in names]

    def to_dict(self) -> Facts:
        limit = self.patches.ink_limit
        return plain(
            patches=len(self.patches),
            pages=len(self.layout.pages),
            page_size=self.layout.page,
            channels=self.device.channels,
            ink_limit=limit and 100 * limit,
            expected_error=self.expected_error,
            notes=self.patches.notes,
        )

    def __repr__(self) -> str:
        inks = ", ".join(self.device.channels)
        return f"<Chart: {len(self.patches)} patches of {inks}; pages: {len(self.layout.pages)}>"

    def _texts(self, padded: Array) -> dict[str, str]:
        patches, look, limit = self.patches, self.appearance, self.patches.ink_limit
        listed = writing.label_columns(patches) | writing.device_columns(self.device, patches.values)
        keywords = writing.device_keywords(self.device) | ({"TOTAL_INK_LIMIT": f"{100 * limit:g}"} if limit else {})
        strips = argyll.ti2_text(
            look, patches.ids, padded, limit, self.layout, self.slots, self.number, recognisable=self.recognisable
        )
        curves = cal_text(self.curves, self.device) if self.curves else ""
        texts = {
            "chart.ti1": argyll.ti1_text(look, patches.ids, patches.values, limit, self.solids),
            "chart.ti2": strips + curves,
            "chart.txt": writing.cgats_text(listed, keywords) + curves,
        }
        if self.for_i1profiler:
            texts["chart.pxf"] = pxf_text(look, patches.values, limit, f"Inkcast chart {self.number}")
        return texts

    def _drawings(self, slots: Array) -> list[Drawing]:
        device = self.device

        def boldest(choices: Array) -> Array:
            """The darkest or, on a dark glaze, the lightest."""
            contrast = self.appearance.lab(choices)[:, 0] - self.appearance.lab(device.paper)[0]
            return np.asarray(choices[np.abs(contrast).argmax()])

        # Spacers are a solid or a patch, so they lay down no more ink than the chart does anyway. Lettering in one
        # ink stays sharp, however the inks are registered.
        spacer = np.zeros(len(device)) if device.additive else boldest(np.concatenate([self.solids, slots]))
        pen, heading = spacer if device.additive else boldest(self.solids), self._heading()
        pages = range(len(self.layout.pages))
        drawings = [draw_page(self.layout, page, slots, self.appearance, spacer, pen, heading) for page in pages]
        if curves := self.curves:
            return [replace(one, values=curves(one.values), lettering_values=curves(pen)) for one in drawings]
        return drawings

    def _heading(self) -> list[str]:
        device, limit = self.device, self.patches.ink_limit
        named = device.space.endswith(("CLR", "GRAY"))
        title = f"Inkcast {'control strip' if self.layout.is_band else 'chart'} {self.number}: "
        title += f"{len(self.patches)} patches of {', '.join(device.channels) if named else device.space}"
        title += (f" within {limit:.0%}" if limit else "") + ", through curves" * bool(self.curves)
        finish = "Let it dry." if device.additive else "Dry and finish it as you will the work."
        if not self.layout.instrument.scans:
            last = self.patches.locations[-1]  # the bare places after it look like patches of paper
            read = f"Read the patches one at a time: down strip A, then down the next, as far as {last}."
        elif self.recognisable:
            read = "Read each strip in one sweep, from bare paper to bare paper."
        else:
            read = "Read each strip in one sweep DOWN from its label, from bare paper to bare paper."
        how = "Print at 100% with colour management OFF, on the paper and with the settings that you will use."
        return [title, how, f"{finish} {read}"]
