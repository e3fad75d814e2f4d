"""How ink may be laid down: limits, costs and black generation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict, cast

import numpy as np

from inkcast.arrays import Array
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.lookup import evenly_spread
from inkcast.separation.options import AUTOMATIC, InkOptions
from inkcast.separation.roles import InkRoles

DEFAULT_TOTAL = 3.0  # usual for sheet-fed offset on coated paper
SMOOTH_BLACK = 0.25, 0.75  # between these amounts of black, smooth plates come first
_ROUNDING = 0.005  # charts give amounts in whole percent, or in steps of 1/255
LEAST_LIMIT = 0.01  # of an ink that is used at all
_UNUSED = 1e-9  # the limit of one that is not: no table can hold so little, and shares of it are still numbers


class InkSettings(TypedDict, total=False):
    """What is known of an `Inking` beforehand, under its names and in its unit. A profile stores all of them."""

    total: float | None
    limits: list[float]
    costs: list[float]
    black_start: float
    black_amount: float
    pale_inks: float
    covered: list[float]


# The least and the most of each setting, and the words for it.
_RANGES = {
    "total": (0.01, 8, "ink limit"),
    "limits": (_UNUSED, 1, "limit"),
    "costs": (0.001, 1000, "cost"),
    "black_start": (0, 0.9, "black start"),
    "black_amount": (0, 1, "black amount"),
    "pale_inks": (0, 1, "use of pale inks"),
    "covered": (0.01, 8, "chart's range"),
}
_LEAST_TOTAL = 0.2  # that may be asked for: less is a fraction typed in place of a percentage


@dataclass(frozen=True, eq=False)
class Inking:
    """Amounts of ink are 0–1, so a `total` of 3.0 is 300%. An RGB driver limits its own ink, and has no total."""

    total: float | None
    limits: Array  # (inks,)
    costs: Array  # (inks,), relative to one another
    roles: InkRoles
    black_start: float
    black_amount: float
    pale_inks: float
    covered: Array  # (inks + 1,): the most of each ink, and then of all together, that the model knows
    notices: tuple[str, ...] = ()  # where the limits came from

    def settings(self) -> InkSettings:
        """As plain numbers, from which `choose_inking` makes the same again."""
        return InkSettings(
            total=self.total,
            limits=self.limits.tolist(),
            costs=self.costs.tolist(),
            black_start=self.black_start,
            black_amount=self.black_amount,
            pale_inks=self.pale_inks,
            covered=self.covered.tolist(),
        )

    @property
    def unused(self) -> Array:
        """(inks,): whether each has a limit of 0."""
        return self.limits < LEAST_LIMIT

    @property
    def gcr(self) -> float:
        """The black amount, lowered if black is dear: a price on black would lighten the deepest shadows."""
        return self.black_amount * float(self.costs.min() / self.costs[self.roles.black or 0])

    @property
    def grain_weight(self) -> float:
        """How much graininess counts, 0–1: less if a pale ink is dear, and not at all if there is none to choose."""
        pale = self.costs[self.roles.pale]
        return self.pale_inks * float(self.costs.min() / pale.max()) if len(pale) else 0.0

    def within(self, ink: Array) -> Array:
        """(..., inks) clipped to each ink's limit, then scaled down to the total."""
        ink = np.clip(ink, 0, self.limits.astype(ink.dtype))
        if self.total is not None:
            ink *= self.total / np.maximum(ink.sum(axis=-1, keepdims=True), self.total)
        return ink

    def recipes(self, count: int) -> Array:
        """Amounts of ink spread evenly over the gamut. Many have an ink at none or full, as its surface does."""
        inks = len(self.limits)
        spread = evenly_spread(count, np.full(inks, 0.5)).T.astype(np.float32)
        # Three inks and black reach any colour, and more at once only make mud: most others are left at none.
        amounts = 1.15 - 1.4 * spread * max(1, inks / 3.6)
        return self.within(amounts[self.roles.rank].T * self.limits.astype(np.float32))


def choose_inking(
    device: Device,
    roles: InkRoles,
    asked: InkOptions,
    known: InkSettings | None = None,
    origin: str = "the file",
    *,
    may_omit: bool = False,
) -> Inking:
    """What was `asked`, else what is `known` from `origin`, else the default; never past what a chart has covered.

    This is where the user's percentages end. With `may_omit`, a limit of 0 leaves out any ink but black.
    """
    known, inks, notices = known or {}, len(device), []
    if device.additive and asked != AUTOMATIC:
        notices.append("The printer's driver sets the amounts of ink, so the ink options have no effect.")
        asked = AUTOMATIC
    if roles.black is None and (asked.black_limit, asked.black_start, asked.black_amount) != (None, None, None):
        notices.append("No ink is dark and neutral enough to serve as black, so the black options have no effect.")
    covered = np.array(known.get("covered", [1] * inks + [inks]), float)
    bound = "the chart covers" if "covered" in known else "the inks allow"

    limits = np.array(known.get("limits", [1] * inks), float)
    wanted = {
        ink: _limit(limit, name, may_omit and ink != roles.black)
        for ink, name, limit in _by_place(device, asked.limits)
    }
    if roles.black is not None and asked.black_limit is not None:
        wanted[roles.black] = min(wanted.get(roles.black, 1), _limit(asked.black_limit, "black"))
    limits[list(wanted)] = list(wanted.values())
    for ink in np.flatnonzero(covered[:-1] < limits - _ROUNDING):
        limits[ink] = covered[ink]
        notices.append(f"{device.channels[ink]} is kept to the {limits[ink]:.0%} of its range that {bound}.")
    if (unused := limits < LEAST_LIMIT).all():
        raise InputError("No ink is left to print with.", "Give at least one of them a limit above 0.")
    if unused.any():
        roles = replace(roles, pale=roles.pale & ~unused)
        notices.append(f"Not used, having a limit of 0: {', '.join(np.compress(unused, device.channels))}.")

    total = None
    if not device.additive:
        total, reason = known.get("total") or DEFAULT_TOTAL, f"as in {origin}" if known.get("total") else "the default"
        if asked.ink_limit is not None:
            total, reason = _fraction("total", asked.ink_limit, least=_LEAST_TOTAL), "as asked"
        if total > covered[-1] + _ROUNDING:
            reason = f"the most that {bound}, so not {total:.0%} ({reason})"
        total = min(total, float(covered[-1]))
        if inks > 1 or total < 1:
            notices.insert(0, f"Ink limit {total:.0%}: {reason}.")

    start, amount = _black_generation(inks, asked, known)
    pale = known.get("pale_inks", 1.0) if asked.pale_inks is None else _fraction("pale_inks", asked.pale_inks)
    costs = np.array(known["costs"], float) if "costs" in known and asked.costs is None else np.ones(inks)
    for index, name, cost in _by_place(device, asked.costs):
        costs[index] = _checked("costs", cost, name)
    return Inking(total, limits, costs, roles, start, amount, pale, covered, tuple(notices))


def _black_generation(inks: int, asked: InkOptions, known: InkSettings) -> tuple[float, float]:
    # Greys built from many coloured inks drift, so sets beyond four inks make them with black.
    usual_start, usual_amount = (0.1, 0.5) if inks <= 4 else (0.0, SMOOTH_BLACK[1])
    start, amount = known.get("black_start", usual_start), known.get("black_amount", usual_amount)
    if asked.black_amount is not None:
        amount = _fraction("black_amount", asked.black_amount)
        if start == usual_start:  # one who asks for the most black wants it in the highlights too
            start = float(np.interp(amount, (SMOOTH_BLACK[1], 1), (start, 0)))
    return start if asked.black_start is None else _fraction("black_start", asked.black_start), amount


def stored_settings(device: Device, stored: Mapping[str, Any]) -> InkSettings:
    """The settings in a mapping that came from a file. Raises ValueError or TypeError if they make no sense."""
    shapes = {"limits": (len(device),), "costs": (len(device),), "covered": (len(device) + 1,)}
    settings = {}
    for name, (low, high, _) in _RANGES.items():
        if stored.get(name) is not None:
            numbers = np.array(stored[name], float)
            if numbers.shape != shapes.get(name, ()) or not np.isfinite(numbers).all():
                raise ValueError(f"{name} does not fit the inks")
            settings[name] = numbers.clip(low, high).tolist()
    return cast(InkSettings, settings)


def _by_place(device: Device, given: Mapping[str, float] | None) -> list[tuple[int, str, float]]:
    """Each ink's place, name and number. An ink is given by its name, in any case, or by its place from 1."""
    places = {str(ink + 1): ink for ink in range(len(device))}
    places |= {name.casefold(): ink for ink, name in enumerate(device.channels)}
    for name in given or {}:
        if name.casefold() not in places:
            raise InputError(f"There is no ink called {name}.", f"The inks are {', '.join(device.channels)}.")
    return [(places[name.casefold()], name, number) for name, number in (given or {}).items()]


def _limit(percent: float, ink: str, may_omit: bool = False) -> float:
    if percent == 0 and not may_omit:
        cure = "Give 1 to 100. A profile, link or recipe can do without any ink but black; a chart or curve cannot."
        raise InputError(f"The limit of {ink} cannot be 0.", cure)
    return _fraction("limits", percent, ink, LEAST_LIMIT) if percent else _UNUSED


def _fraction(setting: str, percent: float, ink: str = "", least: float = 0) -> float:
    return _checked(setting, percent, ink, least, scale=100) / 100


def _checked(setting: str, number: float, ink: str, least: float = 0, scale: float = 1) -> float:
    low, high, words = _RANGES[setting]
    low, high, words = scale * max(low, least), scale * high, f"{words} of {ink}" if ink else words
    if not low <= number <= high:
        unit = "number" if scale == 1 else "percentage"
        raise InputError(f"The {words} cannot be {number:g}.", f"Give a {unit} from {low:g} to {high:g}.")
    return number
