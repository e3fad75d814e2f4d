"""The page for a device link: its colour error, its plates and its use of ink."""

import numpy as np
from markupsafe import Markup

from inkcast.report.frame import Tile, card, gallery, page, picture, section, table, tiles, verdict
from inkcast.report.plots import GUIDE, Series, histogram, plot
from inkcast.results import Facts
from inkcast.workflows import Link


def link_report(link: Link) -> str:
    facts = link.to_dict()
    compensated = " with black point compensation" * facts["black_point_compensation"]
    blocks = [
        verdict(f"The {facts['intent']} intent{compensated}", *link.solved.promises, *facts["notes"]),
        tiles(*_headlines(link, facts)),
        _colour_section(link),
    ]
    if not link.icc.target.additive:
        blocks += [_plates_section(link, facts), _ink_section(link, facts)]
    return page(link.icc.description, *blocks, subtitle=f"A link from {facts['source']} to {facts['destination']}")


def _headlines(link: Link, facts: Facts) -> list[Tile]:
    items = [Tile("Can be matched", f"{facts['printable']:.0%}", "of the test colours")]
    if error := link.trial.printable_error:
        items.append(Tile("Mean ΔE00 on those", f"{error.mean:.2f}", f"95% are within {error.p95:.2f}"))
    if facts["total_ink"]:
        theirs = f"The source has {facts['source_total_ink']:.0%}" if facts["source_total_ink"] else ""
        items += [
            Tile("Mean total ink", f"{facts['total_ink']:.0%}", theirs),
            Tile("Ink limit", f"{facts['ink_limit']:g}%"),
        ]
    if facts["ink_saved"] is not None:
        items.append(Tile("Ink saved", f"{facts['ink_saved']:.1%}", "against the same link with no saving"))
    if refined := link.refinement:
        before, after = refined.before or refined.drift, refined.after or refined.remaining
        title = "Mean ΔE00 after refining" if refined.after else "The model's mean ΔE00 after refining"
        items.append(Tile(title, f"{after.mean:.2f}", f"It was {before.mean:.2f} on {refined.patches} patches"))
    return items


def _colour_section(link: Link) -> Markup:
    trial, (before, after) = link.trial, link.pictures.images
    images, cards = (card("The source", picture(before)), card("Through the link", picture(after))), []
    for title, errors in (
        ("Colours that can be matched", trial.errors[trial.printable]),
        ("All test colours", trial.errors),
    ):
        if len(errors):
            cards.append(card(title, histogram(errors, x="ΔE00", y="Colours")))
    note = (
        "The test colours are sRGB's as the source separates them, or all of its values if it has no inks. "
        "The errors are what the two profiles predict; the image is synthetic, and each paper has its own colour."
    )
    return section("Colour", *images) + section("Errors", *cards, note=note)


def _plates_section(link: Link, facts: Facts) -> Markup:
    pictures, cards = link.pictures, []
    for title, (_, ink) in pictures.ramps.items():
        along = np.linspace(0, 100, len(ink))
        curves = (
            Series(along, 100 * amounts, name, colour=solid)
            for name, amounts, solid in zip(facts["inks"], ink.T, pictures.solids, strict=True)
        )
        same, across = Series(along, along, kind="dashed", colour=GUIDE), "Asked for, % of full"
        cards.append(card(title, plot(same, *curves, x=across, y="Ink, %", x_range=(0, 100), y_range=(0, 100))))
    sides = ("The source's plates", "source_inks"), ("The link's plates", "inks")
    for (title, names), plates in list(zip(sides, pictures.plates, strict=True))[not facts["source_total_ink"] :]:
        shown = (picture(1 - plates[..., ink], name) for ink, name in enumerate(facts[names]))
        cards.append(card(title, gallery(*shown), wide=True))
    return section("Plates", *cards)


def _ink_section(link: Link, facts: Facts) -> Markup:
    trial, cards = link.trial, []
    sides = [("The source", facts["source_inks"], trial.source_ink)] * bool(facts["source_total_ink"])
    sides += [] if trial.unsaved_ink is None else [("With no saving", facts["inks"], trial.unsaved_ink)]
    for title, names, ink in [*sides, ("Through the link", facts["inks"], trial.ink)]:
        columns = zip([*names, "All together"], [*ink.T, ink.sum(axis=1)], strict=True)
        rows = [[name, 100 * amounts.mean(), 100 * amounts.max()] for name, amounts in columns]
        cards.append(card(title, table(["Ink", "Mean, %", "Most, %"], rows, decimals=1)))
    return section("Ink use", *cards, note="Over the test colours. A job's own use depends on its pictures.")
