"""What a user may ask of a profile."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from inkcast.errors import InputError
from inkcast.options import option


@dataclass(frozen=True)
class IccOptions:
    """What goes into a profile besides the printer and its inking."""

    icc_version: int | None = option(None, "2|4", "Default: 2, which every program reads; or the old profile's.")
    description: str | None = option(None, "TEXT", "The name that programs list. Default: the file's name.")
    copyright: str = option("No copyright, use freely", "TEXT", "The profile's copyright line.")
    source_gamut: Path | None = option(None, "PROFILE", "The only colours that pictures hold. Default: any.")

    def __post_init__(self) -> None:
        if self.icc_version not in (None, 2, 4):
            raise InputError(f"There is no ICC version {self.icc_version} to write.", "Use 2 or 4.")


@dataclass(frozen=True)
class Look:
    """How the perceptual intent renders pictures. What is left out is natural, or as an earlier profile had it.

    >>> Look(contrast=10, greys="light")
    Look(contrast=10, saturation=None, greys='light')
    """

    contrast: float | None = option(None, "PERCENT", "More or less contrast in the midtones, -50 to 50. Default: 0.")
    saturation: float | None = option(None, "PERCENT", "More or less colour, -100 to 100. Default: 0.")
    greys: Literal["paper", "light"] | None = option(None, "paper|light", "What greys are neutral to. Default: paper.")

    def __post_init__(self) -> None:
        for name, amount, most in ("contrast", self.contrast, 50), ("saturation", self.saturation, 100):
            if amount is not None and not -most <= amount <= most:
                raise InputError(f"The {name} cannot be {amount:g}.", f"Give `{name}` from {-most} to {most}.")
        if self.greys not in (None, "paper", "light"):
            raise InputError(f"Greys cannot be neutral to '{self.greys}'.", "Give `greys=paper` or `greys=light`.")


PLAIN, NATURAL = IccOptions(), Look()
