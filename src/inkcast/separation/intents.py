"""The perceptual and saturation intents: a source gamut fitted into the printer's, at constant hue."""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array, in_parallel, length
from inkcast.colorimetry import hue_linear_to_lab, lab_to_hue_linear, move_black
from inkcast.lookup import Curves, Table, corners, lattice
from inkcast.separation.gamut import Gamut
from inkcast.separation.numerical import NumericalInverse
from inkcast.separation.plates import as_plates, blur

_NODES = 31
_SHAPE = (_NODES,) * 3


@dataclass(frozen=True)
class Style:
    chroma_gain: float
    give: float  # the share of the printer's gamut that may be squeezed to make room for what lies outside


PERCEPTUAL, SATURATION = Style(1.0, 0.4), Style(1.15, 0.12)


def mapped_plates(
    inverse: NumericalInverse, colorimetric: Table, source: Array, source_black: float
) -> tuple[Curves, list[Array]]:
    """The perceptual and the saturation plates, for colours that arrive with their black at L* `source_black`.

    `colorimetric` gives amounts of ink; `source` is Lab on the surface of the source gamut, with black at 0.
    """
    # Nodes crowd a little towards grey.
    side = np.sinh(np.linspace(0, 1.3, _NODES // 2 + 1)) / np.sinh(1.3)
    opponent = np.r_[-128 * side[:0:-1], 127 * side]
    curves = Curves.through([np.linspace(source_black, 100, _NODES), opponent, opponent])
    lab = move_black(lattice(curves.nodes(_SHAPE)), source_black, 0).astype(np.float32)
    black, black_recipe = _black_point(inverse, colorimetric)

    def toned(colours: Array) -> Array:
        return _with_black(lab_to_hue_linear(inverse.real.drawn_in(colours)), black)

    centre = black + 0.4 * (100 - black)
    printer, original = Gamut.of(inverse.surface(), centre), Gamut.of(toned(source), centre)
    colours = toned(lab)
    colourful = np.minimum(length(lab[..., 1:]) / 25, 1)  # greys stay exactly where they are put
    beyond = colourful * (inverse.real.reach(lab) > 1)
    beyond.flat[corners(_SHAPE, curves(move_black(source[inverse.real.reach(source) < 1.2], 0, source_black)))[0]] = 0
    near_black = np.exp(-((length(lab * [1, 0.5, 0.5]) / 6) ** 2)).astype(np.float32)

    def render(style: Style) -> Array:
        mapped = _compressed(colours * [1, style.chroma_gain, style.chroma_gain], original, printer, style.give)
        plates = as_plates(colorimetric(hue_linear_to_lab(mapped)), _SHAPE)
        for _ in range(2):
            plates += colourful * (blur(plates) - plates)
        for _ in range(24):
            plates += beyond * (blur(plates, hold_edges=False) - plates)
        return np.asarray(plates + near_black * (black_recipe[:, None, None, None] - plates))

    return curves, in_parallel(render, (PERCEPTUAL, SATURATION))


def _black_point(inverse: NumericalInverse, colorimetric: Table) -> tuple[float, Array]:
    """The L* down to which the table's greys usefully darken, and the recipe of a deeper black close to that one."""
    asked = np.linspace(95, 0, 381)
    recipes = colorimetric(asked[:, None] * [1, 0, 0]).clip(0, 1)
    printed = inverse.printed(recipes)
    darkening = np.minimum.accumulate(np.r_[True, (np.diff(printed[:, 0]) < 0) | (printed[1:, 0] < asked[1:] + 1)])
    best = np.argmin((printed[:, 0] + 0.25 * length(printed[:, 1:]) - 0.1 * asked)[darkening])
    if inverse.device.additive:  # a driver gives its deepest black, often black ink alone, only at its very end
        return asked[best], inverse.inking.limits.astype(np.float32)
    solver, start = inverse.solver, recipes[best : best + 1]
    deeper = start
    for _ in range(4):
        deeper = solver.step(deeper, solver.colour(start) - [10, 0, 0], start, np.array(100))
    return asked[best], deeper[0] if solver.colour(deeper)[0, 0] < solver.colour(start)[0, 0] else start[0]


def _with_black(colours: Array, black: float) -> Array:
    """Black point compensation of lightness alone; on XYZ it would also turn the blues. Shadows give up some chroma."""
    lightness = move_black(colours * [1, 0, 0], 0, black)[..., :1]
    kept = np.clip((lightness - black + 1e-3) / (np.abs(colours[..., :1]) + 1e-3), 0, 1) ** 0.35
    return np.concatenate([lightness, kept * colours[..., 1:]], axis=-1)


def _compressed(colours: Array, original: Gamut, printer: Gamut, give: float) -> Array:
    """Along rays from the centre: unchanged up to a knee, then bent so that one surface lands on the other."""
    reach = printer.reach(colours)
    offsets = colours - printer.centre
    # Some room is kept for colours wider than the source, except along the grey axis.
    room = 1.0001 + 0.3 * length(offsets[..., 1:]) / (length(offsets) + 1e-6)
    top = np.maximum(reach / original.reach(colours), room)
    knee = 1 - give * np.sqrt(1 - 1 / top)
    excess = np.maximum(reach - knee, 0)
    bent = reach - excess + excess / (1 + excess * (1 / (1 - knee) - 1 / (top - knee)))
    return printer.scaled(colours, bent / reach)
