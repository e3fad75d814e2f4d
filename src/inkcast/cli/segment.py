import contextvars
import re
from pathlib import Path
from typing import Annotated, Any

import typer

import inkcast
from inkcast import studies
from inkcast.cli.frame import Outcome, Report, progress, write_report
from inkcast.errors import InputError, counted
from inkcast.formats import check_outputs
from inkcast.microscopy import METHODS

Space = Annotated[str, typer.Option(help="The colour space of the paper's methods: rgb or opponent.")]
Linear = Annotated[bool, typer.Option("--linear", help="Images without a profile hold linear light, not sRGB.")]
Force = Annotated[bool, typer.Option("--force", help="Give figures even for an image that would be refused.")]
CropText = Annotated[str | None, typer.Option(metavar="LEFT,TOP,WIDTH,HEIGHT", help="Use only this part, in pixels.")]


def segment(
    image: Annotated[Path, typer.Argument(help="A photograph of printed dots, such as a TIFF or JPEG.")],
    inks: Annotated[str, typer.Option(help="One to four names, such as C,M or blue,brown or glaze=#c08040.")],
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = "default",
    labels: Annotated[Path | None, typer.Option(help="Write a PNG with bit i set where the i-th ink lies.")] = None,
    overlay: Annotated[Path | None, typer.Option(help="Write the photograph with the inks outlined, as PNG.")] = None,
    dots: Annotated[Path | None, typer.Option(metavar="OUT.csv", help="Write a table with a row for each dot.")] = None,
    report: Report = None,
    points: Annotated[
        list[str] | None,
        typer.Option("--point", metavar="INK=X,Y", help="A pixel where an ink, or paper, lies alone. May be repeated."),
    ] = None,
    solids: Annotated[
        list[str] | None,
        typer.Option("--solid", metavar="INK=IMAGE", help="A photograph of a solid ink, or of paper. May be repeated."),
    ] = None,
    crop: CropText = None,
    circle: Annotated[str | None, typer.Option(metavar="X,Y,RADIUS", help="Use only this disc, in pixels.")] = None,
    mask: Annotated[Path | None, typer.Option(help="Use only what is white in this image of the same size.")] = None,
    pixel_size: Annotated[float | None, typer.Option(metavar="MICROMETRES", help="The width of one pixel.")] = None,
    force: Force = False,
    linear: Linear = False,
    space: Space = "rgb",
) -> Outcome:
    """Measure how much of a micrograph each ink and each overlap covers."""
    photographs = {name.strip(): path for name, _, path in (entry.partition("=") for entry in solids or [])}
    if not all(photographs.values()):
        raise InputError("A solid needs a name and an image.", "Write it like `solids=C=cyan.png`.")
    places: dict[str, list[list[float]]] = {}
    for name, _, place in (entry.rpartition("=") for entry in points or []):
        places.setdefault(name.strip(), []).append(
            _numbers(place if name else "", 2, "point", "INK=X,Y, such as C=120,48")
        )
    check_outputs([labels, overlay, dots, report], [image, mask, *photographs.values()])

    def show(found: "studies.Segmentation") -> list[str]:
        if overlay:
            found.save_overlay(overlay)
        return write_report(report, found)

    with progress() as step:
        try:
            found = inkcast.segment(
                image,
                inks,
                method,
                space=space,
                crop=parse_crop(crop),
                circle=None if circle is None else _numbers(circle, 3, "circle", "x,y,radius, such as 400,300,250"),
                mask=mask,
                linear=linear,
                solids=photographs,
                points=places,
                pixel_size=pixel_size,
                force=force,
                progress=step,
            )
        except studies.UnresolvedError as refusal:
            # A failing command's outputs are dropped, but these show why it failed.
            contextvars.Context().run(show, refusal.segmentation)
            raise
        reported = show(found)
        if labels:
            found.save(labels)
        if dots:
            found.save_dots(dots)
    data = found.to_dict()
    return Outcome([*_summary(data), *(f"Wrote {path}" for path in (labels, overlay, dots) if path), *reported], data)


def parse_crop(text: str | None) -> tuple[int, int, int, int] | None:
    if text is None:
        return None
    left, top, width, height = map(round, _numbers(text, 4, "crop", "left,top,width,height, such as 0,0,800,600"))
    return left, top, width, height


def _numbers(text: str, count: int, what: str, form: str) -> list[float]:
    parts = text.replace(" ", "").split(",")
    if len(parts) != count or not all(re.fullmatch(r"-?\d{1,9}(\.\d*)?", part) for part in parts):
        raise InputError(f"The {what} {text}".strip() + " is not understood.", f"Give {form}.")
    return [float(part) for part in parts]


def _summary(data: dict[str, Any]) -> list[str]:
    width, lines = max(map(len, data["coverage"])), ["Primaries"]
    lines += [
        f"  {name:{width}} {area:7.1%} ± {data['uncertainty'][name]:.1%}" for name, area in data["coverage"].items()
    ]
    lines.append("Inks")
    for name, dots in data["dots"].items():
        facts = ["the dots have merged" if dots["merged"] else counted(dots["count"], "dot")]
        if dots["diameter"]:
            size = f"{dots['diameter_um']:.1f} µm" if dots["diameter_um"] else f"{dots['diameter']:.1f} pixels"
            facts += [f"typically {size} across", counted(dots["satellites"], "satellite")]
        if dots["screen_pitch"]:
            ruling = dots["screen_ruling_lpi"]
            spacing = f"{ruling:.0f} lpi" if ruling else f"pitch {dots['screen_pitch']:.1f} pixels"
            facts.append(f"{spacing} at {round(dots['screen_angle']) % 90}°")
        coverage = f"{data['ink_coverage'][name]:7.1%} ± {data['ink_uncertainty'][name]:.1%}"
        lines.append(f"  {name:{width}} {coverage}  {', '.join(facts)}")
    return [*lines, *data["notes"]]
