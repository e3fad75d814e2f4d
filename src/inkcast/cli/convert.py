from pathlib import Path
from typing import Annotated

import typer

import inkcast
from inkcast.cli.frame import Outcome, progress
from inkcast.cli.link import Compensation, Intent
from inkcast.conversion import InkPrices
from inkcast.profiling.links import LinkOptions
from inkcast.results import Facts


def convert(
    image: Annotated[
        list[Path],
        typer.Argument(help="An image, such as a TIFF or JPEG; several, or a folder of them; or one design's plates."),
    ],
    profile: Annotated[Path, typer.Argument(help="The printer's ICC profile, or a device link.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The TIFF to write, or a folder for many images.")],
    rules: LinkOptions,
    prices: InkPrices,
    source: Annotated[
        Path | None, typer.Option(help="The image's profile. Default: the embedded one, or sRGB for RGB and grey.")
    ] = None,
    destination: Annotated[
        Path | None, typer.Option(help="With a link: the printer's profile, to embed and to proof with.")
    ] = None,
    intent: Intent = "perceptual",
    black_point_compensation: Compensation = False,
    curves: Annotated[
        Path | None, typer.Option(help="Calibration curves to apply last: a .cal file, or a profile that carries them.")
    ] = None,
    bits: Annotated[int | None, typer.Option(metavar="8|16", help="Default: the image's.")] = None,
    plates: Annotated[bool, typer.Option("--plates", help="Write one grey TIFF for each ink.")] = False,
    proof: Annotated[Path | None, typer.Option(metavar="OUT.png", help="Also show how the print will look.")] = None,
    gamut_warning: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Also show, in magenta, what the printer cannot match.")
    ] = None,
    paper_colour: Annotated[bool, typer.Option(help="Show the paper's own colour in the previews.")] = True,
) -> Outcome:
    """Convert images to a printer's device values."""
    with progress() as step:
        result = inkcast.convert(
            image,
            profile,
            output,
            source=source,
            destination=destination,
            intent=intent,
            black_point_compensation=black_point_compensation,
            rules=rules,
            curves=curves,
            bits=bits,
            plates=plates,
            proof=proof,
            gamut_warning=gamut_warning,
            paper_colour=paper_colour,
            prices=prices,
            progress=step,
        )

    facts, lines = result.to_dict(), []
    for one in facts["images"]:
        size = f"{one['pages']} pages, the first " * (one["pages"] > 1) + f"{one['width']} × {one['height']}"
        lines.append(f"Wrote {', '.join(one['files'])}: {size}, {', '.join(one['channels'])}, {one['bits']} bit.")
    compensated = ", with black point compensation" * facts["black_point_compensation"]
    lines.append(f"Intent: {facts['intent']}{compensated}. Print it without colour management.")
    lines += _ink_lines(facts) if facts["ink"] else []
    lines += [f"Applied the curves in {curves}, so the RIP must not apply them again."] * bool(curves)
    lines += [f"Wrote {proof}: the print as it should look."] * bool(proof)
    lines += [f"Wrote {gamut_warning}: colours out of gamut are magenta."] * bool(gamut_warning)
    return Outcome([*lines, *result.notes], facts)


def _ink_lines(facts: Facts) -> list[str]:
    means = ", ".join(f"{ink} {share:.1%}" for ink, share in facts["ink"].items())
    lines = [f"Ink used: {means}. Heaviest total: {facts['heaviest_total_ink']:.0%}."]
    if "grams_per_m2" in facts:
        each = ", ".join(f"{ink} {grams:.2f}" for ink, grams in facts["grams_per_m2"].items())
        whole = f", or {facts['total_grams']:.3g} g on {facts['area_m2']:.3g} m²" if facts["area_m2"] else ""
        lines.append(f"Ink in g/m²: {each}. In all {facts['total_grams_per_m2']:.2f} g/m²{whole}.")
    if "cost_per_m2" in facts:
        whole = f", or {facts['total_cost']:.3f} in all" if facts["area_m2"] else ""
        lines.append(f"Ink cost: {facts['cost_per_m2']:.3f} a square metre{whole}.")
    return lines
