"""All the tables of an output profile."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from inkcast.arrays import Array, in_parallel, length
from inkcast.colorimetry import move_black, to_absolute
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.formats.icc import PERCEPTUAL_BLACK, OutputTables
from inkcast.lookup import LookupTable, lattice
from inkcast.profiling.black_point import without_reversal
from inkcast.profiling.clipping import Clipping, anti_aliased
from inkcast.profiling.gamut_mapping import (
    DEFAULT_MAPPING,
    MappingSettings,
    PrinterGamut,
    mapped_colours,
    toned,
    with_look,
)
from inkcast.profiling.options import NATURAL
from inkcast.profiling.tuning import limited, tune
from inkcast.separation import Inverse, NumericalInverse, as_plates, as_table

_WHITE = np.array([100.0, 0, 0])
_OUTSIDE = 1.5  # the loss of chroma from which a node is anti-aliased
_GREY_NODES, _TONES = 33, 256  # of one ink's table, and of the curve before it
_MOST_TONING = 0.5  # the range of a* and b* in a grey ink's ramp, over that of L*; sepia has 0.2 and cyan 1.5
_Mapped = Literal["perceptual", "saturation"]


@dataclass(frozen=True, eq=False, repr=False)
class Rendering:
    """The slow part of a profile, which no look changes. Its tables take media-relative Lab to amounts of ink.

    Keep one to try many looks: `inverse.printed(rendering.mapped("perceptual", settings)(lab).clip(0, 1))` is a proof.
    """

    inverse: NumericalInverse
    gamut: PrinterGamut
    numerical: LookupTable  # the other intents are read from this
    colorimetric: LookupTable  # the same, unless a learnt inverse fills it

    @classmethod
    def of(cls, inverse: NumericalInverse, learnt: Inverse | None = None) -> Self:
        if _prints_greys(inverse) and not learnt:
            return cls.draft(inverse)
        clipping = Clipping.of(inverse)
        first = _limited(inverse, clipping.first_table(inverse))
        numerical = _with_bare_paper(inverse, tune(inverse, clipping, first))
        colorimetric = _with_bare_paper(inverse, _learnt(inverse, clipping, first, learnt)) if learnt else numerical
        return cls(inverse, clipping.gamut, numerical, colorimetric)

    @classmethod
    def draft(cls, inverse: NumericalInverse) -> Self:
        """Without the tuning between nodes, which takes most of the time and hardly shows on a screen."""
        clipping = Clipping.of(inverse)
        if _prints_greys(inverse):  # the nearest colour to a grey would be darker or lighter, where it is less toned
            first = _by_lightness(inverse, 0, lambda lightness, _: lightness)
        else:
            first = _with_bare_paper(inverse, _limited(inverse, clipping.first_table(inverse)))
        return cls(inverse, clipping.gamut, first, first)

    def mapped(
        self, intent: _Mapped = "perceptual", settings: MappingSettings = DEFAULT_MAPPING, black: float | None = None
    ) -> LookupTable:
        """The table of one intent, whose amounts may pass 0 and 1. See `mapped_colours` for `black`."""
        if len(self.inverse.device) == 1:
            return self._monochrome(intent, settings, black)
        colours = mapped_colours(self.gamut, intent, settings, black=black)
        lost = np.maximum(length(colours.inputs()[..., 1:]) - length(colours.grid[..., 1:]), 0)
        recipes = anti_aliased(self.numerical(colours.grid), np.tanh(lost / _OUTSIDE))
        table, grey = _limited(self.inverse, replace(colours, grid=recipes)), colours.shape[1] // 2
        table.grid[0, grey, grey] = self.gamut.greys.recipe
        table.grid[:, grey, grey] = without_reversal(self.inverse, table.grid[:, grey, grey])
        return _with_bare_paper(self.inverse, table)

    def tables(self, version: int, settings: MappingSettings = DEFAULT_MAPPING) -> OutputTables:
        """For a profile of ICC version 2 or 4."""
        inverse, device, forward = self.inverse, self.inverse.device, self.inverse.forward
        black, rendered = None, forward
        if version == 4 and len(device) == 1:  # Little CMS takes a grey profile's black from its curve, up to L* 50
            black = float(np.clip(forward(1 - device.paper)[0], 0, 50))
        elif version == 4:  # its perceptual colours have a fixed black
            black = PERCEPTUAL_BLACK
            rendered = replace(forward, grid=move_black(forward.grid, self.gamut.greys.black, black))
        intents: list[_Mapped] = ["perceptual", "saturation"]
        perceptual, saturation = in_parallel(lambda intent: self.mapped(intent, settings, black), intents)
        from_lab = _in_values(device, perceptual), _in_values(device, self.colorimetric), _in_values(device, saturation)
        to_lab, stored = (rendered, forward, rendered), {"ink": inverse.inking.settings()} | settings.settings()
        return OutputTables(device, inverse.white, to_lab, from_lab, _gamut_table(inverse, self.numerical), stored)

    def _monochrome(self, intent: _Mapped, settings: MappingSettings, black: float | None) -> LookupTable:
        """One ink, of whatever hue, renders lightness alone, over its whole ramp."""
        start = (settings.source.black if settings.source else 0) if black is None else black
        look = settings.look if intent == "perceptual" else NATURAL

        def tone(lightness: Array, deepest: float) -> Array:
            return toned(with_look(move_black(lightness[:, None] * [1, 0, 0], start, 0), look, 0)[:, 0], 0, deepest)

        return _by_lightness(self.inverse, start, tone)


def _ramp(inverse: NumericalInverse) -> tuple[Array, Array]:
    """A single ink's amounts from its lighter end to its darker, and their colours."""
    amounts = inverse.inking.within(np.linspace([0.0], [1.0], _TONES))
    lab = inverse.printed(amounts)
    return (amounts[:, 0], lab) if lab[0, 0] >= lab[-1, 0] else (amounts[::-1, 0], lab[::-1])


def _prints_greys(inverse: NumericalInverse) -> bool:
    """Whether it is one black ink or a black-and-white mode, toned or not."""
    if len(inverse.device) > 1:
        return False
    span = np.ptp(_ramp(inverse)[1], axis=0)
    return bool(length(span[1:]) < _MOST_TONING * span[0])


def _by_lightness(inverse: NumericalInverse, black: float, tone: Callable[[Array, float], Array]) -> LookupTable:
    """One ink's table. `tone` gives the L* to print for those asked, from `black` up, given the ink's deepest."""
    amounts, lab = _ramp(inverse)
    # A ramp may stall, or turn lighter again. Each tone is taken from where the ramp first reaches it.
    reached, first = np.unique(np.minimum.accumulate(lab[:, 0]), return_index=True)
    asked = np.linspace(black, 100, _TONES)
    ink = np.interp(tone(asked, reached[0]), reached, amounts[first])
    # The curve holds the tones, since a blocked or clipped end bends more sharply than nodes could follow.
    opponent, ends = np.array([-128.0, 128]), np.array([0.0, 1])
    curves = Curves((asked, opponent, opponent), (1 - ink, ends, ends))
    grid = np.full((_GREY_NODES,) * 3, np.linspace(1, 0, _GREY_NODES)[:, None, None], np.float32)[..., None]
    return _with_bare_paper(inverse, LookupTable(curves, grid, from_lab=True))


def _learnt(inverse: NumericalInverse, clipping: Clipping, first: LookupTable, learnt: Inverse) -> LookupTable:
    def recipes(relative: Array) -> Array:
        return inverse.device.ink(learnt.device_values(to_absolute(relative, inverse.white)))

    # It is asked only for printable colours: those of the first table's nodes.
    table = replace(first, grid=recipes(inverse.printed(first.grid.clip(0, 1))))
    return tune(inverse, clipping, table, lambda relative: inverse.printed(recipes(relative)))


def _limited(inverse: NumericalInverse, table: LookupTable) -> LookupTable:
    return as_table(table.curves, limited(as_plates(table.grid, table.shape), inverse.inking))


def _with_bare_paper(inverse: NumericalInverse, table: LookupTable) -> LookupTable:
    """With paper white a little below no ink, so that no engine's rounding can put a dot on it."""
    grid = table.grid.copy()
    if inverse.paper_is_white:
        grid[tuple(np.round(table.curves(_WHITE) * (np.array(table.shape) - 1)).astype(int))] = -0.001
    return replace(table, grid=grid)


def _in_values(device: Device, table: LookupTable) -> LookupTable:
    return replace(table, grid=device.ink(table.grid))


def _gamut_table(inverse: NumericalInverse, table: LookupTable) -> LookupTable:
    """Distance from the gamut in hundreds of ΔE, less what interpolation lends to printable colours."""
    lab = lattice(inverse.curves.nodes(inverse.plates.shape[1:]))
    distance = LookupTable(
        inverse.curves, length(inverse.printed(table(lab).clip(0, 1)) - lab)[..., None], from_lab=True
    )
    margin = min(float(np.percentile(distance(inverse.samples), 99.9)) + 0.5, 6)
    return replace(distance, grid=(distance.grid - margin) / 100)
