"""What a micrograph cannot tell: whether it shows printed dots at all, and which primaries look alike."""

import numpy as np

from inkcast.arrays import Array
from inkcast.errors import InputError
from inkcast.microscopy.filters import blur
from inkcast.microscopy.inks import colour_word, hue_likeness
from inkcast.microscopy.light import Light
from inkcast.microscopy.micrograph import WORKING_DOT, Micrograph
from inkcast.microscopy.scene import Scene
from inkcast.microscopy.shares import DOT_ON_DOT, off_demichel

_SEEN, _PLAIN = 0.002, 0.02  # the smallest shares that count as present, and that can be judged
_RIGHT_HUE, _EXPECTED_HUE = 0.94, 0.88  # the least hue_likeness seen of a rightly named ink, and the least allowed
# Each limit lies between the real photographs and simulations that show dots and those that do not.
_SMALLEST_DOT = 4.0  # pixels
_BLANK = 0.02  # the contrast that a substrate's own mottle reaches
_DARK, _MATRIX, _APART = 0.3, 0.1, -0.1  # of a display: its black, the share of that, and its channels' correlation
_BLURRED = 2.0  # misfit over detail and sharpness: 0.5 to 1.1 on real dots, 2.3 and more on a blurred carton
_DOUBTFUL_FIT, _NO_FIT = 0.28, 0.5  # see Scene.misfit
_STRAY = 0.04  # the most that an unnamed colour may move an ink's coverage: about two deviations
_STRONG_RIVAL, _RIVAL_GAP = 0.2, 0.05  # a palette's chance, and how far it moves an ink, from which it is mentioned


def image_fault(micrograph: Micrograph, light: Light) -> InputError | None:
    """Why no method could measure this image, if that is so."""
    sample, file = micrograph.sample, micrograph.source
    roots = light.roots(sample)
    smooth = blur(roots, 1.5)
    if np.ptp(np.quantile(sample.pick(smooth, 50_000), [0.002, 0.998], axis=1), axis=0).max() < 5 * _BLANK:
        return _no_dots(file)
    if micrograph.dot_size < _SMALLEST_DOT:
        cure = "Raise the magnification until a dot is at least 6 pixels across."
        return InputError("The dots are not resolved: the detail is only a pixel or two across.", cure, file=file)
    if _is_display(sample.pick(smooth, 20_000), sample.pick(smooth - blur(roots, WORKING_DOT), 20_000)):
        problem = "This is not a print: separate colours glow on a black ground, as a display's pixels do."
        return InputError(problem, "Photograph ink on its substrate.", file=file)
    return None


def _is_display(roots: Array, detail: Array) -> bool:
    """Black ink darkens every channel at once, so they rise and fall together. A display lights them in turn."""
    dark = roots.max(axis=0) < _DARK * np.quantile(roots.max(axis=0), 0.98)
    return bool(dark.mean() > _MATRIX and np.corrcoef(detail[::2, ~dark])[0, 1] < _APART)


def scene_fault(scene: Scene, file: str, show_inks: str) -> InputError | None:
    """Why the default method's coverages would be guesses, if that is so. `show_inks` is as in `cautions`."""
    fault = _poor_fit(scene, file, show_inks)
    if not (fuller := scene.with_unnamed_ink) or _poor_fit(fuller, file, show_inks):
        return fault
    if np.abs(fuller.inked[:-1] - scene.inked).max() > _STRAY or fault:
        problem = f"{_unnamed(fuller)}, which {', '.join(scene.inks.names)} cannot explain."
        return InputError(problem, "Name every ink that was printed, or crop to one even tint.", file=file)
    return fault


def _poor_fit(scene: Scene, file: str, show_inks: str) -> InputError | None:
    if (scene.inked * (1 - scene.inked)).max() < _SEEN:
        return _no_dots(file)
    # A poor fit is excused by sharp edges, as of pale dots on fibres, and blur by a good fit; but not both at once.
    if scene.misfit > _BLURRED * scene.detail * scene.sharpness:
        problem = "The dots are not resolved: they blur into one another."
        return InputError(problem, "Focus, raise the magnification, or crop to one even tint.", file=file)
    if scene.misfit > _NO_FIT:
        problem = f"The dots are not resolved: sharp dots of {', '.join(scene.inks.names)} do not explain this image."
        cure = f"Name every ink; if one is pale, {show_inks}. Focus, or crop to one even tint."
        return InputError(problem, cure, file=file)
    return None


def other_ink(scene: Scene, densities: dict[str, Array]) -> str | None:
    """Why the image seems to show another of a printer's inks, whose `densities` are known, than those named."""
    if fuller := scene.with_unnamed_ink:
        return f"{_unnamed(fuller)}." if fuller.inked[-1] > _STRAY else None
    alone = scene.shares[1 << np.arange(len(scene.inks))] * scene.sample.coloured
    for name, found, share in zip(scene.inks.names, scene.densities, alone, strict=True):
        apart = {other: 1 - float(hue_likeness(found, density)) for other, density in densities.items()}
        nearest = min(apart, key=apart.__getitem__)
        if share > _PLAIN and apart[name] > max(1 - _RIGHT_HUE, 4 * apart[nearest]):  # at twice the angle
            return f"What should be {name} has the colour of {nearest}."
    return None


def _unnamed(fuller: Scene) -> str:
    return f"Something {colour_word(fuller.densities[-1])} covers {fuller.inked[-1]:.0%} of the image"


def _nested(scene: Scene) -> tuple[str, str] | None:
    """An ink that is seen almost only on another, though it has room to lie elsewhere; and that other."""
    bits, inked = scene.inks.bits, scene.inked
    apart = (bits.T * scene.shares) @ (1 - bits)
    by_chance = np.outer(inked, 1 - inked) * (1 - np.eye(len(inked)))
    pairs = np.argwhere((by_chance > _PLAIN) & (apart < by_chance / 10))
    return next(((scene.inks.names[ink], scene.inks.names[other]) for ink, other in pairs), None)


def _no_dots(file: str) -> InputError:
    cure = "Photograph a halftone tint, at a magnification that shows its dots, and check the inks' names."
    return InputError("No dots can be seen: the image is all one primary.", cure, file=file)


def cautions(scene: Scene, show_inks: str) -> list[str]:
    """What to keep in mind about the default method's coverages. `show_inks` says how to give the inks' colours."""
    inks, palette, notes = scene.inks, scene.palette, []
    for group in scene.look_alikes:
        *others, last = (inks.primaries[primary] for primary in group)
        notes.append(f"{', '.join(others)} and {last} cannot be told apart: only their sum is measured.")
    inked, alone = scene.inked, scene.shares[1 << np.arange(len(inks))]
    likeness = hue_likeness(scene.densities, inks.density)
    for name, share, solid, like in zip(inks.names, inked, alone, likeness, strict=True):
        if share < _SEEN:
            if_solid = "" if inks.tint_known else " If it is printed solid, add a photograph of the substrate."
            notes.append(f"No {name} was found. If it is very pale or very dark, {show_inks}.{if_solid}")
        elif solid > _PLAIN and scene.sample.coloured and like < _EXPECTED_HUE:
            notes.append(f"What was taken for {name} is not of the colour expected. Check the inks and the overlay.")
    guessed = sum(
        scene.shares[group] @ inks.bits[group] * np.ptp(inks.bits[group], axis=0) for group in scene.look_alikes
    )
    if unseen := np.compress((inked >= _SEEN) & (guessed > inked / 2), inks.names).tolist():
        notes.append(f"Most of {' and '.join(unseen)} lies in those primaries, so it is little more than a guess.")
    gaps = np.abs((palette.rivals - palette.shares) @ inks.bits)[palette.chances > _STRONG_RIVAL]
    if disputed := np.compress((gaps > _RIVAL_GAP).any(axis=0), inks.names).tolist():
        notes.append(f"Other colours for {', '.join(disputed)} fit nearly as well. To settle it, {show_inks}.")
    nameless = [name for name, density in zip(inks.names, inks.density, strict=True) if np.isnan(density[0])]
    if len(nameless) > 1:
        notes.append(
            f"The names {', '.join(nameless)} suggest no colours, so they were given from darkest to lightest. "
            f"To be sure, add colours ({nameless[0]}=#c08040), or {show_inks}."
        )
    if scene.shares[0] < 0.02 and not (inks.solid or inks.tint_known):
        notes.append(
            "Hardly any bare substrate was found. If its tint was taken for a solid ink, add a photograph of it."
        )
    if off_demichel(scene.shares) > DOT_ON_DOT:
        notes.append("The inks do not overlap at random, so the outlines are surer than which inks lie inside them.")
    elif nested := _nested(scene):
        notes.append("{} lies only on {}, so it may be a darker ink that is counted as both.".format(*nested))
    if fuller := scene.with_unnamed_ink:
        notes.append(f"{_unnamed(fuller)}, and is counted as the primary that it most resembles.")
    elif scene.misfit > _DOUBTFUL_FIT:
        notes.append("Flat dots of these inks explain the image only in part: look for mottle, blur or another ink.")
    return notes
