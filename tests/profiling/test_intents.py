"""What a profile's intents do with pictures."""

import colorsys
from importlib import import_module
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from inkcast import profile
from inkcast.colorimetry import D50, adobe_rgb_to_lab, delta_e, lab_to_xyz, move_black, prophoto_to_lab, srgb_to_lab
from inkcast.device import RGB
from inkcast.lookup import lattice
from inkcast.measurements import Measurements
from inkcast.printer import Printer, inking_for
from inkcast.profiling.black_point import GreyAxis
from inkcast.separation import InkOptions, NumericalInverse

CUBE = lattice([np.linspace(0, 1, 13)] * 3).reshape(-1, 3)
GREYS = srgb_to_lab(np.linspace([0, 0, 0], [1, 1, 1], 256))
FULL_HUES = np.array([colorsys.hsv_to_rgb(step / 90, 1, 1) for step in range(90)])
SPACES = srgb_to_lab, adobe_rgb_to_lab, prophoto_to_lab

both_printers = pytest.mark.parametrize("inks", ["FOGRA39", "RGB"])


def printed(icc, lab, intent="perceptual"):
    return icc.to_lab(icc.from_lab(lab, intent), "relative")


def compensated(icc, lab):
    return printed(icc, move_black(lab, 0, printed(icc, GREYS[0])[0]), "relative")


def chroma(lab):
    return np.hypot(lab[..., 1], lab[..., 2])


def hue(lab):
    colour = pytest.importorskip("colour")
    xyz = colour.adaptation.chromatic_adaptation_VonKries(lab_to_xyz(lab), D50, [0.9505, 1, 1.089], "Bradford")
    return np.degrees(np.arctan2(*colour.XYZ_to_Oklab(xyz).T[:0:-1])) % 360


@both_printers
def test_the_intents_differ_and_saturation_is_the_most_vivid(built, inks):
    prints = [printed(built(inks).icc, srgb_to_lab(CUBE), name) for name in ("perceptual", "relative", "saturation")]
    assert min(delta_e(a, b).mean() for a, b in combinations(prints, 2)) > 0.8
    perceptual, relative, saturation = (chroma(lab).mean() for lab in prints)
    assert 0.95 * relative < perceptual < saturation - 2


@both_printers
@pytest.mark.parametrize("render", [printed, compensated])
def test_a_darker_colour_never_prints_lighter(built, inks, render):
    ramps = np.concatenate([np.linspace(1, FULL_HUES, 50), np.linspace(FULL_HUES, 0, 50)])
    for space in SPACES:
        lightness = render(built(inks).icc, space(ramps))[..., 0]
        regained = (lightness - np.minimum.accumulate(lightness)).max(axis=0)
        assert np.sort(regained)[-9:].mean() < 0.7


@both_printers
def test_a_more_saturated_colour_never_prints_duller(built, inks):
    icc = built(inks).icc
    srgb, adobe, prophoto = (chroma(printed(icc, space(FULL_HUES[0]))) for space in SPACES)
    assert adobe > 0.95 * srgb and prophoto > srgb  # Adobe RGB's red is sRGB's, but lighter
    lightness, angle, asked = np.meshgrid(
        np.arange(15, 95, 10), np.radians(np.arange(0, 360, 10)), np.arange(0, 127, 4)
    )
    got = chroma(printed(icc, np.stack([lightness, asked * np.cos(angle), asked * np.sin(angle)], axis=-1)))
    assert np.percentile((np.maximum.accumulate(got, axis=-1) - got).max(axis=-1), 95) < 1


@both_printers
def test_blues_stay_blue_even_where_they_are_not_real(built, inks):
    icc, blues = built(inks).icc, srgb_to_lab(np.linspace([0.7, 0.7, 1], [0, 0, 1], 20))
    assert hue(printed(icc, blues)) == pytest.approx(hue(blues), abs=3)
    unreal = prophoto_to_lab(np.linspace([0.3, 0.3, 1], [0, 0, 1], 10))
    for intent in "perceptual", "relative":
        lab = printed(icc, unreal, intent)
        assert hue(lab) == pytest.approx(hue(blues[-1:])[0], abs=18)
        assert chroma(lab).min() > 25


@both_printers
def test_printable_highlights_keep_their_lightness(built, inks):
    icc, pale = built(inks).icc, srgb_to_lab(0.7 + 0.3 * CUBE)
    pale = pale[(pale[:, 0] > 88) & (delta_e(pale, printed(icc, pale, "relative")) < 0.3)]
    assert len(pale) > 100
    assert np.percentile(pale[:, 0] - printed(icc, pale)[:, 0], 95) < 0.6


@both_printers
def test_greys_are_neutral_and_shadows_stay_apart(built, inks):
    icc = built(inks).icc
    greys = printed(icc, GREYS)
    assert chroma(greys[greys[:, 0] > greys[0, 0] + 15]).max() < 0.4
    assert np.ptp(greys[:17, 0]) > np.ptp(compensated(icc, GREYS[:17])[:, 0])


@both_printers
def test_black_is_the_deepest_near_neutral_of_any_recipe(built, inks):
    result = built(inks)
    icc, device = result.icc, result.printer.device
    recipes = result.inking.within(np.random.default_rng(0).uniform(0, 1.6, (100_000, len(device))))
    lab = icc.to_lab(device.ink(recipes), "relative")
    darkest = lab[chroma(lab) < 4, 0].min()
    assert printed(icc, GREYS[0])[0] < darkest + 0.3
    assert compensated(icc, GREYS[0])[0] < darkest + 0.5


def test_a_press_keeps_the_cast_of_its_black_out_of_the_shadows(built):
    cast = chroma(printed(built().icc, GREYS))
    assert cast[0] < 3.6 and cast[16:].max() < 0.7


def test_a_press_keeps_its_midtone_contrast_and_its_lilacs_light(built):
    icc, lilacs = built().icc, srgb_to_lab(np.array([[0.5, 0.5, 1], [0.75, 0.5, 1], [1, 0.5, 1]]))
    assert np.ptp(printed(icc, np.array([[40.0, 0, 0], [70, 0, 0]]))[:, 0]) == pytest.approx(30, abs=0.6)
    assert (lilacs - printed(icc, lilacs))[:, 0].mean() < 5.5


@both_printers
def test_grass_keeps_its_hue_and_its_light_and_shade(built, inks):
    grass = srgb_to_lab(np.linspace([0.15, 0.3, 0], [0.45, 0.75, 0], 12))
    lab = printed(built(inks).icc, grass)
    assert hue(lab) == pytest.approx(hue(grass), abs=4)
    assert np.ptp(lab[:, 0]) > 0.8 * np.ptp(grass[:, 0])


def test_a_screens_magenta_leans_to_the_ink(built):
    cyan, magenta, *_ = built().icc.from_lab(srgb_to_lab(np.array([1.0, 0, 1])), "perceptual")
    assert cyan < 0.4 and magenta > 0.8


def test_greys_near_the_surface_of_the_gamut_are_found_to_be_neutral(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    tiles = Printer(import_module("tile_printer").tile_printer())
    greys = GreyAxis.of(NumericalInverse.of(tiles.model, inking_for(tiles, InkOptions(ink_limit=250))))
    assert greys.neutral < greys.black + 15


def test_a_driver_is_sent_its_own_black(built):
    for intent in "perceptual", "relative", "saturation":
        assert built("RGB").icc.from_lab(GREYS[0], intent) == pytest.approx(0, abs=0.002)


def test_yellows_and_creams_print_clean(built):
    yellows = [space(np.array([1.0, 1, 0])) for space in SPACES]
    cyan, magenta, yellow, black = built().icc.from_lab(np.array(yellows), "perceptual").T
    assert yellow.min() > 0.85 and (cyan + magenta + black).max() < 0.08
    creams = built().icc.to_lab(np.linspace([0, 0, 0.1, 0], [0, 0, 0.5, 0], 9), "relative")
    assert np.delete(built().icc.from_lab(creams, "perceptual"), 2, axis=1).sum(axis=1).max() < 0.035


def test_a_dye_sublimation_yellow_has_no_cyan(shared):
    icc = profile(shared / "bench" / "dyesub" / "small.ti3").icc
    red, green, _ = icc.from_lab(srgb_to_lab(np.array([1.0, 1, 0])), "perceptual")
    assert min(red, green) > 0.9


def test_one_coloured_ink_uses_its_whole_ramp(built):
    ink = built("Y").icc.from_lab(GREYS, "perceptual")[:, 0]
    assert (ink[0], ink[-1]) == pytest.approx((1, 0), abs=0.001)
    assert np.diff(ink).max() <= 0


def test_a_toned_black_and_white_mode_that_turns_lighter_at_its_end_keeps_every_tone():
    levels = np.linspace(0, 1, 41)
    tones = np.abs(levels - 0.075) / 0.925
    lab = np.column_stack([4 + 91 * tones, 4 * np.sin(np.pi * tones), 10 * np.sin(np.pi * tones)])
    result = profile(Measurements.of(RGB, levels[:, None].repeat(3, axis=1), lab=lab))
    colours = np.vstack([GREYS[24:], srgb_to_lab(FULL_HUES)])
    assert printed(result.icc, colours, "relative")[:, 0] == pytest.approx(colours[:, 0], abs=0.1)
    greys = printed(result.icc, GREYS)[:, 0]
    assert greys[0] < 6 and 0 < np.diff(greys).min() < np.diff(greys).max() < 0.6
    assert result.diagnostics.table_error < 0.05


def test_two_inks_that_make_no_grey_print_a_duotone(built):
    icc = built("C,M").icc
    assert icc.from_lab(GREYS[0], "perceptual") == pytest.approx([1, 1], abs=0.02)
    steps = np.diff(printed(icc, GREYS)[:, 0])
    assert steps.min() > 0 and steps.max() < 0.5


def test_a_clipped_blue_is_as_deep_as_the_perceptual_one(built):
    icc, blue = built().icc, srgb_to_lab(np.array([0, 0, 1.0]))
    assert compensated(icc, blue)[0] < printed(icc, blue)[0] + 1
