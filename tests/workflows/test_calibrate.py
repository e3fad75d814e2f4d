import json
import re
from dataclasses import replace

import numpy as np
import pytest

from inkcast.calibration import grey_aim, grey_recipes, murray_davies, sctv
from inkcast.charts.presets import grey_patches, ramp_patches
from inkcast.colorimetry import D50, xyz_to_lab
from inkcast.curves import Curves
from inkcast.device import CMYK, RGB, Device
from inkcast.errors import InputError
from inkcast.formats.cal import cal_text, read_curves
from inkcast.formats.measurements import measurements_text
from inkcast.measurements import Measurements
from inkcast.report.calibrate import calibration_report
from inkcast.workflows.calibrate import calibrate
from inkcast.workflows.chart import chart as make_chart
from manual import run_page

# What each solid passes of X, Y and Z: cyan, magenta, yellow, black, orange, green, violet, brown.
SOLIDS = np.array(
    [
        [0.18, 0.26, 0.70],
        [0.39, 0.19, 0.20],
        [0.82, 0.85, 0.09],
        [0.02, 0.02, 0.02],
        [0.58, 0.40, 0.04],
        [0.13, 0.31, 0.24],
        [0.09, 0.05, 0.24],
        [0.20, 0.15, 0.07],
    ]
)
GAINS = np.array([0.35, 0.7, 0.15, 0.55, 0.3, 0.5, 0.2, 0.6])
TINTS = np.linspace(0, 1, 41)
ROOT = 1 / 1.8


def press(device=CMYK, inks=None, gains=GAINS, response=lambda ink: ink):
    """A simulated press with dot gain, on bluish paper."""
    inks = list(range(len(device))) if inks is None else inks

    def lab(values):
        ink = response(device.ink(values))
        area = ink + gains[inks] * ink * (1 - ink)
        passed = np.prod(1 - area[..., None] * (1 - SOLIDS[inks] ** ROOT), axis=-2) ** (1 / ROOT)
        return xyz_to_lab(D50 * [0.88, 0.87, 0.92] * (0.012 + 0.988 * passed))

    return lab


def printed(lab, device=CMYK, values=None, noise=0.0):
    values = ramp_patches(device) if values is None else values
    return Measurements.of(
        device, values, lab=lab(values) + np.random.default_rng(1).normal(0, noise, (len(values), 3))
    )


def tones(lab, curves, device=CMYK, measure=sctv):
    """(inks, tints), in percent, of a print through the curves."""
    ramps = lab(curves(device.ink(TINTS[:, None] * np.eye(len(device))[:, None])))
    return 100 * np.array([measure(ramp, ramp[0], ramp[-1]) for ramp in ramps])


def greys(lab, curves, device=CMYK, colours=(0, 1, 2), up_to=0.75):
    """Print minus aim."""
    printed = lab(curves(device.ink(grey_recipes(device, TINTS) @ np.eye(len(device))[list(colours)])))
    return (printed - grey_aim(TINTS, printed[0], printed[-1]))[up_to >= TINTS]


@pytest.mark.parametrize("device", [RGB, CMYK, Device(("K",)), Device(("W",), True), Device(tuple("abcdefgh"))])
def test_one_round_makes_any_inks_linear(device):
    lab = press(device)
    curves = calibrate(printed(lab, device), "sctv").curves
    assert np.abs(tones(lab, lambda values: values, device) - 100 * TINTS).max() > 4
    assert np.abs(tones(lab, curves, device) - 100 * TINTS).max() < 0.1
    assert curves([device.paper, 1 - device.paper]).tolist() == [device.paper.tolist(), (1 - device.paper).tolist()]


@pytest.mark.parametrize(("aim", "at_half"), [("A", 16), ("b", 19), ("C", 22), ("D", 25), ("E", 28)])
def test_the_tvi_curves(aim, at_half):
    curves = calibrate(printed(press()), aim).curves
    assert tones(press(), curves, measure=murray_davies)[:, 20] == pytest.approx(50 + at_half, abs=0.1)


def test_a_tvi_curve_leaves_further_inks_linear():
    device = Device.named("CMYKOGV")
    curves = calibrate(printed(press(device), device), "A").curves
    assert tones(press(device), curves, device, murray_davies)[:4, 20] == pytest.approx(66, abs=0.1)
    assert tones(press(device), curves, device)[4:, 20] == pytest.approx(50, abs=0.1)


@pytest.mark.parametrize(("device", "inks"), [(CMYK, None), (RGB, None), (Device(tuple("vwxyz")), [3, 4, 2, 1, 0])])
def test_greys_become_neutral_whatever_the_inks_are_called(device, inks):
    lab, colours = press(device, inks), (4, 3, 2) if inks else (0, 1, 2)
    result = calibrate(printed(lab, device, grey_patches(device, colours)), "grey")
    before = greys(lab, lambda values: values, device, colours, up_to=0.9)
    after = greys(lab, result.curves, device, colours)
    assert np.hypot(*before.T[1:]).mean() > 4 and np.hypot(*after.T[1:]).mean() < 0.2
    assert np.abs(after[:, 0]).mean() < 0.2 and np.diff(result.curves.y).min() > 0
    assert result.to_dict()["greys"]["before"]["mean_delta_ch"] == pytest.approx(
        np.hypot(*before[1:].T[1:]).mean(), 0.05
    )


def test_a_reference_lends_its_tones_by_colour(tmp_path):
    theirs = Device.named("Noir,Jaune,Rose,Bleu")
    reference = press(theirs, [3, 2, 1, 0], GAINS[::-1])
    (tmp_path / "reference.txt").write_text(measurements_text(printed(reference, theirs), ".txt"))
    device = Device.named("CMYKO")
    result = calibrate(printed(press(device), device), tmp_path / "reference.txt")
    got, wanted = tones(press(device), result.curves, device), tones(reference, lambda values: values, theirs)
    assert got[:4] == pytest.approx(wanted[::-1], abs=0.1) and got[4] == pytest.approx(100 * TINTS, abs=0.1)
    assert "no such ink: O" in result.notes[0] and result.aim == "reference.txt"


@pytest.mark.parametrize("device", [CMYK, RGB])
def test_new_curves_take_the_place_of_those_in_the_rip(device):
    old, lab = Curves.evenly([np.linspace(0, 1, 256) ** (1.1 + 0.1 * i) for i in range(len(device))]), press(device)
    chart = printed(lambda values: lab(old(values)), device)
    assert np.abs(tones(lab, calibrate(chart, "sctv", current=old).curves, device) - 100 * TINTS).max() < 0.3
    assert np.abs(tones(lab, calibrate(chart, "sctv").curves, device) - 100 * TINTS).max() > 5
    carrying = replace(chart, curves=old)
    assert np.abs(tones(lab, calibrate(carrying, "sctv").curves, device) - 100 * TINTS).max() < 0.3
    with pytest.raises(InputError, match="other curves"):
        calibrate(carrying, "sctv", current=old.inverse())


def test_noisy_ramps_give_smooth_rising_curves():
    curves = calibrate(printed(press(), noise=0.5)).curves
    slopes = np.diff(curves.y) * 255
    assert np.abs(tones(press(), curves) - 100 * TINTS).mean() < 0.6
    assert slopes.min() > 0.3 and np.abs(np.diff(np.log(slopes))).max() < 0.15


def test_a_gamma_is_followed_between_the_steps_of_a_short_ramp():
    lab = press(response=lambda ink: ink ** [0.8, 1.3, 0.9, 1.2])
    values = np.unique(np.concatenate([np.eye(4) * tint for tint in TINTS[::4]]), axis=0)
    assert np.abs(tones(lab, calibrate(printed(lab, values=values)).curves) - 100 * TINTS).max() < 0.4


def test_a_press_returns_to_its_own_uneven_tones_through_noise():
    good_day = press(response=lambda ink: ink + 0.012 * np.sin(6 * np.pi * ink))
    today = printed(lambda values: good_day(values + 0.2 * values * (1 - values)), noise=0.5)
    sent = calibrate(today, printed(good_day)).curves(np.outer(TINTS, np.ones(4)))
    assert np.abs(sent + 0.2 * sent * (1 - sent) - TINTS[:, None]).mean() < 0.003


def test_an_rgb_driver_gets_neutral_greys_unless_another_aim_is_named():
    result = calibrate(printed(press(RGB), RGB, grey_patches(RGB)))
    assert result.aim == "grey" and np.hypot(*greys(press(RGB), result.curves, RGB).T[1:]).mean() < 0.2


def test_an_aim_that_spoils_neutral_greys_says_so():
    neutral = calibrate(printed(press(RGB), RGB, grey_patches(RGB)))
    balanced = printed(lambda values: press(RGB)(neutral.curves(values)), RGB, grey_patches(RGB))
    assert "give the greys a cast" not in "".join(neutral.notes)
    assert "give the greys a cast" in calibrate(balanced, "sctv").notes[-1]


def test_greys_give_way_before_an_ink_gets_a_step_below_its_solid():
    lab = press(response=lambda ink: ink * [1, 1, 0.75, 1])
    result = calibrate(printed(lab, values=grey_patches(CMYK)), "grey")
    after = result.greys[1]
    assert after.cast[-1] > 10 and result.curves(np.ones(4)).tolist() == [1] * 4
    assert np.diff(tones(lab, result.curves)).max() < 2.5 * 100 * TINTS[1]
    weights = np.interp(after.tints, [0.5, 1], [1, 0.25])
    assert after.summary()["mean_weighted_delta_ch"] == pytest.approx((weights * after.cast)[1:].mean())


def test_neutral_solids_end_two_inks_early_and_only_on_request():
    old, lab = Curves.evenly([[0, 0.9]] * 4), press()
    chart = printed(lambda values: lab(old(values)), values=grey_patches(CMYK))
    held, cut = (calibrate(chart, "grey", current=old, neutral_solids=asked) for asked in (False, True))
    ends = cut.curves(np.ones(4))
    assert held.curves(np.ones(4)) == pytest.approx(0.9) and ends[[0, 3]] == pytest.approx(0.9)
    assert all(f"M at {ends[1]:.0%} and Y at {ends[2]:.0%} ink" in one.notes[-1] for one in (held, cut))
    was, now = (np.hypot(*greys(lab, one.curves, up_to=1).T[1:]) for one in (held, cut))
    assert was[-1] > 5 and now.max() < 0.6 and now.mean() < 0.15
    assert held.to_dict()["greys"]["after"]["mean_whole_delta_ch"] == pytest.approx(was[1:].mean(), abs=0.1)
    with pytest.raises(InputError, match="aim=grey"):
        calibrate(chart, "A", neutral_solids=True)


def test_no_limit_is_suggested_past_where_neutral_solids_end_a_curve():
    lab = press(response=lambda ink: np.tanh(4 * ink))
    result = calibrate(printed(lab, values=grey_patches(CMYK)), "grey", neutral_solids=True)
    ends = result.curves(np.ones(4))
    assert ends[0] == 1 and ends[1:3].max() < 0.5
    assert [bool(ink.suggested_limit) for ink in result.inks] == [True, False, False, True]
    assert "Largest miss in tone of K" in calibration_report(result)


def test_a_grey_charts_black_may_have_a_dot_gain_all_its_own():
    lab = press(response=lambda ink: np.where([0, 0, 0, 1], np.expm1(-3 * ink) / np.expm1(-3), ink))
    chart = printed(lab, values=grey_patches(CMYK), noise=0.1)
    chart.lab[[30, 200]] = chart.lab[[200, 30]]
    result = calibrate(chart, "sctv")
    assert result.printer.misread_ids == ["31", "201"] and np.abs(tones(lab, result.curves) - 100 * TINTS).max() < 1


def test_the_other_ramps_tell_where_a_short_one_starts():
    values = np.unique(np.concatenate([np.eye(4) * tint for tint in TINTS[::2]]), axis=0)
    chart = printed(press(), values=values, noise=0.3)
    chart.lab[0] = press()(values[0]) + np.array([0.6, 0, 0])
    assert abs(calibrate(chart).printer.model.lab(values[0]) - press()(values[0]))[0] < 0.25


@pytest.mark.parametrize("rows", [(12, 40), (0, 60), (31, 70)], ids=["tints", "paper", "solid"])
def test_swapped_readings_are_left_out(rows):
    chart = printed(press(), noise=0.1)
    chart.lab[list(rows)] = chart.lab[list(rows[::-1])]
    result = calibrate(chart)
    assert result.printer.misread_ids == [str(row + 1) for row in rows]
    assert np.abs(tones(press(), result.curves) - 100 * TINTS).max() < 0.5


def test_five_steps_of_each_ink_are_enough():
    values = np.unique(np.concatenate([np.eye(4) * tint for tint in (0, 0.25, 0.5, 0.75, 1)]), axis=0)
    result = calibrate(printed(press(), values=values))
    assert not result.printer.misread_ids and np.abs(tones(press(), result.curves) - 100 * TINTS).max() < 1


def test_a_kink_between_wide_steps_is_no_misread():
    lab = press(response=lambda ink: np.where([0, 1, 0, 0], np.interp(ink, [0, 0.2, 0.4, 1], [0, 0.12, 0.4, 1]), ink))
    values = np.unique(np.concatenate([np.eye(4) * tint for tint in TINTS[::4]]), axis=0)
    assert not calibrate(printed(lab, values=values)).printer.misread_ids


def test_few_noisy_steps_are_said_to_leave_the_tones_unsure():
    values = np.unique(np.concatenate([np.eye(4) * tint for tint in TINTS[::4]]), axis=0)
    result = calibrate(printed(press(), values=values, noise=0.6))
    stated = float(re.search(r"unsure by about (\S+) points", result.notes[0])[1])
    assert 0.5 < stated / np.abs(tones(press(), result.curves) - 100 * TINTS).max() < 2
    assert not calibrate(printed(press(), noise=0.2)).notes


def test_an_ink_that_saturates_gets_a_suggestion_and_is_limited_only_when_asked():
    lab = press(response=lambda ink: np.minimum(ink / [1, 0.7, 1, 1], 1))
    free, limited, by_hand = (
        calibrate(printed(lab), **how) for how in ({}, {"limit_inks": True}, {"limits": {"m": 60, "K": 90}})
    )
    assert [ink.suggested_limit for ink in free.inks] == [None, pytest.approx(0.68, abs=0.03), None, None]
    assert free.curves(np.ones(4)).tolist() == [1] * 4
    assert limited.curves(np.ones(4)) == pytest.approx([1, free.inks[1].suggested_limit, 1, 1])
    assert by_hand.curves(np.ones(4)) == pytest.approx([1, 0.6, 1, 0.9])
    assert all(np.abs(tones(lab, one.curves) - 100 * TINTS).max() < 0.6 for one in (free, limited, by_hand))


def test_an_ink_that_weakens_again_ends_at_its_strongest():
    lab = press(response=lambda ink: np.where([0, 0, 0, 1], np.sin(ink * np.pi / 1.5), ink))
    result = calibrate(printed(lab))
    assert 0.6 < result.curves(np.ones(4))[3] < 0.76 and "K weakens again" in result.notes[0]
    assert np.abs(tones(lab, result.curves) - 100 * TINTS).max() < 0.5


def test_curves_end_where_the_chart_does_and_leave_a_clear_ink_alone():
    device = Device.named("Blue,Gloss")
    lab = press(device, response=lambda ink: ink * [1, 0])
    chart = printed(lab, device, ramp_patches(device) * [0.6, 1], noise=0.1)
    with pytest.raises(InputError, match="Gloss prints no colour"):
        calibrate(chart)
    result = calibrate(chart, limits={"Blue": 80}, accept_unsound=True)
    assert "Blue can end at 60% at the latest" in result.notes[-2]
    assert result.curves([[1, 1], [0, 0.3]]) == pytest.approx(np.array([[0.6, 1], [0, 0.3]]))
    assert "Gloss hardly differs" in result.notes[-1] and "Gloss" in calibration_report(result)


def test_refusals():
    chart = printed(press())
    shuffled = replace(chart, lab=np.random.default_rng(0).permutation(chart.lab))
    two = Device.named("C,M")
    for message, arguments in {
        "greys mixed from C, M, Y": (chart, "grey"),
        "no ink prints yellow": (printed(press(two), two), "grey"),
        "no tints of Y between 20% and 100%": (chart[(chart.values[:, 2] <= 0.2) | (chart.values[:, 2] == 1)],),
        "jump to and fro": (shuffled,),
        "aim F is unknown": (chart, "F"),
        "none of this printer's": (chart, printed(press(Device(("O", "V")), [4, 6]), Device(("O", "V")))),
    }.items():
        with pytest.raises(InputError, match=message):
            calibrate(*arguments)


def test_the_command_writes_curves_tables_and_a_report_and_can_do_so_again(inkcast, tmp_path):
    device = Device(("C", "M", "Y", "<b>K"))
    chart, old = printed(press(), device, grey_patches(device)), Curves.evenly([[0, 0.5, 0.9]] * 4)
    (tmp_path / "press.txt").write_text(measurements_text(chart, ".txt"))
    (tmp_path / "old.cal").write_text(cal_text(old, device))
    outputs = [word for name in ("new.cal", "new.csv", "new.txt") for word in ("-o", tmp_path / name)]
    command = ["calibrate", tmp_path / "press.txt", *outputs, "--report", tmp_path / "new.html"]
    first = inkcast(*command, "--aim", "grey").stdout
    assert "with G7's weights" in first and "give them with --current" in first
    facts = json.loads(inkcast(*command, "--aim", "B", "--current", tmp_path / "old.cal", "--json").stdout)
    assert facts["inks"]["M"]["after"]["tvi_at_50"] == pytest.approx(19, abs=0.1) and facts["inks"]["M"]["limit"] == 90
    for path in outputs[1::2]:
        assert 100 * read_curves(path, device)([0.5] * 4)[1] == pytest.approx(facts["send"]["M"][13], abs=0.01)
    page = (tmp_path / "new.html").read_text("utf-8")
    assert "TVI curve B" in page and "Grey balance" in page and "<b>K" not in page
    assert inkcast("calibrate", tmp_path / "press.txt", "-o", tmp_path / "a.icc").exit_code == 2


def test_the_manual(tmp_path):
    assert "take their place" in run_page("docs/calibration.md", tmp_path)[-1]


def test_a_second_round_from_a_spot_readers_bare_list_keeps_the_first_rounds_curves(inkcast, tmp_path):
    first = calibrate(printed(press()), "E")
    first.save(tmp_path / "first.cal")
    made = make_chart("CMYK", preset="ramps", instrument="spot", curves=tmp_path / "first.cal", page="100x330")
    made.save(tmp_path)
    as_read = press()(first.curves(made.patches.values[np.argsort(made.slots[: len(made.patches)])]))
    np.savetxt(tmp_path / "read.csv", as_read, "%.3f", ",", header="L,a,b", comments="")
    done = inkcast(
        "calibrate", tmp_path / "chart.txt", tmp_path / "read.csv", "--join", "order", "-o", tmp_path / "second.cal"
    )
    assert done.exit_code == 0, done.stderr
    assert np.abs(tones(press(), read_curves(tmp_path / "second.cal", CMYK)) - 100 * TINTS).max() < 0.2
