"""What a micrograph cannot tell: whether it shows dots at all, and which primaries look alike."""

import numpy as np

from inkcast.arrays import Array, length
from inkcast.errors import InputError
from inkcast.microscopy.scene import Scene
from inkcast.primaries import demichel

_SEEN = 0.002  # the smallest share that counts as present
_NARROWEST = 3.0  # working pixels across a dot or a gap
_POOR_FIT, _NO_FIT = 0.28, 0.55  # see Scene.misfit
_IF_SOLID = " If it is printed solid, add a photograph of the substrate."
_MOTTLE = 0.08  # Scene.grain of a white substrate whose reflectance varies by a seventh


def require_dots(scene: Scene, file: str) -> None:
    """Refuse an image whose coverages would be guesses."""
    inked = scene.shares @ scene.inks.bits
    broken = inked * (1 - inked)  # zero for an ink that is absent or solid
    if broken.max() < _SEEN:
        cure = "Photograph a halftone tint, at a magnification that shows its dots, and check the inks' names."
        raise InputError("No dots can be seen: the image is all one primary.", cure, file=file)
    if 4 * broken.sum() / outline_lengths(scene.labels, scene.inks.bits).sum() < _NARROWEST:
        cure = "Raise the magnification until a dot is at least 6 pixels across."
        raise InputError("The dots are not resolved: the detail is only a pixel or two across.", cure, file=file)
    if scene.detail < 0.5 and scene.misfit > 0.4 * scene.detail:
        problem = "The dots are not resolved: the colour changes more across the image than from a dot to its gap."
        raise InputError(problem, "Focus, raise the magnification, or crop to one even tint.", file=file)
    # Blur that mixes dots with their gaps leaves no pixel at an ink's full strength, and no edge to fit.
    found = length(scene.optics.colours[1 << np.arange(len(scene.inks))] - scene.optics.colours[0])
    expected = length(scene.optics.colours[0] * (1 - np.exp(-np.nan_to_num(scene.inks.density, nan=1.0) / 2)))
    washed_out = broken @ found < 0.6 * broken @ expected
    # Faint or sparse dots on a mottled substrate excuse a poor fit, but not one that is rougher than mottle.
    rough = scene.grain > _MOTTLE and scene.misfit > scene.detail / 3
    if rough or scene.misfit > (_POOR_FIT if washed_out else _NO_FIT):
        problem = f"The dots are not resolved: sharp dots of {', '.join(scene.inks.names)} do not explain this image."
        cure = "Name every ink, a pale one with its colour (C=#a0d0f0). Focus, or crop to one even tint."
        raise InputError(problem, cure, file=file)


def outline_lengths(labels: Array, members: Array) -> Array:
    """Per pixel, the length of the border of each region; `members`, (primaries, regions), says what a region holds."""
    count, meetings = len(members), np.zeros(len(members) ** 2)
    for first, second in (labels[..., 1:], labels[..., :-1]), (labels[..., 1:, :], labels[..., :-1, :]):
        meetings += np.bincount((first * np.uint8(count) + second).ravel(), minlength=count**2) / first.size
    crossed = (members[:, None] != members).reshape(count**2, -1)
    return np.asarray(meetings @ crossed * np.pi / 4)  # a staircase is 4/π times as long as the curve it follows


def cautions(scene: Scene) -> list[str]:
    """Sentences on what to keep in mind about the coverages."""
    inks, notes = scene.inks, []
    for group in scene.look_alikes:
        *others, last = (inks.primaries[primary] for primary in group)
        notes.append(f"{', '.join(others)} and {last} cannot be told apart: only their sum is measured.")
    inked = scene.shares @ inks.bits
    density = np.log(scene.solids[0] / scene.solids[1 << np.arange(len(inks))])
    for name, share, found, expected, solid in zip(
        inks.names, inked, density, inks.density, scene.shares[1 << np.arange(len(inks))], strict=True
    ):
        if share < _SEEN:
            notes.append(f"No {name} was found." + _IF_SOLID * (not inks.tint_known))
        elif solid > 0.02 and scene.sample.coloured and found @ expected < 0.88 * length(found) * length(expected):
            notes.append(f"What was taken for {name} is not of the colour expected. Check the inks and the overlay.")
    nameless = [name for name, density in zip(inks.names, inks.density, strict=True) if np.isnan(density[0])]
    if len(nameless) > 1:
        notes.append(
            f"The names {', '.join(nameless)} suggest no colours, so they were given from darkest to lightest. "
            f"To be sure, add colours ({nameless[0]}=#c08040) or photographs of the solids."
        )
    if scene.shares[0] < 0.02 and not (inks.solid or inks.tint_known):
        notes.append(
            "Hardly any bare substrate was found. If its tint was taken for a solid ink, add a photograph of it."
        )
    if np.abs(scene.shares - demichel(inked)).sum() / 2 > 0.15:
        notes.append("The inks do not overlap at random, so the outlines are surer than which inks lie inside them.")
    if scene.misfit > _POOR_FIT:
        notes.append("Flat dots of these inks explain the image only in part: look for mottle, blur or another ink.")
    return notes
