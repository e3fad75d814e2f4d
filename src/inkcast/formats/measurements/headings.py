"""What the name of a column means. The rules stand here once, for every format."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from inkcast.errors import InputError
from inkcast.ink_names import SHORT_NAMES

# Single columns, each with its spellings, the best first.
LABELS = {
    "id": "sampleid patchid id sampleno samplenumber patchno patchnumber no nr number # index sample patch",
    "name": "samplename patchname name usercolorname colorname colourname dataname label sample patch",
    "location": "sampleloc samplelocation location loc position",
    "hex": "hex hexcode hexcolor hexcolour srgbhex rgbhex html",
    "page": "page sheet",
    "row": "row",
    "column": "column col",
    "condition": "measurementcondition measurementmode condition mode filter",
    "date": "measurementdate datemeasured datetime date timestamp datesaved created",
    "illuminant": "illuminant lightsource illumination",
    "observer": "observer observerangle",
}
# Columns that come in threes. The last spelling of each is also the case that tells Lab's b from RGB's B.
_TRIPLES = {
    "lab": ("LAB_L LAB_A LAB_B", "L* a* b*", "CIEL CIEa CIEb", "CIEL* CIEa* CIEb*", "Lstar astar bstar", "L a b"),
    "xyz": ("XYZ_X XYZ_Y XYZ_Z", "CIEX CIEY CIEZ", "X Y Z"),
    "lch": ("LAB_L LAB_C LAB_H", "LCH_L LCH_C LCH_H", "L* C* h", "L* C* h*", "L* C*ab hab", "L C h"),
    "xyy": ("XYY_X XYY_Y XYY_CAPY",),
}
_BAND = re.compile(r"(?:spectralnm|spectralpct|spectraldec|spectral|spectrum|spec|reflectance|refl|nm|wl|r|λ)?"
                   r"(\d{3,4}(?:\.\d+)?)(?:nm)?")  # fmt: skip
# Three digits need their #, since a spreadsheet turns 000123 into 123.
HEX = re.compile(r"\s*(#?[0-9A-Fa-f]{6}|#[0-9A-Fa-f]{3})\s*")
_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")
_INK_WORD = re.compile(
    r"(?:light|lt|dark|photo|matte?|vivid|spot)?(?:cyan|magenta|yellow|black|key|red|green|blue|orange|violet|purple"
    r"|pink|brown|beige|ochre|gr[ae]y|white|gold|silver|turquoise)(?:ink)?\d?|(?:ink|channel|spot)\w{1,2}"
    r"|pantone.+|[cmykrgbov]|l[cmk]"
)
_DEVICE_FIELD = re.compile(r"(?i)(?:(\d+)CLR|PC(\d+)|MCH(\d+))_(\d+)|((?:[12]?[CMYKORGBVW])+|GRAY)_([12]?[A-Z])")


@lru_cache(maxsize=4096)
def key(heading: str) -> str:
    """A heading without its case, unit and punctuation: `Lab_L (D50)` is `labl`."""
    plain = _BRACKETED.sub("", unicodedata.normalize("NFKC", heading[:200])).casefold().replace(",", ".")
    plain = re.sub(r"[^\w*.]|_|(?<!\d)\.|\.(?!\d)", "", plain) or "#" * ("#" in plain)
    return re.sub(r"(?<=.)(values?|d[5-7][05](2|10)?)$", "", plain)


def unit(heading: str) -> float | None:
    """The full value that a heading states: `C (%)`, `R [0-255]`, `SPECTRAL_PCT`."""
    if stated := re.search(r"\b0\s*(?:-|–|\.\.|to)\s*(1|100|255|65535)(?![\d.])", heading):
        return float(stated[1])
    return 100 if "%" in heading or "spectralpct" in key(heading) else 1 if "spectraldec" in key(heading) else None


def names_an_ink(heading: str) -> bool:
    return key(heading) in SHORT_NAMES or bool(_INK_WORD.fullmatch(key(heading)))


def heads_an_ink(heading: str) -> bool:
    return names_an_ink(heading) or device_field(heading) is not None


def device_field(heading: str) -> tuple[str, str] | None:
    """The space and channel of a CGATS device field: `CMYK_C` is (CMYK, C), `PC7_1` and `7CLR_1` are (7CLR, 1)."""
    found = _DEVICE_FIELD.fullmatch(re.sub(r"[ -]", "_", _BRACKETED.sub("", heading[:40]).strip(" %")))
    if not found:
        return None
    return (f"{int(found[1] or found[2] or found[3])}CLR", str(int(found[4]))) if found[4] else (found[5], found[6])


def wavelength(heading: str) -> float | None:
    found = _BAND.fullmatch(key(heading)) or _BAND.fullmatch(key(re.sub(r"[()]", "", heading)))
    return float(found[1]) if found and 300 <= float(found[1]) <= 2500 else None


_KNOWN = {key(word) for words in (*LABELS.values(), *sum(_TRIPLES.values(), ())) for word in words.split()}
_KNOWN |= {"wavelength", "nm", "spectralnm", "spectraldec", "spectralpct"}


def familiar(cells: Sequence[str]) -> int:
    """How many of a row's cells could be headings."""
    bands = [nm for cell in cells if (nm := wavelength(cell))]
    named = sum(key(cell) in _KNOWN or heads_an_ink(cell) for cell in cells)
    return named + len(bands) * (len(set(bands)) > 8 and all(nm % 1 == 0 or len(bands) > 30 for nm in bands))


@dataclass(frozen=True)
class ColumnLayout:
    """Which columns hold what."""

    labels: dict[str, int]  # by the keys of LABELS
    triples: dict[str, list[int]]  # lab, xyz, lch, xyy
    bands: dict[float, int]  # by wavelength, ascending
    pairs: list[int]  # reflectances whose wavelength is in the column before
    others: list[int]  # device values, or nothing of interest

    @property
    def states_colours(self) -> bool:
        """In columns that can mean nothing else, as R, G and B can."""
        return bool(self.triples or self.bands or self.pairs or "hex" in self.labels)

    @classmethod
    def of(cls, headings: Sequence[str]) -> "ColumnLayout":
        keys = [key(heading) for heading in headings]
        labels: dict[str, int] = {}
        for label, spellings in LABELS.items():
            free = [keys.index(word) for word in spellings.split() if word in keys]
            if free := [column for column in free if column not in labels.values()]:
                labels[label] = free[0]
        triples = {}
        for space, forms in _TRIPLES.items():
            if found := next(filter(None, (_triple(headings, keys, form.split()) for form in forms)), None):
                triples[space] = found
        bands = sorted((nm, column) for column, heading in enumerate(headings) if (nm := wavelength(heading)))
        if len(dict(bands)) < len(bands):
            raise InputError("Two columns have the same wavelength.", "Keep one spectrum in each row.")
        pairs = [i for i in range(1, len(keys)) if keys[i - 1] == "spectralnm" and keys[i].startswith("spectral")]
        taken = {*labels.values(), *dict(bands).values(), *pairs, *(i - 1 for i in pairs)}.union(*triples.values())
        # Chroma is no cyan, and the y of a position or a chromaticity no yellow.
        taken |= {i for i in range(1, len(keys)) if keys[i - 1 : i + 1] == ["x", "y"]}
        taken |= {
            i for i in range(1, len(keys)) if keys[i] == "c" and i - 1 in triples.get("lab", ()) and "m" not in keys[i:]
        }
        return cls(labels, triples, dict(bands), pairs, [i for i, name in enumerate(keys) if name and i not in taken])


def _triple(headings: Sequence[str], keys: list[str], names: list[str]) -> list[int] | None:
    """Three columns by name. Where a name occurs twice, as Y does in CMYK and XYZ, neighbours and then case decide."""
    wanted = [key(name) for name in names]
    columns = [[i for i, found in enumerate(keys) if found == name] for name in wanted]
    if not all(columns):
        return None
    runs = [[i, i + step, i + 2 * step] for step in (1, -1) for i in columns[0]]
    runs = [run for run in runs if run[1] in columns[1] and run[2] in columns[2]]
    if len(runs) == 1:
        return runs[0]
    exact = [
        [i for i in found if headings[i][:1] == name[0]] or found for name, found in zip(names, columns, strict=True)
    ]
    if runs or any(len(found) > 1 for found in exact):
        if wanted[2].endswith(("h", "h*")):
            return None
        twice = next(headings[found[0]] for found in columns if len(found) > 1)
        raise InputError(f"More than one column is called {twice}.", "Remove or rename those that are not wanted.")
    return [found[0] for found in exact]
