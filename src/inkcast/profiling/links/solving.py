"""A link's table, node by node, by the one inversion.

Every aim is a spring on one ink: towards a guide, towards the neighbouring nodes, or towards what an exception holds
it to. `Solver.step` weighs the springs against colour, within the ink limits. A coarse table is relaxed until its
plates are smooth, and each node of the fine one then takes a single step from there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from inkcast.arrays import Array, in_blocks, length
from inkcast.colorimetry import delta_e, lab_to_hue_linear
from inkcast.curves import Curves
from inkcast.errors import InputError
from inkcast.formats.icc import IccProfile, black_lightness, even_tone, white_is_bare
from inkcast.ink_names import ink_key
from inkcast.lookup import LookupTable, interpolate, lattice
from inkcast.profiling.links.aims import Aims
from inkcast.profiling.links.destination import Destination
from inkcast.profiling.links.exceptions import Exceptions, matched_black
from inkcast.profiling.links.options import LinkOptions
from inkcast.profiling.links.shared_inks import shared_inks, solids
from inkcast.separation import CLEAR, as_plates, as_recipes, blur, choose_inking

# Along each axis, by the number of source channels. Between presses, 17 nodes miss by 0.1 ΔE00 and 33 by 0.04.
NODES = {1: 255, 2: 65, 3: 41, 4: 33, 5: 13, 6: 9, 7: 7, 8: 5}
_SHADOWS_LOST = 5  # L* between two blacks, from which the loss is plain in a photograph
_MOST_NODES = 2_000_000
_CROWDING = 1.5  # the few nodes of five inks or more crowd towards no ink by this power, as designs and exceptions do
_DARK_GROUND = 90  # relative L*; a cream glaze that white ink barely lightens is still much like a paper

# Stiffnesses against the squared colour difference, for amounts of ink in 0–1. Colour's own is about 1,000.
_SMOOTHNESS = 10  # towards the neighbours
# More, for each unit of colour that is missed, sweep by sweep: first the printable is reached, then the rest evened.
_REACHING, _EVENING = (20, 20, 20), (400, 400, 400)
_REACHED = 0.2  # a miss no larger counts as none
_FINE_DAMPING = 3  # of the last step, to which the last sweep's share for the miss is added
_KEEP_BLACK, _KEEP_PLATE, _KEEP_DETERMINED = 150, 12, 0.3  # the last is for three coloured inks, which leave no choice
_KEEP_ABSENT = 3  # times more on an ink that the guide lacks, since its first dots show the most
_LITTLE = 0.01  # an amount of ink, or a change in one
_HOLD = 1500  # of an exception that has half faded
_MOST_BLACK = 60  # towards solid black, to find how much of it a colour can hold


@dataclass(frozen=True, eq=False)
class SolvedLink:
    source: IccProfile
    destination: Destination
    intent: str
    aims: Aims
    exceptions: Exceptions
    table: LookupTable  # the source's device values to the destination's
    unsaved: Callable[[Array], Array] | None  # the source's amounts of ink to those that a link with no saving prints
    notices: tuple[str, ...]

    @property
    def promises(self) -> tuple[str, ...]:
        """The exceptions that hold, in words."""
        kept = []
        if self.exceptions.black_curve is not None:
            solid = f"{self.table(self.source.device.solids)[self.exceptions.black].max():.0%}"
            kept += [f"Black alone stays black alone, and 100% {'stays' if solid == '100%' else 'becomes'} {solid}."]
        kept += ["Solid black stays solid over other inks."] * self.exceptions.rich_black
        inks, shared = self.source.device.channels, np.asarray(self.exceptions.shared.any(axis=1))
        but = "" if shared.all() else f", except for {', '.join(compress(inks, ~shared))}"
        kept += [f"Tints of one or two inks gain no other{but}."] * self.exceptions.pure_tints
        kept += [f"Solids stay solid{but}."] * self.exceptions.solids
        unchanged = compress(inks, self.exceptions.unchanged & shared)
        return (*kept, *(f"{ink} passes through unchanged." for ink in unchanged))


def _clips_shadows(source: IccProfile, destination: IccProfile) -> bool:
    return black_lightness(destination, "relative") > black_lightness(source, "relative") + _SHADOWS_LOST


def _grounds_differ(*sides: IccProfile) -> bool:
    """Whether no ink is white on one side and dark on the other, where kept plates would turn highlights dark."""
    darker = min(side.to_lab(side.device.paper, "relative")[0] for side in sides)
    return darker < _DARK_GROUND and any(map(white_is_bare, sides))


def solve_link(
    source: IccProfile, destination: Destination, intent: str, compensate: bool, rules: LinkOptions
) -> SolvedLink:
    """The link from `source`'s values to `destination`'s. `compensate` asks for black point compensation."""
    inks, black, notices = len(source.device), destination.inking.roles.black, []
    shared, nodes = shared_inks(source, destination.profile), _nodes(inks, rules.grid)
    shared[:, destination.inking.unused] = 0  # other inks take the place of one that is not used
    alike = bool(shared.any())
    if alike and intent != "absolute" and _grounds_differ(source, destination.profile):
        shared[:] = 0
        notices.append("White is bare paper on one side and ink on the other, so no plates are kept.")
    if alike and source.viewing != (viewing := destination.profile.viewing):
        notices.append(
            f"The source's colours are for {source.viewing} and the destination's for {viewing}, so the prints will "
            "match under neither. Build both profiles for one light."
        )
    curves = _spacing(source, nodes, alike)
    fine_axis = np.sort(source.device.ink(curves.nodes((nodes,) * inks)[0])).astype(np.float32)
    axis = fine_axis[np.linspace(0, nodes - 1, (nodes + 1) // 2).round().astype(int)]

    source_black = None if black is None or not shared[:, black].any() else int(shared[:, black].argmax())
    aims = Aims.of(source, destination, intent, compensate, alike)
    if alike and intent in ("perceptual", "saturation"):
        aims = aims.squeezed(axis, source_black)
    if intent == "relative" and not compensate and _clips_shadows(source, destination.profile):
        notices.append(
            "The destination's black is lighter than the source's, so deep shadows merge. "
            "Black point compensation keeps them apart."
        )
    exceptions = _exceptions(aims, shared, source_black, rules)
    problem = _Problem(destination, aims, exceptions, rules.keep_plates)
    coarse = _Coarse.of(problem, axis)
    ink, unsaved = coarse.relaxed(destination.inking.within(coarse.guide), _REACHING + _EVENING), None
    if rules.save_ink and black is None:
        notices.append("The destination has no black ink, so no ink is saved.")
    elif rules.save_ink:
        unsaved = partial(problem.started, coarse.table(ink))
        coarse = coarse.with_more_black(ink, rules.save_ink / 100)
        problem, ink = coarse.problem, coarse.relaxed(coarse.guide, _EVENING * 2)

    start, values = coarse.table(ink), lattice([fine_axis] * inks).reshape(-1, inks)
    asked = choose_inking(destination.device, destination.inking.roles, rules.ink, may_omit=True).limits
    ink = in_blocks(lambda block: problem.finished(start, block, asked), values, rows=16384)
    if intent != "absolute" and white_is_bare(source) and white_is_bare(destination.profile):
        ink[0] = 0
    grid = destination.device.ink(ink).reshape(*(nodes,) * inks, -1)
    table = LookupTable(curves, np.flip(grid, tuple(range(inks))) if source.device.additive else grid)
    return SolvedLink(source, destination, intent, aims, exceptions, table, unsaved, tuple(notices))


@dataclass(frozen=True, eq=False)
class _Problem:
    """What is aimed at any amounts of the source's inks."""

    destination: Destination
    aims: Aims
    exceptions: Exceptions
    keep_plates: bool
    saving: LookupTable | None = None  # what saving ink changes in the guide

    def guide(self, values: Array, aim: Array | None = None) -> Array:
        """The recipes to stay near."""
        plates = self._plates(values, aim)
        return plates if self.saving is None else plates + _read(self.saving, values)

    def _plates(self, values: Array, aim: Array | None) -> Array:
        """The source's own plates; and the destination's separation, as far as the source uses inks that it lacks."""
        shared, black = self.exceptions.shared, self.destination.inking.roles.black
        kept: Array = values @ shared
        if self.keep_plates and shared.any(axis=1).all():
            return kept
        separated = self.destination.separated(self.aims(values) if aim is None else aim)
        if not self.keep_plates or not shared.any():
            return separated
        share = kept.sum(axis=1, keepdims=True) / (values.sum(axis=1, keepdims=True) + 1e-6)
        share = np.where((np.arange(kept.shape[1]) == black) & shared.any(axis=0), 1, share**2)
        return np.asarray(separated + share * (kept - separated))

    def keeping(self, guide: Array, ink: Array) -> tuple[Array, Array]:
        """The spring towards the guide. Its pull levels off, so a plate that colour must move costs little colour."""
        black = np.arange(guide.shape[1]) == self.destination.inking.roles.black
        keep = np.where(black, _KEEP_BLACK, _KEEP_PLATE if np.sum(~black) > 3 else _KEEP_DETERMINED).astype(np.float32)
        return keep * (1 + _KEEP_ABSENT / (1 + guide.clip(0) / _LITTLE)) / (1 + np.abs(ink - guide) / _LITTLE), guide

    def step(self, ink: Array, target: Array, colour: Array, springs: Sequence[tuple[Array, Array]]) -> Array:
        """Each spring is a stiffness and the amounts that it pulls towards."""
        stiffness = sum((each for each, _ in springs), np.zeros_like(ink))
        anchor = sum(each * towards for each, towards in springs) / stiffness
        return self.destination.solver.step(ink, target, anchor, stiffness, colour)

    def started(self, coarse: LookupTable, values: Array) -> Array:
        """The recipes that a coarse table gives."""
        return self.destination.inking.within(self.guide(values) + _read(coarse, values)[:, :-1])

    def finished(self, coarse: LookupTable, values: Array, asked: Array) -> Array:
        """The recipes one step on from a coarse table's. Black alone keeps only to the limits that were `asked`."""
        change, miss = np.hsplit(_read(coarse, values), [-1])
        inking, aim, (amounts, hold) = self.destination.inking, self.aims(values), self.exceptions(values)
        guide, target = self.guide(values, aim), lab_to_hue_linear(aim)
        ink = inking.within(np.where(hold < 1, guide + change, amounts))
        damping = _FINE_DAMPING + _EVENING[-1] * _unreached(miss)
        held = _stiffness(hold, aim), amounts
        for _ in range(1 if values.shape[1] <= 4 else 2):  # with many inks, the coarse table is very coarse
            ink = self.step(ink, target, self.destination.colour(ink), [(damping, ink), self.keeping(guide, ink), held])
        ink = inking.within(np.where(hold < 1, ink, amounts))
        if (black := inking.roles.black) is not None:  # a profile's black limit is for pictures, and would screen text
            most = min(inking.covered[black], inking.total or 1, asked[black])
            excess = amounts[:, black].clip(0, most) - inking.limits[black]
            ink[:, black] += hold[:, black] * excess.clip(0)
        return ink


@dataclass(frozen=True, eq=False)
class _Coarse:
    """The problem on a lattice, where each node has neighbours."""

    problem: _Problem
    axis: Array
    shape: tuple[int, ...]
    target: Array
    guide: Array
    held: tuple[Array, Array]  # the exceptions' spring

    @classmethod
    def of(cls, problem: _Problem, axis: Array) -> "_Coarse":
        inks = len(problem.exceptions.shared)
        values = lattice([axis] * inks).reshape(-1, inks)
        aim, (amounts, hold) = problem.aims(values), problem.exceptions(values)
        guide, shape = problem.guide(values, aim), (len(axis),) * inks
        return cls(problem, axis, shape, lab_to_hue_linear(aim), guide, (_stiffness(hold, aim), amounts))

    @property
    def fineness(self) -> float:
        """Neighbours that lie further apart count for less. The stiffnesses are for 17 nodes a side."""
        return min(len(self.axis) / 17, 1) ** 2

    def relaxed(self, ink: Array, sweeps: Sequence[float], aim: tuple[Array, Array] | None = None) -> Array:
        """The spring `aim` takes the place of the one towards the guide."""
        for outside in sweeps:
            colour = self.problem.destination.colour(ink)
            closeness = (_SMOOTHNESS + outside * _unreached(length(colour - self.target))[:, None]) * self.fineness
            springs = [(closeness, self._smoothed(ink)), aim or self.problem.keeping(self.guide, ink), self.held]
            ink = self.problem.step(ink, self.target, colour, springs)
        return ink

    def with_more_black(self, ink: Array, share: float) -> "_Coarse":
        """Grey component replacement: the guide moves from `ink` this `share` of the way to its colour's blackest."""
        black = (np.arange(ink.shape[1]) == self.problem.destination.inking.roles.black).astype(np.float32)
        blackest = self.relaxed(ink, _REACHING + _EVENING[:1], (_MOST_BLACK * black, black))
        guide = self._smoothed(ink + np.float32(share) * (blackest - ink))
        return replace(self, problem=replace(self.problem, saving=self._tabulated(guide - self.guide)), guide=guide)

    def table(self, ink: Array) -> LookupTable:
        """Each node holds its recipe's difference from the guide, and then how far its colour is missed."""
        miss = length(self.problem.destination.colour(ink) - self.target)
        return self._tabulated(np.column_stack([ink - self.guide, miss]))

    def _tabulated(self, nodes: Array) -> LookupTable:
        return LookupTable(Curves.through([self.axis] * len(self.shape)), nodes.reshape(*self.shape, -1))

    def _smoothed(self, ink: Array) -> Array:
        return np.asarray(self.guide + as_recipes(blur(as_plates(ink - self.guide, self.shape))))


def _unreached(miss: Array) -> Array:
    return np.asarray(np.maximum(miss - _REACHED, 0))


def _read(table: LookupTable, values: Array) -> Array:
    return interpolate(table.grid, table.curves(values), simplex=values.shape[1])


def _stiffness(hold: Array, lab: Array) -> Array:
    """Against colour's own stiffness, this lets an ink go about 1 − `hold` of the way that colour would take it."""
    shown = (np.maximum(lab[:, :1], 10) / 100) ** 2  # ink changes a dark colour little, so less holds it there
    return np.asarray(_HOLD * shown * hold / (1 + 1e-6 - hold), np.float32)


def _exceptions(aims: Aims, shared: Array, black: int | None, rules: LinkOptions) -> Exceptions:
    source, destination, proof = aims.pair.source, aims.destination, aims.pair.intent == "absolute"
    unchanged = delta_e(solids(source), source.to_lab(source.device.paper, "relative")) < CLEAR
    keys = [ink_key(name) for name in source.device.channels]
    for name in rules.unchanged or ():
        if ink_key(name) not in keys or not shared[keys.index(ink_key(name))].any():
            both = [ink for ink, row in zip(source.device.channels, shared, strict=True) if row.any()]
            raise InputError(f"The two sides share no ink called {name}.", f"They share {', '.join(both) or 'none'}.")
        unchanged[keys.index(ink_key(name))] = True
    apply = not proof and bool(shared.any())
    exceptions = Exceptions(shared, unchanged, black, None, rules.pure_tints and apply, rules.keep_solids and apply)
    if black is None or proof or not rules.pure_black or unchanged[black]:
        return exceptions
    ramp = np.linspace(0, 1, 256, dtype=np.float32)[:, None] * np.eye(len(shared), dtype=np.float32)[black]
    curve = matched_black(aims(ramp)[:, 0], destination.printed(ramp @ shared)[:, 0])
    in_full = bool(shared[black] @ destination.inking.limits >= 1)
    return replace(exceptions, black_curve=curve, rich_black=rules.keep_plates and in_full)


def _nodes(inks: int, asked: int | None) -> int:
    most = min(int(_MOST_NODES ** (1 / inks)), 255)
    if asked is not None and not 3 <= asked <= most:
        raise InputError(f"The grid cannot have {asked} nodes a side.", f"Give 3 to {most} for this source.")
    return asked or NODES[inks]


def _spacing(source: IccProfile, nodes: int, shares_inks: bool) -> Curves:
    """The curves that place the nodes, alike on every channel."""
    if len(source.device) > 4:
        return Curves.through([np.linspace(0, 1, nodes) ** _CROWDING] * len(source.device))
    return Curves.straight(len(source.device)) if shares_inks else even_tone(source)
