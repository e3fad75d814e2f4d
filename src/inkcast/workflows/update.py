"""A profile corrected by a few patches, after the paper, glaze, laminate or kiln has changed."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from inkcast.arrays import Array, one_blas_thread
from inkcast.colorimetry import ErrorSummary, delta_e
from inkcast.formats.measurements import DEFAULTS, Readable, ReadOptions
from inkcast.printer import Loadable, fit_changed, inking_for, load
from inkcast.profiling import NATURAL, PLAIN, IccOptions, Look, MappingSettings
from inkcast.results import Facts, plain
from inkcast.separation import AUTOMATIC, InkOptions
from inkcast.workflows.profile import Profile, build_profile, in_version_of


@dataclass(frozen=True, eq=False, repr=False)
class Update(Profile):
    drift: ErrorSummary  # of the new patches from the old profile

    def to_dict(self) -> Facts:
        return super().to_dict() | plain(drift=self.drift)


@one_blas_thread()
def update(
    old: Loadable,
    measurements: Readable,
    *,
    ink: InkOptions = AUTOMATIC,
    icc: IccOptions = PLAIN,
    look: Look = NATURAL,
    find_misreads: bool = True,
    accept_unsound: bool = False,
    options: ReadOptions = DEFAULTS,
    progress: Callable[[str], None] = lambda step: None,
) -> Update:
    """`old` is anyone's profile, or a saved model. Its limits, black and look carry over unless others are given."""
    before = load(old)
    mapping = MappingSettings.chosen(look, icc.source_gamut, before.profile)
    chart = before.read(measurements, options)
    if not (chart.curves or options.apply_curves) and before.curves:  # most instruments' files leave them out
        note = "The new readings state no calibration curves, and are taken to have been printed through the old ones."
        chart = replace(chart, curves=before.curves).noting(note)
    progress("Correcting the old profile")
    after = fit_changed(chart, before, keep_misreads=not find_misreads, accept_unsound=accept_unsound)

    profile, inking, earlier = before.profile, inking_for(before, ink), None
    if profile is not None:
        icc = replace(in_version_of(profile, icc), description=icc.description or _name_after(profile.description))
        separates = not before.device.additive and profile.tags.keys() & {"B2A0", "B2A1"}
        same_inks = not ink.limits or (inking.unused == inking_for(before, AUTOMATIC).unused).all()
        if separates and same_inks and (ink.black_start, ink.black_amount, ink.costs) == (None, None, None):

            def earlier(lab: Array) -> Array:
                return profile.from_lab(lab, "relative")

    built = build_profile(after, inking, icc, mapping, progress, earlier=earlier)
    sound = after.measurements or chart
    drift = ErrorSummary.of(delta_e(before.model.lab(sound.values), sound.lab))
    # A saved model takes its ink settings from the profile that was built from it.
    return Update(replace(after, profile=built.icc), built.icc, built.inking, built.notices, drift)


def _name_after(description: str) -> str:
    """Programs list profiles by name, so each update needs one of its own."""
    if again := re.fullmatch(r"(.*, updated)(?: (\d{1,6}) times)?", description):
        return f"{again[1]} {int(again[2] or 1) + 1} times"
    return f"{description}, updated"
