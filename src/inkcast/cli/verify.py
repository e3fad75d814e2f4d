from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import inkcast
from inkcast.cli.frame import Outcome, Report, progress, write_report
from inkcast.errors import counted
from inkcast.formats import check_outputs, write_file
from inkcast.formats.measurements import ReadOptions

if TYPE_CHECKING:
    from inkcast.profiling import Sheet


def verify(
    profile: Annotated[Path, typer.Argument(help="An ICC profile, a saved model, or a file of reference data.")],
    measurements: Annotated[list[Path], typer.Argument(help="The measured prints; each file gets its own verdict.")],
    reading: ReadOptions,
    targets: Annotated[Path | None, typer.Option(help="Judge against these colours, paired by id.")] = None,
    report: Report = None,
    label: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Also write a pass or fail label to print for each sheet.")
    ] = None,
    mean: Annotated[float, typer.Option(metavar="ΔE00", help="The most that the mean may be.")] = 2.5,
    p95: Annotated[float, typer.Option(metavar="ΔE00", help="The same for the 95th percentile.")] = 5.0,
    paper: Annotated[float, typer.Option(metavar="ΔE00", help="The same for the paper.")] = 3.0,
    solids: Annotated[float, typer.Option(metavar="ΔE00", help="The same for each ink's solid.")] = 3.0,
    worst: Annotated[
        float | None,
        typer.Option("--max", metavar="ΔE00", help="The same for any patch: 5 on a control strip, else no limit."),
    ] = None,
    hue: Annotated[float, typer.Option(metavar="ΔH", help="The same for the hue of the CMY solids.")] = 2.5,
    grey_mean: Annotated[float, typer.Option(metavar="ΔCh", help="The same for the greys' mean cast.")] = 2.0,
    grey_max: Annotated[float, typer.Option(metavar="ΔCh", help="The same for any grey's cast.")] = 3.5,
) -> Outcome:
    """Pass or fail measured prints, and say what drifted. Exits with 1 if any fails."""
    check_outputs([report, label], [profile, *measurements, targets])
    with progress() as step:
        step("Comparing")
        limits = inkcast.Tolerances(
            mean=mean, p95=p95, paper=paper, solids=solids, max=worst, hue=hue, grey_mean=grey_mean, grey_max=grey_max
        )
        result = inkcast.verify(profile, measurements, targets=targets, tolerances=limits, options=reading)

    if len(result.sheets) == 1:
        lines = _verdict(result.worst, "")
    else:
        failed = sum(not sheet.passed for sheet in result.sheets)
        count = len(result.sheets)
        lines = [f"FAIL: {failed} of {count} sheets." if failed else f"PASS: all {count} sheets."]
        for sheet in result.sheets:
            lines += ["", *_verdict(sheet, ", ".join(filter(None, [sheet.name, sheet.date[:10]])) + ", ")]
        lines += ["", *([result.trend.finding] if result.trend else [])]
    lines += [*result.notes, *write_report(report, result)]
    if label:
        write_file(label, inkcast.proof_labels(result))
        lines.append(f"Label: {label}")
    return Outcome(lines, result.to_dict() | {"report": report, "label": label}, failed=not result.passed)


def _verdict(sheet: "Sheet", heading: str) -> list[str]:
    readings = counted(len(sheet.measured), "reading")
    lines = [f"{'PASS' if sheet.passed else 'FAIL'}: {heading}{readings}, ΔE00 {sheet.summary}."]
    for check in sheet.checks:
        judged = f"{check.value or 0:5.2f} {check.unit:4}  {'OVER' if check.failed else 'within'} {check.limit:g}"
        judged += f": {check.culprits}" * check.failed
        lines.append(f"  {check.label:19}{'not on this print' if check.value is None else judged}")
    return [*lines, *sheet.findings]
