"""All the tables of an output profile."""

from dataclasses import replace

import numpy as np

from inkcast.arrays import Array, in_parallel, length
from inkcast.colorimetry import lab_to_hue_linear, move_black, srgb_to_lab, to_absolute
from inkcast.device import Device
from inkcast.formats.icc import PERCEPTUAL_BLACK, OutputTables
from inkcast.lookup import Curves, Table
from inkcast.separation.gamut import cube_surface
from inkcast.separation.intents import GamutMapping
from inkcast.separation.numerical import NumericalInverse
from inkcast.separation.plates import as_plates, as_recipes, as_table
from inkcast.separation.protocol import Inverse
from inkcast.separation.tuning import tune

_WHITE = np.array([100.0, 0, 0])


def output_tables(
    inverse: NumericalInverse, version: int, *, source: Array | None = None, learnt: Inverse | None = None
) -> OutputTables:
    """`source` is the Lab of a source gamut's surface, sRGB's by default. `learnt` fills the colorimetric table."""
    device, forward = inverse.device, inverse.forward
    samples = _with_greys(inverse)
    numerical = _ink_table(inverse, inverse.curves, _tuned_plates(inverse, samples))
    colorimetric = (
        _ink_table(inverse, inverse.curves, _learnt_plates(inverse, samples, learnt)) if learnt else numerical
    )
    source = srgb_to_lab(cube_surface()) if source is None else source
    darkest = float(np.clip(source[:, 0].min(), 0, 50))
    arriving = darkest if version == 2 else PERCEPTUAL_BLACK
    if version == 4 and len(device) == 1:  # Little CMS takes a grey profile's black from its curve, up to L* 50
        arriving = float(np.clip(forward(1 - device.paper)[0], 0, 50))
    mapping = GamutMapping.of(inverse, numerical, move_black(source, darkest, 0), arriving)
    intents = [mapping.perceptual, mapping.saturation] if len(device) > 1 else [mapping.monochrome] * 2
    perceptual, saturation = in_parallel(lambda plates: _ink_table(inverse, mapping.curves, plates()), intents)
    rendered = forward
    if version == 4 and len(device) > 1:  # its perceptual colours have a fixed black
        black = float(inverse.printed(perceptual(np.zeros(3)).clip(0, 1))[0])
        rendered = replace(forward, grid=move_black(forward.grid, black, PERCEPTUAL_BLACK))
    from_lab = _in_values(device, perceptual), _in_values(device, colorimetric), _in_values(device, saturation)
    to_lab, gamut = (rendered, forward, rendered), _gamut_table(inverse, numerical)
    return OutputTables(device, inverse.white, to_lab, from_lab, gamut, inverse.inking.settings())


def _with_greys(inverse: NumericalInverse) -> Array:
    """The colours to tune at. A cast shows soonest in greys, so they get many samples of their own."""
    greys = np.linspace(0 * _WHITE, _WHITE, 2400, dtype=np.float32)
    printable = length(inverse.printed(as_table(inverse.curves, inverse.plates)(greys)) - greys) < 1
    return np.concatenate([inverse.samples, greys[printable]])


def _tuned_plates(inverse: NumericalInverse, samples: Array) -> Array:
    # Damped, so that ink is not moved far for a small gain in colour. An RGB channel moves the colour further.
    target, damping = lab_to_hue_linear(samples), np.array(500 if inverse.device.additive else 30)

    def better(ink: Array) -> Array:
        return inverse.solver.step(ink, target, ink, damping, lab_to_hue_linear(inverse.printed(ink)))

    return tune(inverse.plates, inverse.curves, inverse.inking, samples, better)


def _learnt_plates(inverse: NumericalInverse, samples: Array, learnt: Inverse) -> Array:
    def recipes(relative: Array) -> Array:
        return inverse.device.ink(learnt.device_values(to_absolute(relative, inverse.white)))

    # It is asked only for printable colours: the plates have already found each node's nearest.
    nearest, wanted = inverse.printed(as_recipes(inverse.plates)), recipes(samples)
    plates = as_plates(recipes(nearest), inverse.plates.shape[1:])
    return tune(plates, inverse.curves, inverse.inking, samples, lambda ink: wanted)


def _ink_table(inverse: NumericalInverse, curves: Curves, plates: Array) -> Table:
    """With paper white a little below no ink, so that no engine's rounding can put a dot on it."""
    table = as_table(curves, plates)
    if inverse.paper_is_white:
        table.grid[tuple(np.round(curves(_WHITE) * (np.array(table.shape) - 1)).astype(int))] = -0.001
    return table


def _in_values(device: Device, table: Table) -> Table:
    return replace(table, grid=device.ink(table.grid))


def _gamut_table(inverse: NumericalInverse, table: Table) -> Table:
    """Distance from the gamut in hundreds of ΔE, less what interpolation lends to printable colours."""
    distance = replace(table, grid=length(inverse.printed(table.grid.clip(0, 1)) - table.inputs())[..., None])
    margin = min(float(np.percentile(distance(inverse.samples), 99.9)) + 0.5, 6)
    return replace(table, grid=(distance.grid - margin) / 100)
