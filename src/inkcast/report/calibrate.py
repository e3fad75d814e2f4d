"""The report on a calibration."""

import numpy as np
from markupsafe import Markup

from inkcast.calibration import BALANCED_UP_TO, TINTS, Greys
from inkcast.report.frame import Tile, card, file_names, page, section, strip, swatch, table, tiles, verdict
from inkcast.report.patches import ink_names
from inkcast.report.plots import Series, plot
from inkcast.workflows import Calibration

_PERCENT = (0, 100)
_SHOWN = slice(None, None, 3)  # of the tints, which keeps both ends
_WHEN = {"before": "as measured", "after": "with the curves"}


def calibration_report(result: Calibration) -> str:
    printer = result.printer
    measured = file_names(printer.sources)
    return page(
        f"Calibration of {measured or 'a printer'}",
        verdict(f"Curves to {result.aim_title}", result.premise, *result.notes, sources=printer.sources),
        tiles(*_tiles(result)),
        section("The curves", _curves(result), _table(result)),
        section("The inks", _inks(result)),
        section(
            "Tone value",
            *_tones(result, "sctv", "Tone value", "Tone value by ISO 20654, %"),
            note="Figures with the curves are predicted from the readings. This report certifies nothing.",
        ),
        section("Tone value increase", *_tones(result, "tvi", "TVI", "TVI, points")),
        *_greys(result),
        subtitle=f"{', '.join(result.device.channels)} · {printer.viewing}",
    )


def _tiles(result: Calibration) -> list[Tile]:
    facts, figures = result.to_dict(), []
    shown = {
        name: [ink[when]["largest_miss"] for when in _WHEN] for name, ink in facts["inks"].items() if ink["before"]
    }
    if misses := {name: pair for name, pair in shown.items() if None not in pair}:
        which = "" if len(misses) == len(shown) else f" of {', '.join(misses)}"  # grey balance sets the others
        figures.append((f"Largest miss in tone{which}", *np.max([*misses.values()], axis=0), "points"))
    if greys := facts["greys"]:
        for label, name, unit in (
            (f"Cast of the greys to {BALANCED_UP_TO:.0%}", "mean_delta_ch", "mean ΔCh"),
            ("Up to the solids", "mean_whole_delta_ch", "mean ΔCh"),
            ("With G7's weights", "mean_weighted_delta_ch", "mean wΔCh"),
            ("Lightness of the greys", "mean_delta_l", "mean ΔL*"),
        ):
            figures.append((label, *(greys[when][name] for when in _WHEN), unit))
    return [
        Tile(label, f"{was:.1f} → {now:.1f}", f"{unit}, measured and predicted") for label, was, now, unit in figures
    ]


def _curves(result: Calibration) -> Markup:
    lines = [
        Series(100 * x[_SHOWN], 100 * y[_SHOWN], ink.name, colour=ink.solid)
        for ink, x, y in zip(result.inks, result.curves.x, result.curves.y, strict=True)
    ]
    figure = plot(*lines, x="Asked for, %", y="Send, %", x_range=_PERCENT, y_range=_PERCENT, equal=True)
    return card("What to send", figure)


def _table(result: Calibration) -> Markup:
    rows = [[round(asked), *sent] for asked, *sent in result.table()]
    return card("To type into a RIP", table(["Asked for, %", *result.device.channels], rows, decimals=1))


def _tones(result: Calibration, measure: str, title: str, axis: str) -> list[Markup]:
    named = [(name, ink) for name, ink in zip(ink_names(result.device), result.inks, strict=True) if ink.before]
    tones = {when: [100 * getattr(getattr(ink, when), measure) for _, ink in named] for when in _WHEN}
    everything = np.array([*tones.values()])
    span = 5 * np.floor(everything.min(initial=0) / 5 + 0.01), 5 * np.ceil(everything.max(initial=5) / 5 - 0.01)
    cards = []
    for when, words in _WHEN.items():
        lines = [
            Series(100 * TINTS[_SHOWN], curve[_SHOWN], name, colour=ink.solid)
            for (name, ink), curve in zip(named, tones[when], strict=True)
        ]
        cards.append(card(f"{title} {words}", plot(*lines, x="Tint, %", y=axis, x_range=_PERCENT, y_range=span)))
    return cards


def _inks(result: Calibration) -> Markup:
    rows = []
    for name, ink in zip(ink_names(result.device), result.inks, strict=True):
        facts = ink.to_dict()
        tones = [facts[when] and facts[when][one] for one in ("sctv_at_50", "tvi_at_50") for when in _WHEN]
        rows.append([name, swatch(ink.solid), *tones, facts["limit"], facts["suggested_limit"]])
    header = ["Ink", "Solid", "Tone value at 50%", "after", "TVI at 50%", "after", "Most ink, %", "Suggested limit, %"]
    return card("", table(header, rows, decimals=1), wide=True)


def _greys(result: Calibration) -> list[Markup]:
    if result.greys is None:
        return []
    before, after = result.greys
    reach = max(np.ceil(max(np.abs(greys.printed - greys.aim).max() for greys in result.greys)), 2)

    def errors(greys: Greys, words: str) -> Markup:
        axes = zip(("ΔL*", "Δa* (red)", "Δb* (yellow)"), ("#555555", "#b8336a", "#c9a100"), strict=True)
        lines = [
            Series(100 * greys.tints, (greys.printed - greys.aim)[:, axis], name, colour=colour)
            for axis, (name, colour) in enumerate(axes)
        ]
        figure = plot(*lines, x="Grey, % cyan", y="Print minus aim", x_range=_PERCENT, y_range=(-reach, reach))
        return card(f"Greys {words}", figure, strip(greys.printed))

    note = (
        f"Three-colour greys against CGATS TR015. Past {BALANCED_UP_TO:.0%} they drift to the colour of the solids' "
        f"overprint, which the curves leave {after.cast[-1]:.1f} ΔCh from neutral."
    )
    return [section("Grey balance", errors(before, _WHEN["before"]), errors(after, _WHEN["after"]), note=note)]
