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
    """A chart bounds the limits by what it measured. A profile lends the limits that its own tables keep."""
    device, roles = printer.device, InkRoles.of(printer.model)
    if printer.profile is not None:
        total, limits = (None, {}) if device.additive else _limits_of(printer.profile)
        if asked.black_limit is not None and roles.black is not None:
            limits.pop(device.channels[roles.black], None)
        asked = replace(asked, limits=limits | dict(asked.limits or {}))
        return choose_inking(device, roles, asked, declared=total, declarer="the profile")
    measured = None if printer.measurements is None else device.ink(printer.measurements.values)
    return choose_inking(device, roles, asked, declared=printer.ink_limit, measured=measured)


def _limits_of(profile: IccProfile) -> tuple[float, dict[str, float]]:
    """The most ink that a profile asks for, in all and, in percent, of each ink that it keeps well short of full."""
    opponent = 128 * np.linspace(-1, 1, 33) ** 3  # the heaviest recipes are dark and near grey
    lab = lattice([np.linspace(0, 100, 41), opponent, opponent]).reshape(-1, 3)
    ink = np.concatenate([profile.from_lab(lab, intent) for intent in ("relative", "perceptual")])
    most = dict(zip(profile.device.channels, np.round(100 * ink.max(axis=0)).tolist(), strict=True))
    total = max(round(float(ink.sum(axis=1).max()), 2), 0.2)
    return total, {name: max(limit, 1) for name, limit in most.items() if limit < 99}
