"""The choices that settle how a file is read. It imports no NumPy, so the command line can list them at once."""

from dataclasses import dataclass
from typing import Literal

from inkcast.options import option


@dataclass(frozen=True)
class ReadOptions:
    """Each field is an option of every command that reads measurements. Ordinary files need none of them."""

    illuminant: str | None = option(
        None,
        "NAME|FILE",
        "The viewing light: a CIE name, or a measured spectrum. Default: the model's, if any, or D50.",
    )
    observer: int | None = option(None, "2|10", "The CIE observer. Default: the model's, if any, or 2.")
    condition: str | None = option(
        None, "M0|M1|M2|M3", "The readings to use. Default for a file of several: M1, M0, M2, M3."
    )
    inks: str | None = option(None, "NAME,NAME,…", "The columns that hold ink amounts, or names for nCLR columns.")
    device_scale: float | None = option(None, "FULL", "The device value that is full: 1, 100, 255 or 65535.")
    colour_scale: float | None = option(None, "WHITE", "The reflectance or Y of a perfect white: 1 or 100.")
    join: Literal["id", "location", "order"] | None = option(None, "id|location|order", "How readings meet the chart.")
    sheet: str | None = option(None, "NAME", "The one worksheet, or the number of the one table, to read.")
    uv: float | None = option(
        None, "PERCENT", "Ultraviolet in that light: 0 for LEDs, 100 for daylight. Needs M2 and M0 or M1 readings."
    )
    apply_curves: bool = option(
        False, "", "Build in the chart's calibration curves, for a printer that cannot load them."
    )

    def light(self, illuminant: str = "D50", observer: int = 2) -> tuple[str, int]:
        """The illuminant and observer that were asked for, or else these."""
        return self.illuminant or illuminant, observer if self.observer is None else self.observer


DEFAULTS = ReadOptions()
