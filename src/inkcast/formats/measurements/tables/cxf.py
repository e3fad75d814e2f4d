"""CxF3 (ISO 17972), which i1Profiler calls .mxf, .txf and .pxf.

An object holds device values, colours or both. Objects of one kind and one measurement condition make a table.
"""

import gc
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, ParseError, iterparse

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse as cautious_iterparse

from inkcast.errors import InputError
from inkcast.formats.measurements.tables.table import MAX_COLUMNS, Row, Source, Table
from inkcast.ink_names import PROCESS_NAMES

MAX_TAGS = 10_000_000
# Each kind of colour, the best first, with its elements and their CGATS fields.
_COLOURS = {
    "ReflectanceSpectrum": {},
    "ColorCIELab": {"L": "LAB_L", "A": "LAB_A", "B": "LAB_B"},
    "ColorCIEXYZ": {"X": "XYZ_X", "Y": "XYZ_Y", "Z": "XYZ_Z"},
    "ColorCIELCh": {"L": "LAB_L", "C": "LAB_C", "H": "LAB_H"},
    "ColorSRGB": {"": "Hex"},  # which, unlike columns R, G and B, can be taken for neither readings nor device values
}
_DEVICES = ("ColorRGB", "ColorCMYK", "ColorCMYKPlusN", "ColorCustom", "ColorPantoneHexachrome")


@dataclass(frozen=True)
class _Specification:
    condition: str = ""
    illuminant: str = ""
    observer: str = ""
    start: str = ""
    step: str = ""


@dataclass(frozen=True)
class _Colour:
    kind: str
    specification: str
    start: str
    cells: list[str]


@dataclass(frozen=True)
class _Object:
    kind: str
    labels: list[str]  # id, name, location, date
    inks: tuple[str, ...]
    full: str
    values: list[str]
    colours: list[_Colour]


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """Parsing makes millions of objects and no cycles; searching them for cycles would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_no_cycle_collection()
def tables(source: Source) -> list[Table]:
    objects, specifications = _parse(source)
    has_readings = any("Measurement" in one.kind for one in objects)
    groups: dict[tuple[tuple[str, ...], str, str, _Specification], dict[int, Row]] = {}
    for place, one in enumerate(objects):
        colours = [] if has_readings and one.kind == "Target" else one.colours  # a target's colours are aims
        for kind, specification, cells in _best(one.kind, colours, specifications):
            if one.inks or kind:
                rows = groups.setdefault((one.inks, one.full, kind, specification), {})
                rows[place] = 0, [*one.labels, *one.values, *cells]
    if not groups:
        raise InputError("It has no patches with device values, spectra or Lab.", "Export it again.", file=source.name)
    return [replace(_table(source, *group, [*rows.values()]), places=tuple(rows)) for group, rows in groups.items()]


def _best(
    kind: str, colours: list[_Colour], specifications: dict[str, _Specification]
) -> list[tuple[str, _Specification, list[str]]]:
    """One colour for each measurement condition: a spectrum if there is one, else what is nearest to D50/2° Lab."""
    ranked = []
    for colour in colours:
        stated = specifications.get(colour.specification, _Specification())
        condition = stated.condition or _condition(kind) or _condition(colour.specification)
        rank = list(_COLOURS).index(colour.kind)
        if condition != stated.condition or colour.start not in ("", stated.start):
            stated = replace(stated, condition=condition, start=colour.start or stated.start)
        foreign = rank > 0 and (stated.illuminant not in ("", "D50") or stated.observer.startswith("10"))
        ranked.append(((foreign, rank), (colour.kind, stated, colour.cells)))
    best: dict[str, tuple[str, _Specification, list[str]]] = {}
    for _, entry in sorted(ranked, key=lambda pair: pair[0]):
        best.setdefault(entry[1].condition, entry)
    return list(best.values()) or [("", _Specification(), [])]


def _table(
    source: Source, inks: tuple[str, ...], full: str, kind: str, stated: _Specification, rows: list[Row]
) -> Table:
    keywords = {"MEASUREMENT_CONDITION": stated.condition, "ILLUMINANT": stated.illuminant, "OBSERVER": stated.observer}
    fields = ["SAMPLE_ID", "SAMPLE_NAME", "SAMPLE_LOC", "MEASUREMENT_DATE"]
    if inks in (("R", "G", "B"), PROCESS_NAMES):
        fields += [f"RGB_{ink}" for ink in inks] if len(inks) == 3 else [f"CMYK_{ink}" for ink in "CMYK"]
    else:
        fields += [f"{len(inks)}CLR_{number}" for number in range(1, len(inks) + 1)]
        keywords |= {f"INK_NAME_{number}": ink for number, ink in enumerate(inks, 1)}
    if kind == "ReflectanceSpectrum":
        bands = Counter(len(cells) - len(fields) for _, cells in rows).most_common()
        if len(bands) > 1:
            odd = next(cells for _, cells in rows if len(cells) - len(fields) != bands[0][0])
            problem = f"Patch {odd[0]} has {len(odd) - len(fields)} bands where others have {bands[0][0]}."
            raise InputError(problem, "Export the readings again.", file=source.name)
        start, step = _number(source, stated.start, "StartWL"), _number(source, stated.step, "Increment")
        fields += [f"SPECTRAL_NM{start + step * band:g}" for band in range(min(bands[0][0], MAX_COLUMNS))]
    fields += _COLOURS.get(kind, {}).values()
    table = Table.of(source.name, fields, rows, keywords)
    white = 1 if kind == "ReflectanceSpectrum" else 100
    return replace(table, device_scale=_number(source, full, "MaxRange"), colour_scale=white, standard_viewing=True)


def _number(source: Source, text: str, name: str) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]*)?", text.strip()) or not float(text):
        raise InputError(f"Its {name} is missing or not a number.", "Export it again.", file=source.name)
    return float(text)


def _parse(source: Source) -> tuple[list[_Object], dict[str, _Specification]]:
    data = source.data.lstrip()
    source.check_rows(data.count(b'ObjectType="Target"'))
    if data.count(b"<") > MAX_TAGS:
        raise InputError(f"It has more than the limit of {MAX_TAGS:,} XML tags.", "Split it.", file=source.name)
    objects, specifications, counts = [], {}, Counter[str]()
    try:
        # Entities can be declared only before the root, so the slow, guarded parser need go no further.
        _, root = next(cautious_iterparse(io.BytesIO(data), ["start"], forbid_dtd=True))
        if _name(root) != "CxF":
            raise InputError("This XML is not CxF.", "Export the measurements as CxF3 or CGATS.", file=source.name)
        space = root.tag.removesuffix("CxF")
        object_tag, specification_tag = f"{space}Object", f"{space}ColorSpecification"
        for _, element in iterparse(io.BytesIO(data)):
            if element.tag == object_tag:
                counts[kind := element.get("ObjectType", "")] += 1
                objects.append(_object(element, space, counts[kind]))
                element.clear()
            elif element.tag == specification_tag:
                specifications[element.get("Id", "")] = _specification(element)
            elif element.tag == root.tag:  # what follows is padding, such as the NUL of a profile's tag
                break
    except DefusedXmlException as error:
        problem = "It has a DOCTYPE or XML entities, which CxF never needs."
        raise InputError(problem, "Remove the DOCTYPE.", file=source.name) from error
    except InputError:
        raise
    except (ParseError, LookupError, ValueError) as error:  # the last two are for encodings
        problem = f"The XML is damaged or cut short: {str(error).split(':')[0]}."
        line = getattr(error, "position", [None])[0]
        raise InputError(problem, "Copy or export it again.", file=source.name, line=line) from error
    return objects, specifications


def _object(element: Element, space: str, number: int) -> _Object:
    kind = element.get("ObjectType", "")
    tags = {tag.get("Name"): tag.get("Value", "") for tag in element.iter(f"{space}Tag")}
    # i1Profiler names its objects Target1 and M0_Measurement1, and gives the id -1 to a patch that has none.
    name = element.get("Name", "")
    name = tags.get("SampleName") or ("" if name.removeprefix(kind).isdecimal() else name)
    sample_id = tags["SampleID"] if tags.get("SampleID", "") not in ("", "-1") else str(number)
    location = "".join(part[0] + tags[part] for part in ("Page", "Row", "Column") if part in tags)
    inks, full, colours, screen = dict[str, str](), "100", [], []
    for group in element:
        for value in group if group.tag.endswith("ColorValues") else ():
            if (form := _name(value)) == "ColorSRGB":
                screen = [_Colour(form, "", "", [_hex_code(value, space)])]
            elif form in _COLOURS:
                cells = [value.findtext(space + part, "") for part in _COLOURS[form]] or (value.text or "").split()
                colours.append(_Colour(form, value.get("ColorSpecification", ""), value.get("StartWL", ""), cells))
            elif form in _DEVICES and not inks:
                inks = dict(_amount(part, space) for part in value)
                full = inks.pop("MaxRange", "255") if form == "ColorRGB" else "100"
                wanted = {"ColorRGB": "RGB", "ColorCustom": ""}.get(form, PROCESS_NAMES)
                inks = dict.fromkeys(wanted, "") | inks  # a missing channel is then reported as a missing value
    return _Object(
        kind,
        [sample_id, name, location, element.findtext(f"{space}CreationDate", "")],
        tuple(inks),
        full,
        list(inks.values()),
        colours or ([] if kind == "Target" and inks else screen),  # a chart's sRGB only draws its patches
    )


def _hex_code(colour: Element, space: str) -> str:
    """Blank if its numbers are out of range, which matters only if it is to be matched."""
    try:
        full = float(colour.findtext(f"{space}MaxRange") or colour.get("MaxRange", 255))
        return "#" + bytes(round(255 * float(colour.findtext(space + part, "")) / full) for part in "RGB").hex()
    except (ValueError, ArithmeticError):
        return ""


def _amount(part: Element, space: str) -> tuple[str, str]:
    if (name := _name(part)) == "SpotColor":
        return part.findtext(f"{space}Name", "").strip(), part.findtext(f"{space}Percentage", "")
    return name, part.text or ""


def _specification(element: Element) -> _Specification:
    parts = {_name(part): part for part in element.iter()}
    text = {name: (part.text or "").strip() for name, part in parts.items()}
    bands = parts.get("WavelengthRange", element)
    filtered = {"Filter_UVExcluded": "M2"}.get(text.get("DeviceFilter", ""), "")
    return _Specification(
        _condition(text.get("DeviceIllumination", "")) or filtered,
        "Custom" if "CustomIlluminant" in parts else text.get("Illuminant", ""),
        text.get("Observer", ""),
        bands.get("StartWL", ""),
        bands.get("Increment", ""),
    )


def _condition(text: str) -> str:
    return text[:2] if text[:3] in ("M0_", "M1_", "M2_", "M3_") else ""


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
