from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import inkcast
from inkcast import colorimetry
from inkcast.cli.fit import AcceptUnsound, FindMisreads, Like
from inkcast.cli.frame import Outcome, Report, progress, write_report
from inkcast.errors import counted
from inkcast.formats import check_outputs
from inkcast.formats.measurements import ReadOptions
from inkcast.models import NAMES
from inkcast.profiling import IccOptions, Look
from inkcast.separation import InkOptions

Output = Annotated[Path, typer.Option("--output", "-o", help="The ICC profile to write.")]


def profile(
    source: Annotated[list[Path], typer.Argument(help="The measured chart, in one file or several; or a saved model.")],
    output: Output,
    ink: InkOptions,
    icc: IccOptions,
    look: Look,
    reading: ReadOptions,
    report: Report = None,
    model: Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(NAMES)}.")] = "default",
    like: Like = None,
    find_misreads: FindMisreads = True,
    accept_unsound: AcceptUnsound = False,
) -> Outcome:
    """Build an ICC profile from a measured chart or a saved model."""
    check_outputs([output, report], [*source, *(like or ()), icc.source_gamut])
    with progress() as step:
        icc = replace(icc, description=icc.description or output.stem)
        result = inkcast.profile(
            source,
            model=model,
            like=like or (),
            ink=ink,
            icc=icc,
            look=look,
            find_misreads=find_misreads,
            accept_unsound=accept_unsound,
            options=reading,
            progress=step,
        )
        check_outputs([output, report], result.printer.relatives)
        step("Writing")
        return deliver(result, output, report)


def deliver(result: "inkcast.Profile", output: Path, report: Path | None) -> Outcome:
    """Write the profile and its report, and sum them up."""
    result.save(output)
    printer, facts = result.printer, result.to_dict()
    lines = [
        f"Wrote {output}: ICC version {result.icc.version}, {', '.join(facts['inks'])}, "
        + (f"from {counted(facts['patches'], 'reading')}." if facts["patches"] else "from a model.")
    ]
    if printer.viewing != colorimetry.Viewing():
        lines.append(f"Its colours are for {printer.viewing}.")
    if printer.accuracy:
        lines.append(f"Cross-validated ΔE00: {printer.accuracy}")
    if result.second_chart:
        lines.append(str(result.second_chart))
    lines += [*result.notices, *printer.screening_notes, *write_report(report, result)]
    return Outcome(lines, facts | {"output": output, "report": report})
