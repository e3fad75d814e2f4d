"""Which of an image's channels are the source's inks, and which pass through."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkcast.arrays import Array
from inkcast.device import CMYK, Device
from inkcast.errors import InputError
from inkcast.formats.icc import plain_letters
from inkcast.formats.images import Picture
from inkcast.ink_names import ink_key, is_unnamed


@dataclass(frozen=True)
class ChannelMap:
    """Places among an image's pixel channels, counted on through its spots."""

    colours: tuple[int, ...]  # in the order of the source's channels
    effects: dict[str, int]  # further inks of the separation, by name
    spots: dict[str, int]  # further channels outside it
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, picture: Picture, source: Device) -> "ChannelMap":
        channels, spots = picture.pixels.shape[2], 0 if picture.spots is None else picture.spots.shape[2]
        names, notes = [*(picture.inks or [""] * channels), *(picture.spot_names or [""] * spots)], []
        if picture.space == "CMYK" and set(_keys(CMYK.channels)) <= set(_keys(source.channels)):
            names[:4] = CMYK.channels
        if picture.separated and not source.additive and len(source) > 1:
            colours = _by_name(names, source)
            if colours is None:
                colours = _by_place(picture, names, source)
                if not all(map(is_unnamed, source.channels)):
                    notes.append(f"The image's channels were taken, in order, as {', '.join(source.channels)}.")
        elif picture.space == "GRAY" and source.space in ("GRAY", "RGB"):
            colours = [0] * len(source)
        elif picture.space in ("RGB", "Lab") and source.additive:
            colours = [0, 1, 2]
        else:
            problem = f"The image is {picture.space}, but its source profile is for {source.space}."
            cure = f"Name a {picture.space} profile with `source`."
            if picture.space == "GRAY" and not source.additive:
                cure = "Give all of a design's plates together, or save it as one TIFF of separated inks."
            raise InputError(problem, cure, file=picture.source)

        others: dict[str, int] = {}
        for at in sorted(set(range(len(names))) - set(colours)):
            taken = not names[at] or ink_key(names[at]) in map(ink_key, [*others, *source.channels])
            others[f"Channel {at + 1}" if taken else names[at]] = at
        notes += [f"Passed through unchanged: {', '.join(others)}."] * bool(others)
        effects = {name: at for name, at in others.items() if at < channels}
        return cls(tuple(colours), effects, {name: at for name, at in others.items() if at >= channels}, tuple(notes))

    def without_effects(self) -> "ChannelMap":
        """For a destination that has no inks to add them to."""
        return replace(self, effects={}, spots=self.effects | self.spots)

    def split(self, picture: Picture) -> tuple[Array, Array]:
        """The colour channels, and then the effects and spots."""
        others = [*self.effects.values(), *self.spots.values()]
        if not others and self.colours == tuple(range(picture.pixels.shape[2])):
            return picture.pixels, picture.pixels[..., :0]
        every = picture.pixels if picture.spots is None else np.concatenate([picture.pixels, picture.spots], axis=-1)
        colours = every.take(self.colours, axis=-1)
        if not picture.spots_count_ink:
            np.invert(colours, out=colours, where=np.array(self.colours) >= picture.pixels.shape[2])
        return colours, every.take(np.array(others, int), axis=-1)


def _keys(names: Sequence[str]) -> list[str]:
    """As far as they survive in a TIFF, which holds only ASCII."""
    return [ink_key(plain_letters(name).decode()) for name in names]


def _by_name(names: list[str], source: Device) -> list[int] | None:
    in_full = [ink_key(name) for name in names], [ink_key(name) for name in source.channels]
    for have, wanted in in_full, (_keys(names), _keys(source.channels)):
        if all(key and have.count(key) == wanted.count(key) == 1 for key in wanted):
            return [have.index(key) for key in wanted]
    return None


def _by_place(picture: Picture, names: list[str], source: Device) -> list[int]:
    """The first channels, unless a name says otherwise."""
    have, wanted = _keys(names), _keys(source.channels)
    moved = any(key in wanted and wanted[at : at + 1] != [key] for at, key in enumerate(have) if not is_unnamed(key))
    if len(names) >= len(source) and not moved:
        return list(range(len(source)))
    held = ", ".join(names) if all(names) else picture.space
    problem = f"The image holds {held}, but its source profile is for {', '.join(source.channels)}."
    cure = "Give it a plate for each of those inks, blank if need be, or name its right profile with `source`."
    raise InputError(problem, cure, file=picture.source)
