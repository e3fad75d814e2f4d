from pathlib import Path
from typing import Annotated, Any

import typer

import inkcast
from inkcast.cli.fit import AcceptUnsound
from inkcast.cli.frame import Outcome, Report, progress, write_report
from inkcast.formats import check_outputs
from inkcast.formats.measurements import ReadOptions
from inkcast.separation import by_ink


def calibrate(
    measurements: Annotated[list[Path], typer.Argument(help="The readings of ramps, or of any chart.")],
    output: Annotated[
        list[Path], typer.Option("--output", "-o", help="The curves: .cal, or .csv or .txt for a RIP. May be repeated.")
    ],
    reading: ReadOptions,
    aim: Annotated[
        str | None,
        typer.Option(
            metavar="sctv|grey|A…E|FILE",
            help="Linear by ISO 20654, grey balance by TR015, a TVI curve of ISO 12647-2, or a reference's tones.",
            show_default="sctv, or grey for RGB",
        ),
    ] = None,
    current: Annotated[
        Path | None, typer.Option(metavar="CURVES", help="The curves that were in the RIP when the chart was printed.")
    ] = None,
    limits: Annotated[list[str] | None, typer.Option(metavar="INK=PERCENT,…", help="End these curves here.")] = None,
    limit_inks: Annotated[
        bool, typer.Option("--limit-inks", help="End each curve where more ink adds no colour.")
    ] = False,
    neutral_solids: Annotated[
        bool, typer.Option("--neutral-solids", help="With --aim grey, end C, M or Y early for a neutral overprint.")
    ] = False,
    accept_unsound: AcceptUnsound = False,
    report: Report = None,
) -> Outcome:
    """Make curves that bring a printer's tones and greys to an aim."""
    check_outputs([*output, report], [*measurements, current, aim])
    with progress() as step:
        result = inkcast.calibrate(
            measurements,
            aim,
            current=current,
            limits=by_ink(",".join(limits)) if limits else None,
            limit_inks=limit_inks,
            neutral_solids=neutral_solids,
            accept_unsound=accept_unsound,
            options=reading,
            progress=step,
        )
        for path in output:
            result.save(path)

    facts = result.to_dict()
    lines = [f"Wrote {', '.join(map(str, output))}: curves for {', '.join(facts['inks'])}, to {result.aim_title}."]
    lines += [_ink_line(name, ink) for name, ink in facts["inks"].items() if ink["before"]]
    if greys := facts["greys"]:
        lines.append(_grey_line(greys["before"], greys["after"]))
    lines += [*result.notes, result.premise]
    lines.append("Figures with the curves are predicted: print through them and measure to be sure.")
    return Outcome([*lines, *write_report(report, result)], facts | {"output": output, "report": report})


def _grey_line(was: dict[str, float], now: dict[str, float]) -> str:
    names = "mean_delta_ch", "mean_whole_delta_ch", "mean_weighted_delta_ch"
    held, whole, weighted = (f"{was[name]:.1f} becomes {now[name]:.1f}" for name in names)
    return (
        f"Greys' mean ΔCh from neutral: up to {now['up_to']:g}%, {held}; up to the solids, {whole}; "
        f"with G7's weights, {weighted}."
    )


def _ink_line(name: str, ink: dict[str, Any]) -> str:
    was, now = ink["before"], ink["after"]
    line = f"{name}: at 50%, tone value {was['sctv_at_50']:.1f} becomes {now['sctv_at_50']:.1f}"
    return line + f", and TVI {was['tvi_at_50']:z.1f} becomes {now['tvi_at_50']:z.1f}."
