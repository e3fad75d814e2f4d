"""From colours to the device values that print them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from inkcast import charts
from inkcast.arrays import Array, in_blocks, numbers_in, one_blas_thread
from inkcast.colorimetry import delta_e, metamerism_index, resampling
from inkcast.errors import InputError, counted
from inkcast.formats import StrPath, swatches, write_file
from inkcast.formats.measurements import DEFAULTS, Readable, ReadOptions, read_patches, writing
from inkcast.measurements import Patches
from inkcast.printer import Loadable, Printer, inking_for, load
from inkcast.results import Facts, plain
from inkcast.separation import AUTOMATIC, InkOptions, NumericalInverse, Search, least_metameric, variations_of

OUT_OF_GAMUT = 1.0  # the ΔE00 past which the nearest printable colour looks like another one
_MOST_PAGES = 100  # of variations
_STEPS = 0.5, 10  # the least and the most ΔE00 between variations


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """One row for each of `targets`, in their order."""

    printer: Printer
    targets: Patches
    values: Array  # 0–1
    lab: Array  # what the model says that `values` print
    miss: Array  # the ΔE00 of `lab` from the target
    expected: Array  # the ΔE00 to expect of a print: the miss together with the model's uncertainty
    out_of_gamut: Array
    metamerism: Array | None  # MI00 under illuminant A, where both target and model have spectra
    notices: tuple[str, ...]
    search: Search = field(repr=False)

    def names(self, most: int | None = None) -> list[str]:
        """Each colour's name, or else its id."""
        pairs = zip(self.targets.names[:most].tolist(), self.targets.ids[:most].tolist(), strict=True)
        return [name or sample_id for name, sample_id in pairs]

    def save(self, path: StrPath) -> tuple[str, ...]:
        """As CxF or Adobe swatches if the name ends in .cxf or .ase, or else as CSV. Returns notes on what it holds."""
        device, suffix = self.printer.device, Path(path).suffix.lower()
        values, lab = self.values.reshape(-1, len(device)), self.lab.reshape(-1, 3)
        if suffix not in (".cxf", ".ase"):
            write_file(path, writing.csv_text(self._columns(values, lab)))
            return ()
        named = swatches.Swatches(device, self.targets.ids.tolist(), self.names(), values, lab, self.printer.viewing)
        write_file(path, swatches.cxf_text(named) if suffix == ".cxf" else swatches.ase_bytes(named))
        if suffix == ".ase" and not swatches.ase_holds_recipes(device):
            return ("Adobe swatches cannot hold these inks, so each is a spot colour with the Lab of its print.",)
        return ()

    def _columns(self, values: Array, lab: Array) -> writing.Columns:
        device = self.printer.device
        labels, amounts = writing.label_columns(self.targets), writing.device_columns(device, values)
        results = writing.lab_columns(lab) | {"EXPECTED_DE00": self.expected.ravel().round(3)}
        results["OUT_OF_GAMUT"] = self.out_of_gamut.ravel().astype(int)
        if self.metamerism is not None:
            results["METAMERISM_DE00"] = self.metamerism.round(3)
        results |= writing.viewing_columns(self.printer.viewing, len(lab))
        # CGATS only numbers the inks of a larger set, so their amounts follow a second time, under their names.
        names = list(writing.device_keywords(device).values()) if device.channels != ("K",) else []
        by_name = dict(zip(names, amounts.values(), strict=False))
        return labels | amounts | ({} if by_name.keys() & (labels | amounts | results) else by_name) | results

    @one_blas_thread()
    def variations(self, step: float = 2) -> "charts.Variations":
        """A page for each colour, of recipes around its own, `step` ΔE00 (0.5 to 10) apart, to choose from by eye."""
        if not _STEPS[0] <= step <= _STEPS[1]:
            raise InputError(f"The `step` cannot be {step:g}.", f"Give a ΔE00 from {_STEPS[0]} to {_STEPS[1]}.")
        if len(self.targets) > _MOST_PAGES:
            problem = f"Variations of {len(self.targets):,} colours would fill as many pages."
            raise InputError(problem, f"Give at most {_MOST_PAGES} colours.", file=self.targets.name)
        device, inking = self.printer.device, self.search.inverse.inking
        recipes = device.ink(self.values.reshape(-1, len(device)))
        values = device.ink(np.array([variations_of(self.search, ink, step) for ink in recipes]))
        lettering = inking.within(np.where(device.additive | (inking.roles.rank == 0), 1.0, 0.0))
        return charts.Variations(self.printer.model, self.names(), values, step, device.ink(lettering))

    def to_dict(self) -> Facts:
        printable = self.expected[~self.out_of_gamut & (self.expected > self.miss).any()]  # a profile cannot tell
        return plain(
            patches=len(self.targets),
            out_of_gamut=self.out_of_gamut.sum(),
            expected=printable.mean() if len(printable) else None,
            notes=self.notices,
        )

    def __repr__(self) -> str:
        return f"<Match: {counted(len(self.targets), 'colour')}, {self.out_of_gamut.sum():,} out of gamut>"


@one_blas_thread()
def match(
    model: Loadable,
    colours: Readable | ArrayLike,
    *,
    ink: InkOptions = AUTOMATIC,
    options: ReadOptions = DEFAULTS,
    progress: Callable[[str], None] = lambda step: None,
) -> Match:
    """`colours` are files, patches, or (..., 3) of absolute Lab, under the model's own light and observer.

    The recipes have the colours' shape, in 0–1: `match("press.icc", [[50, 0, 0]]).values` is one row of CMYK.
    """
    printer = load(model)
    viewing, bands = printer.viewing, printer.model.bands()
    if (given := numbers_in(colours, 3, "These colours are not Lab.", "Give rows of L*, a* and b*.")) is None:
        targets = read_patches(cast(Readable, colours), printer.reading(options), need="colours")
    else:
        targets = Patches.numbered(lab=given.reshape(-1, 3))
    spectral = bool(len(bands) and len(targets.wavelengths))
    inking = inking_for(printer, ink)

    progress("Separating colours into inks")
    search = Search.of(NumericalInverse.of(printer.model, inking))
    found = search.nearest(targets.lab)
    # One who asks for a kind of recipe gets it; only a free choice goes to the least metamerism.
    free = (ink.black_start, ink.black_amount, ink.costs, ink.pale_inks) == (None,) * 4
    if spectral and free and len(printer.device) > 3:
        progress("Choosing the least metameric recipes")
        found = least_metameric(search, found, targets.spectra, targets.wavelengths, viewing)
    values, lab, miss = printer.device.ink(found.ink), found.lab, found.miss
    out_of_gamut = miss > OUT_OF_GAMUT  # a matter for the printer, so not left to the error of a learnt inverse
    if printer.inverse is not None:
        learnt = printer.device.ink(printer.inverse.device_values(targets.lab)).clip(0, 1)
        allowed = (inking.within(learnt) == learnt).all(axis=-1, keepdims=True)  # networks know of no ink limits
        values = printer.device.ink(np.where(allowed, learnt, found.ink))
        lab = printer.model.lab(values)
        miss = in_blocks(delta_e, lab, targets.lab)

    def metamerism(spectra: Array, recipes: Array) -> Array:
        standard = spectra @ resampling(targets.wavelengths, bands)
        return metamerism_index(standard, printer.model.spectra(recipes), bands, viewing)

    uncertainty = printer.model.uncertainty(values)
    usual = printer.accuracy.mean if printer.accuracy else 0  # all that another family knows of its errors
    expected = np.hypot(miss, usual if uncertainty is None else uncertainty)
    index = in_blocks(metamerism, targets.spectra, values) if spectral else None
    shape = (len(targets),) if given is None else given.shape[:-1]
    values, lab, miss, expected, out_of_gamut = (
        each.reshape(*shape, *each.shape[1:]) for each in (values.clip(0, 1), lab, miss, expected, out_of_gamut)
    )
    notices = inking.notices + targets.notes
    if printer.curves:
        notices += ("The chart was printed through calibration curves. Send these recipes through the same curves.",)
    return Match(printer, targets, values, lab, miss, expected, out_of_gamut, index, notices, search)
