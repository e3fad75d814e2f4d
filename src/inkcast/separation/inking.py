"""How ink may be laid down: limits, costs and black generation."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.lookup import evenly_spread
from inkcast.separation.options import AUTOMATIC, InkOptions
from inkcast.separation.roles import InkRoles

DEFAULT_TOTAL = 3.0


@dataclass(frozen=True, eq=False)
class Inking:
    """Amounts of ink are 0–1, so a `total` of 3.0 is 300%. An RGB driver limits its own ink, and has no total."""

    total: float | None
    limits: Array  # (inks,)
    costs: Array  # (inks,), relative to one another
    roles: InkRoles
    black_start: float
    black_amount: float
    covered: Array  # (inks + 1,): the most of each ink, and then of all together, that the model knows
    notices: tuple[str, ...] = ()  # where the limits came from

    def settings(self) -> Array:
        """The numbers that a profile stores, and `read_settings` reads."""
        amounts = np.array([self.total or 0, self.black_start, self.black_amount, *self.limits, *self.covered])
        return np.concatenate([100 * amounts, self.costs])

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


def read_settings(device: Device, numbers: Array) -> tuple[InkOptions, Array] | None:
    """The options and the covered range in what `Inking.settings` gave; None for any other numbers."""
    if len(numbers) != 4 + 3 * len(device):
        return None
    ends = np.cumsum([3, len(device), len(device) + 1])
    (total, start, amount), limits, covered, costs = (part.tolist() for part in np.split(numbers.round(3), ends))
    by_name = [dict(zip(device.channels, values, strict=True)) for values in (limits, costs)]
    options = InkOptions(total, None, by_name[0], by_name[1], start, amount)
    return AUTOMATIC if device.additive else options, np.clip(covered, 1, None) / 100


def choose_inking(
    device: Device,
    roles: InkRoles,
    asked: InkOptions,
    *,
    declared: float | None = None,
    covered: Array | None = None,
    declarer: str = "the file",
) -> Inking:
    """What was `asked`, else the `declared` total, else the default; never past what a chart has `covered`."""
    notices = []
    if device.additive and asked != AUTOMATIC:
        notices.append("The printer's driver sets the amounts of ink, so the ink options have no effect.")
        asked = AUTOMATIC
    limits = _per_ink(device, asked.limits or {}, "limit", 1, 100, default=100) / 100
    if roles.black is not None and asked.black_limit is not None:
        limits[roles.black] = min(limits[roles.black], _within("black limit", asked.black_limit, 1, 100) / 100)
    elif (asked.black_limit, asked.black_start, asked.black_amount) != (None, None, None) and roles.black is None:
        notices.append("No ink is dark and neutral enough to serve as black, so the black options have no effect.")
    bound = "the inks allow" if covered is None else "the chart covers"
    covered = np.r_[np.ones(len(device)), len(device)] if covered is None else covered
    for ink in np.flatnonzero(covered[:-1] < limits - 0.005):
        limits[ink] = covered[ink]
        notices.append(f"{device.channels[ink]} is kept to the {limits[ink]:.0%} of its range that {bound}.")

    total = None
    if not device.additive:
        total, origin = (declared, f"as in {declarer}") if declared else (DEFAULT_TOTAL, "the default")
        if asked.ink_limit is not None:
            total, origin = _within("ink limit", asked.ink_limit, 20, 800) / 100, "as asked"
        if total > covered[-1] + 0.005:
            origin = f"the most that {bound}, so not {total:.0%} ({origin})"
        total = min(total, float(covered[-1]))
        if len(device) > 1 or total < 1:
            notices.insert(0, f"Ink limit {total:.0%}: {origin}.")

    # Greys built from many coloured inks drift, so sets beyond four inks make them with black.
    start, amount = (10.0, 50.0) if len(device) <= 4 else (0.0, 100.0)
    start = _within("black start", start if asked.black_start is None else asked.black_start, 0, 90)
    amount = _within("black amount", amount if asked.black_amount is None else asked.black_amount, 0, 100)
    costs = _per_ink(device, asked.costs or {}, "cost", 0.001, 1000, default=1)
    return Inking(total, limits, costs, roles, start / 100, amount / 100, covered, tuple(notices))


def _per_ink(device: Device, given: Mapping[str, float], what: str, low: float, high: float, default: float) -> Array:
    places = {str(ink + 1): ink for ink in range(len(device))}
    places |= {name.casefold(): ink for ink, name in enumerate(device.channels)}
    values = np.full(len(device), float(default))
    for name, value in given.items():
        if name.casefold() not in places:
            raise InputError(f"There is no ink called {name}.", f"The inks are {', '.join(device.channels)}.")
        values[places[name.casefold()]] = _within(f"{what} of {name}", value, low, high)
    return values


def _within(what: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        unit = "number" if what.startswith("cost") else "percentage"
        raise InputError(f"The {what} cannot be {value:g}.", f"Give a {unit} from {low:g} to {high:g}.")
    return value
