from pathlib import Path
from typing import Annotated

import typer

import inkcast
from inkcast.cli.frame import Outcome


def install(profile: Annotated[Path, typer.Argument(help="An ICC profile.")]) -> Outcome:
    """Copy a profile to where this computer's programs look for them."""
    done = inkcast.install(profile)
    lines = [
        f"Installed as {done.path}.",
        f"Restart your printing program and choose “{done.description}” there, with the driver's own colour "
        "management off.",
    ]
    lines += [
        f"{other} has that name too, so a program may use it instead. Delete it, or give this profile another name."
        for other in done.namesakes
    ]
    return Outcome(lines, done.to_dict())
