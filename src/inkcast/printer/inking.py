"""The ink limits that hold for a printer."""

import numpy as np

from inkcast.errors import InputError
from inkcast.formats.icc import COPY_AGAIN, IccProfile
from inkcast.lookup import lattice
from inkcast.printer.modelled import Printer
from inkcast.separation import LEAST_LIMIT, Inking, InkOptions, InkRoles, InkSettings, choose_inking, stored_settings


def inking_for(printer: Printer, asked: InkOptions) -> Inking:
    """A chart bounds the limits by what it measured. A profile lends its own settings to what is not asked."""
    device, profile, roles = printer.device, printer.profile, InkRoles.of(printer.model)
    if profile is not None:
        return choose_inking(device, roles, asked, _settings_of(profile, roles), "the profile", may_omit=True)
    known = InkSettings(total=printer.ink_limit)
    if printer.measurements is not None:
        ink = device.ink(printer.measurements.values)
        known["covered"] = [*ink.max(axis=0), ink.sum(axis=1).max()]
    return choose_inking(device, roles, asked, known, may_omit=True)


def _settings_of(profile: IccProfile, roles: InkRoles) -> InkSettings:
    if "ink" not in profile.settings:
        return _kept_by_tables(profile, roles)
    try:
        return stored_settings(profile.device, profile.settings["ink"])
    except (ValueError, TypeError) as error:
        raise InputError("The profile's ink settings are damaged.", COPY_AGAIN, file=profile.name) from error


def _kept_by_tables(profile: IccProfile, roles: InkRoles) -> InkSettings:
    """The total and the black that another maker's profile keeps to. Other inks may merely not be needed in full."""
    if profile.device.additive or not profile.tags.keys() & {"B2A0", "B2A1"}:
        return InkSettings()
    opponent = 128 * np.linspace(-1, 1, 33) ** 3  # the heaviest recipes are dark and near grey
    lab = lattice([np.linspace(0, 100, 41), opponent, opponent]).reshape(-1, 3)
    intents = ["relative", "perceptual"] if "B2A0" in profile.tags else ["relative"]
    ink = np.concatenate([profile.from_lab(lab, intent) for intent in intents])
    most = ink.max(axis=0).round(2).clip(LEAST_LIMIT)  # tables with no black still leave it to text
    limits = np.where(np.arange(len(profile.device)) == roles.black, most, 1)
    return stored_settings(profile.device, {"total": ink.sum(axis=1).max().round(2), "limits": limits})
