"""Reading and evaluating a profile, ours or anyone's, for any number of inks."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from inkcast.arrays import Array, refusing
from inkcast.colorimetry import D50, Viewing, lab_to_xyz, to_absolute, to_relative, xyz_to_lab
from inkcast.curves import Curves
from inkcast.device import CMY, CMYK, RGB, Device
from inkcast.errors import InputError
from inkcast.formats.icc import container
from inkcast.formats.icc.container import Header
from inkcast.formats.icc.luts import FULL_LAB, LUT16_LAB, Stage, read_curves, read_lut, through_stages
from inkcast.formats.icc.settings import Settings, read_settings
from inkcast.formats.measurements import numbered
from inkcast.formats.output import StrPath
from inkcast.formats.polarity import as_stored

INTENTS = ("perceptual", "relative", "saturation", "absolute")  # in ICC's order
_XYZ_SPAN = 65535 / 32768


@dataclass(frozen=True, eq=False)
class IccProfile:
    """A profile's tables. A grey profile's one channel is given as ink, 0 on paper, though the file counts light."""

    device: Device
    description: str
    paper: Array  # absolute Lab
    viewing: Viewing
    name: str
    data: bytes = field(repr=False)
    tags: dict[str, bytes] = field(repr=False)
    _pipelines: dict[str, list[Stage]] = field(default_factory=dict, repr=False)

    @property
    def header(self) -> Header:
        return Header.read(self.data)

    @property
    def version(self) -> int:
        return self.header.version

    @property
    def settings(self) -> Settings:
        """The groups of settings that Inkcast built it with; none in anyone else's profile."""
        tag = self.tags.get(container.SETTINGS)
        with damage_reported(self.name):
            return read_settings(tag, len(self.device)) if tag else {}

    def to_lab(self, values: Array, intent: str = "absolute") -> Array:
        lab = self._apply(self._tag("A2B", intent), self.device.checked(values))
        return to_absolute(lab, self.paper) if intent == "absolute" else lab

    def from_lab(self, lab: Array, intent: str = "absolute") -> Array:
        lab = _checked_lab(lab)
        return self._apply(self._tag("B2A", intent), to_relative(lab, self.paper) if intent == "absolute" else lab)

    def out_of_gamut(self, relative_lab: Array) -> Array:
        """What the `gamt` tag says."""
        return self._apply("gamt", _checked_lab(relative_lab))[..., 0] > 0

    def _tag(self, direction: str, intent: str) -> str:
        check_intent(intent)
        wanted = f"{direction}{INTENTS.index(intent.replace('absolute', 'relative'))}"
        return wanted if wanted in self.tags else f"{direction}0"

    def _apply(self, name: str, values: Array) -> Array:
        if name not in self._pipelines:
            with damage_reported(self.name):
                stages = self._read_table(name) if name in self.tags else self._read_shaper(name)
                if name != "gamt":
                    stages.insert(0 if name[0] == "A" else len(stages), partial(as_stored, self.device))
                # Run it once, so that stages which do not fit together are reported as damage.
                inputs, outputs = {"A": (len(self.device), 3), "B": (3, len(self.device)), "g": (3, 1)}[name[0]]
                through_stages(stages, np.zeros((1, inputs))).reshape(outputs)
            self._pipelines[name] = stages
        return through_stages(self._pipelines[name], values)

    def _read_table(self, name: str) -> list[Stage]:
        tag, forward, xyz = self.tags[name], name[0] == "A", self.header.connection == "XYZ"
        stages = read_lut(tag, from_lab=not forward and not xyz, from_xyz=not forward and xyz)
        encoding = LUT16_LAB if tag[:4] == b"mft2" else FULL_LAB
        if forward:
            return [*stages, (lambda coded: xyz_to_lab(coded * _XYZ_SPAN)) if xyz else encoding.decode]
        return [(lambda lab: lab_to_xyz(lab) / _XYZ_SPAN) if xyz else encoding.encode, *stages]

    def _read_shaper(self, name: str) -> list[Stage]:
        """Profiles of working spaces and simple grey ones have curves in place of tables."""
        if name != "gamt" and "kTRC" in self.tags:
            curve, in_lab = read_curves(self.tags["kTRC"], 0, 1), self.header.connection == "Lab"
            if name[0] == "A":
                return [curve, lambda y: y * [100, 0, 0] if in_lab else xyz_to_lab(y * D50)]
            return [lambda lab: lab[..., :1] / 100 if in_lab else lab_to_xyz(lab)[..., 1:2], curve.inverse()]
        if name != "gamt" and "rTRC" in self.tags:
            each = [read_curves(self.tags[f"{primary}TRC"], 0, 1) for primary in "rgb"]
            curves = Curves(tuple(curve.x[0] for curve in each), tuple(curve.y[0] for curve in each))
            matrix = np.array([container.read_fixed(self.tags[f"{primary}XYZ"], 8, 3) for primary in "rgb"])
            if name[0] == "A":
                return [curves, lambda linear: xyz_to_lab(linear @ matrix)]
            return [lambda lab: lab_to_xyz(lab) @ np.linalg.inv(matrix), curves.inverse()]
        raise InputError(f"The profile has no {name} table.", "Give a printer's profile.", file=self.name)


def check_intent(intent: str) -> None:
    if intent not in INTENTS:
        raise InputError(f"The intent {intent} is unknown.", f"Use one of {', '.join(INTENTS)}.")


def is_profile_file(path: StrPath) -> bool:
    with Path(path).open("rb") as file:
        return container.is_profile(file.read(128))


def name_and_bytes(source: StrPath | bytes) -> tuple[str, bytes]:
    if isinstance(source, bytes):
        return "", source
    if Path(source).stat().st_size > container.MAX_BYTES:
        raise InputError(f"A profile may have at most {container.MAX_BYTES >> 20} MB.", "Check the file.", file=source)
    return str(source), Path(source).read_bytes()


def read_profile(source: StrPath | bytes | IccProfile) -> IccProfile:
    if isinstance(source, IccProfile):
        return source
    name, data = name_and_bytes(source)
    tags = container.read_tags(data, name)
    header = Header.read(data)
    if header.device_class in ("link", "abst", "nmcl"):
        raise InputError("This profile does not describe a device.", "Give a printer's profile.", file=name)
    with damage_reported(name):
        # A version 2 display profile names its own white, but its colours are already adapted to D50.
        white = container.read_fixed(tags["wtpt"], 8, 3) if "wtpt" in tags and header.device_class != "mntr" else D50
        if white.min() <= 0:
            raise ValueError("no white")
        description = container.read_text(tags.get("desc", b""))
        illuminant, observer = (container.read_text(tags.get(container.VIEWING, b"")) or "D50/2").split("/")
        viewing = Viewing(illuminant, int(observer))
        device = read_device(header.space, tags.get("clrt", b""), tags.get(container.INK_NAMES, b""))
        return IccProfile(device, description, xyz_to_lab(white), viewing, name, data, tags)


def read_device(space: str, colorant_table: bytes, ink_names: bytes) -> Device:
    """From a header's space, and the two tags that may name its inks."""
    if known := {"RGB": RGB, "CMY": CMY, "CMYK": CMYK}.get(space):
        return known
    if space != "GRAY" and not space.endswith("CLR") and not space.startswith("MCH"):
        raise InputError(f"The profile is for {space} values.", "Give a printer's profile.")
    count = 1 if space == "GRAY" else int(space.removesuffix("CLR").removeprefix("MCH"), 16)
    colorants = [entry[0].split(b"\0")[0] for entry in struct.iter_unpack("32s6x", colorant_table[12:][: 38 * count])]
    names = container.read_text(ink_names).splitlines() or [name.decode("latin-1") for name in colorants]
    if len({name.casefold() for name in names} - {""}) == len(names) == count:
        return Device(tuple(names))
    return Device(("K",)) if count == 1 else numbered(count)


@contextmanager
def damage_reported(file: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.problem, error.cure, file=file) from None
    except (ValueError, LookupError, struct.error) as error:
        raise InputError(container.DAMAGED, container.COPY_AGAIN, file=file) from error


def _checked_lab(lab: Array) -> Array:
    refusal = "These are not Lab colours.", "Give rows of three finite numbers."
    with refusing(*refusal):
        lab = np.asarray(lab, float)
    if lab.shape[-1:] != (3,) or not np.isfinite(lab).all():
        raise InputError(*refusal)
    return lab
