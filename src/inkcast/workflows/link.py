"""A device link: one device's values straight to another's, with black text and pure tints kept."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

import inkcast
from inkcast import formats
from inkcast.arrays import Array, one_blas_thread
from inkcast.colorimetry import ErrorSummary, delta_e
from inkcast.errors import InputError
from inkcast.formats import StrPath, icc, write_file
from inkcast.formats.icc import DeviceLink, IccProfile
from inkcast.formats.measurements import DEFAULTS, Readable, ReadOptions
from inkcast.measurements import Measurements
from inkcast.models import screening
from inkcast.printer import Printer, inking_for, load
from inkcast.profiling.links import (
    DEFAULT_RULES,
    Destination,
    LinkOptions,
    LinkPictures,
    LinkTrial,
    SolvedLink,
    prints_with_inks,
    solve_link,
)
from inkcast.results import Facts, plain

Profiled: TypeAlias = "StrPath | IccProfile | Printer | Measurements | inkcast.Profile"
_OTHER_SOURCE = 0.5  # mean ΔE00 between two profiles that are not of one device


@dataclass(frozen=True, eq=False)
class Refinement:
    """What the readings of a proof showed."""

    patches: int
    misread: tuple[str, ...]
    drift: ErrorSummary  # between the proof and what the destination's profile expected of it
    remaining: ErrorSummary  # the same for the corrected model, each patch predicted without itself
    # Only the absolute intent aims at the source's own colours.
    before: ErrorSummary | None  # between the proof and the source
    after: ErrorSummary | None  # the same to expect through the new link, with the misses of `remaining`

    @classmethod
    def of(cls, screened: screening.Screening, solved: SolvedLink, proof: Measurements) -> Self:
        """`proof` has the source's device values, and `screened` the same readings with the destination's."""
        model, sound, values = screened.model, screened.sound, proof.values[~screened.misread]
        profiled = solved.destination.profile.to_lab(sound.values)
        drift, remaining = (ErrorSummary.of(delta_e(lab, sound.lab)) for lab in (profiled, model.left_out))
        before = after = None
        if solved.intent == "absolute":
            expected = model.lab(solved.table(values).clip(0, 1)) + sound.lab - model.left_out
            aim = solved.source.to_lab(values)
            before, after = (ErrorSummary.of(delta_e(lab, aim)) for lab in (sound.lab, expected))
        return cls(len(proof), tuple(proof.ids[screened.misread].tolist()), drift, remaining, before, after)


@dataclass(frozen=True, eq=False, repr=False)
class Link:
    icc: DeviceLink
    solved: SolvedLink
    refinement: Refinement | None
    notices: tuple[str, ...]  # what was assumed or capped

    def __call__(self, values: Array) -> Array:
        """The source's device values, (..., channels) in 0–1, to the destination's."""
        return self.icc(values)

    @cached_property
    def trial(self) -> LinkTrial:
        """What it does to the colours of photographs."""
        return LinkTrial.of(self.solved)

    @cached_property
    def pictures(self) -> LinkPictures:
        return LinkPictures.of(self.solved)

    def save(self, path: StrPath) -> None:
        write_file(path, self.icc.data)

    def to_dict(self) -> Facts:
        solved, trial, total = self.solved, self.trial, self.solved.destination.inking.total
        before = trial.source_ink.sum(axis=1).mean() if prints_with_inks(solved.source) else None
        return plain(
            icc_version=self.icc.data[8],
            source=solved.source.description,
            destination=solved.destination.profile.description,
            source_inks=self.icc.source.channels,
            inks=self.icc.target.channels,
            intent=solved.intent,
            black_point_compensation=bool(solved.aims.pair.blacks),
            ink_limit=total and round(100 * total, 2),
            pure_black=solved.exceptions.black_curve is not None,
            pure_tints=solved.exceptions.pure_tints,
            unchanged=np.array(self.icc.source.channels)[solved.exceptions.unchanged],
            printable=trial.printable.mean(),
            delta_e=trial.printable_error,
            source_total_ink=before,
            total_ink=total and trial.ink.sum(axis=1).mean(),
            ink_saved=trial.saving,
            refinement=self.refinement,
            notes=self.notices + trial.notices,
        )

    def __repr__(self) -> str:
        return f"<Link: {self.icc.description}; {self.icc.source.space} to {self.icc.target.space}; {self.icc.intent}>"


@one_blas_thread()
def link(
    source: Profiled,
    destination: Profiled,
    *,
    intent: str | None = None,
    black_point_compensation: bool = False,
    rules: LinkOptions = DEFAULT_RULES,
    refine: StrPath | DeviceLink | Link | None = None,
    readings: Readable | None = None,
    accept_unsound: bool = False,
    curves: StrPath | None = None,
    icc_version: int = 2,
    description: str | None = None,
    copyright: str = "No copyright, use freely",
    options: ReadOptions = DEFAULTS,
    progress: Callable[[str], None] = lambda step: None,
) -> Link:
    """A link between two profiles, saved models or measured charts. "sRGB" and "AdobeRGB" need no file.

    `readings` are of a chart in the source's values, printed through the link `refine`; they correct the destination.
    The `intent` and the ink limits are then that link's unless others are given. Otherwise the intent is perceptual.
    `curves` names calibration curves to build into the link.

        link("fogra39.icc", "press.icc", intent="relative", rules=LinkOptions(save_ink=50)).save("to-press.icc")
    """
    old = refine.icc if isinstance(refine, Link) else icc.read_link(refine) if refine is not None else None
    intent = intent or (old.intent if old else "perceptual")
    rules = rules.within(old.limits) if old else rules
    icc.check_intent(intent)
    if icc_version not in (2, 4):
        raise InputError(f"There is no ICC version {icc_version} to write.", "Use 2 or 4.")
    if (refine is None) != (readings is None):
        raise InputError(
            "Refining needs both a proof's readings and the link that it was printed through.",
            "Give `readings` and `refine`.",
        )
    first, second = _profile(source, progress), _separating_profile(destination, progress)
    calibration = formats.read_curves(curves, second.device) if curves else None
    inking, screened, proof = inking_for(load(second), rules.ink), None, None
    if old and readings is not None:
        progress("Correcting the destination")
        if old.is_calibrated != bool(curves):
            problem = f"The proof was printed through this link {'with' if old.is_calibrated else 'without'} curves."
            raise InputError(problem, "Give the same `curves` as it was built with, if any.", file=old.name)
        proof = load(first).read(readings, options)
        screened = _screened(first, second, old, proof, accept_unsound)

    progress("Solving the link")
    target = Destination.of(second, inking, screened.model if screened else None)
    solved = solve_link(first, target, intent, black_point_compensation, rules)
    refinement = Refinement.of(screened, solved, proof) if screened and proof else None
    name = description or " to ".join(Path(one.name).stem or one.description for one in (first, second))
    table = replace(solved.table, output=calibration)
    data = icc.write_link(
        table,
        first,
        second,
        intent=intent,
        version=icc_version,
        description=name,
        copyright=copyright,
        limits=rules.given_limits,
    )
    notices = inking.notices + solved.notices + (() if curves else icc.unapplied_curves(second))
    if old and old.intent != intent:
        notices += (f"The link that was refined has the {old.intent} intent, and this one has not.",)
    return Link(icc.read_link(data), solved, refinement, notices)


def _profile(device: Profiled, progress: Callable[[str], None]) -> IccProfile:
    """A profile as it is; anything else is profiled with the default options."""
    if isinstance(device, IccProfile):
        return device
    if built_in := icc.working_space(device):
        return built_in
    if isinstance(device, str | PathLike):
        path = Path(device)
        return icc.read_profile(path) if icc.is_profile_file(path) else inkcast.profile(path, progress=progress).icc
    known = device if isinstance(device, Measurements) else load(device)
    return getattr(known, "profile", None) or inkcast.profile(known, progress=progress).icc


def _separating_profile(device: Profiled, progress: Callable[[str], None]) -> IccProfile:
    """As `_profile`, and a profile that has no way back from colour gets one."""
    found = _profile(device, progress)
    if icc.can_separate(found):
        return found
    return inkcast.profile(load(found), icc=inkcast.IccOptions(description=found.description), progress=progress).icc


def _screened(
    source: IccProfile, destination: IccProfile, old: DeviceLink, proof: Measurements, accept_unsound: bool
) -> screening.Screening:
    """The old link says which of the destination's recipes each patch was printed with."""
    sizes = [len(one) for one in (old.source, source.device, old.target, destination.device)]
    if sizes[0] != sizes[1] or sizes[2] != sizes[3] or (old.distance_from(source) or 0) > _OTHER_SOURCE:
        cure = "Give `refine` the link that the proof was printed through."
        raise InputError("This link was not made for this source and destination.", cure, file=old.name)
    chart = replace(proof, device=destination.device, values=old.uncalibrated()(proof.values).clip(0, 1), curves=None)
    screened = screening.screen(chart, load(destination).model)
    if not accept_unsound:
        screened.verdict.require_sound(chart.name)
    return screened
