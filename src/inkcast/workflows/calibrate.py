"""Curves that bring a printer's tones and greys to an aim."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from inkcast import calibration
from inkcast.arrays import Array, one_blas_thread
from inkcast.calibration import STANDARD_AIMS, TINTS, Ramp, Tones, matching_ramps, process_inks, tone_aims
from inkcast.curves import Curves
from inkcast.device import RGB, Device
from inkcast.errors import InputError
from inkcast.formats import TABLE_STEPS, StrPath, curves_text, read_curves, write_file
from inkcast.formats.measurements import DEFAULTS, Readable, ReadOptions, read_measurements
from inkcast.measurements import Measurements
from inkcast.printer import Loadable, Printer, holds_printer, load
from inkcast.results import Facts, plain
from inkcast.separation import InkOptions, InkRoles, choose_inking

_SYNONYMS = {"gray": "grey", "g7": "grey", "linear": "sctv"}
_PLAIN_CAST = 2.0  # mean ΔCh that the greys gain: ISO 12647-7's tolerance for a proof's
_UNSURE = 0.01  # of tone value: a likely miss that is worth a note, as it is a step in most RIPs' tables
_SOLIDS_CAST = 3.5  # ΔCh that is worth a note: the same standard's tolerance for any one grey


@dataclass(frozen=True, eq=False)
class InkCalibration:
    name: str
    solid: Array  # its Lab, calibrated
    limit: float  # the most ink that its curve sends, 0–1
    suggested_limit: float | None  # where more ink adds no colour, if the curve goes on past that
    before: Tones | None  # None for an ink without colour
    after: Tones | None  # as the model predicts it

    def to_dict(self) -> Facts:
        limits = {"limit": self.limit, "suggested_limit": self.suggested_limit}
        tones = {"before": self.before, "after": self.after}
        return {name: value and round(100 * value, 1) for name, value in limits.items()} | {
            when: one and one.summary() for when, one in tones.items()
        }


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """`curves(values)` gives the device values to send for those asked for, (..., channels) in 0–1."""

    curves: Curves
    aim: str  # one of the standard aims, or the reference's name
    printer: Printer  # as it was measured
    inks: tuple[InkCalibration, ...]
    greys: "tuple[calibration.Greys, calibration.Greys] | None"  # before and after; None if the chart cannot tell
    notes: tuple[str, ...]
    includes_current: bool = False  # the curves that the chart was printed through

    @property
    def device(self) -> Device:
        return self.printer.device

    @property
    def aim_title(self) -> str:
        titles = {name: f"TVI curve {name} of ISO 12647-2" for name in calibration.TVI_CURVES}
        titles |= {"sctv": "linear tone value by ISO 20654", "grey": "grey balance and tone by CGATS TR015"}
        return titles.get(self.aim, f"the tones of {self.aim}")

    @property
    def premise(self) -> str:
        """Readings cannot show whether a RIP had curves on, so what was assumed is always said."""
        if self.includes_current:
            return "The new curves include the ones that the chart was printed through, and take their place."
        return "These curves assume that the chart was printed without any. If it had some, give them with `current`."

    def table(self) -> Array:
        """(steps, 1 + channels), in percent: the usual tints, and what to send for each."""
        return np.column_stack([100 * TABLE_STEPS, 100 * self.curves(np.outer(TABLE_STEPS, np.ones(len(self.device))))])

    def text(self, suffix: str = ".cal") -> str:
        """The curves as a `.cal`, `.csv`, or CGATS (`.txt`, `.cgats`) file holds them."""
        return curves_text(self.curves, self.device, suffix)

    def save(self, path: StrPath) -> None:
        """Write the curves, in the format that the name's ending says."""
        write_file(path, self.text(Path(path).suffix))

    def to_dict(self) -> Facts:
        return plain(
            aim=self.aim,
            inks={ink.name: ink for ink in self.inks},
            greys=self.greys and {"before": self.greys[0].summary(), "after": self.greys[1].summary()},
            asked=self.table()[:, 0].round(2),
            send=dict(zip(self.device.channels, self.table()[:, 1:].round(2).T, strict=True)),
            misread=self.printer.misread_ids,
            includes_current=self.includes_current,
            notes=self.notes,
        )

    def __repr__(self) -> str:
        return f"<Calibration: {', '.join(self.device.channels)} to {self.aim}>"


@one_blas_thread()
def calibrate(
    measurements: "Readable | Printer",
    aim: "str | Loadable | Measurements | None" = None,
    *,
    current: Curves | StrPath | None = None,
    limits: Mapping[str, float] | None = None,
    limit_inks: bool = False,
    neutral_solids: bool = False,
    accept_unsound: bool = False,
    options: ReadOptions = DEFAULTS,
    progress: Callable[[str], None] = lambda step: None,
) -> Calibration:
    """Make curves from the readings of ramps or of any chart.

    `aim` is `sctv`, `grey`, `A` to `E`, or a reference whose tones to match: readings, a profile or a saved model.
    The default is `sctv`, but `grey` for an RGB driver, whose greys would take a cast from linear channels.
    `current` are the curves that the chart was printed through, unless its file carries them; the new curves replace
    them. `limits` end the named inks' curves at so many percent, and `limit_inks` ends the others where suggested.
    With the aim `grey`, `neutral_solids` ends C, M or Y early, so that the greys are neutral to the very end.

    >>> curves = calibrate("examples/FOGRA39L.ti3", "sctv").curves
    >>> curves(np.array([0, 0, 0, 1.0])).tolist()
    [0.0, 0.0, 0.0, 1.0]
    """
    source = measurements if isinstance(measurements, Printer) else read_measurements(measurements, options)
    if aim is None:
        aim = "grey" if source.device == RGB else "sctv"
    standard = _standard_aim(aim)
    balancing = standard == "grey" and len(source.device) > 1
    if neutral_solids and not balancing:
        raise InputError("`neutral_solids` is for balancing the greys of three inks.", "Give `aim=grey` with it.")
    progress("Fitting the model")
    printer = source if isinstance(source, Printer) else _fitted(source, accept_unsound, overprints=balancing)
    if standard is None:
        reference = _reference(aim, printer, accept_unsound)
        printer = _guided(printer, reference)
    device, chart = printer.device, printer.measurements
    notes = [*(chart.notes if chart else ()), *printer.screening_notes, *_doubts(printer)]
    current = _current_curves(current, printer)

    measured, through = _ramps(printer), _in_ink(current, device)
    ramps, suggested = _limited(measured, through, limits or {}, limit_inks, notes)
    colours = _grey_inks(ramps, chart, needed=standard == "grey" and len(device) > 1)
    if standard == "grey" and colours:
        ramps = _ending_greys(ramps, colours, through, neutral_solids, notes)
    if standard is None:
        name = ", ".join(Path(source).name for source in reference.sources) or "the reference"
        aims = tone_aims(_matched(ramps, reference, notes), ramps)
    else:
        name, aims = standard, tone_aims(standard, ramps)

    progress("Drawing the curves")
    amounts = np.array(
        [
            ramp.amounts(one.tone_values, one.measure) if one else ramp.top * TINTS
            for ramp, one in zip(ramps, aims, strict=True)
        ]
    )
    greys = None
    if colours:
        if standard == "grey":
            amounts[colours] = calibration.balance_greys([ramps[ink] for ink in colours])
        before = calibration.Greys.of([measured[ink] for ink in colours])
        greys = before, calibration.Greys.of([ramps[ink] for ink in colours], amounts[colours])
        if greys[1].summary()["mean_delta_ch"] > before.summary()["mean_delta_ch"] + _PLAIN_CAST:
            notes.append("These curves give the greys a cast, since they set each ink alone; `aim=grey` would not.")

    sent = np.array([np.interp(own, TINTS, old) for own, old in zip(amounts, through, strict=True)])
    inks = []
    for was, ramp, one, own, total, limit in zip(measured, ramps, aims, amounts, sent, suggested, strict=True):
        tones = (Tones.of(was, was.top * TINTS, one), Tones.of(ramp, own, one)) if ramp.shows else (None, None)
        notes += [f"{ramp.name} hardly differs from the bare paper, so its curve is unchanged."] * (not ramp.shows)
        if unmet := limit if limit and limit < total[-1] else None:  # neutral solids may have ended it sooner
            notes.append(f"{ramp.name} adds no colour past {unmet:.0%}; `limit_inks` would end its curve there.")
        inks.append(InkCalibration(ramp.name, ramp.solid, float(total[-1]), unmet, *tones))
    sent = device.ink(sent)[:, :: -1 if device.additive else 1]
    return Calibration(Curves.evenly(sent), name, printer, tuple(inks), greys, tuple(notes), current is not None)


def _standard_aim(aim: object) -> str | None:
    """The aim's name; None for a reference."""
    if not isinstance(aim, str | PathLike):
        return None
    known = {name.casefold(): name for name in STANDARD_AIMS} | _SYNONYMS
    if isinstance(aim, str) and aim.casefold() in known:
        return known[aim.casefold()]
    if not Path(aim).exists():
        raise InputError(f"The aim {aim} is unknown.", f"Use {', '.join(STANDARD_AIMS)}, or the file of a reference.")
    return None


def _fitted(chart: Measurements, accept_unsound: bool, overprints: bool = False) -> Printer:
    fitted = calibration.fit_for_curves(chart, overprints=overprints)
    if not accept_unsound:
        fitted.verdict.require_sound(chart.name)
    return Printer(fitted.model, fitted.sound, misreads=fitted.misreads, sources=chart.sources, verdict=fitted.verdict)


def _reference(aim: "Loadable | Measurements", printer: Printer, accept_unsound: bool) -> Printer:
    if isinstance(aim, str | PathLike) and not holds_printer(aim):
        aim = read_measurements(aim, printer.reading(DEFAULTS))
    return _fitted(aim, accept_unsound) if isinstance(aim, Measurements) else load(aim)


def _guided(printer: Printer, reference: Printer) -> Printer:
    """Ramps are smoothed again, knowing the shapes that they may have drifted from."""
    if not (printer.measurements and isinstance(printer.model, calibration.SmoothRamps)):
        return printer
    guides = [like.lab_by_share if like else None for like in matching_ramps(_ramps(printer), _ramps(reference))]
    return replace(printer, model=calibration.SmoothRamps.fit(printer.measurements, guides))


def _doubts(printer: Printer) -> list[str]:
    """The predicted figures trust the model, so they cannot show what the readings left open."""
    if not isinstance(printer.model, calibration.SmoothRamps):
        return []
    ramps = zip(_ramps(printer), printer.model.ramps, strict=True)
    unsure = {ramp.name: fit.likely_miss for ramp, fit in ramps if ramp.shows and fit.likely_miss > _UNSURE}
    if not unsure:
        return []
    return [
        f"The readings leave the tone values of {', '.join(unsure)} unsure by about {100 * max(unsure.values()):.1f} "
        "points. Measure closer steps, such as the ramps preset of `inkcast chart`, or several sheets."
    ]


def _matched(ramps: list[Ramp], reference: Printer, notes: list[str]) -> list[Ramp | None]:
    matched = matching_ramps(ramps, _ramps(reference))
    if not any(matched):
        problem = f"Its inks, {', '.join(reference.device.channels)}, are none of this printer's."
        raise InputError(problem, "Give a reference with the same inks.", file=", ".join(reference.sources))
    if lacking := [ramp.name for ramp, like in zip(ramps, matched, strict=True) if like is None and ramp.shows]:
        notes.append(f"Made linear by ISO 20654, since the reference has no such ink: {', '.join(lacking)}.")
    return matched


def _ramps(printer: Printer) -> list[Ramp]:
    """Each ink, as far as it was measured."""
    device, chart = printer.device, printer.measurements
    tops = device.ink(chart.values).max(axis=0) if chart else np.ones(len(device))
    return [Ramp(printer.model, channel, float(top)) for channel, top in enumerate(tops)]


def _current_curves(given: Curves | StrPath | None, printer: Printer) -> Curves | None:
    carried = printer.measurements.curves if printer.measurements else None
    if given is None:
        return carried
    curves = given if isinstance(given, Curves) else read_curves(given, printer.device)
    if carried and np.abs(_in_ink(curves, printer.device) - _in_ink(carried, printer.device)).max() > 0.01:
        problem = "The readings carry the curves that the chart was printed through, and these are other curves."
        raise InputError(problem, "Leave out `current`.", file=", ".join(printer.sources))
    return carried or curves


def _in_ink(curves: Curves | None, device: Device) -> Array:
    """(channels, `TINTS`): the amount of ink that is sent."""
    amounts = np.outer(TINTS, np.ones(len(device)))
    return (device.ink(curves(device.ink(amounts))) if curves else amounts).T


def _limited(
    ramps: list[Ramp], through: Array, limits: Mapping[str, float], as_suggested: bool, notes: list[str]
) -> tuple[list[Ramp], list[float | None]]:
    """The ramps cut to their limits, and the lower limits that remain to suggest. Limits are of the ink sent."""
    model, limited, suggestions = ramps[0].model, [], []
    # A curve can limit a channel of an RGB driver too. The inks that are not named stay NaN.
    inks, unnamed = Device(model.device.channels), [np.nan] * len(ramps)
    asked = choose_inking(inks, InkRoles.of(model), InkOptions(limits=limits), {"limits": unnamed}).limits
    for ramp, limit, sent in zip(ramps, asked, through, strict=True):
        if not np.isnan(limit):
            if limit > (most := np.interp(ramp.top, TINTS, sent)) + _UNSURE:
                notes.append(f"{ramp.name} can end at {most:.0%} at the latest, since the chart was sent no more.")
            ramp = replace(ramp, top=min(ramp.top, float(np.interp(limit, sent, TINTS))))
        useful = ramp.useful_limit()
        suggested = None if useful is None else float(np.interp(useful, TINTS, sent))
        if useful and np.isnan(limit) and (as_suggested or ramp.turns_back):
            why = "weakens again" if ramp.turns_back else "adds no colour"
            notes.append(f"{ramp.name} {why} past {suggested:.0%}, so its curve ends there.")
            ramp, suggested = replace(ramp, top=useful), None
        limited.append(ramp)
        suggestions.append(suggested)
    return limited, suggestions


def _ending_greys(ramps: list[Ramp], colours: list[int], through: Array, neutral: bool, notes: list[str]) -> list[Ramp]:
    """The ramps, cut to a `neutral` overprint only on request: a solid that is cut short prints as a screen."""
    cast = calibration.Greys.of([ramps[ink] for ink in colours]).cast[-1]
    if not neutral and cast < _SOLIDS_CAST:
        return ramps
    cut = dict(zip(colours, calibration.with_neutral_solids([ramps[ink] for ink in colours]), strict=True))
    ends = " and ".join(
        f"{ramp.name} at {np.interp(ramp.top, TINTS, through[ink]):.0%}"
        for ink, ramp in cut.items()
        if ramp.top < ramps[ink].top
    )
    if ends and neutral:
        notes.append(f"For neutral solids, curves end {ends} ink. A solid cut short is weaker, and may be screened.")
    elif ends:
        notes.append(
            f"The three solids together are {cast:.1f} ΔCh from neutral, so the darkest greys keep a cast. "
            f"`neutral_solids` would end {ends} ink, at the price of weaker solids."
        )
    return [cut.get(ink, ramp) for ink, ramp in enumerate(ramps)] if neutral else ramps


def _grey_inks(ramps: list[Ramp], chart: Measurements | None, needed: bool) -> list[int]:
    """The channels of C, M and Y, if the chart tells what greys they make."""
    if isinstance(ramps[0].model, calibration.SmoothRamps):
        return []
    process = process_inks(ramps)
    try:
        if lacking := [name for name in ("cyan", "magenta", "yellow") if name[0].upper() not in process]:
            problem = f"Grey balance needs cyan, magenta and yellow, and no ink prints {lacking[0]}."
            raise InputError(problem, "Check the print, or choose another aim.", file=chart.name if chart else None)
        if chart:
            calibration.require_greys(chart, [ramps[process[ink]] for ink in "CMY"])
    except InputError:
        if needed:
            raise
        return []
    return [process[ink] for ink in "CMY"]
