from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import inkcast
from inkcast.cli.frame import Outcome, progress
from inkcast.errors import counted
from inkcast.formats import check_outputs
from inkcast.formats.measurements import ReadOptions
from inkcast.separation import by_ink

if TYPE_CHECKING:
    from inkcast.charts import Chart


def chart(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="The folder for pages and files.")],
    inks: Annotated[str | None, typer.Option(metavar="RGB|CMYK|NAME,…", help="The printer's channels.")] = None,
    patches: Annotated[int | None, typer.Option(metavar="N", help="Choose this many patches.")] = None,
    accuracy: Annotated[
        float | None, typer.Option(metavar="DE", help="Choose enough patches for this mean error, in ΔE00.")
    ] = None,
    values: Annotated[Path | None, typer.Option("--from", help="Lay out the device values in this file.")] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="ramps|grey|verify|strip|grid|wedges", help="A fixed set of patches.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="An earlier model or profile: patches go where it is least sure.")
    ] = None,
    like: Annotated[
        list[Path] | None,
        typer.Option(
            help="A related printer's chart, model or profile, or a folder: patches go where they leave most open."
        ),
    ] = None,
    ink_limit: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="The most ink in a patch. Default: the model's, or 300.")
    ] = None,
    limits: Annotated[list[str] | None, typer.Option(metavar="INK=PERCENT,…", help="The most of single inks.")] = None,
    curves: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Print through these calibration curves, if no RIP applies them."),
    ] = None,
    instrument: Annotated[
        str, typer.Option(metavar="i1pro|i1pro3plus|colormunki|i1studio|spot", help="What will read the chart.")
    ] = "i1pro",
    page: Annotated[
        str, typer.Option(metavar="SIZE", help="A4, A3+, Letter …, a size such as 13x19in, or a roll's width: 610mm.")
    ] = "A4",
    patch_size: Annotated[
        float | None, typer.Option(metavar="MM", help="Square patches. Default: what the instrument needs.")
    ] = None,
    shuffle: Annotated[bool, typer.Option(help="Scatter the patches, so that uneven printing averages out.")] = True,
    device_scale: Annotated[float | None, typer.Option(help="Full scale of the values in --from.")] = None,
) -> Outcome:
    """Make a chart to print and measure."""
    with progress() as step:
        step("Choosing patches")
        result = inkcast.chart(
            inks,
            patches,
            accuracy=accuracy,
            values=values,
            preset=preset,
            model=model,
            like=like,
            ink_limit=ink_limit,
            limits=by_ink(",".join(limits)) if limits else None,
            curves=curves,
            instrument=instrument,
            page=page,
            patch_size=patch_size,
            shuffle=shuffle,
            options=ReadOptions(inks=inks, device_scale=device_scale),
        )
        step("Drawing pages")
        files = result.save(output)
        check_outputs(files, [values, model, curves, *(like or ())])
    return Outcome(_summary(result, files), result.to_dict() | {"folder": output, "files": files})


def _summary(result: "Chart", files: list[Path]) -> list[str]:
    listed, layout, pages = result.patches, result.layout, len(result.layout.pages)
    within = f" within {listed.ink_limit:.0%} ink" if listed.ink_limit else ""
    patches = f"{counted(len(listed), 'patch', 'patches')} of {', '.join(result.device.channels)}"
    sheets = f"{counted(pages, 'page')} of {layout.page[0]:g} × {layout.page[1]:g} mm"
    tiffs = files[1].name + f" to {files[pages].name}" * (pages > 1)
    lines = [f"Wrote {files[0].parent}: {patches}{within}, on {sheets}."]
    if result.expected_error:
        lines.append(
            f"Expect a mean error of about {result.expected_error:.2f} ΔE00; `inkcast profile` will tell the true one."
        )
    if layout.is_band:
        lines.append(f"Place chart.pdf or {tiffs} beside the picture at 100%. Convert it only on a proof.")
    else:
        lines.append(f"Print chart.pdf or {tiffs} at 100%, with colour management off.")
    if result.curves:
        lines.append("The pages already hold the curves, so turn off any in the RIP.")
    if layout.instrument.scans:
        way = "" if result.recognisable else ", each strip down from its label"
        lines.append(f"Read it with {layout.instrument.title} and chart.ti2 (ArgyllCMS's chartread){way}.")
    else:
        order = f"A1, A2 … {listed.locations[-1]}"
        lines.append(f"Read the patches in order, {order}, and give Inkcast chart.txt, the readings and --join order.")
    if result.for_i1profiler and not layout.is_band:
        lines.append(
            f"Or load {' or '.join(result.for_i1profiler)} into i1Profiler, and print the pages that it makes."
        )
    return [*lines, *listed.notes]
