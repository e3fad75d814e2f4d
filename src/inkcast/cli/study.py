from pathlib import Path
from typing import Annotated

import typer

import inkcast
from inkcast import studies
from inkcast.cli.frame import Outcome, Report, progress, write_report
from inkcast.cli.segment import CropText, Force, Linear, Space, parse_crop
from inkcast.errors import counted
from inkcast.formats import check_outputs, images
from inkcast.formats.measurements import ReadOptions
from inkcast.microscopy import METHODS


def study(
    folder: Annotated[Path, typer.Argument(help="Micrographs of halftone patches, named like C20M30.png.")],
    solids: Annotated[Path, typer.Option(help="Spectra of the bare substrate, the solid inks and their overprints.")],
    reading: ReadOptions,
    measured: Annotated[Path | None, typer.Option(help="Spectra of the patches, to fit n and judge colour.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save a printer model.")] = None,
    report: Report = None,
    csv: Annotated[Path | None, typer.Option(help="Write a row for each patch and method.")] = None,
    patches: Annotated[Path | None, typer.Option(help="A table of image names (SAMPLE_NAME) and ink values.")] = None,
    truth: Annotated[Path | None, typer.Option(help="A folder of true label images. Default: FOLDER/truth.")] = None,
    methods: Annotated[str, typer.Option(help="all, or names between commas; default alone is quickest.")] = "all",
    n: Annotated[float | None, typer.Option(help="Hold the Yule-Nielsen n; 1 is plain Neugebauer.")] = None,
    crop: CropText = None,
    force: Force = False,
    linear: Linear = False,
    space: Space = "rgb",
) -> Outcome:
    """Predict patches' colours from their micrographs, compare the methods, and model the printer."""
    outputs = [output, report, csv]
    check_outputs(outputs, [solids, measured, patches, *images.Contents.of(folder).images])
    with progress() as step:
        result = inkcast.study(
            folder,
            solids,
            measured,
            patches=patches,
            truth=truth,
            methods=list(METHODS) if methods == "all" else [name.strip() for name in methods.split(",")],
            n=n,
            space=space,
            crop=parse_crop(crop),
            linear=linear,
            force=force,
            options=reading,
            progress=step,
        )
        check_outputs(outputs, result.sources)
        if output:
            result.save(output)
        if csv:
            result.save_csv(csv)
        reported = write_report(report, result)
    notes = [*result.notes, *(result.printer_notes if output else [])]
    lines = [*_summary(result), *notes, *(f"Wrote {path}" for path in (output, csv) if path), *reported]
    return Outcome(lines, result.to_dict() | {"notes": notes})


def _summary(result: "studies.Study") -> list[str]:
    patches = counted(len(result.names), "patch", "patches")
    lines = [f"{patches}. Yule-Nielsen n {result.model.n:.2f}, {studies.N_SOURCES[result.n_source]}."]
    width = max(map(len, result.names))
    errors = result.errors(result.predictions["default"].spectra)["delta_e00"]
    for one, covered, error in zip(result.observations, result.physical, errors, strict=True):
        inks = "  ".join(f"{result.model.device.channels[ink]} {covered[ink]:.1%}" for ink in one.patch.inks)
        lines.append(f"  {one.patch.name:{width}}  {inks}" + (f"  ΔE00 {error:.2f}" if error >= 0 else ""))
        lines += [f"  {'':{width}}  {note}" for note in one.notes]
    for method in result.predictions:
        facts = []
        if agreement := result.segmentation_table.get(method):
            facts.append(f"{agreement.accuracy:.1%} of pixels as in {result.reference}")
        if colour := result.colour_table.get(method):
            with_n, plain = (colour[model]["delta_e00"] for model in ("yule_nielsen", "neugebauer"))
            facts.append(f"mean ΔE00 {with_n:.2f} ({plain:.2f} by plain Neugebauer)")
        lines += [f"{method + ':':9}{'; '.join(facts)}"] if facts else []
    return lines
