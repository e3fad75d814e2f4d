"""From device values to the colours that they will print."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from inkcast.arrays import Array, in_turn, numbers_in, one_blas_thread
from inkcast.colorimetry import Viewing, spectra_to_lab
from inkcast.errors import InputError, counted
from inkcast.formats import StrPath, check_outputs, replacing
from inkcast.formats.measurements import DEFAULTS, Readable, ReadOptions, read_patches, read_viewing, writing
from inkcast.measurements import Patches
from inkcast.models import PrinterModel, by_colour
from inkcast.printer import Loadable, Printer, load
from inkcast.results import Facts, plain

_BLOCK = 8_000  # rows
_ROUNDING = 1e-4  # by which device values that were worked out may pass 0 or 1


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """One row for each of `patches`, in their order."""

    printer: Printer
    patches: Patches  # the device values and their labels
    lab: Array
    viewing: Viewing
    uncertainty: Array | None  # the ΔE00 to expect from a measured print, if the model can tell

    @property
    def wavelengths(self) -> Array:
        return self.printer.model.bands()

    @cached_property
    def spectra(self) -> Array:
        """(..., bands); no columns if the model knows no spectra."""
        return self.printer.model.spectra(self.patches.values.reshape(*self.lab.shape[:-1], -1))

    def save(self, path: StrPath) -> None:
        """As CSV."""
        _write(path, self.printer.model, self.patches, self.viewing, self.uncertainty)

    def to_dict(self) -> Facts:
        return plain(
            patches=len(self.patches),
            bands=len(self.wavelengths),
            viewing=self.viewing,
            uncertainty=None if self.uncertainty is None else self.uncertainty.mean(),
            notes=self.patches.notes,
        )

    def __repr__(self) -> str:
        return (
            f"<Prediction: {counted(len(self.patches), 'colour')} under {self.viewing}; {len(self.wavelengths)} bands>"
        )


@one_blas_thread()
def predict(
    model: Loadable,
    values: Readable | ArrayLike,
    *,
    illuminant: StrPath | None = None,
    observer: int | None = None,
    options: ReadOptions = DEFAULTS,
    output: StrPath | None = None,
) -> Prediction:
    """`values` are files, patches, or (..., channels) in 0–1. Light and observer default to the model's own.

    The colours have the values' shape: `predict("press.icc", [[0.5, 0.4, 0.4, 0]]).lab` is one row of Lab.
    With `output` they are saved as they are worked out, which is quicker than `save` afterwards.
    """
    printer = load(model)
    own, bands = printer.viewing, printer.model.bands()
    viewing = read_viewing(illuminant or own.illuminant, own.observer if observer is None else observer)
    if viewing != own and not len(bands):
        problem = f"This model has no spectra, so it knows its colours only under {own}."
        raise InputError(problem, "Fit it to spectral measurements.", file=", ".join(printer.sources))
    inks = len(printer.device)
    refusal = "These device values do not suit the model.", f"Give rows of {inks} in 0–1."
    if (given := numbers_in(values, inks, *refusal)) is None:
        patches = read_patches(cast(Readable, values), options, need="values", device=printer.device)
    elif np.abs(given - 0.5).max() > 0.5 + _ROUNDING:
        raise InputError(*refusal)
    else:
        patches = Patches.numbered(device=printer.device, values=given.reshape(-1, inks).clip(0, 1))
    check_outputs([output], [*printer.sources, *patches.sources])
    shaped = patches.values if given is None else patches.values.reshape(given.shape)
    uncertainty = printer.model.uncertainty(shaped)
    if output:
        lab = _write(output, printer.model, patches, viewing, uncertainty).reshape(*shaped.shape[:-1], 3)
    elif viewing == own:
        lab = printer.model.lab(shaped)
    else:
        lab = by_colour(lambda block: spectra_to_lab(printer.model.spectra(block), bands, viewing), shaped)
    return Prediction(printer, patches, lab, viewing, uncertainty)


def _write(path: StrPath, model: PrinterModel, patches: Patches, viewing: Viewing, uncertainty: Array | None) -> Array:
    """Predict and write a block at a time, so that a million spectra need little memory. It gives their Lab."""
    labels, bands, lab = writing.label_columns(patches), model.bands(), np.empty((len(patches), 3))

    def text(start: int) -> bytes:
        values = patches.values[rows := slice(start, start + _BLOCK)]
        spectra = model.spectra(values)
        lab[rows] = spectra_to_lab(spectra, bands, viewing) if len(bands) else model.lab(values)
        columns = {name: column[rows] for name, column in labels.items()}
        columns |= writing.device_columns(model.device, values) | writing.lab_columns(lab[rows])
        if uncertainty is not None:
            columns["UNCERTAINTY_DE00"] = uncertainty.reshape(-1)[rows].round(3)
        else:  # nothing else would tell these colours from readings
            columns["PREDICTED"] = np.ones(len(values), int)
        columns |= writing.viewing_columns(viewing, len(values)) | writing.spectral_columns(spectra, bands)
        return writing.csv_text(columns, headed=not start).encode()

    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(in_turn(text, range(0, len(patches), _BLOCK)))
    return lab
