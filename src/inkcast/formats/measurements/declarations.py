"""What a file says about its readings: the light and observer, the measurement condition, the ink limit, the date."""

import re
from datetime import datetime

import numpy as np
from dateutil import parser

from inkcast.colorimetry import ILLUMINANTS, OBSERVERS, Viewing
from inkcast.formats.measurements.tables import Table

CONDITIONS = ("M1", "M0", "M2", "M3")  # ISO 13655, in order of preference: M1 is the light that prints are judged in
_LIGHT_KEYWORDS = r"ILLUMINANT\w*|ILLUMINATION_NAME|LIGHT(_?SOURCE\w*)?|ILL\w*_OBS\w*"
_SAME_WHITE = 0.003  # in X and Z, where Y is 1; tables of weights differ by a tenth of this
_DATE_KEYWORDS = ("MEASUREMENT_DATE", "DATE_MEASURED", "MEASURED", "DATE", "CREATED")
CONDITION = r"(?:M[0-3]|UV\d{1,3})"  # UV50 is worked out for half of M1's ultraviolet
_ILLUMINANT = r"(LAMP-[\dA-F]{4}|D ?\d\d|FL? ?\d\d?|LED-?\w+|[TU]L? ?[358]\d|CWF|9300|Custom|[ABCE])"
_DEGREES = r"(?<![\d.])(2|10)(?:[.,]0+)?[ _]?(?:[°º](?! ?C)|-?(?i:deg))"

_LIGHT_AND_OBSERVER = rf"(?:CIE )?{_ILLUMINANT}(?: ?[/,;_ ]|[/,;] | ?\() ?(2|10) ?(?:[°º]|deg\w*\.?)?\)?"
# What all the cells of a column say, if it holds one of these under whatever heading. F2 or A alone could be a place.
CELLS = {
    "illuminant": re.compile(rf"(?i){_LIGHT_AND_OBSERVER}|(?:CIE )?D ?(?:50|55|65|75)|TL ?84|CWF"),
    "observer": re.compile(r"(?i)(?:2|10) ?(?:[°º]|deg\w*\.?)"),
    "condition": re.compile(r"M[0-3](?: ?\(.*\)| [-–] .+)?"),
}


def declared_illuminants(table: Table, headings: str) -> set[str]:
    """MEASUREMENT_SOURCE "A" and FILTER "D65" describe the instrument's lamp, not the Lab, and are passed over."""
    found = re.findall(rf"(?im)^\W{{0,3}}(?:CIE )?{_ILLUMINANT}\b", _values(table, _LIGHT_KEYWORDS))
    found += re.findall(rf"(?i)\bILLUMINANT[\s,;:=_]+{_ILLUMINANT}\b", _header(table))
    found += re.findall(r"(?i)(?<![a-z\d])(D[5-7][05]|(?<=\()(?:[AC]|F\d\d?)(?=[)/]))(?!\d)", headings)
    found += [light for light, _ in _lights_and_observers(table)]
    found = found or re.findall(rf"(?i)\bILLUMINATION ?= ?{_ILLUMINANT}\b", _header(table))
    found = found or re.findall(r"(?i)\b(D[5-7]\d)\W{1,3}(?:2|10)(?!\d)", _header(table))
    return {re.sub(r"^FL", "F", name.upper().replace(" ", "")) for name in found}


def declared_observers(table: Table, headings: str) -> set[int]:
    found = re.findall(r"(?m)^\D{0,20}(2|10)(?!\d)", _values(table, r"OBSERVER(_ANGLE)?"))
    found += re.findall(r"(?i)OBSERVER_? ?(?:ANGLE)?[\s,;:=_]+(2|10)(?!\d)", _header(table))
    found += re.findall(_DEGREES, headings)
    found += re.findall(r"(?i)(?<![a-z\d])D[5-7]\d[ /,_]{1,3}(2|10)(?![\d.]\d|\d)", f"{headings}\n{_header(table)}")
    found += [observer for _, observer in _lights_and_observers(table)]
    return set(map(int, found))


def declared_white(table: Table) -> tuple[str, int] | None:
    """The light and observer whose white ArgyllCMS states when they are not D50/2°."""
    stated = re.findall(r"\d*\.?\d+", table.keywords.get("ILLUMINANT_WHITE_POINT_XYZ", "").split("\n")[-1])
    if len(stated) != 3 or not float(stated[1]):
        return None
    white = np.array(stated, float) / float(stated[1])
    gaps = {
        (name, angle): np.abs(Viewing(name, angle).white - white).max() for name in ILLUMINANTS for angle in OBSERVERS
    }
    nearest = min(gaps, key=gaps.__getitem__)
    return nearest if gaps[nearest] < _SAME_WHITE else ("CUSTOM", 2)


def _lights_and_observers(table: Table) -> list[tuple[str, str]]:
    """Both together, as in A/10°, mean the same under any keyword that is not about the instrument's lamp."""
    return re.findall(rf"(?im)^{_LIGHT_AND_OBSERVER}$", _values(table, r"(?!MEASUREMENT_SOURCE|.*FILTER|.*GEOM).*"))


def declared_condition(table: Table) -> str:
    """M0 to M3, or "" if the file does not say."""
    found = re.findall(rf"(?i)CONDITION[\s=:]+({CONDITION})\b", _header(table))
    found = found or re.findall(r"\bM[0-3]\b", _values(table, r"FILTER|INSTRUMENTATION|MEASUREMENT_\w+") + table.title)
    if len({name.upper() for name in found}) == 1:
        return str(found[0]).upper()
    filters = _values(table, r"(INSTRUMENT_)?FILTER") + " ".join(re.findall(r"Filter=(\w+)", _header(table)))
    return "M3" if re.search(r"(?i)\bpol", filters) else "M2" if re.search(r"(?i)\buv(.?cut)?\s*$", filters) else ""


def declared_ink_limit(table: Table) -> float | None:
    """3.0 for 300%."""
    text = table.keywords.get("TOTAL_INK_LIMIT", "").split("\n")[-1]
    found = re.fullmatch(r"\s*(\d{1,3}(?:\.\d*)?)\s*%?\s*", text.replace(",", "."))
    return float(found[1]) / 100 or None if found else None


def declared_date(table: Table) -> str:
    said = (table.keywords.get(name, "").split("\n")[-1] for name in _DATE_KEYWORDS)
    return next(filter(None, map(iso_date, said)), "")


def iso_dates(texts: set[str]) -> dict[str, str]:
    """For a column, where one date such as 20/2/2004 settles the order of day and month in all."""
    pairs = [found for text in texts if (found := re.match(r"(\d\d?)[/-](\d\d?)[/-]", text))]
    day_first, month_first = (any(int(pair[place]) > 12 for pair in pairs) for place in (1, 2))
    return {text: iso_date(text, (day_first, not month_first)) for text in texts}


def iso_date(text: str, day_first: tuple[bool, bool] = (False, True)) -> str:
    """The day, with the time if there is one; "" if it is no whole date, or 7/5/2004, which could be either of two."""
    text = re.sub(r"(?i)#?\s*time:", " ", text[:60]).strip()
    day_first = (
        (False, False) if re.match(r"\d{4}", text) else (True, True) if re.match(r"\d\d?\.\d", text) else day_first
    )
    try:  # what the text leaves open differs between the two readings
        readings = {
            parser.parse(text, default=default, ignoretz=True, dayfirst=order)
            for default, order in zip((datetime(2000, 1, 1), datetime(2004, 3, 3)), day_first, strict=True)
        }
    except (ValueError, OverflowError):
        return ""
    return readings.pop().isoformat(timespec="seconds").removesuffix("T00:00:00") if len(readings) == 1 else ""


def _values(table: Table, names: str) -> str:
    return "".join(f"{value}\n" for name, value in table.keywords.items() if re.fullmatch(names, name))


def _header(table: Table) -> str:
    return "\n".join(f"{name.replace('_', ' ')} {value}" for name, value in table.keywords.items())
