"""A set of grey plates, black where the ink is full, read as one image of several inks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from inkcast.arrays import Array
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats.images import Bands, ImageFile, Picture
from inkcast.ink_names import ink_key, is_unnamed

_NAME_THEM = (
    "Give a plate for every ink, and end each file's name with its ink, or number them 1, 2, 3 … as the inks are."
)


def joined_plates(plates: Sequence[ImageFile], source: Device) -> ImageFile:
    first = plates[0]
    for plate in plates:
        if plate.header.space != "GRAY" or plate.header.spots is not None:
            cure = "Save it as grey, or leave it out if it is the RIP's composite of the plates."
            raise InputError("A plate must be one grey channel.", cure, file=plate.header.source)
        if (plate.rows, plate.columns) != (first.rows, first.columns):
            problem = (
                f"This plate has {plate.columns} × {plate.rows} pixels, and the first {first.columns} × {first.rows}."
            )
            raise InputError(problem, "Give the plates of one design.", file=plate.header.source)
    if all(plate.header.bilevel for plate in plates):  # one alone may be a varnish or a cut line
        problem = "These plates have one bit, so they are screened already, and their tints cannot be changed."
        cure = "Give the plates from before screening. If they are line art, save them as 8-bit grey."
        raise InputError(problem, cure, file=first.header.source)
    plates, names = _named(plates, source)
    dtype = np.result_type(*(plate.header.pixels for plate in plates))
    header = Picture(np.empty((0, 0, len(plates)), dtype), dpi=first.header.dpi, source=first.header.source, inks=names)

    def opened() -> Bands:
        readers = [plate.opened() for plate in plates]

        def band(rows: slice) -> Picture:
            inks = []
            for part in (read(rows) for read in readers):
                ink: Array = ~part.pixels[..., 0] * np.float32(np.iinfo(dtype).max / np.iinfo(part.pixels.dtype).max)
                ink = ink if part.alpha is None else ink * part.alpha / np.iinfo(part.alpha.dtype).max
                inks.append(np.rint(ink).astype(dtype))
            return replace(header, pixels=np.stack(inks, axis=-1))

        return band

    return ImageFile(first.rows, first.columns, header, opened)


def _named(plates: Sequence[ImageFile], source: Device) -> tuple[Sequence[ImageFile], tuple[str, ...]]:
    """Each plate's ink is in its page's name or its file's. Failing that, numbers or the pages give the order."""
    files, inks = [Path(plate.header.source) for plate in plates], set(map(ink_key, source.channels))
    labels, words = [plate.header.label for plate in plates], _own_words([file.stem for file in files])
    whole, (numbers, rests) = [" ".join(each) for each in words], zip(*map(_numbered, words), strict=True)
    # Unless all the plates are numbered, the 13 of HKS 13 is part of its name.
    short = [rest if min(numbers) >= 0 or ink_key(rest) in inks else whole[at] for at, rest in enumerate(rests)]
    shared = _in_common([file.stem for file in files])
    endings = [file.stem[shared:] for file in files]  # as of page1C
    for names in labels, whole, short, endings:
        if inks <= set(keys := list(map(ink_key, names))):
            if twice := [ink for ink in source.channels if keys.count(ink_key(ink)) > 1]:
                problem = f"Several plates are named after {', '.join(twice)}."
                raise InputError(problem, "Convert one design at a time.", file=files[0])
            return plates, tuple(names)
    if len({file.stem for file in files}) == 1:
        return plates, tuple(labels)

    if min(numbers) < 0 or len(set(numbers)) < len(plates):
        missing = [ink for ink in source.channels if ink_key(ink) not in map(ink_key, labels + whole + short)]
        raise InputError(f"No plate is named after {', '.join(missing) or 'every ink'}.", _NAME_THEM, file=files[0])
    first = min(*numbers, 1)
    if gaps := sorted(set(range(first, first + len(source))) - set(numbers)):
        problem = f"No plate has the number {gaps[0]}, which would be {source.channels[gaps[0] - first]}."
        raise InputError(problem, _NAME_THEM, file=files[0])
    order = np.argsort(numbers)
    return [plates[at] for at in order], tuple("" if is_unnamed(short[at]) else short[at] for at in order)


def _numbered(words: list[str]) -> tuple[int, str]:
    """The plate's number, which its first or last word may hold, or else -1; and the other words."""
    for at in (0, len(words) - 1) if words else ():
        if found := re.fullmatch(r"\D*0*(\d\d?)\D*", words[at]):
            return int(found[1]), " ".join(words[:at] + words[at + 1 :])
    return -1, " ".join(words)


def _own_words(stems: list[str]) -> list[list[str]]:
    """The words of each name, without those that all of them begin or end with."""
    words = [re.findall(r"[^\W_]+", stem) for stem in stems]
    start, end = _in_common(words), _in_common([each[::-1] for each in words])
    return [each[start : len(each) - end] for each in words]


def _in_common(names: Sequence[Sequence[str]]) -> int:
    """How many words, or letters, all of them begin with."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*names, strict=False))))
