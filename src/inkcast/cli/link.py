from pathlib import Path
from typing import Annotated

import typer

import inkcast
from inkcast.cli.fit import AcceptUnsound
from inkcast.cli.frame import Outcome, Report, progress, write_report
from inkcast.formats import check_outputs
from inkcast.formats.measurements import ReadOptions
from inkcast.profiling.links import LinkOptions

_INTENTS = "perceptual, relative, saturation or absolute."
Intent = Annotated[str, typer.Option(metavar="NAME", help=_INTENTS)]
Compensation = Annotated[
    bool, typer.Option("--bpc/--no-bpc", help="Black point compensation: print the source's black as the printer's.")
]


def link(
    source: Annotated[Path, typer.Argument(help="What the work was made for: a profile, a chart, sRGB or AdobeRGB.")],
    destination: Annotated[Path, typer.Argument(help="What will print it: a profile, a saved model or a chart.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The device-link profile to write.")],
    rules: LinkOptions,
    reading: ReadOptions,
    intent: Annotated[
        str | None, typer.Option(metavar="NAME", help=_INTENTS, show_default="perceptual, or the refined link's")
    ] = None,
    black_point_compensation: Compensation = False,
    refine: Annotated[
        Path | None, typer.Option(metavar="OLD.icc", help="The link that the measured proof was printed through.")
    ] = None,
    readings: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Readings of a proof, with the source's device values.")
    ] = None,
    accept_unsound: AcceptUnsound = False,
    curves: Annotated[
        Path | None, typer.Option(help="Calibration curves to build in: a .cal file, or a profile that carries them.")
    ] = None,
    icc_version: Annotated[int, typer.Option(metavar="2|4", help="Every program reads version 2.")] = 2,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The name that programs list. Default: the file's name.")
    ] = None,
    copyright: Annotated[str, typer.Option(metavar="TEXT", help="Its copyright line.")] = "No copyright, use freely",
    report: Report = None,
) -> Outcome:
    """Build a device link, which keeps black text and pure tints from one press to another."""
    check_outputs([output, report], [source, destination, refine, curves, *(readings or ())])
    with progress() as step:
        result = inkcast.link(
            source,
            destination,
            intent=intent,
            black_point_compensation=black_point_compensation,
            rules=rules,
            refine=refine,
            readings=readings or None,
            accept_unsound=accept_unsound,
            curves=curves,
            icc_version=icc_version,
            description=description or output.stem,
            copyright=copyright,
            options=reading,
            progress=step,
        )
        step("Writing")
        result.save(output)
        facts, reported = result.to_dict(), write_report(report, result)

    inks = " to ".join(", ".join(facts[side]) for side in ("source_inks", "inks"))
    compensated = " with black point compensation" * facts["black_point_compensation"]
    lines = [f"Wrote {output}: ICC version {icc_version} device link, {inks}, {facts['intent']}{compensated}."]
    if error := result.trial.printable_error:
        lines.append(f"ΔE00 on the {facts['printable']:.0%} of test colours that can be matched: {error}")
    lines += result.solved.promises
    if facts["total_ink"] and facts["source_total_ink"]:
        lines.append(f"Mean total ink: {facts['total_ink']:.0%}, from the source's {facts['source_total_ink']:.0%}.")
    if facts["ink_saved"] is not None:
        lines.append(f"Ink saved: {facts['ink_saved']:.1%}, against the same link with no saving.")
    if refined := result.refinement:
        lines.append(
            f"The printer was a mean of {refined.drift.mean:.2f} ΔE00 from its profile, "
            f"and is {refined.remaining.mean:.2f} from the corrected model."
        )
        if refined.before:
            lines.append(f"ΔE00 of the proof from the source: {refined.before}")
            lines.append(f"ΔE00 to expect of it now, cross-validated: {refined.after}")
        lines += [f"Left out as misread: {', '.join(refined.misread)}."] * bool(refined.misread)
    return Outcome([*lines, *facts["notes"], *reported], facts | {"output": output, "report": report})
