"""A printer from a few patches and what is already known: its relatives, or its own earlier self."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from inkcast.colorimetry import delta_e
from inkcast.errors import InputError
from inkcast.measurements import Measurements
from inkcast.models import relatives
from inkcast.models.screening import Fault, Screening, Verdict, screen
from inkcast.printer.modelled import Printer
from inkcast.printer.provenance import left_out_recipes
from inkcast.printer.relatives import Like, load_relatives

_SUSPICIOUS = 5  # times the median miss; sixty sound patches seldom reach it
_WIDE_GAPS = 1.5  # a control strip of many inks stays under this, and ramps or greys do not
_MOST_ERROR = 2.5  # mean ΔE00; sixty evenly spread patches of the roughest printer do better, with no relative


def fit_like(chart: Measurements, like: Like, *, keep_misreads: bool = False, accept_unsound: bool = False) -> Printer:
    """The printer of a chart, helped by charts, saved models or profiles of related printers, or folders of them.

    The chart is screened as any other, but may leave gaps if the relatives can be trusted to fill them.
    """
    _require_paper(chart)
    if unprinted := np.compress(chart.device.ink(chart.values).max(axis=0) == 0, chart.device.channels).tolist():
        cure = "Add its solid. To change only the paper of a profile, use `inkcast update`."
        raise InputError(f"No patch has any {unprinted[0]}, so the profile could not use it.", cure, file=chart.name)
    alone = None
    with suppress(InputError):  # it has too few patches to be judged by itself
        alone = screen(chart, keep_misreads=keep_misreads)
        chart = alone.chart
    known = load_relatives(like, chart.device, chart.viewing, chart=chart)
    if alone and (alone.verdict.sound or relatives.spans_the_range(chart)):
        screening, default = alone, alone.model
    else:
        nearest = min(known.models, key=lambda model: delta_e(model.lab(chart.values), chart.lab).mean())
        screening, default = screen(chart, nearest, keep_misreads=keep_misreads), None
    model = relatives.fit_with_relatives(screening.sound, known.found, default)
    if default and not keep_misreads and (second := _second_opinion(screening, model)):
        screening, model = second, relatives.fit_with_relatives(second.sound, known.found)
    verdict = screening.verdict.without("gaps")
    error = delta_e(model.left_out, screening.sound.lab).mean()
    if error > _MOST_ERROR and (model.error_alone is None or verdict != screening.verdict):
        problem = f"It leaves out colours that its relatives cannot supply: expect a mean error of {error:.1f} ΔE00."
        gaps = Fault("gaps", problem, "Measure a chart from `inkcast chart`, or give a closer relative.")
        verdict = Verdict((*verdict.faults, gaps))
    if not accept_unsound:
        verdict.require_sound(chart.name)
    printer = _printer(model, replace(screening, verdict=verdict), _who_helped(model), *known.notes)
    files = tuple(file for one in known.printers for file in one.sources)
    return replace(printer, model=model if model.helped.any() else model.members[0], relatives=files)


def fit_changed(
    chart: Measurements, before: Printer, *, keep_misreads: bool = False, accept_unsound: bool = False
) -> Printer:
    """A printer as a few new patches show it. Its earlier self is its one relative."""
    _require_paper(chart)
    screening = screen(chart, before.model, keep_misreads=keep_misreads)
    if not accept_unsound:
        screening.verdict.require_sound(chart.name)
    name = PurePath(before.sources[0]).name if before.sources else "the old profile"
    model = relatives.fit_with_relatives(
        screening.sound, [relatives.Relative(name, before.model, left_out_recipes(before))]
    )
    notes = []
    if not model.helped.any():
        notes.append("The old profile adds nothing to the new patches, so the colours come from them alone.")
    if relatives.gaps_of(screening.sound) > _WIDE_GAPS:
        notes.append(
            "These patches cover only part of the printer's range, so a change elsewhere may have gone unseen. "
            "A chart of sixty patches from `inkcast chart` is spread over all of it."
        )
    printer = _printer(model, screening, *notes)
    return replace(printer, name="updated", sources=before.sources + chart.sources)


def _second_opinion(screening: Screening, model: relatives.RelatedModel) -> Screening | None:
    """Sixty patches alone cannot tell a misread of a few ΔE00 from their own ignorance. A close relative can."""
    closest, errors = model.members[model.shares.argmax()], delta_e(model.left_out, screening.sound.lab)
    if not isinstance(closest, relatives.AdaptedModel) or errors.max() < _SUSPICIOUS * np.median(errors):
        return None
    misread = screening.misread.copy()
    misread[~misread] = screen(screening.sound, closest.relative).misread
    return replace(screening, misread=misread) if misread.sum() > screening.misread.sum() else None


def _require_paper(chart: Measurements) -> None:
    if not chart.is_paper().any():
        cure = "Add a reading of the bare paper: every colour in a profile is relative to it."
        raise InputError("It has no paper patch.", cure, file=chart.name)


def _printer(model: relatives.RelatedModel, screening: Screening, *notes: str) -> Printer:
    chart = screening.sound.noting(*notes)
    return Printer(
        model,
        chart,
        chart.ink_limit,
        misreads=screening.misreads,
        left_out=model.left_out,
        sources=chart.sources,
        verdict=screening.verdict,
    )


def _who_helped(model: relatives.RelatedModel) -> str:
    shares = sorted(zip(model.helped.tolist(), model.names, strict=True), key=lambda one: -one[0])
    helpers = [f"{name} {share:.0%}" for share, name in shares if share]
    idle = [name for share, name in shares if not share]
    if not helpers:
        return "No relative helped, so the colours come from these patches alone."
    if (own := 1 - model.helped.sum()) > 0.005:
        helpers.append(f"these patches alone {own:.0%}")
    unhelpful = f" No help: {', '.join(idle) if len(idle) <= len(helpers) + 2 else f'{len(idle)} others'}."
    return f"Relatives that helped: {', '.join(helpers)}." + unhelpful * bool(idle)
