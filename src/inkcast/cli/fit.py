from pathlib import Path
from typing import Annotated, Any

import typer

import inkcast
from inkcast.cli.frame import Outcome, progress
from inkcast.cli.hue_options import Epochs, Layers, Overlap, Sectors, hue_design
from inkcast.errors import InputError
from inkcast.formats import check_outputs
from inkcast.formats.measurements import ReadOptions
from inkcast.models import NAMES

FindMisreads = Annotated[
    bool, typer.Option("--find-misreads/--keep-misreads", help="Leave out readings that belong to other patches.")
]
Like = Annotated[
    list[Path] | None,
    typer.Option(help="A chart, model or profile of a related printer or paper, or a folder of them. May be repeated."),
]
AcceptUnsound = Annotated[
    bool, typer.Option("--accept-unsound", help="Build from a chart that screening would refuse.")
]


def fit(
    measurements: Annotated[list[Path], typer.Argument(help="The measured chart, in one file or several.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The model to write, such as printer.inkcast."),
    ],
    reading: ReadOptions,
    model: Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(NAMES)}.")] = "default",
    like: Like = None,
    find_misreads: FindMisreads = True,
    accept_unsound: AcceptUnsound = False,
    sectors: Sectors = None,
    overlap: Overlap = None,
    layers: Layers = None,
    paper_training: Annotated[
        bool, typer.Option("--paper-training", help="Hue networks: train and use them exactly as Zhao does.")
    ] = False,
    epochs: Epochs = None,
) -> Outcome:
    """Fit a printer model to a measured chart, and save it."""
    check_outputs([output], [*measurements, *(like or ())])
    if epochs is not None and not paper_training:
        raise InputError("Only the paper's training has epochs.", "Add --paper-training, or leave --epochs out.")
    design = hue_design(sectors, overlap, layers, epochs, paper_training)
    with progress() as step:
        printer = inkcast.fit(
            measurements,
            model,
            like=like or (),
            find_misreads=find_misreads,
            accept_unsound=accept_unsound,
            hue_design=design,
            options=reading,
            progress=step,
        )
    check_outputs([output], printer.relatives)
    printer.save(output)

    facts = printer.to_dict()
    lines = [
        f"Wrote {output}: the {model} model of {', '.join(facts['inks'])}, from {facts['patches']:,} readings.",
        f"Cross-validated ΔE00, device values to colour: {printer.accuracy}",
        *_describe(facts["parameters"]),
        *(
            f"  {name:12} L* {lab[0]:5.1f}  a* {lab[1]:z6.1f}  b* {lab[2]:z6.1f}"
            for name, lab in facts["solids"].items()
        ),
    ]
    if trial := printer.hue_trial:
        lines.append(f"Networks' ΔE76, colour to device values and back through the model: {trial.summary}")
        lines.append(f"Patches per hue sector: {', '.join(map(str, trial.networks.patches))}")
    return Outcome([*lines, *printer.screening_notes, *facts["notes"]], facts | {"output": output})


def _describe(parameters: dict[str, Any]) -> list[str]:
    """The parameters that fit on a line; `--json` has them all."""
    lines = [f"{name}: {value:.3g}" for name, value in parameters.items() if isinstance(value, int | float)]
    if gains := parameters.get("dot_gain"):
        lines.append(
            "Dot gain at 50%, beyond what n explains: "
            + ", ".join(f"{ink} {gain:+z.1%}" for ink, gain in gains.items())
        )
    return lines
