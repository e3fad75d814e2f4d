"""What a study found: the paper's two tables, dot gain, overlaps, and a printer model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import Viewing, delta_e, delta_e76, metamerism_index, spectra_to_lab
from inkcast.curves import Curves
from inkcast.formats import StrPath, write_file
from inkcast.formats.measurements import writing
from inkcast.microscopy import off_demichel
from inkcast.models.physical import Neugebauer, apparent_coverage, gain_curves
from inkcast.primaries import primary_inks, primary_names
from inkcast.printer import Printer
from inkcast.results import Facts, plain
from inkcast.studies.inputs import Patch, Tints
from inkcast.studies.naming import Disagreement, Naming

N_SOURCES = {
    "given": "as given",
    "measured": "fitted to the measured patches, leaving out the one predicted",
    "images": "from the images' mean reflectance",
}


@dataclass(frozen=True, eq=False)
class Observation:
    """One image, segmented by each method. Arrays are indexed by the patch's own primaries."""

    patch: Patch
    primaries: tuple[str, ...]
    areas: dict[str, Array]  # by method
    uncertainty: dict[str, float]  # of the default method, by primary
    ink_uncertainty: Array  # likewise, by the patch's own inks
    confusions: dict[str, Array]  # by method: pixel counts, (reference, method); empty without a reference
    solids: Array  # (primaries, 3), in the camera's linear RGB
    mean_colour: Array  # of the pixels that `sample_areas` count, likewise
    sample_areas: Array
    photograph: Array  # a part of it, 8-bit sRGB
    labels: dict[str, Array]  # of that part, by method, and "truth"
    notes: list[str]

    @property
    def coverage(self) -> dict[str, float]:
        """By primary, by the default method."""
        return dict(zip(self.primaries, self.areas["default"].tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class MethodPrediction:
    """The patches' spectra from one method's coverages."""

    areas: Array  # (patches, primaries of the study)
    n: float
    n_used: Array  # (patches,)
    spectra: Array  # (patches, bands), with the Yule-Nielsen n
    plain: Array  # by the paper's equation 1


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    observations: list[Observation]
    model: Neugebauer  # the solids and n, without dot gain
    measured: Array  # (patches, bands); NaN where a patch was not measured
    tints: Tints  # every measured spectrum
    predictions: dict[str, MethodPrediction]  # by method
    n_source: str  # a key of N_SOURCES
    reference: str | None  # what the methods are scored against: "truth" or "mfa"
    viewing: Viewing
    input_notes: list[str]
    sources: tuple[str, ...]  # the files read

    @cached_property
    def notes(self) -> list[str]:
        notes = [*self.input_notes, *self.contradictions]
        for repeats in self.disagreements:
            shown = ", ".join(f"{area:.1%} in {name}" for name, area in repeats.coverage.items())
            notes.append(f"Repeats disagree: {repeats.ink} covers {shown}. Check their names, focus and light.")
        return notes if self.contradictions else [*notes, *self._naming.off_their_curves()]

    @property
    def names(self) -> list[str]:
        return [one.patch.name for one in self.observations]

    @property
    def nominal(self) -> Array:
        """(patches, inks), as printed."""
        return np.array([one.patch.values for one in self.observations])

    @property
    def physical(self) -> Array:
        """(patches, inks): the area that each ink was seen to cover."""
        return np.asarray(self.predictions["default"].areas @ primary_inks(len(self.model.device)))

    @property
    def apparent(self) -> Array:
        """(patches, inks): the area that each ink seems to cover, once light has scattered under it."""
        return self.seeming(self.physical)

    def seeming(self, coverages: Array) -> Array:
        solids, n = self.model.primaries, self.model.n
        return np.stack([apparent_coverage(a, solids[0], solids[1 << i], n) for i, a in enumerate(coverages.T)], -1)

    @property
    def demichel_gap(self) -> Array:
        """(patches,): the area that lies otherwise than if the same dots overlapped at random."""
        return off_demichel(self.predictions["default"].areas)

    @cached_property
    def disagreements(self) -> list[Disagreement]:
        return list(self._naming.disagreements())

    @cached_property
    def contradictions(self) -> list[str]:
        """Why some images cannot show the patches that they are named after."""
        spectra = self.predictions["default"].spectra
        readings = {tint: self.lab(spectrum) for tint, spectrum in self.tints.items()}
        misfiled = self._naming.misfiled(self.lab(spectra), self.errors(spectra)["delta_e00"], readings)
        return list(self._naming.reversals()) or list(misfiled)

    @cached_property
    def _naming(self) -> Naming:
        deviations = np.zeros_like(self.nominal)
        for row, one in zip(deviations, self.observations, strict=True):
            row[list(one.patch.inks)] = one.ink_uncertainty
        patches = [one.patch for one in self.observations]
        return Naming(self.model.device.channels, patches, self.nominal, self.physical, deviations)

    def neighbours(self, index: int) -> dict[str, Array]:
        """The measured spectra of the next lighter and darker tint of one ink, by name, as in the paper's Figure 3."""
        patch, choices = self.observations[index].patch, []
        own, tints = patch.values.round(3), np.array(list(self.tints)).reshape(-1, len(patch.values))
        for ink in patch.inks:
            row = tints[np.delete(tints == own, ink, axis=1).all(axis=1)]
            row = row[np.argsort(row[:, ink])]
            sides = [*row[row[:, ink] < own[ink]][-1:], *row[row[:, ink] > own[ink]][:1]]
            choices.append((-len(sides), sum(abs(side[ink] - own[ink]) for side in sides), ink, sides))
        inks = self.model.device.channels
        return {
            "".join(f"{inks[i]}{100 * side[i]:g}" for i in patch.inks): self.tints[tuple(side.tolist())]
            for side in min(choices)[-1]
        }

    def lab(self, spectra: Array) -> Array:
        return spectra_to_lab(spectra, self.model.wavelengths, self.viewing)

    def errors(self, spectra: Array) -> dict[str, Array]:
        """The measures of the paper's Table 2 for each patch; NaN where it was not measured. RMS is in per cent."""
        predicted, measured = self.lab(spectra), self.lab(self.measured)
        return {
            "rms": 100 * np.sqrt(((spectra - self.measured) ** 2).mean(axis=1)),
            "delta_e76": delta_e76(predicted, measured),
            "delta_e00": delta_e(predicted, measured),
            "mi00": metamerism_index(self.measured, spectra, self.model.wavelengths, self.viewing),
        }

    @cached_property
    def colour_table(self) -> dict[str, dict[str, dict[str, float]]]:
        """Table 2's means, by method and then by model; empty if nothing was measured."""
        known = np.isfinite(self.measured[:, 0])
        return {
            method: {
                model: {measure: float(values[known].mean()) for measure, values in self.errors(spectra).items()}
                for model, spectra in (("yule_nielsen", prediction.spectra), ("neugebauer", prediction.plain))
            }
            for method, prediction in self.predictions.items()
            if known.any()
        }

    @cached_property
    def segmentation_table(self) -> dict[str, "Agreement"]:
        """Table 1, by method; empty without a reference."""
        methods = [method for method in self.observations[0].confusions if method != self.reference]
        return {method: self._agreement(method) for method in methods}

    def _agreement(self, method: str) -> "Agreement":
        right, present = np.zeros((2, len(self.model.primaries)))
        accuracy, misplaced = [], []
        for one in self.observations:
            counts = one.confusions[method]
            right[one.patch.primaries] += counts.diagonal()
            present[one.patch.primaries] += counts.sum(axis=1)
            accuracy.append(counts.trace() / counts.sum())
            misplaced.append(np.abs(one.areas[method] - counts.sum(axis=1) / counts.sum()).sum() / 2)
        names = primary_names(self.model.device.channels)
        sensitivity = {names[j]: float(right[j] / present[j]) for j in np.flatnonzero(present).tolist()}
        return Agreement(sensitivity, float(np.mean(accuracy)), float(np.mean(misplaced)))

    @cached_property
    def curves(self) -> Array:
        """(inks, levels): each ink's physical coverage at evenly spaced nominal amounts."""
        return np.array(gain_curves(self.nominal, self.physical).y)

    @property
    def printer(self) -> Printer:
        """A model of the printer, from the solids, n and the photographed dot gain."""
        model = replace(self.model, curves=Curves.evenly(self.curves))
        return Printer(model, name="photographed", sources=self.sources)

    @property
    def printer_notes(self) -> list[str]:
        tinted = ((self.nominal > 0) & (self.nominal < 1)).any(axis=0)
        unseen = np.compress(~tinted, self.model.device.channels)
        return [f"No tint of {name} was photographed: the model gives it the other inks' dot gain." for name in unseen]

    def to_dict(self) -> Facts:
        default, inks, gaps = self.predictions["default"], self.model.device.channels, self.demichel_gap
        errors, lab = self.errors(default.spectra), self.lab(default.spectra)
        gains = {"nominal": self.nominal, "physical": self.physical, "apparent": self.apparent}
        patches = {
            one.patch.name: {
                "coverage": one.coverage,
                "uncertainty": one.uncertainty,
                "spectrum": default.spectra[i],
                "plain_spectrum": default.plain[i],
                "lab": lab[i],
                "n": default.n_used[i],
                "errors": {measure: values[i] for measure, values in errors.items()} if errors["rms"][i] >= 0 else None,
                "inks": {inks[ink]: {kind: each[i, ink] for kind, each in gains.items()} for ink in one.patch.inks},
                "demichel_gap": gaps[i],
                "notes": one.notes,
            }
            for i, one in enumerate(self.observations)
        }
        return plain(
            patches=patches,
            wavelengths=self.model.wavelengths,
            n=self.model.n,
            n_source=self.n_source,
            reference=self.reference,
            segmentation=self.segmentation_table,
            colour=self.colour_table,
            disagreements=self.disagreements,
            notes=self.notes,
        )

    def save(self, path: StrPath) -> None:
        """The printer model, for `profile`, `predict` and `match`."""
        self.printer.save(path)

    def save_csv(self, path: StrPath) -> None:
        """One row for each patch and method. Areas are in per cent."""
        held = sorted({index for one in self.observations for index in one.patch.primaries.tolist()})
        names, parts = primary_names(self.model.device.channels), []
        for method, prediction in self.predictions.items():
            columns = {"SAMPLE_NAME": np.array(self.names), "METHOD": np.full(len(self.names), method)}
            columns |= writing.device_columns(self.model.device, self.nominal)
            columns |= {f"AREA_{names[j]}": 100 * prediction.areas[:, j] for j in held}
            columns |= {"N": prediction.n_used} | writing.lab_columns(self.lab(prediction.spectra))
            if self.colour_table:
                for prefix, spectra in ("", prediction.spectra), ("PLAIN_", prediction.plain):
                    columns |= {prefix + measure.upper(): values for measure, values in self.errors(spectra).items()}
            parts.append(columns | writing.spectral_columns(prediction.spectra, self.model.wavelengths))
        table = {field: np.concatenate([part[field] for part in parts]) for field in parts[0]}
        write_file(path, writing.csv_text(table))

    def __repr__(self) -> str:
        facts = [f"{len(self.names)} patches of {', '.join(self.model.device.channels)}", f"n {self.model.n:.2f}"]
        if self.colour_table:
            facts.append(f"mean ΔE00 {self.colour_table['default']['yule_nielsen']['delta_e00']:.2f}")
        return f"<Study: {'; '.join(facts)}>"


@dataclass(frozen=True)
class Agreement:
    """How one method's labels compare with the reference's. All are shares, 0–1."""

    sensitivity: dict[str, float]  # by primary: of its pixels in all images, those labelled as it
    accuracy: float  # pixels labelled alike, mean over the patches
    misplaced: float  # half the summed error of the coverages, mean over the patches
