"""The report on a verified print."""

import numpy as np
from markupsafe import Markup

from inkcast.arrays import Array
from inkcast.colorimetry import delta_e
from inkcast.errors import counted
from inkcast.profiling import Check, Sheet, Trend
from inkcast.report.frame import Tile, card, file_names, page, section, swatch, table, tiles, verdict
from inkcast.report.patches import ink_names, recipes
from inkcast.report.plots import PALETTE, Series, histogram, plot
from inkcast.workflows import Verification

_WORST = 12
_MOST_DOTS = 600
_DETAILED = 6  # sheets; of a longer log, those that failed and the last


def verification_report(result: Verification) -> str:
    sheets, reference = result.sheets, file_names(result.printer.sources)
    sources = result.printer.sources + result.measured.sources
    solids = result.printer.model.lab(result.printer.device.solids)
    if len(sheets) == 1:
        title, blocks = sheets[0].name, _sheet(sheets[0], solids, result.notes, sources)
    else:
        title, blocks = f"{len(sheets)} sheets", _overview(result, solids, sources)
        shown = sheets if len(sheets) <= _DETAILED else [s for s in sheets if not s.passed or s is sheets[-1]]
        for sheet in shown[-_DETAILED:]:
            blocks += [section(_title(sheet)), *_sheet(sheet, solids, (), sources)]
    return page(
        f"Verification of {title.replace('The print', 'a print')}",
        *blocks,
        card(
            "", note="The default tolerances are those of ISO 12647-7:2016 for proofs. This report certifies nothing."
        ),
        subtitle=f"{counted(len(result.measured), 'reading')} against {reference or 'a model'} · "
        f"{result.measured.viewing}",
    )


def _title(sheet: Sheet) -> str:
    return ", ".join(filter(None, [sheet.name, sheet.date[:10]]))


def _failures(sheet: Sheet) -> str:
    failed = [check.label.lower().replace("cmy", "CMY") for check in sheet.checks if check.failed]
    return f"Failed: {', '.join(failed)}" if failed else "Passed"


def _overview(result: Verification, solids: Array, sources: tuple[str, ...]) -> list[Markup]:
    failed, trend = sum(not sheet.passed for sheet in result.sheets), result.trend
    headline = f"Failed: {failed} of {len(result.sheets)} sheets" if failed else "Every sheet passed"
    rows = (
        [
            sheet.name,
            sheet.date[:10] or None,
            len(sheet.measured),
            sheet.summary.mean,
            sheet.summary.max,
            _failures(sheet),
        ]
        for sheet in sorted(result.sheets, key=lambda sheet: sheet.date or "unknown")
    )
    listed = table(["Sheet", "Read on", "Readings", "Mean ΔE00", "Worst", "Verdict"], rows)
    details = [trend.finding, *result.notes] if trend else result.notes
    return [
        verdict(headline, *details, tone="bad" if failed else "good", sources=sources),
        section("Sheets", card("", listed, wide=True), *(_trend(trend, solids) if trend else ())),
    ]


def _trend(trend: Trend, solids: Array) -> list[Markup]:
    days, sheets = trend.days, trend.sheets
    since = f"Days since {sheets[0].date[:10]}"

    def drawn(lines: dict[str, list[float]], y: str, *others: Series, colours: Array | None = None) -> Markup:
        series = []
        for number, (name, values) in enumerate(lines.items()):
            colour = PALETTE[number] if colours is None else colours[number]
            series += [Series(days, values, name, colour=colour), Series(days, values, kind="dots", colour=colour)]
        return plot(*series, *others, Series([0], [0], colour="none"), x=since, y=y)

    errors = {"Mean": list(trend.means), "Worst patch": [sheet.summary.max for sheet in sheets]}
    limit = sheets[0].tolerances.mean
    tolerance = [] if limit is None else [Series([0, days[-1]], [limit] * 2, "Limit of the mean", "dashed", PALETTE[0])]
    inks = ink_names(sheets[0].measured.device)
    gains = {ink: [100 * sheet.drift.midtones[channel] for sheet in sheets] for channel, ink in enumerate(inks)}
    casts = {
        f"{name} Δ{axis}*": [change[index] if (change := getattr(s.drift, name.lower())) else np.nan for s in sheets]
        for name in ("Paper", "Grey")
        for index, axis in ((1, "a"), (2, "b"))
    }
    return [
        card("Error over time", drawn(errors, "ΔE00", *tolerance)),
        card("Inks over time", drawn(gains, "Change at half tone, % ink", colours=solids)),
        card("Paper and greys over time", drawn(casts, "Print minus aim")),
    ]


def _sheet(sheet: Sheet, solids: Array, notes: tuple[str, ...], sources: tuple[str, ...]) -> list[Markup]:
    over = [f"{one.label}, over {one.limit:g} {one.unit}: {one.culprits}." for one in sheet.checks if one.failed]
    details = [*sheet.findings, *over] or ["Nothing has drifted noticeably."]
    spread = histogram(sheet.errors, x="ΔE00", marks={"mean": sheet.summary.mean, "95%": sheet.summary.p95})
    return [
        verdict(_failures(sheet), *details, *notes, tone="good" if sheet.passed else "bad", sources=sources),
        tiles(*map(_tile, sheet.checks)),
        section("What drifted", _solids(sheet), *_ramps(sheet, solids), *_greys(sheet)),
        section("All patches", card("Errors", spread), _directions(sheet), _worst(sheet)),
    ]


def _tile(check: Check) -> Tile:
    if check.value is None:
        return Tile(check.label, "–", "not on this print")
    note = f"{check.unit}, {'over' if check.failed else 'within'} {check.limit:g}"
    return Tile(check.label, f"{check.value:.2f}", note, "bad" if check.failed else "good")


def _solids(sheet: Sheet) -> Markup:
    inks, drift = ink_names(sheet.measured.device), sheet.drift
    patches = [sheet.measured.is_paper(), *map(sheet.solid, range(len(inks)))]
    rows = []
    for name, readings, midtone in zip(["Paper", *inks], patches, [None, *drift.midtones], strict=True):
        gain = None if midtone is None else 100 * midtone
        if readings.any():
            aim, got = sheet.means(readings)
            rows.append([name, swatch(aim, got), float(delta_e(aim, got)), *(got - aim), gain])
        else:
            rows.append([name, *[None] * 5, gain])
    header = ["", "Aim, print", "ΔE00", "ΔL*", "Δa*", "Δb*", "Change at half tone, % ink"]
    note = "The change at half tone is estimated from every patch that holds the ink."
    return card("Paper and solids", table(header, rows, decimals=1), note=note, wide=True)


def _ramps(sheet: Sheet, solids: Array) -> list[Markup]:
    device, errors, lines = sheet.measured.device, sheet.errors, []
    for channel, solid in enumerate(solids):
        readings = sheet.ramp(channel) | sheet.measured.is_paper()
        tints, tint = np.unique(device.ink(sheet.measured.values)[readings, channel], return_inverse=True)
        means = np.bincount(tint, errors[readings]) / np.bincount(tint)
        lines += [Series(100 * tints, means, ink_names(device)[channel], colour=solid)] * (len(tints) > 1)
    top = np.ceil(max((np.max(line.y) for line in lines), default=0) + 0.01)
    figure = plot(*lines, x="Ink, %", y="ΔE00", x_range=(0, 100), y_range=(0, top))
    return [card("Each ink alone", figure)] * bool(lines)


def _greys(sheet: Sheet) -> list[Markup]:
    greys = np.flatnonzero(sheet.greys)[:_MOST_DOTS]
    lightness, change = sheet.aim[greys, 0], (sheet.measured.lab - sheet.aim)[greys]
    casts = Series(lightness, change[:, 1], "Δa* (red)", "dots", "#b8336a")
    casts_b = Series(lightness, change[:, 2], "Δb* (yellow)", "dots", "#c9a100")
    reach = max(np.ceil(np.abs(change[:, 1:]).max(initial=0)), 2)
    balance = plot(casts, casts_b, x="L* of the grey", y="Print minus aim", x_range=(0, 100), y_range=(-reach, reach))
    return [card("Grey balance", balance)] * bool(len(greys))


def _directions(sheet: Sheet) -> Markup:
    shown = np.argsort(-sheet.errors)[:: -(-len(sheet.aim) // _MOST_DOTS)]
    change = (sheet.measured.lab - sheet.aim)[shown]
    reach = max(np.ceil(np.abs(change[:, 1:]).max()), 2)
    dots = Series(change[:, 1], change[:, 2], kind="dots", colour=sheet.aim[shown])
    square = plot(dots, x="Δa*", y="Δb*", x_range=(-reach, reach), y_range=(-reach, reach), equal=True)
    return card("Which way colours moved", square, note="Each dot has its patch's colour.")


def _worst(sheet: Sheet) -> Markup:
    worst = np.argsort(-sheet.errors, kind="stable")[:_WORST]
    got, aim = sheet.measured[worst], sheet.aim[worst]
    columns = got.labels(), recipes(got), map(swatch, aim, got.lab), sheet.errors[worst], *(got.lab - aim).T
    header = ["Patch", ", ".join(got.device.channels), "Aim, print", "ΔE00", "ΔL*", "Δa*", "Δb*"]
    return card("The worst patches", table(header, zip(*columns, strict=True)), wide=True)
