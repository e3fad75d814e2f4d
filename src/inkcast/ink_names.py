"""When two names mean one ink."""

import re
import unicodedata

PROCESS_NAMES = ("Cyan", "Magenta", "Yellow", "Black")

_LETTERS = {"cyan": "c", "magenta": "m", "yellow": "y", "black": "k"}
# Light Cyan, Lt Cyan and Lc are ArgyllCMS's c, which is read as Light C.
_LIGHT = {
    spelling: f"light{letter}"
    for ink, letter in _LETTERS.items()
    for spelling in (f"light{ink}", f"lt{ink}", f"l{letter}")
}
_OTHERS = {"key": "k", "red": "r", "green": "g", "blue": "b", "orange": "o", "violet": "v", "white": "w"}
# As press rooms write them in German, French, Spanish, Italian, Portuguese and Dutch, and as Illustrator does.
_PROCESS = {
    "c": "cian ciano cyaan processcyan",
    "m": "processmagenta",
    "y": "gelb jaune amarillo giallo amarelo geel processyellow",
    "k": "schwarz noir negro nero preto zwart processblack bk",
}
SHORT_NAMES = _LETTERS | _LIGHT | _OTHERS | {name: ink for ink, names in _PROCESS.items() for name in names.split()}


def ink_key(name: str) -> str:
    """A name without case, accents, spaces or punctuation. The common inks go by their letters.

    >>> ink_key("Black"), ink_key("Lt. Cyan"), ink_key("Crème 2")
    ('k', 'lightc', 'creme2')
    """
    plain = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
    return SHORT_NAMES.get(plain, plain)


def is_unnamed(name: str) -> bool:
    """Whether a name gives only an ink's place, as in "Ink 3" and "7CLR_3"."""
    return bool(re.fullmatch(r"(ink|channel|colou?r(ant)?|\dclr)?\d*", ink_key(name)))
