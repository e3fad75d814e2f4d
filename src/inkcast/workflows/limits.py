"""The ink limits that hold for a printer."""

from dataclasses import replace

import numpy as np

from inkcast.formats.icc import IccProfile
from inkcast.lookup import lattice
from inkcast.separation.inking import Inking, choose_inking
from inkcast.separation.options import InkOptions
from inkcast.separation.roles import InkRoles
from inkcast.workflows.printer import Printer


def inking_for(printer: Printer, asked: InkOptions) -> Inking:
    """A chart bounds the limits by what it measured. A profile lends its own settings to what is not asked."""
    device, roles = printer.device, InkRoles.of(printer.model)
    if printer.profile is None or device.additive:
        measured = None if printer.measurements is None else device.ink(printer.measurements.values)
        return choose_inking(device, roles, asked, declared=printer.ink_limit, measured=measured)
    total, own = _settings_of(printer.profile, roles)
    limits = dict(own.limits or {})
    if asked.black_limit is not None and roles.black is not None:
        limits.pop(device.channels[roles.black], None)
    given = {name: value for name, value in vars(asked).items() if value is not None}
    merged = replace(own, **given | {"limits": limits | given.get("limits", {})})
    return choose_inking(device, roles, merged, declared=total, declarer="the profile")


def _settings_of(profile: IccProfile, roles: InkRoles) -> tuple[float, InkOptions]:
    """The total ink limit and the other settings: as stored, or else the total and black that the tables keep to."""
    names, stored = profile.device.channels, profile.settings.round(3).tolist()
    if len(stored) == 3 + 2 * len(names):
        limits, costs = (dict(zip(names, stored[start:], strict=False)) for start in (3, 3 + len(names)))
        black = {} if roles.black is None else {"black_start": stored[1], "black_amount": stored[2]}
        return stored[0] / 100, InkOptions(limits=limits, costs=costs, **black)
    opponent = 128 * np.linspace(-1, 1, 33) ** 3  # the heaviest recipes are dark and near grey
    lab = lattice([np.linspace(0, 100, 41), opponent, opponent]).reshape(-1, 3)
    ink = np.concatenate([profile.from_lab(lab, intent) for intent in ("relative", "perceptual")])
    limits = {} if roles.black is None else {names[roles.black]: max(round(100 * ink[:, roles.black].max()), 1)}
    return max(round(float(ink.sum(axis=1).max()), 2), 0.2), InkOptions(limits=limits)
