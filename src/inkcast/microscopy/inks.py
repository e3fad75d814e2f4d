"""The inks of a micrograph: their names, their primaries and the colours to expect of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkcast.arrays import Array, length
from inkcast.colorimetry import srgb_decode
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.primaries import primary_inks, primary_names

MAX_INKS = 4
_DARKEST = 0.04  # under a microscope, gloss and flare keep a solid about this light in every channel

# Roughly how a solid looks on white. Only a hint: it says which of the colours found in an image has which name.
_COLOURS = {
    "c cyan": "#30a0e0",
    "m magenta": "#e04890",
    "y yellow": "#fff040",
    "k black key": "#484848",
    "r red": "#e04840",
    "g green": "#40b070",
    "b blue cobalt": "#4868c0",
    "navy indigo": "#304068",
    "o orange": "#ff9040",
    "v violet purple": "#8058b8",
    "p pink rose": "#f0a0b8",
    "brown": "#986848",
    "beige ochre cream gold": "#e8c898",
    "grey gray lk": "#a0a0a0",
    "turquoise teal lc": "#88d0e8",
    "lm": "#f0a0d0",
}
_HINTS = {word: colour for words, colour in _COLOURS.items() for word in words.split()}


@dataclass(frozen=True, eq=False)
class Inks:
    """Primary j holds the inks whose bits are set in j."""

    names: tuple[str, ...]
    density: Array  # (inks, 3): −ln of the expected linear RGB over the substrate's; NaN where nothing is known
    tint: Array  # (3,): −ln of the substrate's expected linear RGB, less its mean
    tint_known: bool = False  # from a photograph of the substrate
    solid: tuple[int, ...] = ()  # inks known to cover all: a picture alone cannot tell them from a tinted substrate
    pointed: tuple[int, ...] = ()  # inks whose dots the user has pointed at

    @classmethod
    def named(cls, inks: str | Sequence[str]) -> "Inks":
        """From names, listed or between commas, or run together like CM. A name may bring its colour: `T4=#c08040`."""
        if isinstance(inks, str) and re.fullmatch("[CMYK]+", inks, re.I):
            inks = list(inks.upper())
        entries = [entry.partition("=") for entry in (Device.named(inks).channels if isinstance(inks, str) else inks)]
        names = Device(tuple(name.strip() for name, _, _ in entries)).channels
        if len(names) > MAX_INKS:
            problem = f"A colour photograph cannot tell {len(names)} inks apart."
            raise InputError(problem, f"Photograph patches of up to {MAX_INKS} inks.")
        if any("+" in name or name.casefold() == "paper" for name in names):
            raise InputError("An ink's name cannot be 'paper' or hold a '+': those name primaries.", "Rename it.")
        density = [_density(name, colour.strip()) for name, (_, _, colour) in zip(names, entries, strict=True)]
        return cls(names, np.array(density), np.zeros(3))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def bits(self) -> Array:
        """(primaries, inks): 1 where the primary holds the ink."""
        return primary_inks(len(self))

    @property
    def primaries(self) -> tuple[str, ...]:
        return primary_names(self.names)

    def and_another(self) -> "Inks":
        """With one more ink, of which nothing is known."""
        return replace(self, names=(*self.names, ""), density=np.r_[self.density, np.full((1, 3), np.nan)])

    def looking_like(self, solids: dict[str, Array], paper: Array, darkest: float = _DARKEST) -> "Inks":
        """With the linear RGB of some solids, by name, in place of what their names suggest."""
        density = self.density.copy()
        for i, name in enumerate(self.names):
            if name in solids:
                density[i] = -np.log(np.maximum(solids[name] / np.maximum(paper, 1e-4), darkest))
        tint = -np.log(np.maximum(paper, 1e-4))
        return replace(self, density=density, tint=tint - tint.mean())


def colour_word(density: Array) -> str:
    """The plain colour that a solid of this density is nearest to."""
    words = "cyan", "magenta", "yellow", "black", "red", "green", "blue", "orange", "brown"
    return max(words, key=lambda word: float(hue_likeness(density, _density(word, ""))))


def hue_likeness(density: Array, other: Array) -> Array:
    """The cosine between (..., 3) densities, which is 1 for thicker and thinner films of one ink."""
    return np.asarray((density * other).sum(axis=-1) / (length(density) * length(other) + 1e-9))


def suggests_colour(name: str) -> bool:
    return not np.isnan(_density(name, "")[0])


def _density(name: str, colour: str) -> Array:
    words = re.findall(r"[^\W\d_]+", name.casefold())
    if colour and not re.fullmatch(r"#?[0-9a-fA-F]{6}", colour):
        raise InputError(f"The colour of {name} is not understood.", f"Write it like {name}=#c08040.")
    if not colour and "white" in words:
        return np.full(3, -1.0)
    # A single letter counts only on its own: the C of "Pantone 185 C" is not cyan.
    hints = [_HINTS[word] for word in words if word in _HINTS and (len(word) > 1 or len(name) == 1)]
    if not colour and not hints:
        return np.full(3, np.nan)
    linear = srgb_decode(np.frombuffer(bytes.fromhex((colour or hints[-1]).lstrip("#")), np.uint8) / 255)
    return np.asarray(-np.log(np.maximum(linear, _DARKEST)) * (0.5 if "light" in words and not colour else 1))
