"""A modelled printer: what `fit` makes, a file keeps, and the other workflows use."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import ErrorSummary, Viewing, delta_e
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats import StrPath, carried_curves, model_file, write_file
from inkcast.formats.measurements import (
    Readable,
    ReadOptions,
    condition_name,
    embedded_condition,
    read_measurements,
    read_viewing,
)
from inkcast.measurements import Measurements
from inkcast.models import PrinterModel
from inkcast.models.screening import Verdict, misread_notes
from inkcast.printer.advice import brightener_note, built_in_curves_note, calibration_note, relative_note
from inkcast.printer.probes import probe
from inkcast.printer.storage import to_tree
from inkcast.results import Facts, plain
from inkcast.separation import hue_networks

if TYPE_CHECKING:
    from inkcast.formats.icc import IccProfile
    from inkcast.separation import Inverse

SAVED = ("name", "model", "inverse", "ink_limit", "measurements", "left_out", "misreads", "profile", "verdict")


@dataclass(frozen=True, eq=False, repr=False)
class Printer:
    model: PrinterModel
    measurements: Measurements | None = None  # the readings fitted: repeats kept, misreads taken out
    ink_limit: float | None = None  # as the chart declares it; 3.0 is 300%
    inverse: "Inverse | None" = None  # a fitted way back to device values, used in place of the numerical one
    misreads: Measurements | None = None
    left_out: Array | None = None  # (readings, 3): the Lab of `measurements`, each predicted without its recipe
    name: str = "default"  # of the model family
    profile: "IccProfile | None" = None  # that the model came from, or that was built from it
    sources: tuple[str, ...] = ()  # the files that it came from
    verdict: Verdict | None = None  # on its chart, if that was screened
    relatives: tuple[str, ...] = ()  # the files that were read as such, those in folders too

    @property
    def device(self) -> Device:
        return self.model.device

    @property
    def viewing(self) -> Viewing:
        """The light and observer of the model's Lab."""
        return getattr(self.measurements or self.profile or self.model, "viewing", Viewing())

    @property
    def condition(self) -> str:
        """The measurement condition of the readings behind it, or "" if that is not known."""
        if self.measurements:
            return self.measurements.condition
        embedded = embedded_condition(self.profile.tags) if self.profile else ""
        return embedded or str(self.provenance.get("condition", ""))

    @cached_property
    def curves(self) -> Curves | None:
        """The calibration that its chart was printed through."""
        if self.measurements:
            return self.measurements.curves
        with suppress(InputError):  # a profile's tables serve even if what is embedded in it cannot be read
            return carried_curves(self.profile) if self.profile else None
        return None

    @property
    def provenance(self) -> Mapping[str, Any]:
        """What its profile's settings keep of the chart that it was built from."""
        return self.profile.settings.get("readings", {}) if self.profile else {}

    def require_as_fitted(self, options: ReadOptions) -> None:
        """Refuse options that could only have been obeyed while its chart was read."""
        self.reading(options)
        asked = (options.condition or "").upper() if options.uv is None else condition_name(options.uv)
        if asked not in ("", self.condition) or (options.apply_curves and self.curves):
            problem = "It is fitted already, so `condition`, `uv` and `apply_curves` cannot change it."
            raise InputError(problem, "Give its measurements instead.", file=", ".join(self.sources))

    def reading(self, options: ReadOptions) -> ReadOptions:
        """The options with which to read colours that are to meet this model: under its own light and observer."""
        asked = read_viewing(*options.light(self.viewing.illuminant, self.viewing.observer))
        if asked != self.viewing:
            problem = f"Its colours are for {self.viewing}, not {asked}."
            cure = "Leave out `illuminant` and `observer`, or build it again with them."
            raise InputError(problem, cure, file=", ".join(self.sources))
        return replace(options, illuminant=self.viewing.illuminant, observer=self.viewing.observer)

    def read(self, source: Readable, options: ReadOptions) -> Measurements:
        """Measurements of this printer, with their channels, light and, if they offer it, condition as the model's."""
        chart = read_measurements(source, self.reading(options), device=self.device, prefer=self.condition)
        if chart.viewing != self.viewing:
            problem = f"These colours are for {chart.viewing}, but the model's are for {self.viewing}."
            raise InputError(problem, "Read them under the same light and observer.", file=chart.name)
        if len({chart.condition, self.condition} - {""}) > 1:
            chart = chart.noting(f"The print was read in {chart.condition}, the reference in {self.condition}.")
        if not self.curves and (note := built_in_curves_note(chart, self.model)):
            chart = chart.noting(note)
        return chart

    @property
    def errors(self) -> Array | None:
        """The cross-validated ΔE00 of each of `measurements`."""
        if self.left_out is None or self.measurements is None:
            return None
        return delta_e(self.left_out, self.measurements.lab)

    @property
    def accuracy(self) -> ErrorSummary | None:
        return None if (errors := self.errors) is None else ErrorSummary.of(errors)

    @property
    def misread_ids(self) -> list[str]:
        return [] if self.misreads is None else list(self.misreads.ids.tolist())

    @property
    def misread_notes(self) -> list[str]:
        return misread_notes(self.misreads)

    @property
    def screening_notes(self) -> list[str]:
        """Sentences on what is wrong with its chart, and on the readings left out."""
        return [*(self.verdict.notes if self.verdict else ()), *self.misread_notes]

    @property
    def notes(self) -> tuple[str, ...]:
        """What reading its chart assumed, and what the chart means for prints."""
        if not (chart := self.measurements):
            return ()
        return (*chart.notes, *filter(None, [calibration_note(chart), relative_note(chart) or brightener_note(chart)]))

    def save(self, path: StrPath) -> None:
        """As a saved model, which `load` opens."""
        content = {name: to_tree(getattr(self, name)) for name in SAVED} | {"probes": probe(self.model, self.inverse)}
        write_file(path, model_file.pack(content))

    @cached_property
    def hue_trial(self) -> "hue_networks.HueTrial | None":
        """How well its hue networks do, if it has any."""
        if self.inverse is None or self.measurements is None or not isinstance(self.inverse, hue_networks.HueNetworks):
            return None
        return hue_networks.try_hue_networks(self.inverse, self.model, self.measurements)

    def to_dict(self) -> Facts:
        device = self.device
        solids = self.model.lab(np.vstack([device.paper, device.solids]))
        facts = plain(
            model=self.name,
            inks=self.device.channels,
            patches=len(self.measurements or ()),
            cross_validated=self.accuracy,
            misread=self.misread_ids,
            verdict=self.verdict,
            parameters=self.model.parameters(),
            solids=dict(zip(["paper", *device.channels], solids, strict=True)),
            notes=self.notes,
        )
        if trial := self.hue_trial:
            facts |= plain(patches_per_sector=trial.networks.patches, inverse=trial.summary)
        return facts

    def __repr__(self) -> str:
        facts = [f"{self.name} model of {', '.join(self.device.channels)}"]
        if self.measurements is not None:
            facts.append(f"{len(self.measurements):,} readings, {len(self.misread_ids)} more misread")
        if self.accuracy:
            facts.append(f"cross-validated ΔE00 {self.accuracy}")
        return f"<Printer: {'; '.join(facts)}>"
