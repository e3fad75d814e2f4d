from pathlib import Path
from typing import Annotated

import typer

import inkcast
from inkcast.cli.frame import Outcome, progress
from inkcast.errors import counted
from inkcast.formats.measurements import ReadOptions


def predict(
    model: Annotated[Path, typer.Argument(help="A saved model or an ICC profile.")],
    device_values: Annotated[Path, typer.Argument(help="Any file with device values; other columns are ignored.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")],
    reading: ReadOptions,
    illuminant: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="The light for the Lab values. Default: the model's.")
    ] = None,
    observer: Annotated[int | None, typer.Option(metavar="2|10", help="The observer. Default: the model's.")] = None,
) -> Outcome:
    """Predict the Lab, spectrum and uncertainty of device values."""
    with progress() as step:
        step("Predicting")
        result = inkcast.predict(
            model, device_values, illuminant=illuminant, observer=observer, options=reading, output=output
        )

    facts = result.to_dict()
    bands = f" and {facts['bands']} bands" if facts["bands"] else ""
    lines = [f"Wrote {output}: {counted(facts['patches'], 'colour')} as Lab ({result.viewing}){bands}."]
    if facts["uncertainty"] is not None:
        lines.append(f"Expect prints to measure about {facts['uncertainty']:.2f} ΔE00 from them on average.")
    return Outcome([*lines, *facts["notes"]], facts | {"output": output})
