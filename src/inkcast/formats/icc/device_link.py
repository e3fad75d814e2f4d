"""Device-link profiles, ours or anyone's: one table from a device's values to another's (ICC.1, clause 8.6)."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import delta_e
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats.icc import container
from inkcast.formats.icc.container import Header, typed
from inkcast.formats.icc.luts import Stage, read_lut, through_stages, write_lut
from inkcast.formats.icc.reader import INTENTS, IccProfile, damage_reported, name_and_bytes, read_device
from inkcast.formats.icc.settings import read_settings, write_settings
from inkcast.formats.icc.writer import colorant_table, naming_tags
from inkcast.formats.output import StrPath
from inkcast.formats.polarity import as_stored
from inkcast.lookup import LookupTable, evenly_spread, lattice

_TARGET_INK_NAMES = "inkO"  # a private tag, as `INK_NAMES` is for the source's inks
_PROBES = 24
_CURVE_ENTRIES = 4096
_SAMPLED_NODES = 2**20  # in all, for a link whose stages are more than curves and a grid


@dataclass(frozen=True, eq=False)
class DeviceLink:
    """Call it with (..., source channels) in 0–1. A grey side is given as ink, 0 on paper, as in `IccProfile`."""

    source: Device
    target: Device
    description: str
    intent: str
    name: str
    data: bytes = field(repr=False)
    table: LookupTable = field(repr=False)  # between values as files store them
    probes: Array | None = field(repr=False)  # in our own links, rows of source values and then their relative Lab
    limits: Mapping[str, Any] = field(repr=False)  # in our own links, the options that limited the inks

    def __call__(self, values: Array) -> Array:
        return as_stored(self.target, self.table(as_stored(self.source, self.source.checked(values))))

    @property
    def is_calibrated(self) -> bool:
        """Whether it is one of ours that ends in calibration curves. Other makers' last curves may mean anything."""
        last = self.table.output
        return self.probes is not None and last is not None and not np.allclose(last.x, last.y, atol=1e-3)

    def uncalibrated(self) -> "DeviceLink":
        return replace(self, table=replace(self.table, output=None)) if self.is_calibrated else self

    def distance_from(self, profile: IccProfile) -> float | None:
        """The mean ΔE00 between a profile and the one that the link starts from; None if the link does not say."""
        if self.probes is None:
            return None
        return float(delta_e(profile.to_lab(self.probes[:, :-3], "relative"), self.probes[:, -3:]).mean())


def is_link_file(path: StrPath) -> bool:
    with Path(path).open("rb") as file:
        head = file.read(128)
    return container.is_profile(head) and head[12:16] == b"link"


def read_link(source: StrPath | bytes | DeviceLink) -> DeviceLink:
    if isinstance(source, DeviceLink):
        return source
    name, data = name_and_bytes(source)
    tags, header = container.read_tags(data, name), Header.read(data)
    if header.device_class != "link":
        raise InputError("This profile is not a device link.", "Make one with `inkcast link`.", file=name)
    with damage_reported(name):
        first = read_device(header.space, tags.get("clrt", b""), tags.get(container.INK_NAMES, b""))
        second = read_device(header.connection, tags.get("clot", b""), tags.get(_TARGET_INK_NAMES, b""))
        table = _as_table(read_lut(tags["A2B0"], from_lab=False, from_xyz=False), len(first))
        table(np.zeros((1, len(first)))).reshape(len(second))  # stages that do not fit together are damage
        stored = read_settings(tags[container.SETTINGS], len(first)) if container.SETTINGS in tags else {}
        probes = np.array(stored["link"]["probes"], float).reshape(-1, len(first) + 3) if "link" in stored else None
        limits = _as_floats(stored.get("link_limits", {}))
        description = container.read_text(tags.get("desc", b""))
    return DeviceLink(first, second, description, INTENTS[header.intent & 3], name, data, table, probes, limits)


def write_link(
    table: LookupTable,
    source: IccProfile,
    target: IccProfile,
    *,
    intent: str,
    version: int,
    description: str,
    copyright: str,
    limits: Mapping[str, Any] | None = None,
) -> bytes:
    """The bytes of a link whose `table` takes `source`'s device values to `target`'s."""
    tags = naming_tags(version, description, copyright)
    tags["pseq"] = typed("pseq", (2).to_bytes(4), *(_sequence_entry(one, version) for one in (source, target)))
    tags["A2B0"] = write_lut(table, version, source.device, target.device)
    for profile, colorants, names in (source, "clrt", container.INK_NAMES), (target, "clot", _TARGET_INK_NAMES):
        device = profile.device
        if device.space == "GRAY" or device.space.endswith("CLR"):
            solids = profile.to_lab(device.solids, "relative")
            tags[colorants] = colorant_table(device, solids, version)
            tags[names] = container.localised_text("\n".join(device.channels))
    values = evenly_spread(_PROBES, np.full(len(source.device), 0.5)) * min(1, 3 / len(source.device))
    probes = np.column_stack([values, source.to_lab(values, "relative")])
    settings = {"link": {"probes": probes.round(4).tolist()}, "link_limits": _as_floats(limits or {})}
    tags[container.SETTINGS] = write_settings(settings)
    header = Header("link", source.device.space, target.device.space, version, INTENTS.index(intent))
    return container.assemble(header, tags)


def stored_table(table: LookupTable, source: Device, target: Device) -> LookupTable:
    """A table between device values, as a link holds it."""
    return _as_table(read_lut(write_lut(table, 2, source, target), from_lab=False, from_xyz=False), len(source))


def _as_floats(limits: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _as_floats(limit) if isinstance(limit, Mapping) else float(limit) for name, limit in limits.items()}


def _sequence_entry(profile: IccProfile, version: int) -> bytes:
    """Its header's maker, model and attributes, its technology, and then a text each for the maker and the model."""
    text = container.text_description if version == 2 else container.localised_text
    technology = profile.tags.get("tech", b"")[8:12].ljust(4, b"\0")
    # Readers disagree on whether these texts are padded, so spaces bring each to a length that needs no padding.
    maker, model = (
        next(tag for spaces in range(4) if len(tag := text(words + " " * spaces)) % 4 == 0)
        for words in ("Unknown", profile.description or "Unknown")
    )
    return profile.data[48:64] + technology + maker + model


def _as_table(stages: list[Stage], inputs: int) -> LookupTable:
    """The stages as curves, one grid and curves. That is exact unless they hold a matrix."""

    def joined(some: list[Stage], channels: int) -> Curves:
        ramp = np.linspace(np.zeros(channels), 1, _CURVE_ENTRIES)
        return Curves(tuple(ramp.T), tuple(through_stages(some, ramp).T))

    others = [(at, stage) for at, stage in enumerate(stages) if not isinstance(stage, Curves)]
    if not others:
        return LookupTable(joined(stages, inputs), lattice([np.arange(2.0)] * inputs))
    at, table = others[0]
    if len(others) == 1 and isinstance(table, LookupTable):
        before, after = joined([*stages[:at], table.curves], inputs), joined(stages[at + 1 :], table.grid.shape[-1])
        return LookupTable(before, table.grid, output=after)
    axes = [np.linspace(0, 1, min(int(_SAMPLED_NODES ** (1 / inputs)), 65))] * inputs
    return LookupTable(Curves.through(axes), through_stages(stages, lattice(axes)))
