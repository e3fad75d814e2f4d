"""What a user may ask of a separation and a profile. It imports no NumPy, so the command line can list it at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from inkcast.errors import InputError
from inkcast.formats.options import option


def by_ink(text: str) -> dict[str, float]:
    try:
        pairs = (pair.split("=") for pair in text.split(","))
        return {name.strip(): float(number.strip(" %")) for name, number in pairs}
    except ValueError:
        raise InputError(f"'{text}' is not a list of inks and numbers.", "Write it as Pink=60,Blue=80.") from None


@dataclass(frozen=True)
class InkOptions:
    """Amounts are in percent, as printers say them. What is left out gets a default that suits the printer."""

    ink_limit: float | None = option(None, "PERCENT", "The most of all inks together. Default: the file's, else 300.")
    black_limit: float | None = option(None, "PERCENT", "The most black ink.")
    limits: Mapping[str, float] | None = option(None, "INK=PERCENT,…", "The most of single inks.", by_ink)
    costs: Mapping[str, float] | None = option(None, "INK=COST,…", "Inks to spare; the others cost 1.", by_ink)
    black_start: float | None = option(None, "PERCENT", "The grey, as a tint of black, at which black ink starts.")
    black_amount: float | None = option(None, "PERCENT", "0 for the least black that a colour allows, 100 the most.")


@dataclass(frozen=True)
class IccOptions:
    """What goes into a profile besides the printer and its inking."""

    icc_version: int | None = option(None, "2|4", "Default: 2, which every program reads; an update keeps the old one.")
    description: str | None = option(None, "TEXT", "The name that programs list. Default: the file's name.")
    copyright: str = option("No copyright, use freely", "TEXT", "The profile's copyright line.")
    source_gamut: Path | None = option(None, "PROFILE", "What perceptual and saturation map from. Default: sRGB.")

    def __post_init__(self) -> None:
        if self.icc_version not in (None, 2, 4):
            raise InputError(f"There is no ICC version {self.icc_version} to write.", "Use 2 or 4.")


AUTOMATIC, PLAIN = InkOptions(), IccOptions()
