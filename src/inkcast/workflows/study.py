"""The experiment of Latorre, Peris-Fajarnes and Figueiredo: from micrographs to coverages to colour."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkcast.arrays import Array, in_parallel, length, one_blas_thread
from inkcast.colorimetry import SRGB_TO_XYZ, Viewing, delta_e, lab_to_xyz, spectra_to_lab
from inkcast.errors import InputError
from inkcast.formats import StrPath
from inkcast.formats.images import read_labels
from inkcast.formats.measurements import DEFAULTS, Readable, ReadOptions, read_patches
from inkcast.microscopy import METHODS, Inks, check_choice, count_labels, eight_bit, other_ink
from inkcast.models.physical import Neugebauer, best_n
from inkcast.studies import (
    Crop,
    MethodPrediction,
    Observation,
    Patch,
    Segmentation,
    Study,
    crop_window,
    find_patches,
    measured_spectra,
    measured_tints,
    open_micrograph,
    segment_by,
    solids_model,
)

_SHOWN = 200  # working pixels of each image that are kept for the report, each way
_SHOW_INKS = "photograph the substrate and each solid, as paper.png, C100.png and so on"


@one_blas_thread()
def study(
    folder: StrPath,
    solids: Readable,
    measured: Readable | None = None,
    *,
    patches: Readable | None = None,
    truth: StrPath | None = None,
    methods: Sequence[str] = METHODS,
    n: float | None = None,
    space: str = "rgb",
    crop: Crop | None = None,
    linear: bool = False,
    force: bool = False,
    options: ReadOptions = DEFAULTS,
    progress: Callable[[str], None] = lambda step: None,
) -> Study:
    """Segment every image in `folder`, and predict each patch's spectrum from its coverages and the `solids`.

    Images are named like C20M30, or listed in the table `patches`. `truth` is a folder of label images with the same
    names; it defaults to `folder`/truth. Without one, methods are scored against the factor analysers, if they run.
    An image without resolved dots is left out, and images that contradict their names are refused, unless `force`
    is set.

        found = study("patches", "solids.txt", "measured.txt")
        found.colour_table["default"]["yule_nielsen"]["delta_e00"]
    """
    methods = tuple(dict.fromkeys(["default", *methods]))
    for method in methods:
        check_choice(method, space)
    if n is not None and not 1 <= n <= 100:
        raise InputError(f"The Yule-Nielsen n is {n:g}.", "Give one from 1 (plain Neugebauer) to 100.")
    chart = read_patches(solids, options)
    plain, notes = solids_model(chart)
    table = None if patches is None else read_patches(patches, options, need="values", device=plain.device)
    readings = None if measured is None else read_patches(measured, options)
    tables = [name for each in (chart, table, readings) if each is not None for name in each.sources]
    labelled = Path(truth or Path(folder, "truth"))
    found, strays = find_patches(folder, plain.device, table, [*tables, labelled])
    tints = [patch for patch in found if not patch.is_solid]
    spectra = np.full((len(tints), len(plain.wavelengths)), np.nan)
    if readings is not None:
        spectra = measured_spectra(readings, tints, plain.device, plain.wavelengths)
    truths = {patch.name: labelled / f"{patch.name}.png" for patch in tints}
    if missing := [file for file in truths.values() if not file.is_file()]:
        if truth:
            raise InputError("This label image is missing.", "Give one for every patch.", file=missing[0])
        truths = {}
    hints = _solid_colours(plain, _photographed_solids(found, crop, linear))

    expected = {
        name: Inks.named([name]).looking_like(hints, hints["paper"]).density[0] for name in plain.device.channels
    }

    def observe(patch: Patch) -> Observation | InputError:
        progress(f"Segmenting {patch.name}")
        try:
            inks = Inks.named([plain.device.channels[ink] for ink in patch.inks]).looking_like(hints, hints["paper"])
            inks = replace(inks, solid=tuple(i for i, ink in enumerate(patch.inks) if patch.values[ink] == 1))
            results = segment_by(methods, open_micrograph(patch.file, crop, linear), inks, space, force, _SHOW_INKS)
        except InputError as error:
            return InputError(error.problem, error.cure, file=patch.file)
        if problem := _lacking_ink(patch, results[0]) or (None if force else other_ink(results[0].scene, expected)):
            return InputError(problem, "Check the image's name.", file=patch.file)
        return _observation(patch, results, truths.get(patch.name), crop)

    outcomes = in_parallel(observe, tints)
    seen = [outcome for outcome in outcomes if isinstance(outcome, Observation)]
    failures = [outcome for outcome in outcomes if isinstance(outcome, InputError)]
    if not seen:
        raise failures[0]
    notes = [*chart.notes, *notes, *strays, *(f"{Path(e.file or '').name} was left out. {e.problem}" for e in failures)]
    spectra = spectra[[isinstance(outcome, Observation) for outcome in outcomes]]

    source = "given" if n else "measured" if np.isfinite(spectra[:, 0]).sum() > 1 else "images"
    held = None if source == "measured" else n or _n_from_images(seen)
    predictions = {method: _predict(seen, method, plain, spectra, held, chart.viewing) for method in methods}
    files = [*tables, *(patch.file for patch in found), *truths.values()]
    reference = "truth" if truths else "mfa" if "mfa" in methods else None
    model = replace(plain, n=predictions["default"].n)
    others = measured_tints(readings, [one.patch for one in seen], spectra, plain)
    result = Study(
        seen, model, spectra, others, predictions, source, reference, chart.viewing, notes, tuple(map(str, files))
    )
    # Either image may be the wrong one, so none can be left out in the user's stead.
    if result.contradictions and not force:
        cure = "Correct the names, or take the wrong images out. `force` gives figures all the same."
        raise InputError(" ".join(result.contradictions), cure, file=folder)
    return result


def _photographed_solids(patches: list[Patch], crop: Crop | None, linear: bool) -> dict[int, Array]:
    """Linear RGB: 0 is the substrate and 1 the first ink. Without the substrate's, the others' tell nothing."""
    files = {one.inks[0] + 1 if one.inks else 0: one.file for one in patches if one.is_solid and len(one.inks) < 2}
    if 0 not in files:
        return {}
    paper = open_micrograph(files.pop(0), crop, linear)
    inks = {i: open_micrograph(file, crop, linear, like=paper).typical_colour() for i, file in files.items()}
    return {0: paper.typical_colour()} | inks


def _solid_colours(plain: Neugebauer, photographed: dict[int, Array]) -> dict[str, Array]:
    """The linear RGB to expect of the substrate and of each ink: as photographed, or else as measured."""
    names = ["paper", *plain.device.channels]
    singles = plain.primaries[[0, *(1 << np.arange(len(plain.device)))]]
    rgb = lab_to_xyz(spectra_to_lab(singles, plain.wavelengths)) @ np.linalg.inv(SRGB_TO_XYZ).T
    shot = {names[i]: colour for i, colour in photographed.items()}
    measured_paper = np.maximum(rgb[0], 1e-3)
    # A camera may be balanced on the substrate or on white, so half of the measured tint is expected.
    paper = shot.get("paper", np.sqrt(measured_paper))
    return dict(zip(names, rgb / measured_paper * paper, strict=True)) | shot


def _lacking_ink(patch: Patch, found: Segmentation) -> str | None:
    """A coverage of 0, from a misnamed image or a hidden ink, would bend n and the curves."""
    for (name, area), level in zip(found.ink_coverage.items(), patch.values[list(patch.inks)], strict=True):
        if level >= 0.1 and area < level / 20:
            return f"It should hold {level:.0%} of {name}, and shows {area:.1%}."
    return None


def _observation(patch: Patch, results: list[Segmentation], truth: Path | None, crop: Crop | None) -> Observation:
    """Only the figures and a corner of each picture are kept, so that memory does not grow with the study."""
    default, labels = results[0], {result.method: result.labels for result in results}
    micrograph, count = default.micrograph, len(default.areas)
    if truth:
        whole = read_labels(truth)
        labels["truth"] = whole[crop_window(crop, whole.shape, truth)]
        if labels["truth"].shape != default.labels.shape or labels["truth"].max() >= count:
            cure = "It needs its patch's size, and bit i set where the patch's i-th ink lies."
            raise InputError("This label image does not fit its patch.", cure, file=truth)
    reference, confusions = labels.get("truth", labels.get("mfa")), {}
    if reference is not None:
        for result in results:
            pairs = count_labels(reference * np.uint8(count) + result.labels, micrograph.visible, count**2)
            confusions[result.method] = pairs.sum(axis=0).reshape(count, count)
    step, middle = max(1, round(micrograph.step)), np.array(default.labels.shape) // 2
    shown = tuple(slice(max(at - _SHOWN * step // 2, 0), at + _SHOWN * step // 2, step) for at in middle)
    return Observation(
        patch=patch,
        primaries=default.inks.primaries,
        areas={result.method: result.areas for result in results},
        uncertainty=default.uncertainty,
        ink_uncertainty=np.array(list(default.ink_uncertainty.values())),
        confusions=confusions,
        solids=default.scene.solids,
        mean_colour=default.scene.mean_colour,
        sample_areas=default.scene.shares,
        photograph=eight_bit(micrograph.pixels[shown]).copy(),
        labels={name: each[shown].copy() for name, each in labels.items()},
        notes=default.notes,
    )


def _n_from_images(seen: list[Observation]) -> float:
    """The n at which each image's mean colour follows from its own areas and its own primaries' colours."""

    def misfit(n: float) -> Array:
        mixed = np.array([(one.sample_areas @ one.solids ** (1 / n)) ** n for one in seen])
        return 116 * length(np.cbrt(mixed) - np.cbrt([one.mean_colour for one in seen]))  # about a ΔE

    return best_n(misfit)[0]


def _predict(
    seen: list[Observation], method: str, plain: Neugebauer, measured: Array, n: float | None, viewing: Viewing
) -> MethodPrediction:
    """With `n` held, or else fitted for each measured patch to all the others."""
    areas = np.zeros((len(seen), len(plain.primaries)))
    for row, one in zip(areas, seen, strict=True):
        row[one.patch.primaries] = one.areas[method]
    if n is None:
        known = np.isfinite(measured[:, 0])
        aim = spectra_to_lab(measured[known], plain.wavelengths, viewing)

        def misfit(n: float) -> Array:
            return delta_e(spectra_to_lab(replace(plain, n=n).mix(areas[known]), plain.wavelengths, viewing), aim)

        n, left_out = best_n(misfit)
        each = np.full(len(seen), n)
        each[known] = left_out
    else:
        each = np.full(len(seen), n)
    spectra = np.array([replace(plain, n=own).mix(row) for own, row in zip(each, areas, strict=True)])
    return MethodPrediction(areas, n, each, spectra, plain.mix(areas))
