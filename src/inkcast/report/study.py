"""A study of micrographs as a page: the paper's tables and figures, dot gain and overlaps."""

import numpy as np
from markupsafe import Markup

from inkcast.colorimetry import spectra_to_lab
from inkcast.errors import counted
from inkcast.microscopy import primary_colours
from inkcast.primaries import demichel
from inkcast.report.frame import Tile, card, gallery, page, picture, section, swatch, table, tiles, verdict
from inkcast.report.plots import Series, plot
from inkcast.studies import N_SOURCES, Study

_PICTURED = 12  # patches
_GREYS = ("#b8b8b8", "#707070")  # for the neighbouring tints
_MEASURES = ("RMS %", "ΔE76", "ΔE00", "MI00")
_REFERENCES = {"truth": "the true labels", "mfa": "the factor analysers' labels, which are not the truth"}


def study_report(study: Study) -> str:
    some = np.unique(np.linspace(0, len(study.names) - 1, _PICTURED).round().astype(int)).tolist()
    return page(
        "Micrograph study",
        *_headline(study),
        section("Patches", _patches(study)),
        *_methods(study),
        section("Segmentations", *(_pictures(study, i) for i in some), note="The middle of each image (Figure 2)."),
        section(
            "Spectra",
            *(_spectra(study, i) for i in some),
            note="From the default method's areas, between the measured neighbouring tints (Figure 3).",
        ),
        section(
            "Dot gain and overlaps",
            *(_gain(study, ink) for ink in np.flatnonzero(study.nominal.any(axis=0)).tolist()),
            _overlaps(study),
            note="Physical gain is ink that spread. Optical gain, which follows from n, is light caught under dots.",
        ),
        subtitle=f"{counted(len(study.names), 'patch', 'patches')} of "
        f"{', '.join(study.model.device.channels)}; colour is {study.viewing}",
    )


def _headline(study: Study) -> list[Markup]:
    notes = [*study.notes, *(f"{one.patch.name}: {note}" for one in study.observations for note in one.notes)]
    figures = [Tile("Yule-Nielsen n", f"{study.model.n:.2f}", N_SOURCES[study.n_source])]
    headline = "Colours are predicted, but no measurements were given to check them against."
    if colour := study.colour_table.get("default"):
        error, plain = colour["yule_nielsen"]["delta_e00"], colour["neugebauer"]["delta_e00"]
        headline = f"The micrographs predict the measured colours to {error:.2f} ΔE00 on average."
        figures.insert(0, Tile("Mean ΔE00", f"{error:.2f}", f"{plain:.2f} by plain Neugebauer"))
    if agreement := study.segmentation_table.get("default"):
        figures.append(
            Tile("Pixels agreeing", f"{agreement.accuracy:.1%}", f"with {_REFERENCES[study.reference or '']}")
        )
    figures.append(Tile("Off Demichel", f"{study.demichel_gap.mean():.1%}", "of the area, on average"))
    return [verdict(headline, *notes, tone="warn" if notes else "plain", sources=study.sources), tiles(*figures)]


def _patches(study: Study) -> Markup:
    spectra, rows = study.predictions["default"].spectra, []
    predicted, measured = (spectra_to_lab(each, study.model.wavelengths) for each in (spectra, study.measured))
    errors = np.column_stack(list(study.errors(spectra).values()))[:, : 4 * bool(study.colour_table)]
    for i, (one, gap) in enumerate(zip(study.observations, study.demichel_gap, strict=True)):
        areas = (
            f"{name}\u00a0{100 * area:.1f}±{100 * one.uncertainty[name]:.1f}" for name, area in one.coverage.items()
        )
        chips = swatch(*(lab for lab in (predicted[i], measured[i]) if np.isfinite(lab).all()))
        rows.append([one.patch.name, chips, ", ".join(areas), 100 * gap, *errors[i]])
    header = ["Patch", "Colour", "Area of each primary, %", "Off Demichel, %", *_MEASURES[: errors.shape[1]]]
    note = "Areas carry one standard deviation. The predicted colour is on the left of any measured one."
    note += " Off Demichel is the area that random overlaps would place otherwise."
    note += " RMS compares the spectra, and MI00 is the metamerism index." * bool(study.colour_table)
    return card("By the default method", table(header, rows), note=note, wide=True)


def _methods(study: Study) -> list[Markup]:
    cards = []
    if agreements := study.segmentation_table:
        rows: list[list[object]] = [
            [method, *(100 * share for share in (one.accuracy, one.misplaced, *one.sensitivity.values()))]
            for method, one in agreements.items()
        ]
        header = ["Method", "Accuracy", "Misplaced area", *agreements["default"].sensitivity]
        note = f"Under each primary, its sensitivity. All in per cent, against {_REFERENCES[study.reference or '']}."
        cards.append(card("Sensitivity and accuracy (Table 1)", table(header, rows), note=note, wide=True))
    if study.colour_table:
        rows = [
            [method, study.predictions[method].n, *means["yule_nielsen"].values(), *means["neugebauer"].values()]
            for method, means in study.colour_table.items()
        ]
        header = ["Method", "n", *_MEASURES, *(f"Plain {measure}" for measure in _MEASURES)]
        note = "Means over the measured patches, with the Yule-Nielsen n and by plain Neugebauer (equation 1)."
        cards.append(card("Predicted against measured (Table 2)", table(header, rows), note=note, wide=True))
    return (
        [section("Methods", *cards, note="Tables, figures and equations are numbered as in Latorre's paper.")]
        if cards
        else []
    )


def _pictures(study: Study, index: int) -> Markup:
    one = study.observations[index]
    shown = [name for name in (study.reference, "em-icm", "default") if name in one.labels]
    colours = primary_colours(one.solids)
    labelled = (picture(colours[one.labels[name]], name) for name in shown if name)
    return card(one.patch.name, gallery(picture(one.photograph, "photograph"), *labelled))


def _spectra(study: Study, index: int) -> Markup:
    default, bands = study.predictions["default"], study.model.wavelengths
    lines = [
        Series(bands, default.spectra[index], "Yule-Nielsen"),
        Series(bands, default.plain[index], "Plain", "dashed"),
    ]
    if np.isfinite(study.measured[index]).all():
        lines.append(Series(bands, study.measured[index], "Measured", "dots"))
    for (name, spectrum), grey in zip(study.neighbours(index).items(), _GREYS, strict=False):
        lines.append(Series(bands, spectrum, name, colour=grey))
    return card(study.names[index], plot(*lines, x="Wavelength, nm", y="Reflectance"))


def _gain(study: Study, ink: int) -> Markup:
    levels, printed = np.linspace(0, 1, study.curves.shape[1]), study.nominal[:, ink] > 0
    physical, apparent = study.curves[ink], study.seeming(study.curves.T)[:, ink]
    nominal = study.nominal[printed, ink]
    lines = (
        Series(100 * levels, 100 * (physical - levels), "Physical"),
        Series(100 * levels, 100 * (apparent - physical), "Optical", "dashed"),
        Series(100 * nominal, 100 * (study.physical[printed, ink] - nominal), "Photographed", "dots"),
    )
    return card(study.model.device.channels[ink], plot(*lines, x="Nominal coverage, %", y="Gain, points"))


def _overlaps(study: Study) -> Markup:
    seen, expected = study.predictions["default"].areas, demichel(study.physical)
    top = np.array([0, 100 * seen.max()])
    lines = Series(top, top, "Equal", "dashed"), Series(100 * expected[seen > 0], 100 * seen[seen > 0], "Seen", "dots")
    note = "Each dot is one primary of one patch. Demichel's areas assume that the inks overlap at random."
    return card("Overlaps", plot(*lines, x="Demichel's area, %", y="Photographed area, %"), note=note)
