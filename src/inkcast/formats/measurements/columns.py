"""The one column reader: from a table of any format to patches, on Inkcast's own scales."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import ILLUMINANTS, Viewing, lab_to_xyz, spectra_to_lab, srgb_to_lab, xyz_to_lab
from inkcast.device import CMYK, RGB, Device
from inkcast.errors import InputError
from inkcast.formats.measurements import declarations, scales
from inkcast.formats.measurements.headings import HEX, ColumnLayout, device_field, heads_an_ink, key, names_an_ink
from inkcast.formats.measurements.inks import are_different_inks, called, find_inks, initial, side_by_side
from inkcast.formats.measurements.labels import (
    filled_down,
    ids_and_names_of_list,
    labels_of,
    names_come_first,
    times_of,
)
from inkcast.formats.measurements.options import ReadOptions
from inkcast.formats.measurements.tables import Table, is_number
from inkcast.measurements import Patches

Need = Literal["values", "colours"] | None
_BRIGHTEST = 4  # fluorescent inks give back more than they get, but not this much
_LAB_RANGE = np.array([[-1, -250, -250], [150, 250, 250]])
_PART_OF_COLOUR = {"l*", "a*", "b*", "labl", "laba", "labb", "xyzx", "xyzy", "xyzz"}
_PLAIN_CONTRAST = 30  # L*; any chart spans more from its paper to its heaviest patch
_NEUTRAL = 0.2  # chroma for each unit of L* lost: the blacks of 15 real charts have up to 0.14
_LIKE_DENSITIES = 0.04  # of full scale: no print has a density of 4
_SHORTEST_RAMP = 2  # rows; Pink 1, Pink 2 and so on, each once, name the steps of one ink
_MEND = "Correct the value or remove the row."


def layout_of(table: Table) -> ColumnLayout:
    try:
        layout = ColumnLayout.of(table.fields)
    except InputError as error:
        raise table.error(error.problem, error.cure) from error
    labels = dict(layout.labels)
    for label, pattern in declarations.CELLS.items():
        saying = (column for column in layout.others if table.rows and _all_say(table, column, pattern))
        if label not in labels and (column := next(saying, None)) is not None:
            labels[label] = column
    return replace(layout, labels=labels, others=[column for column in layout.others if column not in labels.values()])


def _all_say(table: Table, column: int, pattern: re.Pattern[str]) -> bool:
    """Blank cells aside: a sheet may say it once, in the first row."""
    cells = (table.cell(row, column) for row in range(len(table)))
    return bool(table.cell(0, column)) and all(pattern.fullmatch(cell) for cell in cells if cell)


def even_bands(wavelengths: Array) -> Array:
    """Headings round their wavelengths: 380, 383, 387, 390 are steps of 3⅓ nm."""
    even = np.linspace(wavelengths[0], wavelengths[-1], len(wavelengths))
    return even if np.abs(even - wavelengths).max() < 0.7 else wavelengths


def _darkens(values: Array, lightness: Array) -> bool:
    total = values.sum(axis=1)
    return bool(total.min() == 0 and lightness[total.argmin()] > lightness[total.argmax()] + _PLAIN_CONTRAST)


@dataclass(frozen=True)
class ColumnReader:
    table: Table
    options: ReadOptions
    layout: ColumnLayout
    notes: list[str] = field(default_factory=list)

    def patches(self, need: Need, expected: Device | None) -> Patches:
        """Ids stay blank where the file has none, so that nothing is joined on made-up numbers."""
        table, nothing = self.table, np.empty((len(self.table), 0))
        viewing = Viewing(*self.options.light())
        colours = self._colours(viewing) if need != "values" and table.measured else None
        if not colours and need == "colours" and (screen := self._screen_colours()) is not None:
            if viewing != Viewing():
                raise table.error(f"Hex codes and RGB are no colours for {viewing}.", "Give Lab or spectra.")
            colours = srgb_to_lab(screen), nothing, np.empty(0)
        lab, spectra, wavelengths = colours or (nothing, nothing, np.empty(0))
        device, values = (self._values(expected) if need != "colours" else None) or (None, nothing)
        ids, names, locations = labels_of(table, self.layout)
        if need and not (ids[0] or names[0] or locations[0]) and names_come_first(table, self.layout):
            inks = find_inks(table, self.layout.others, self.options.inks, expected) if need == "values" else None
            if not (inks and 0 in inks[1]):
                ids, names = ids_and_names_of_list(table)
        of_readings = bool(colours) and need is None  # lists of millions need not say where each row came from
        dates, vague_days, stamps = times_of(table, self.layout) if of_readings else (np.full(len(table), ""),) * 3
        return Patches(
            *(device, values, lab, spectra, wavelengths, ids, locations),
            ink_limit=declarations.declared_ink_limit(table) if device and not device.additive else None,
            viewing=viewing,
            condition=declarations.declared_condition(table) if colours else "",
            sources=(table.file,),
            names=names,
            files=np.broadcast_to(np.array(table.name if of_readings else ""), len(table)),
            dates=dates,
            vague_days=vague_days,
            stamps=stamps,
            notes=tuple(f"{table.file}: {note}" for note in (*table.notes, *self.notes)),
        )

    def _values(self, expected: Device | None) -> tuple[Device, Array] | None:
        table = self.table
        if not (found := find_inks(table, self.layout.others, self.options.inks, expected)):
            return None
        device, columns = found
        raw = table.numbers(columns)
        cgats_names = device_field(table.fields[columns[0]]) is not None
        guessed = not (self.options.inks or expected or cgats_names)
        if guessed and (light := self._lightness()) is not None:
            if device.additive and _darkens(raw, light):
                device = Device(tuple(table.fields[column] for column in columns))  # red, green and blue inks
            elif not device.additive and _darkens(raw, -light):
                problem = f"More of {', '.join(device.channels)} prints lighter, as with RGB, not with inks."
                raise table.error(problem, "Head the columns R, G, B or GRAY_W, or confirm the inks with `inks`.")
        if guessed and device == CMYK and not self._ends_in_black(table.fields[columns[3]], raw):
            device = Device(tuple(table.fields[column] for column in columns))
        full = self._full(device, columns, raw)
        faint = guessed and raw.max() < _LIKE_DENSITIES * full
        if faint and (light := self._lightness()) is not None and np.ptp(light) > _PLAIN_CONTRAST:
            problem = f"{', '.join(device.channels)} vary too little to explain the colours; they may be densities."
            raise table.error(problem, "Give the values that were printed, or confirm these with `inks`.")
        named = device.additive or cgats_names or self.options.inks or names_an_ink(device.channels[0])
        if len(device) == 1 and not named:
            device, raw = self._ramps(device, raw)
        unused = [i for i in self.layout.others if i not in columns and is_number(table.cell(0, i))]
        if guessed and not device.additive and (unused or device.space.endswith("CLR")):
            others = f", and not {', '.join(table.fields[i] for i in unused[:8])}" if unused else ""
            self.notes.append(f"The inks are taken to be {', '.join(device.channels)}{others}; `inks` names others.")
        return device, np.clip(raw / full, 0, 1)

    def _full(self, device: Device, columns: list[int], raw: Array) -> float:
        """The number that means full in these columns, which none may pass."""
        table, cgats_names = self.table, device_field(self.table.fields[columns[0]]) is not None
        stated = None if scales.may_be_fractions(table, columns, raw.max()) else scales.stated_scale(table, columns)
        full = scales.given_scale(table, columns, self.options.device_scale) or table.device_scale or stated
        if not full:
            full = scales.infer_device_scale(table, device, raw, self._lightness, cgats_names=cgats_names)
            if full != scales.customary_scale(device) or 0 < raw.max() <= (100 if full == 255 else 10):
                self.notes.append(f"Device values were read as 0–{full:g}; `device_scale` sets another scale.")
        cure = "Correct it, or give the file's scale with `device_scale`."
        scales.check_range(table, columns, raw, -full * 1e-4, full * (1 + 1e-4), cure)
        return full

    def _ends_in_black(self, heading: str, raw: Array) -> bool:
        """N may be navy, and B is as often blue or brown, so the colours are asked whether it prints a dark neutral."""
        if initial(heading) == "k" or (lab := self._evidence()) is None:
            return initial(heading) != "b"
        purest, barest = np.argmax(raw[:, -1] - raw[:, :-1].sum(axis=1)), raw.sum(axis=1).argmin()
        change = lab[purest] - lab[barest]
        return bool(-change[0] > max(_PLAIN_CONTRAST, np.hypot(*change[1:]) / _NEUTRAL))

    def _ramps(self, device: Device, tints: Array) -> tuple[Device, Array]:
        """Tints that no ink heads may be of several, which another column names, or of their worksheet's."""
        table, inked = self.table, np.flatnonzero(tints)
        for column in (*self.layout.others, self.layout.labels.get("name")):
            if column is None or is_number(table.cell(0, column)):
                continue
            with suppress(InputError):  # a long remark is no ink
                names = np.array(filled_down(table, column))[inked].tolist()
                if len(names) >= _SHORTEST_RAMP * len(set(names)) and are_different_inks(set(names)):
                    device, which = side_by_side(names)
                    values = np.zeros((len(table), len(device)))
                    values[inked] = tints[inked] * which
                    return device, values
        titled = names_an_ink(table.title) or len(table.title) == 1  # sheet A shows that B and C are no inks
        return Device((table.title,)) if titled else device, tints

    def _lightness(self) -> Array | None:
        return None if (lab := self._evidence()) is None else lab[:, 0]

    def _evidence(self) -> Array | None:
        """Lab under any light, as evidence for what the device values are."""
        with suppress(InputError):
            if self.table.measured and (colours := replace(self, notes=[])._colours(Viewing(), check_viewing=False)):
                return colours[0]
        return None

    def _colours(self, viewing: Viewing, check_viewing: bool = True) -> tuple[Array, Array, Array] | None:
        """Lab, spectra and wavelengths. Spectra win over the file's own Lab, and Lab over XYZ."""
        if spectral := self._spectra():
            return spectra_to_lab(*spectral, viewing), *spectral
        if (lab := self._lab(viewing)) is None:
            return None
        if check_viewing:
            self._check_viewing(viewing)
        return lab, np.empty((len(lab), 0)), np.empty(0)

    def _screen_colours(self) -> Array | None:
        """sRGB in 0–1, from codes such as #E4002B or from columns R, G and B. It can be an aim but never a reading."""
        table = self.table
        if "hex" in self.layout.labels:
            codes = [HEX.fullmatch(code) for code in table.text(self.layout.labels["hex"]).tolist()]
            if None in codes:
                raise table.error("This is not an sRGB colour, such as #E4002B or #F80.", _MEND, codes.index(None))
            self.notes.append("Screen colours were read as sRGB, whose white is L* 100.")
            digits = (code[1].removeprefix("#") for code in codes if code)
            in_full = "".join(each if len(each) == 6 else "".join(2 * digit for digit in each) for each in digits)
            return np.frombuffer(bytes.fromhex(in_full), np.uint8).reshape(-1, 3) / 255
        if not (columns := called(table, self.layout.others, RGB)):  # CGATS's RGB_R is what a printer is sent
            return None
        raw, rest = table.numbers(columns), set(self.layout.others) - set(columns)
        if raw.max() <= 100 and any(heads_an_ink(table.fields[column]) for column in rest):
            return None  # red, green and blue inks among others
        self.notes.append("R, G and B were read as sRGB, whose white is L* 100.")
        return raw / self._full(RGB, columns, raw)

    def _spectra(self) -> tuple[Array, Array] | None:
        table, layout = self.table, self.layout
        columns, wavelengths = list(layout.bands.values()), np.array(list(layout.bands))
        if layout.pairs:
            columns, bands = layout.pairs, table.numbers([column - 1 for column in layout.pairs])
            if (bands != bands[0]).any() or (np.diff(bands[0]) <= 0).any():
                raise table.error("The wavelengths do not rise alike in every row.", "Export the readings again.")
            wavelengths = bands[0]
        if not columns:
            return None
        if re.search(r"(?i)k/s|absorb|dens", table.fields[columns[0]]):
            raise table.error(f"{table.fields[columns[0]]} is not a reflectance.", "Export reflectance spectra.")
        visible = (wavelengths >= 340) & (wavelengths <= 830)
        inside = wavelengths[visible]
        if len(inside) < 8 or inside[0] > 420 or inside[-1] < 680 or np.diff(inside).max() > 40:
            problem = f"Its {len(columns)} spectral bands do not cover 420–680 nm in steps of at most 40 nm"
            if not layout.triples:
                raise table.error(f"{problem}.", "Export whole spectra, or Lab.")
            self.notes.append(f"{problem}, so they were not used.")
            return None
        columns = [column for column, keep in zip(columns, visible, strict=True) if keep]
        raw = table.numbers(columns)
        return self._scaled(columns, raw, raw.mean(axis=1), compare="lab" in layout.triples), even_bands(inside)

    def _lab(self, viewing: Viewing) -> Array | None:
        space = next(iter(self.layout.triples), None)
        if not space:
            if found := [name for name in self.table.fields if key(name) in _PART_OF_COLOUR]:
                raise self.table.error(f"It has {', '.join(found)}, which is not a whole colour.", "Add the rest.")
            return None
        columns = self.layout.triples[space]
        if "hunter" in self.table.fields[columns[0]].casefold():
            raise self.table.error("Hunter Lab is not CIELAB.", "Export CIE L*a*b*, XYZ or spectra.")
        raw = self.table.numbers(columns)
        if space == "xyz":
            return xyz_to_lab(self._scaled(columns, raw, raw[:, 1]), viewing.white)
        if space == "xyy":
            scales.check_range(self.table, columns[:2], raw[:, :2], 0.001, 1, _MEND)
            x, y, luminance = raw[:, :1], raw[:, 1:2], self._scaled(columns[2:], raw[:, 2:], raw[:, 2])
            return xyz_to_lab(np.hstack([x, y, 1 - x - y]) * luminance / y, viewing.white)
        if space == "lch":
            hue = np.radians(raw[:, 2])
            raw = np.stack([raw[:, 0], raw[:, 1] * np.cos(hue), raw[:, 1] * np.sin(hue)], axis=-1)
        scales.check_range(self.table, columns, raw, _LAB_RANGE[0], _LAB_RANGE[1], _MEND)
        if self.table.kind == "CTI3" and declarations.declared_white(self.table):
            return xyz_to_lab(lab_to_xyz(raw), viewing.white)  # ArgyllCMS's Lab has D50's white under any light
        return raw

    def _scaled(self, columns: list[int], raw: Array, levels: Array, compare: bool = False) -> Array:
        """Reflectance or XYZ with white at 1."""
        table, luminance = self.table, None
        doubtful = scales.may_be_fractions(table, columns, levels.max())
        white = scales.given_scale(table, columns, self.options.colour_scale) or table.colour_scale
        if not (white := white or (None if doubtful else scales.stated_scale(table, columns))):
            with suppress(InputError):  # the file's Lab is only evidence here, so gaps in it do no harm
                luminance = lab_to_xyz(table.numbers(self.layout.triples["lab"]))[:, 1] if compare else None
            if doubtful and luminance is None:
                cure = "Say which with `colour_scale=1` or `colour_scale=100`."
                raise table.error("The headings say per cent, but the readings look like fractions.", cure)
            white = scales.infer_colour_scale(table, levels, luminance)
            if white == 1 and luminance is None and np.ptp(levels) < 0.5 * levels.max():
                self.notes.append("Readings were read as 0–1; `colour_scale=100` reads them as per cent.")
        cure = "Correct it, or give the file's scale with `colour_scale`."
        scales.check_range(table, columns, raw, -0.1 * white, _BRIGHTEST * white, cure)
        like_fractions = len(raw) > 20 and levels.max() < scales.MOST_FRACTION
        if table.colour_scale == 100 and like_fractions and not self.options.colour_scale:
            problem = f"This format is in per cent, but no reading is above {scales.MOST_FRACTION}."
            raise table.error(problem, "Try `colour_scale=1`.")
        raw /= white
        return raw

    def _check_viewing(self, viewing: Viewing) -> None:
        """Without spectra, colours cannot be carried from one light or observer to another."""
        table, labels = self.table, self.layout.labels
        typed = {
            name: "\n".join(set(table.text(labels[name]))) for name in ("illuminant", "observer") if name in labels
        }
        table = replace(table, keywords={**table.keywords, **{name.upper(): text for name, text in typed.items()}})
        headings = " ".join(table.fields[column] for column in next(iter(self.layout.triples.values())))
        if not table.standard_viewing:  # a sheet has no keywords, so whatever its titles say counts
            headings += " " + " ".join(f"{name} {text}" for name, text in table.keywords.items())
        illuminants = declarations.declared_illuminants(table, headings)
        observers = declarations.declared_observers(table, headings)
        if white := declarations.declared_white(table):
            illuminants, observers = illuminants | {white[0]}, observers | {white[1]}
        if len(illuminants) > 1 or len(observers) > 1:
            found = ", ".join(sorted(illuminants) + [f"{angle}°" for angle in sorted(observers)])
            raise table.error(f"Its colours are declared for {found} at once.", "Export spectra, or Lab for D50/2°.")
        assumed = Viewing() if table.standard_viewing else viewing  # for whatever it leaves unsaid
        illuminant, observer = min(illuminants, default=assumed.light), min(observers, default=assumed.observer)
        if (illuminant, observer) != (viewing.light, viewing.observer):
            light, asking = f"{illuminant}/{observer}°", f"`observer={observer}`"
            if not (observers or table.standard_viewing):
                light, asking = illuminant, "and the instrument's `observer`"
            cure = f"Export spectra, or work in its terms with `illuminant={illuminant}` {asking}."
            if illuminant not in ILLUMINANTS:
                cure = "Export spectra, or Lab for D50/2°."
            raise table.error(f"Its colours are for {light}, not {viewing}, and it has no spectra.", cure)
        if assumed != Viewing() and not (illuminants and observers):
            unsaid = "observer" if illuminants else "light"
            self.notes.append(f"It has no spectra and names no {unsaid}, so its colours are taken to be for {viewing}.")
