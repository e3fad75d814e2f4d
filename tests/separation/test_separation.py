"""What the tables do with colours."""

from dataclasses import replace

import numpy as np
import pytest

from inkcast.colorimetry import delta_e, srgb_to_lab, to_relative
from inkcast.errors import InputError
from inkcast.lookup import lattice
from inkcast.printer.inking import inking_for
from inkcast.printer.modelled import Printer
from inkcast.separation.numerical import NumericalInverse
from inkcast.separation.options import InkOptions
from inkcast.separation.roles import InkRoles
from inkcast.workflows.fit import fit
from inkcast.workflows.link import link
from inkcast.workflows.profile import profile
from inkcast.workflows.update import update

SEVEN = "C,M,Y,K,Orange,Green,Violet"
INTENTS = ("perceptual", "relative", "saturation")
CUBE = lattice([np.linspace(0, 1, 13)] * 3).reshape(-1, 3)
ALL_LAB = np.concatenate([CUBE * [100, 255, 255] - [0, 128, 128], srgb_to_lab(CUBE), srgb_to_lab(CUBE / 6)])
GREYS = srgb_to_lab(np.linspace([0, 0, 0], [1, 1, 1], 256))
PRINTERS = [
    ("FOGRA39", 2),
    ("RGB", 2),
    ("CMY", 2),
    ("K", 2),
    ("M,Green", 2),
    ("C,M", 2),
    ("Orange,Violet,Y,Grey,Green", 2),
    (SEVEN, 4),
]


def printed(result, lab, intent):
    return result.icc.to_lab(result.icc.from_lab(lab, intent), "relative")


def printable(result, count=2000):
    """Colours of random recipes, not those that the tables were fitted to."""
    inks = len(result.printer.device)
    random = np.random.default_rng(1)
    ink = result.inking.within(random.random((count, inks)) * (random.random((count, inks)) < 3.3 / inks))
    return result.icc.to_lab(result.printer.device.ink(ink), "relative")


@pytest.mark.parametrize(("inks", "version"), PRINTERS)
def test_any_ink_set(built, inks, version):
    result = built(inks, version)
    device, icc, inside = result.printer.device, result.icc, printable(result)
    values = device.ink(result.inking.recipes(500))
    assert delta_e(icc.to_lab(values), result.printer.model.lab(values)).mean() < (0.3 if len(device) > 4 else 0.06)
    assert delta_e(printed(result, inside, "relative"), inside).mean() < (0.3 if len(device) in (2, 5, 7) else 0.12)
    assert icc.out_of_gamut(inside).mean() < 0.005
    far = np.linalg.norm(printed(result, ALL_LAB, "relative") - ALL_LAB, axis=1) > 10
    assert icc.out_of_gamut(ALL_LAB[far]).mean() > 0.99
    for intent in INTENTS:
        assert not device.ink(icc.from_lab(np.array([100, 0, 0]), intent)).any()
        assert device.additive or icc.from_lab(ALL_LAB, intent).sum(axis=1).max() < 3.002
    assert np.diff(printed(result, GREYS, "perceptual")[:, 0]).min() > -0.01


def test_limits_hold_in_every_intent(built):
    result = built(ink_limit=220, black_limit=80)
    ink = np.concatenate([result.icc.from_lab(ALL_LAB, intent) for intent in INTENTS])
    assert 2.19 < ink.sum(axis=1).max() < 2.202
    assert 0.79 < ink[:, 3].max() < 0.801


def test_black_generation_changes_the_recipe_and_not_the_colour(built):
    greys = np.array([[80.0, 0, 0], [45, 0, 0]])
    results = [built(black_amount=0), built(black_start=50), built(), built(black_start=0, black_amount=100)]
    light, dark = np.array([result.icc.from_lab(greys, "relative")[:, 3] for result in results]).T
    assert (np.diff(dark) > 0.05).all()
    assert light[:2].max() < 0.01 < 0.1 < light[3]
    assert max(delta_e(printed(result, greys, "relative"), greys).max() for result in results) < 0.15


def test_an_ink_with_a_limit_of_0_is_never_used_and_a_link_replaces_it(built):
    full, without = built("C,M"), profile(built("C,M").printer, ink=InkOptions(limits={"M": 0}))
    assert not any(without.icc.from_lab(ALL_LAB, intent)[:, 1].max() > 1e-4 for intent in INTENTS)
    cyan, magenta = (linked := link(full.icc, without.icc))(np.array([0, 0.6]))
    assert cyan > 0.01 and magenta == 0
    assert "Tints of one or two inks gain no other, except for M." in linked.solved.promises


def test_an_update_that_brings_an_ink_back_does_not_keep_the_recipes_made_without_it(press, built):
    without = profile(press, ink=InkOptions(limits={"Y": 0}))
    again = update(without, press.measurements[::40], ink=InkOptions(limits={"Y": 100}))
    assert np.abs(again.icc.from_lab(GREYS, "relative") - built().icc.from_lab(GREYS, "relative")).mean() < 0.02


def test_a_limit_is_capped_at_what_the_chart_covers(press):
    chart = press.measurements
    printer = fit(chart[chart.values.sum(axis=1) < 2.41])
    for asked in InkOptions(), InkOptions(ink_limit=330):
        inking = inking_for(printer, asked)
        assert inking.total == pytest.approx(2.4)
        assert "the chart covers" in inking.notices[0]


@pytest.mark.parametrize(
    "asked",
    [
        InkOptions(ink_limit=3),
        InkOptions(black_limit=0),
        InkOptions(limits={"K": 0}),
        InkOptions(limits={"Pink": 50}),
        InkOptions(black_start=np.nan),
    ],
)
def test_impossible_options_are_refused(press, asked):
    with pytest.raises(InputError):
        inking_for(press, asked)


def test_roles_follow_colours(simulated):
    roles = InkRoles.of(simulated("Violet,K,Y,Grey,M,Green").model)
    assert roles.black == 1
    assert np.argwhere(np.triu(roles.opposed) > 0.5).tolist() == [[0, 2], [4, 5]]
    assert InkRoles.of(simulated("C,M,Orange").model).black is None


def test_an_ink_that_does_not_show_is_not_laid_down(simulated):
    printer = simulated("M,Green,Gloss")
    inverse = NumericalInverse.of(printer.model, inking_for(printer, InkOptions()))
    assert inverse.inking.roles.clear.tolist() == [False, False, True]
    assert inverse.planned(inverse.samples[:500])[:, 2].max() < 0.02


def test_opposed_inks_keep_apart(built):
    result = built(SEVEN, 4)
    inside = printable(result)
    ink = result.icc.from_lab(inside[inside[:, 0] > 25], "relative")
    for first, second in np.argwhere(result.inking.roles.opposed > 0.9):
        assert (np.minimum(ink[:, first], ink[:, second]) > 0.1).mean() < 0.01


def test_a_dear_ink_is_saved_at_equal_colour(simulated):
    printer = simulated("C,M,Y,K,Orange")
    plain, thrifty = profile(printer), profile(printer, ink=InkOptions(costs={"orange": 5}))
    inside = printable(plain)
    assert (
        thrifty.icc.from_lab(inside, "relative")[:, 4].mean()
        < 0.7 * plain.icc.from_lab(inside, "relative")[:, 4].mean()
    )
    assert delta_e(printed(thrifty, inside, "relative"), inside).mean() < 0.15


def test_the_order_of_the_inks_changes_no_colour(built):
    one, other = built("Orange,Violet,Y,Grey,Green", 2), built("Green,Y,Grey,Orange,Violet", 2)
    source = srgb_to_lab(CUBE)
    for intent, tolerance in ("relative", 0.06), ("perceptual", 0.3):  # engines interpolate the last three axes apart
        assert delta_e(printed(one, source, intent), printed(other, source, intent)).mean() < tolerance


def test_a_dark_tinted_substrate_is_white_to_the_tables(simulated):
    printer = simulated("CMYK", paper=np.linspace(0.1, 0.3, 31))
    result, values = profile(printer), np.random.default_rng(0).random((300, 4)) * 0.7
    lab = printer.model.lab(values)
    assert result.icc.to_lab(values, "relative") == pytest.approx(to_relative(lab, result.icc.paper), abs=0.4)
    assert delta_e(printer.model.lab(result.icc.from_lab(lab)), lab).mean() < 0.1


def test_inks_that_lighten_a_dark_glaze_keep_their_colours(dark_glaze):
    result, model, values = dark_glaze, dark_glaze.printer.model, np.random.default_rng(0).random((300, 3))
    assert delta_e(result.icc.to_lab(values), model.lab(values)).max() < 0.2
    assert result.icc.from_lab(np.array([100, 0, 0]), "perceptual") == pytest.approx([1, 0, 0], abs=0.06)
    assert "lighten" in result.notices[-1]


def test_a_yellow_as_light_as_its_paper_is_not_white(simulated):
    model = simulated("CMY").model
    primaries = model.primaries.copy()
    primaries[4] *= 1.45  # fluorescent
    result = profile(Printer(replace(model, primaries=primaries)))
    assert result.printer.model.lab(np.array([0, 0, 1.0]))[0] > result.icc.paper[0] + 2
    assert result.icc.paper == pytest.approx(model.lab(np.zeros(3)), abs=0.01)


def test_a_dear_black_still_prints_the_deepest_shadows(built, press):
    thrifty = profile(press, ink=InkOptions(costs={"K": 16}))
    assert printed(thrifty, GREYS[0], "perceptual")[0] < printed(built(), GREYS[0], "perceptual")[0] + 0.7
