"""What a user may ask of a device link."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from inkcast.errors import InputError
from inkcast.options import option
from inkcast.separation import InkOptions, by_ink

_LIMITS = ("ink_limit", "black_limit", "limits")


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


@dataclass(frozen=True)
class LinkOptions:
    """Amounts are in percent. The exceptions hold where both sides have the ink, and never in the absolute intent."""

    ink_limit: float | None = option(None, "PERCENT", "The most of all inks together. Default: the destination's.")
    black_limit: float | None = option(None, "PERCENT", "The most black ink, in text too.")
    limits: Mapping[str, float] | None = option(None, "INK=PERCENT,…", "The most of single inks.", by_ink)
    save_ink: float = option(0.0, "PERCENT", "Trade coloured inks for black: 0 for none, 100 as far as colour allows.")
    pure_black: bool = option(True, "", "Black alone stays black alone, and 100% stays 100%.")
    pure_tints: bool = option(True, "", "Tints of one or two inks gain no other.")
    keep_solids: bool = option(False, "", "An ink at 100% in a tint of one or two stays at 100%, and is not screened.")
    keep_plates: bool = option(True, "", "Keep the source's plates, black above all, as far as colour allows.")
    unchanged: Sequence[str] | None = option(None, "INK,…", "Inks that pass through as they are: gloss, say.", _names)
    grid: int | None = option(None, "NODES", "The table's nodes along each source channel. Default: 33 for CMYK.")

    def __post_init__(self) -> None:
        if not 0 <= self.save_ink <= 100:
            raise InputError(f"The ink saving cannot be {self.save_ink:g}.", "Give a percentage from 0 to 100.")

    @property
    def ink(self) -> InkOptions:
        return InkOptions(**self.given_limits)

    @property
    def given_limits(self) -> dict[str, Any]:
        return {name: limit for name in _LIMITS if (limit := getattr(self, name)) is not None}

    def within(self, earlier: Mapping[str, Any]) -> Self:
        """With another link's limits where these give none, ink by ink."""
        merged = {name: earlier[name] for name in _LIMITS if name in earlier} | self.given_limits
        if self.limits:  # of two names for one ink, the last counts
            kept = {ink: limit for ink, limit in earlier.get("limits", {}).items() if ink not in self.limits}
            merged["limits"] = kept | dict(self.limits)
        return replace(self, **merged)


DEFAULT_RULES = LinkOptions()
