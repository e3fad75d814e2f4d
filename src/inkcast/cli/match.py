from pathlib import Path
from typing import Annotated

import typer

import inkcast
from inkcast.cli.frame import Outcome, Report, progress, write_report
from inkcast.errors import counted
from inkcast.formats import check_outputs
from inkcast.formats.measurements import ReadOptions
from inkcast.separation import InkOptions


def match(
    model: Annotated[Path, typer.Argument(help="A saved model or an ICC profile.")],
    colours: Annotated[Path, typer.Argument(help="Any file with Lab, XYZ or spectra; other columns are ignored.")],
    output: Annotated[
        list[Path], typer.Option("--output", "-o", help="The recipes: .csv, .cxf or .ase. Give it again for another.")
    ],
    ink: InkOptions,
    reading: ReadOptions,
    variations: Annotated[
        Path | None, typer.Option(metavar="OUT.pdf|tif", help="Also write a page of variations for each colour.")
    ] = None,
    step: Annotated[float, typer.Option(metavar="ΔE00", help="How far apart the variations are.")] = 2,
    page: Annotated[str, typer.Option(metavar="SIZE", help="The variations' page: A4, Letter, 200x300 …")] = "A4",
    report: Report = None,
) -> Outcome:
    """Find the device values that print given colours."""
    check_outputs([*output, variations, report], [model, colours])
    with progress() as say:
        result = inkcast.match(model, colours, ink=ink, options=reading, progress=say)
        say("Writing the recipes")
        notes = [*result.notices, *(note for path in output for note in result.save(path))]
        pages = result.variations(step).save(variations, page) if variations else []

    facts = result.to_dict()
    rows, outside = counted(facts["patches"], "colour"), counted(facts["out_of_gamut"], "is", "are")
    written = ", ".join(map(str, output))
    lines = [f"Wrote {written}: device values for {rows}, of which {outside} out of gamut."]
    if facts["expected"] is not None:
        lines.append(f"Expect the printable ones to measure about {facts['expected']:.2f} ΔE00 from their targets.")
    if pages:
        names = f"{pages[0]}" + f" to {pages[-1].name}" * (len(pages) > 1)
        lines.append(f"Variations: {names}. Print at 100%, with colour management off, as the chart was.")
    lines += [*notes, *write_report(report, result)]
    return Outcome(lines, facts | {"notes": notes, "output": output[0], "variations": pages, "report": report})
