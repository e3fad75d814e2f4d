from dataclasses import replace
from functools import cache
from itertools import combinations, product

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inkcast
from inkcast import InputError, LinkOptions
from inkcast.colorimetry import Viewing, delta_e, srgb_to_lab
from inkcast.formats.icc import IccProfile, read_profile, working_space
from inkcast.profiling.links.exceptions import matched_black

TINTS = np.linspace(0, 1, 51)[:, None]
BLACK = TINTS * [0, 0, 0, 1]
RECIPES = np.random.default_rng(0).uniform([0.1, 0.1, 0.1, 0], 0.7, (2000, 4))


@pytest.fixture(scope="module")
def linked(built):
    """From FOGRA39 to a simulated press."""

    @cache
    def make(intent="relative", to="CMYK", **rules):
        return inkcast.link(built(), built(to), intent=intent, rules=LinkOptions(**{"grid": 13} | rules))

    return make


def misses(link, values, intent="relative"):
    """The ΔE00 of those colours that the destination's own tables can print."""
    source, target = link.solved.source, link.solved.destination.profile
    wanted = source.to_lab(values, intent)
    printable = delta_e(wanted, target.to_lab(target.from_lab(wanted, intent), intent)) < 0.3
    assert printable.mean() > 0.3
    return delta_e(wanted, target.to_lab(link(values), intent))[printable]


@pytest.mark.parametrize("intent", ["relative", "perceptual"])
def test_black_alone_stays_alone_and_tints_gain_no_ink(linked, intent):
    link = linked(intent)
    assert link(BLACK)[-1].tolist() == [0, 0, 0, 1] and (np.diff(link(BLACK)[:, 3]) >= 0).all()
    for first, second in combinations(np.eye(4), 2):
        tints = TINTS[::5, None] * first + TINTS[::5] * second
        assert not link(tints)[..., first + second == 0].any()
        assert not link(TINTS * first)[:, first == 0].any()


@pytest.mark.parametrize("intent", ["relative", "perceptual"])
def test_black_text_that_overprints_a_background_is_not_screened(linked, intent):
    backgrounds = np.random.default_rng(0).random((200, 3))
    assert linked(intent)(np.column_stack([backgrounds, np.ones(200)]))[:, 3].min() > 0.998


def test_tints_of_black_keep_their_lightness(linked, built):
    printed = built("CMYK").icc.to_lab(linked()(BLACK[:40]), "relative")
    assert printed[:, 0] == pytest.approx(built().icc.to_lab(BLACK[:40], "relative")[:, 0], abs=0.4)


@given(st.floats(5, 45), st.floats(5, 45), st.floats(0.6, 1.6))
def test_the_black_curve_rises_from_none_to_full(source, destination, gamma):
    tints = np.linspace(0, 1, 256)
    curve = matched_black(100 - (100 - source) * tints, 100 - (100 - destination) * tints**gamma).y[0]
    assert (curve[0], curve[-1]) == (0, 1) and (np.diff(curve) > 0).all()


def test_colour_is_matched_with_the_black_plate_kept(linked):
    link = linked()
    assert misses(link, RECIPES).mean() < 0.25
    roomy = (link(RECIPES)[:, :3].min(axis=1) > 0.1) & (link(RECIPES)[:, :3].max(axis=1) < 0.9)
    assert np.abs(link(RECIPES) - RECIPES)[roomy, 3].mean() < 0.005
    assert np.abs(linked(keep_plates=False)(RECIPES) - RECIPES)[roomy, 3].mean() > 0.05


def test_the_limits_hold_everywhere_and_the_plates_have_no_steps(linked):
    link = linked(ink_limit=240, black_limit=90)
    ramps = np.array([np.linspace(*ends, 64) for ends in combinations(product((0, 1), repeat=4), 2)])
    plates = link(ramps)
    assert plates.sum(axis=-1).max() < 2.401 and plates[..., 3].max() < 0.901
    assert np.abs(np.diff(plates, axis=1)).max() < 0.15
    assert "100% becomes 90%" in link.solved.promises[0]


def test_a_profiles_black_limit_does_not_screen_text(built):
    link = inkcast.link(built(), built("CMYK", black_limit=85), rules=LinkOptions(grid=9, limits={"M": 90}))
    assert link([[0, 0, 0, 1], [0.5, 0.5, 0.5, 1]])[:, 3] == pytest.approx([1, 0.85], abs=0.001)


def test_text_stays_black_where_another_makers_tables_use_no_black(built, monkeypatch):
    theirs, separate = read_profile(built("CMYK").icc.data.replace(b"inkS", b"none", 1)), IccProfile.from_lab
    monkeypatch.setattr(IccProfile, "from_lab", lambda *given, **named: separate(*given, **named) * [1, 1, 1, 0])
    assert inkcast.link(built(), theirs, rules=LinkOptions(grid=5))(BLACK[-1]) == pytest.approx([0, 0, 0, 1], abs=1e-3)


def test_a_limit_on_one_ink_leaves_a_refined_links_other_limits():
    assert LinkOptions(limits={"C": 90}).within({"limits": {"C": 80, "Y": 0}}).limits == {"C": 90, "Y": 0}


def test_each_exception_can_be_switched_off(linked):
    green = TINTS * [1, 0, 1, 0]
    no_black, no_tints = linked(pure_black=False), linked(pure_tints=False)
    assert no_black(BLACK)[:, :3].any() and not no_black(green)[:, [1, 3]].any()
    assert no_tints(green)[:, [1, 3]].any() and not no_tints(BLACK)[:, :3].any()


def test_solids_can_be_kept_solid(linked):
    solids = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 1, 1, 0]])
    assert np.array_equal(linked(keep_solids=True)(solids), solids) and not np.allclose(linked()(solids), solids)


def test_a_proof_has_no_exceptions_and_prints_the_paper(linked, built):
    link, plain = linked("absolute"), np.array([[0, 0, 0, 0], [0, 0, 0, 0.5]])
    assert link(plain)[:, :3].any(axis=1).all() and not link.solved.promises
    assert delta_e(built("CMYK").icc.to_lab(link(plain)), built().icc.to_lab(plain)).max() < 0.6
    assert misses(link, RECIPES, "absolute").mean() < 0.25


def test_saving_ink_trades_colours_for_black_and_says_how_much(linked):
    none, half, most = (linked(save_ink=share) if share else linked() for share in (0, 50, 100))
    totals = [link(RECIPES).sum() for link in (none, half, most)]
    assert totals[2] < 0.8 * totals[0] and totals[1] == pytest.approx(np.mean(totals[::2]), rel=0.05)
    assert misses(most, RECIPES).mean() < 0.3 and not most(TINTS * [0, 1, 1, 0])[:, [0, 3]].any()
    photographs = most.trial.source_ink
    assert most.to_dict()["ink_saved"] == pytest.approx(1 - most(photographs).sum() / none(photographs).sum(), abs=0.01)


def test_the_perceptual_intent_keeps_the_gradation_that_the_relative_one_clips(built):
    weak, ramp = built(), np.linspace(0.7, 1, 7)[:, None] * [0, 1, 0, 0]
    rules = LinkOptions(limits={"M": 80}, grid=17)
    relative, perceptual = (inkcast.link(built(), weak, intent=one, rules=rules) for one in ("relative", "perceptual"))
    assert np.ptp(relative(ramp)[3:, 1]) < 0.002 and (np.diff(perceptual(ramp)[:, 1]) > 0.005).all()
    assert perceptual([0, 0.2, 0, 0]) == pytest.approx([0, 0.2, 0, 0], abs=0.005)


def test_a_link_to_the_same_profile_changes_only_what_passes_the_limit(built):
    link = inkcast.link(built(), built(), rules=LinkOptions(ink_limit=300, grid=9))
    assert link(RECIPES * 0.8) == pytest.approx(RECIPES * 0.8, abs=0.002)
    assert link(np.ones(4)).sum() < 3.001


@pytest.mark.parametrize("intent", ["perceptual", "relative"])
def test_from_rgb_it_follows_the_profile_within_a_lower_limit(built, intent):
    press, rgb = built().icc, np.random.default_rng(0).random((2000, 3))
    link = inkcast.link("sRGB", press, intent=intent, rules=LinkOptions(ink_limit=250, grid=25))
    own = press.to_lab(press.from_lab(srgb_to_lab(rgb), intent))
    assert delta_e(press.to_lab(link(rgb)), own).mean() < 0.35
    assert not link(np.ones(3)).any() and link(rgb * 0.3).sum(axis=1).max() < 2.501


def test_to_an_rgb_driver_and_from_one_ink(linked, built):
    proof = linked(to="RGB")
    assert misses(proof, RECIPES).mean() < 0.25 and proof(np.zeros(4)).tolist() == [1, 1, 1]
    grey = inkcast.link(built("K"), built())
    assert not grey(TINTS)[:, :3].any() and grey(TINTS)[[0, -1], 3].tolist() == [0, 1]


def test_a_working_spaces_grey_is_no_plate_of_black(built):
    link = inkcast.link(read_profile(imagecodecs.cms_profile("gray", gamma=2.2, whitepoint=(0.3457, 0.3585))), built())
    assert link([1.0])[:3].min() > 0.2 and not link([0.0]).any()
    assert working_space("adobe rgb") is working_space("AdobeRGB")


def test_an_ink_can_pass_through(linked):
    assert linked(unchanged=("yellow",))(RECIPES)[:, 2] == pytest.approx(RECIPES[:, 2], abs=1e-3)


@pytest.mark.parametrize(
    ("rules", "message"),
    [({"unchanged": ("Gloss",)}, "They share C, M, Y, K"), ({"grid": 99}, "3 to 37"), ({"save_ink": 150}, "0 to 100")],
)
def test_bad_rules_are_refused(linked, rules, message):
    with pytest.raises(InputError, match=message):
        linked(**rules)


def test_paper_white_is_white_ink_on_a_dark_glaze(built, dark_glaze):
    link = inkcast.link(built(), dark_glaze, rules=LinkOptions(grid=5))
    lightness = dark_glaze.icc.to_lab(link(TINTS * [1, 0, 0, 0]), "relative")[:, 0]
    assert lightness[0] > 97 and np.diff(lightness).max() < 0.1
    assert any("no plates are kept" in notice for notice in link.notices)


def test_a_link_between_two_lights_says_so(built):
    daylight = replace(built().icc, viewing=Viewing("D65", 10))
    notices = inkcast.link(daylight, built(), rules=LinkOptions(grid=3)).notices
    assert any("D65/10° and the destination's for D50/2°" in notice for notice in notices)
