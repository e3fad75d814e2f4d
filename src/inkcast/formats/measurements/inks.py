"""Which columns are device values, which inks they are, and how they line up with a model's."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from inkcast.arrays import Array
from inkcast.device import CMY, CMYK, GREY_LEVEL, MAX_INKS, RGB, Device
from inkcast.errors import first_few
from inkcast.formats.measurements.headings import device_field, key, names_an_ink
from inkcast.formats.measurements.tables import Table, is_number, unescaped
from inkcast.ink_names import SHORT_NAMES

_ARGYLL_ORDER = "CMYKORGB"
# In English, French, Spanish (two ways), Italian and German. The colours say whether the last is black.
_PROCESS_INITIALS = {tuple(word) for word in ("cmyk", "cmyb", "cmjn", "cmyn", "cman", "cmgn", "cmgs")}
_FILLER = re.compile(r"^(ink|device|channel)|(ink|in|input)$")
_BOOKKEEPING = re.compile(
    r"(sheet|strip|count|repeat|time|minutes|hours|days|date|unnamed|[xyz]|hue|chroma|tac|tic)\d*"
    r"|(d|δ|delta)[elabch][\d*]*(ab|cmc)?|.*(density|error|uncertainty|gamut|total|std|srgb).*|d(red|green|blue|vis)"
)


def numbered(count: int) -> Device:
    """Inks that a file numbers but does not name."""
    return Device(tuple(f"Ink {number}" for number in range(1, count + 1)))


def device_fields(device: Device) -> list[str]:
    """The CGATS field of each channel."""
    if len(device) == 1:
        return ["GRAY_W" if device.additive else "GRAY_K"]
    channels = range(1, len(device) + 1) if device.space.endswith("CLR") else device.channels
    return [f"{device.space}_{channel}" for channel in channels]


def argyll_letters(device: Device) -> str:
    """ArgyllCMS's letter for each channel. It knows inks by no other names, and only in an order of its own, so any
    other ink set gets the first so many as stand-ins."""
    if len(device) == 1:
        return "W" if device.additive else "K"
    own = "".join(_heading_key(name).upper() for name in device.channels)
    in_order = len(own) == len(device) and own == "".join(letter for letter in _ARGYLL_ORDER if letter in own)
    return own if device.additive or (in_order and own != "RGB") else _ARGYLL_ORDER[: len(device)]


def channel_order(found: Device, wanted: Device) -> list[int] | None:
    """Where each wanted channel is among those found: by name, or by position if either has only numbers."""
    if len(found) != len(wanted) or found.additive != wanted.additive:
        return None
    for spelling in (str.casefold, _heading_key):
        have, want = ([spelling(name) for name in device.channels] for device in (found, wanted))
        if set(have) == set(want) and len(set(have)) == len(have):
            return [have.index(name) for name in want]
    return list(range(len(found))) if len(found) == 1 or numbered(len(found)) in (found, wanted) else None


def find_inks(
    table: Table, free: list[int], inks: str | None, expected: Device | None
) -> tuple[Device, list[int]] | None:
    """The device and its columns, from those that hold nothing else. `inks` is the user's word on it."""
    asked = Device.named(inks) if inks else None
    if asked and (columns := called(table, free, asked)):
        return asked, columns
    if found := _standard(table, free, asked or expected):
        if asked:
            return _as_asked(table, *found, asked)
        if named := _repeated_by_name(table, free, *found):
            return named, found[1]
        extra = [table.fields[i] for i in free if names_an_ink(table.fields[i]) and is_number(table.cell(0, i))]
        if extra and not (expected or found[0].additive or called(table, free, RGB)):
            problem = f"It has {found[0].space} columns, and {extra[0]} too."
            raise table.error(problem, "Name all the ink columns with `inks`.")
        return found
    if asked:
        raise table.error(f"Not all of {inks} are columns.", f"The columns are {listed(table)}.")
    columns = called(table, free, expected) if expected else None
    if expected and columns:
        rest = [i for i in free if i not in columns and names_an_ink(table.fields[i])]
        # A list of brand colours has RGB beside CMYK, and the model says which is meant.
        twin = called(table, rest, CMYK if expected == RGB else RGB) or []
        if not rest or (len(twin) == len(rest) and table.numbers(columns + twin).max() > 100):
            return expected, columns
    return _typed(table, free)


def side_by_side(names: Sequence[str]) -> tuple[Device, Array]:
    """For ramps that are listed ink by ink: their device, and (names, channels) with 1 for the ink of each."""
    keys = list(map(_heading_key, names))
    spelt = Device(tuple(dict(zip(keys, names, strict=True)).values()))
    device = next((process for process in (CMY, CMYK) if channel_order(spelt, process)), spelt)
    return device, np.equal.outer(keys, list(map(_heading_key, device.channels))).astype(float)


def are_different_inks(names: Iterable[str]) -> bool:
    """Two must be known for inks. Grey may be another word for a single black, and white a paper or a backing."""
    spelt = {_heading_key(name): name for name in names}
    letters = {one for one in spelt if len(one) == 1}
    if letters - set(SHORT_NAMES.values()) and letters not in map(set, _PROCESS_INITIALS):
        return False  # B and C are no inks among strips A, B and C
    known = [one for one, name in spelt.items() if names_an_ink(name) and one not in ("gray", "grey", "w")]
    return len(spelt) <= MAX_INKS and "" not in spelt and len(known) > 1


def _repeated_by_name(table: Table, free: list[int], found: Device, columns: list[int]) -> Device | None:
    """Numbered inks whose amounts follow a second time, under their names, as `match` writes them."""
    again = [column + len(columns) for column in columns]
    unnamed = found in (numbered(len(found)), Device(("K",)))
    if not (unnamed and "EXPECTED_DE00" in table.fields and set(again) <= set(free)):
        return None
    rows = range(0, len(table), 1 + len(table) // 5000)
    if any(table.cell(row, a) != table.cell(row, b) for row in rows for a, b in zip(columns, again, strict=True)):
        return None
    names = tuple(unescaped(table.fields[column]) for column in again)
    distinct = len({name.casefold() for name in names} - {""}) == len(names)
    return Device(names) if distinct and not any(is_number(name) for name in names) else None


def listed(table: Table) -> str:
    names = [name[:30] for name in table.fields if name]
    return first_few(names, 12)


def _as_asked(table: Table, found: Device, columns: list[int], asked: Device) -> tuple[Device, list[int]]:
    """Names pick among CGATS columns that have names, and otherwise name them in order."""
    by_name = dict(zip(map(_heading_key, found.channels), columns, strict=True))
    picked = [by_name.get(_heading_key(name), -1) for name in asked.channels]
    if asked.additive == found.additive:
        if -1 not in picked and len(set(picked)) == len(picked):
            unused = [column for column in columns if column not in picked]
            if not unused or not np.ptp(table.numbers(unused), axis=0).any():
                return asked, picked
        elif len(asked) == len(found):
            return asked, columns
    problem = f"`inks` names {', '.join(asked.channels)}, but the patches vary {', '.join(found.channels)}."
    raise table.error(problem, "Name each of those inks.")


def _heading_key(name: str) -> str:
    """As `ink_key`, but by the rules for headings: a unit is dropped, and b* is not B."""
    return SHORT_NAMES.get(key(name), key(name))


def called(table: Table, free: list[int], device: Device) -> list[int] | None:
    """The column that is headed with each channel's name."""
    columns = []
    for name in device.channels:
        same = [column for column in free if table.fields[column] == name]
        same = same or [column for column in free if _heading_key(table.fields[column]) == _heading_key(name)]
        if len(same) != 1:
            return _process_columns(table, free) if device == CMYK else None
        columns += same
    return columns if len(set(columns)) == len(columns) else None


def initial(heading: str) -> str:
    """A heading without its filler, and a process ink's as its letter: `Cyan ink` is c, but `Blue` is not b."""
    word = _FILLER.sub("", key(heading))
    return letter if (letter := SHORT_NAMES.get(word)) in ("c", "m", "y", "k") else word


def _process_columns(table: Table, free: list[int]) -> list[int] | None:
    """Four in a row that spell CMYK, though one alone would say little: C, M, J, N, or Ink_C, Ink_M and so on."""
    letters = [initial(table.fields[column]) for column in free]
    runs = [free[i : i + 4] for i in range(len(free)) if tuple(letters[i : i + 4]) in _PROCESS_INITIALS]
    return runs[0] if len(runs) == 1 else None


def _standard(table: Table, free: list[int], wanted: Device | None) -> tuple[Device, list[int]] | None:
    """CGATS fields: RGB_R, CMYK_C, GRAY_K, 7CLR_1, PC7_1, and ArgyllCMS's CMYKOG_O."""
    spaces: dict[str, dict[str, int]] = {}
    for column in free:
        if field := device_field(table.fields[column]):
            space, channel = field if len(set(field[0].upper())) < len(field[0]) else map(str.upper, field)
            if spaces.setdefault(space, {}).setdefault(channel, column) != column:
                raise table.error(f"More than one column is called {table.fields[column]}.", "Remove all but one.")
    if not spaces:
        return None
    if wanted and wanted.space in spaces:
        spaces = {wanted.space: spaces[wanted.space]}
    if len(spaces) > 1:
        cure = "Say which the printer was sent, as in `inks=CMYK`, or remove the others."
        raise table.error(f"It has device values for {' and '.join(spaces)}.", cure)
    ((space, columns),) = spaces.items()
    if space.endswith("CLR"):
        if not 1 <= (count := int(space[:-3])) <= MAX_INKS:
            raise table.error(f"There are {count} inks.", f"Inkcast works with 1 to {MAX_INKS}.")
        channels, device = [str(number) for number in range(1, count + 1)], _declared(table.keywords, numbered(count))
    elif space in ("GRAY", "K", "W"):
        channels = ["W" if "W" in columns else "K"]
        device = GREY_LEVEL if "W" in columns else _declared(table.keywords, Device(("K",)))
    else:
        channels = re.findall(r"[12]?\D", space)
        device = Device.named(
            ",".join(f"Light {ink.upper()}" if ink.islower() and len(ink) == 1 else ink for ink in channels)
        )
        if "INK_NAME_1" in table.keywords:  # the letters only stand in for other inks, for ArgyllCMS's sake
            device = _declared(table.keywords, device)
    if set(channels) != set(columns):
        odd = ", ".join(f"{space}_{channel}" for channel in sorted(set(channels) ^ set(columns)))
        raise table.error(f"The {space} columns are not a whole set: see {odd}.", "Give one column for each ink.")
    return device, [columns[channel] for channel in channels]


def _declared(keywords: Mapping[str, str], unnamed: Device) -> Device:
    """Ink names as Inkcast, ISO 28178, ProfileMaker and i1Profiler put them in keywords."""
    numbers = range(1, len(unnamed) + 1)
    process = dict(re.findall(r"(?m)^\d+ (\d+) (.+)", keywords.get("PROCESSCOLOR_ID", "")))
    spots = [keywords.get(f"PLUS_{number}_COLOR", "").split("|")[0] for number in numbers[:-4]]
    for names in (
        [keywords.get(f"INK_NAME_{number}", "") for number in numbers],
        [process.get(str(number), "") for number in numbers],
        ["".join(re.findall(r"InkName = '(.*?)'", keywords.get(f"LGOMCCHANNEL{n:02}", ""))) for n in numbers],
        [*CMYK.channels, *spots] if spots else [],
    ):
        if len({name.casefold() for name in names} - {""}) == len(unnamed):
            return Device(tuple(map(unescaped, names)))
    return unnamed


def _typed(table: Table, free: list[int]) -> tuple[Device, list[int]] | None:
    """Columns that a person headed R, G, B or Cyan, Brown, Cobalt."""
    columns = [column for column in free if names_an_ink(table.fields[column])]
    if sorted(_heading_key(table.fields[column]) for column in columns) != ["b", "g", "r"]:
        strangers = [i for i in free if i not in columns and not _BOOKKEEPING.fullmatch(key(table.fields[i]))]
        verdicts = {column: _acts_as_ink(table, column) for column in strangers}
        columns = sorted(columns + [column for column in strangers if verdicts[column]])
        if columns and (doubtful := [table.fields[column] for column in strangers if verdicts[column] is None]):
            problem = f"It has no device values under CGATS names, and {doubtful[0]} may or may not be an ink."
            raise table.error(problem, "Name the ink columns with `inks`.")
    if not columns:
        return None
    names = [re.sub(r"\s*([(\[][^()\[\]]*(%|\b0\W+\d+)[)\]]|%)$", "", table.fields[i]) for i in columns]
    for device in (RGB, CMY, CMYK, Device(("K",))):
        if len(device) == len(columns) and (ordered := called(table, columns, device)):
            return device, ordered
    if (screen := called(table, columns, RGB)) and table.numbers(screen).max() > 100:
        raise table.error("It has both ink amounts and RGB.", "Name the columns that the printer was sent with `inks`.")
    if len(names) == 2 and set(names) < set(RGB.channels):
        raise table.error(f"It has {' and '.join(names)}, but not all of R, G and B.", "Add the missing column.")
    if len(names) == 1 and key(names[0]) in ("gray", "grey") and table.numbers(columns).max() > 100:
        return GREY_LEVEL, columns
    if len(names) > MAX_INKS or len({name.casefold() for name in names}) < len(names):
        cure = f"Name up to {MAX_INKS} distinct ink columns with `inks`."
        raise table.error(f"These {len(names)} columns look like inks: {', '.join(names[:12])}.", cure)
    return Device(tuple(names)), columns


def _acts_as_ink(table: Table, column: int) -> bool | None:
    """An ink runs from nothing to full. A column that is never 0, such as gloss, is no ink; others are in doubt."""
    sample = range(0, len(table), 1 + len(table) // 5000)
    cells = table.only(row for row in sample if is_number(table.cell(row, column)))
    if 2 * len(cells) <= len(sample):
        return False
    amounts = cells.numbers([column])
    if amounts.min() != 0 or amounts.max() == 0 or np.array_equal(amounts.ravel(), np.arange(len(amounts))):
        return False
    if amounts.max() in (100, 255, 65535) or (amounts.max() == 1 and len(np.unique(amounts)) > 2):
        return True
    return None
