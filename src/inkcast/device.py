"""The ink set: which channels a printer takes."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inkcast.arrays import Array, refusing
from inkcast.errors import InputError

MAX_INKS = 8
_ANOTHER_SCALE = 2  # tables may pass 1 a little, but a value past this is a percentage or a byte


@dataclass(frozen=True)
class Device:
    """A printer's channels. Values run 0–1; an additive device (an RGB driver) leaves the paper bare at 1."""

    channels: tuple[str, ...]
    additive: bool = False

    def __post_init__(self) -> None:
        if not 1 <= len(self.channels) <= MAX_INKS:
            raise InputError(f"There are {len(self.channels)} inks.", f"Inkcast works with 1 to {MAX_INKS}.")
        if len({name.casefold() for name in self.channels} - {""}) < len(self.channels):
            raise InputError(f"The inks {', '.join(self.channels)} need distinct names.", "Rename one.")

    @classmethod
    def named(cls, inks: str) -> "Device":
        """From `RGB`, process inks run together as in `CMYK` or `CMYKOGV`, or ink names between commas."""
        letters = re.sub(r"[\s,+]", "", inks).upper()
        if letters == "RGB":
            return RGB
        if re.fullmatch("CMY[KORGBVW]*", letters):
            return cls(tuple(letters))
        if spelt_out := {"CYANMAGENTAYELLOW": CMY, "CYANMAGENTAYELLOWBLACK": CMYK}.get(letters):
            return spelt_out
        return cls(tuple(name.strip() for name in inks.split(",")))

    def __len__(self) -> int:
        return len(self.channels)

    @property
    def space(self) -> str:
        """The colour space as CGATS and ICC name it: RGB, CMY, CMYK, GRAY or nCLR."""
        if len(self) == 1:
            return "GRAY"
        return "".join(self.channels) if self in (RGB, CMY, CMYK) else f"{len(self)}CLR"

    @property
    def paper(self) -> Array:
        """The device values that print nothing."""
        return self.ink(np.zeros(len(self)))

    @property
    def solids(self) -> Array:
        """(channels, channels): the device values that print each ink alone, at full."""
        return self.ink(np.eye(len(self)))

    def ink(self, values: Array) -> Array:
        """Device values as amounts of ink, 0 on bare paper. It is its own inverse."""
        return 1 - values if self.additive else values

    def checked(self, values: ArrayLike) -> Array:
        """(..., channels) as floats, unless they are of another width or scale."""
        refusal = f"These are not {self.space} device values.", f"Give rows of {len(self)} in 0–1."
        with refusing(*refusal):
            values = np.asarray(values, float)
        if values.shape[-1:] != (len(self),) or not (np.abs(values) <= _ANOTHER_SCALE).all():
            raise InputError(*refusal)
        return values


RGB = Device(("R", "G", "B"), additive=True)
CMY = Device(("C", "M", "Y"))
CMYK = Device(("C", "M", "Y", "K"))
GREY_LEVEL = Device(("W",), additive=True)  # a black-and-white mode of a driver
