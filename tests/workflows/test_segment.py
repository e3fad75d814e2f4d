import csv
import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.ndimage import distance_transform_edt, gaussian_filter
from scipy.special import softmax

from inkcast import UnresolvedError, microscopy
from inkcast.colorimetry.spaces import srgb_decode, srgb_encode
from inkcast.errors import InputError
from inkcast.formats.images.reading import Picture
from inkcast.microscopy.classifier import Classifier
from inkcast.microscopy.inks import Inks
from inkcast.microscopy.methods import METHODS
from inkcast.microscopy.simulation import Press
from inkcast.studies import open_micrograph, segment_by
from inkcast.workflows.segment import segment

SCREEN = Press(pitch=22)
LARGE = (160, 200)
GLAZE = Press(pitch=12, screened=False, tint=0.3, gloss=0.04, defocus=2.5, grain=0.04, photons=1200)


@cache
def printed(press=SCREEN, shape=(110, 154), **levels):
    return press.print(levels, shape)


def relit(pixels, change):
    return np.round(255 * srgb_encode(np.clip(change(srgb_decode(pixels / 255)), 0, 1))).astype(np.uint8)


def right(found, truth):
    return (found.labels == truth).mean()


@pytest.mark.parametrize(
    ("press", "levels", "least"),
    [
        (SCREEN, {"K": 0.4}, 0.96),
        (SCREEN, {"M": 0.03}, 0.99),
        (SCREEN, {"Y": 0.75, "C": 0.2}, 0.94),
        (SCREEN, {"M": 0.3, "Y": 1}, 0.96),
        (SCREEN, {"C": 0.4, "M": 0.3, "Y": 0.5}, 0.91),
        (SCREEN, {"C": 0.3, "M": 0.3, "Y": 0.3, "K": 0.15}, 0.78),
        (GLAZE, {"blue": 0.3, "brown": 0.4}, 0.93),
        (GLAZE, {"blue": 0.3, "pink": 0.3, "beige": 0.4}, 0.88),
    ],
)
def test_the_default_follows_the_dots_within_its_stated_uncertainty(press, levels, least):
    patch = printed(press, **levels)
    found = segment(patch.pixels, list(levels))
    error = np.abs(found.areas - np.bincount(patch.labels.ravel(), minlength=len(found.areas)) / patch.labels.size)
    assert right(found, patch.labels) > least
    assert error.sum() / 2 < 0.05
    assert (error <= 2 * np.array(list(found.uncertainty.values())) + 0.002).all()


@pytest.mark.parametrize("space", ["rgb", "opponent"])
def test_every_method_names_its_clusters_and_the_default_beats_it(space):
    patch = printed(Press(pitch=40, scatter=1, shading=0.05), C=0.35, M=0.45)
    default, *others = segment_by(list(METHODS), open_micrograph(patch.pixels), Inks.named("C,M"), space)
    assert all(0.6 < right(found, patch.labels) < right(default, patch.labels) for found in others)
    assert len({found.labels.tobytes() for found in others}) == len(others)
    accuracy = {found.method: right(found, patch.labels) for found in others}
    assert accuracy["em-gs4"] > accuracy["em"] - 0.02  # the paper has 73.7% and 73.6%


def test_a_mixtures_areas_are_its_weights():
    found = segment(printed(GLAZE, blue=0.3, brown=0.4).pixels, "blue,brown", "em")
    posteriors = softmax(found.segmenter.scores(found.micrograph.sample).astype(float), axis=0)
    counted = np.bincount(found.labels.ravel()) / found.labels.size
    assert np.abs(found.areas - posteriors.mean(axis=(1, 2, 3))).max() < 1e-4 < np.abs(found.areas - counted).max() / 10


def test_the_papers_methods_owe_nothing_to_the_default(monkeypatch):
    patch = printed(C=0.3, M=0.4)
    usual = segment(patch.pixels, "C,M", "mfa")
    monkeypatch.setattr(
        microscopy,
        "learn_scene",
        lambda *given: replace(usual.scene, misfit=9.0, classifier=Classifier(-usual.scene.classifier.weights)),
    )
    assert np.array_equal(segment(patch.pixels, "C,M", "mfa").labels, usual.labels)
    with pytest.raises(UnresolvedError):
        segment(patch.pixels, "C,M")


@pytest.mark.parametrize("times", [0.6, 5])
def test_a_pale_ink_is_found_at_any_scale(times):
    patch = printed(Press(pitch=30, film=0.3, mottle=0.15, grain=0.05), LARGE, C=0.3, Y=0.15)
    pixels = np.asarray(Image.fromarray(patch.pixels).resize((round(200 * times), round(160 * times)), Image.LANCZOS))
    assert segment(pixels, "C,Y").ink_coverage["Y"] == pytest.approx((patch.labels >> 1).mean(), abs=0.03)


def test_an_eyepieces_surround_and_colour_fringes_are_no_inks():
    patch = printed(Press(pitch=26, eyepiece=0.48, fringe=4, cast=0.2, mottle=0.2), (200, 220), K=0.15)
    found = segment(patch.pixels, "K,Y")
    assert found.ink_coverage["K"] == pytest.approx(patch.labels[found.micrograph.visible].mean(), abs=0.025)
    assert found.ink_coverage["Y"] < 0.01
    assert found.to_dict()["field"]["x"] == pytest.approx(110, abs=2)


def test_rival_palettes_widen_the_uncertainty():
    found = segment(printed(C=0.3, M=0.4).pixels, "C,M")
    shares = found.scene.palette.shares
    palette = replace(
        found.scene.palette, rivals=np.array([shares, np.add(shares, [0.2, -0.2, 0, 0])]), chances=np.full(2, 0.5)
    )
    torn = replace(found, scene=replace(found.scene, palette=palette))
    assert torn.ink_uncertainty["C"] == pytest.approx(np.hypot(found.ink_uncertainty["C"], 0.2 / np.sqrt(2)), abs=0.005)
    assert "Other colours for C fit" in " ".join(torn.notes)


def test_a_circle_a_mask_and_points_are_in_the_whole_images_pixels():
    patch = printed(SCREEN, LARGE, Y=0.3, blue=0.3)
    cores = (distance_transform_edt(patch.labels == label)[60:100, 80:120] for label in (1, 2))
    one, two = (np.add(np.unravel_index(core.argmax(), core.shape)[::-1], (80, 60)) for core in cores)
    mask = np.indices((160, 200))[0] < 130
    found = segment(
        patch.pixels,
        "one,two",
        crop=(20, 10, 170, 140),
        circle=(100, 80, 68),
        mask=mask,
        points={"one": one, "two": [two]},
    )
    inside = (np.hypot(*(np.indices((160, 200)) - np.reshape([79.5, 99.5], (2, 1, 1)))) < 68) & mask
    assert np.array_equal(found.micrograph.visible, inside[10:150, 20:190])
    assert (found.labels[found.micrograph.visible] == patch.labels[inside]).mean() > 0.93
    assert found.field == (100, 80, 68)


def test_absent_inks_are_not_invented():
    patch = printed(C=0.4)
    found = segment(patch.pixels, "CMYK")
    assert right(found, patch.labels) > 0.96
    assert {"No M was found", "No Y was found", "No K was found"} <= {note.split(".")[0] for note in found.notes}


def test_an_ink_that_was_not_named_is_given_as_the_cause():
    with pytest.raises(UnresolvedError, match=r"Something magenta covers 4\d% of the image, which C cannot"):
        segment(printed(C=0.3, M=0.4).pixels[:80, :100], "C")
    assert "M lies only on C" in segment(printed(C=0.3, K=0.1).pixels[:80, :100], "C,M").notes[-1]


def test_an_ink_under_black_is_estimated_and_said_to_be():
    patch = printed(C=0.5, K=0.3)
    found = segment(patch.pixels, "C,K")
    assert found.look_alikes == [["K", "C+K"]]
    assert found.ink_coverage["C"] == pytest.approx((patch.labels & 1).mean(), abs=0.04)


def test_inks_are_named_by_colour_photograph_or_darkness():
    patch = printed(Y=0.3, blue=0.3)
    solids = {"one": printed(shape=(48, 48), Y=1).pixels, "two": printed(shape=(48, 48), blue=1).pixels}
    assert right(segment(patch.pixels, "one=#f0e040,two=#5080c0"), patch.labels) > 0.94
    assert right(segment(patch.pixels, "one,two", solids=solids), patch.labels) > 0.94
    unaided = segment(patch.pixels, "one,two")
    assert right(unaided, np.array([0, 2, 1, 3])[patch.labels]) > 0.94
    assert "darkest to lightest" in unaided.notes[0]


def test_a_photograph_of_the_substrate_tells_its_tint_from_a_solid():
    patch, bare = printed(C=0.3, Y=0.04), printed(shape=(48, 48), C=0)
    image, paper = (relit(each.pixels, lambda light: light * [1.1, 0.7, 0.25]) for each in (patch, bare))
    assert right(segment(image, "C,Y", solids={"paper": paper}), patch.labels) > 0.94


@pytest.mark.parametrize(("press", "levels"), [(SCREEN, {"M": 0.5, "Y": 0.08}), (GLAZE, {"blue": 0.3, "beige": 0.05})])
def test_a_tinted_substrate_is_no_solid_of_an_ink_that_has_dots_on_it(press, levels):
    patch = printed(press, **levels)
    assert (
        right(segment(relit(patch.pixels, lambda light: light * [1.1, 0.8, 0.25]), list(levels)), patch.labels) > 0.93
    )


@pytest.mark.parametrize("fault", ["JPEG", "burnt out"])
def test_the_cameras_faults_do_not_move_the_coverages(tmp_path, fault):
    patch = printed(Press(pitch=22, defocus=1, spread=0), C=0.2, Y=0.6)
    Image.fromarray(patch.pixels).save(tmp_path / "a.jpg", quality=75)
    spoilt = tmp_path / "a.jpg" if fault == "JPEG" else relit(patch.pixels, lambda light: 2.2 * light)
    assert np.abs(segment(spoilt, "CY").areas - segment(patch.pixels, "CY").areas).sum() / 2 < 0.014


def test_process_letters_may_run_together():
    assert (Inks.named("km").names, Inks.named("LC").names) == (("K", "M"), ("LC",))


def test_a_photograph_of_the_substrate_tells_a_solid_from_its_tint():
    patch, bare = printed(GLAZE, blue=0.3, beige=1), printed(GLAZE, shape=(48, 48), blue=0)
    assert right(segment(patch.pixels, "blue,beige", solids={"paper": bare.pixels}), patch.labels) > 0.93


def test_white_ink_on_a_dark_substrate():
    patch = printed(K=0.3)
    assert right(segment(relit(patch.pixels, lambda light: 0.8 - light), "white"), patch.labels) > 0.95


@pytest.mark.parametrize(
    "change",
    [
        lambda light: light * [1.1, 0.8, 0.4],
        lambda light: light * 0.1,
        lambda light: light * np.linspace(0.3, 1, light.shape[1])[:, None],
        lambda light: np.where(np.arange(len(light))[:, None, None] // 4 == 20, 0.003, light),
    ],
    ids=["warm lamp", "underexposed", "lit from one side", "a hair"],
)
def test_poor_photographs(change):
    patch = printed(C=0.2, M=0.7)
    found = segment(relit(patch.pixels, change), "C,M")
    assert np.delete(found.labels == patch.labels, np.s_[80:84], axis=0).mean() > 0.92  # except under the hair


@pytest.mark.parametrize("levels", [{"K": 0.92}, {"Y": 0.02}])
def test_the_ends_of_the_tone_scale_are_measured(levels):
    patch = printed(Press(pitch=34, grain=0.05), **levels)
    found = segment(patch.pixels, list(levels))
    assert found.areas[1] == pytest.approx(patch.labels.mean(), abs=0.01)
    assert found.notes == []


def test_linear_images():
    patch = printed(C=0.2, M=0.7)
    linear = np.round(65535 * srgb_decode(patch.pixels / 255)).astype(np.uint16)
    assert right(segment(linear, "C,M", linear=True), segment(patch.pixels, "C,M").labels) > 0.995


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_a_sensors_raw_counts_are_linear_light_and_so_are_its_solids(bits):
    pixels = printed(C=0.2, M=0.7).pixels
    raw = np.round((2**bits - 1) * srgb_decode(pixels / 255)).astype(np.uint16)
    found = open_micrograph(raw)
    assert np.abs(found.pixels / 257 - pixels).mean() < 0.5
    assert f"{bits} of 16 bits" in found.notes[0]
    dark = open_micrograph(raw // 5, like=found)
    assert dark.typical_colour() == pytest.approx(found.typical_colour() / 5, abs=0.003)


def test_a_white_bar_drawn_on_raw_counts_does_not_hide_their_range():
    raw = np.round(4095 * srgb_decode(printed(C=0.2, M=0.7).pixels / 255)).astype(np.uint16)
    raw[10:14, 10:50] = 65535
    assert open_micrograph(raw).white == 4095
    raw[printed(C=0.2, M=0.7).labels == 0] = 65535  # too much to be a mark: this is burnt-out paper
    assert open_micrograph(raw).white is None


def test_sixteen_bits_without_a_profile_may_be_linear():
    pixels = printed(C=0.2, M=0.7).pixels
    assert "`linear`" in open_micrograph(pixels * np.uint16(257)).notes[0]
    assert not open_micrograph(pixels).notes


def test_magnification_changes_nothing_but_the_dots_size():
    patch = printed(SCREEN, LARGE, C=0.2, M=0.3)
    small = segment(patch.pixels, "C,M")
    large = segment(np.asarray(Image.fromarray(patch.pixels).resize((1003, 801), Image.BICUBIC)), "C,M")
    assert large.micrograph.step > 3
    assert large.areas == pytest.approx(small.areas, abs=0.01)
    assert large.dots["C"].diameter == pytest.approx(5 * small.dots["C"].diameter, rel=0.05)


def test_dots_are_counted_and_sized():
    dots = segment(printed(SCREEN, LARGE, C=0.2, M=0.9).pixels, "C,M").dots
    assert dots["C"].count == pytest.approx(171 * 211 / 22**2, rel=0.1)  # cells that reach into the image
    assert dots["C"].diameter == pytest.approx(2 * (22 * np.sqrt(0.2 / np.pi) + SCREEN.spread), rel=0.05)
    assert (dots["C"].merged, dots["M"].merged) == (False, True)


@pytest.mark.parametrize("transparent", [True, False])
def test_a_transparent_or_black_surround_is_not_counted(transparent):
    patch = printed(SCREEN, LARGE, C=0.2, M=0.7)
    inside = np.hypot(*(np.indices((160, 200)) - np.reshape([80, 100], (2, 1, 1)))) < 95
    alpha = np.uint8(255) * inside if transparent else None
    found = segment(Picture(np.where(inside[..., None], patch.pixels, np.uint8(255 * transparent)), alpha), "C,M")
    assert found.areas == pytest.approx(np.bincount(patch.labels[inside]) / inside.sum(), abs=0.025)
    assert not found.labels[~inside].any()
    assert "not counted" in found.notes[-1]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda pixels: gaussian_filter(pixels, (7, 7, 0)),
        lambda pixels: gaussian_filter(pixels, (20, 20, 0)),
        lambda pixels: np.asarray(Image.fromarray(np.tile(pixels, (3, 3, 1))).reduce(7)),
        lambda pixels: np.random.default_rng(0).integers(0, 256, pixels.shape, np.uint8),
        lambda pixels: np.broadcast_to(np.linspace([255] * 3, [0, 150, 230], 154), pixels.shape).astype(np.uint8),
        lambda pixels: printed(C=1).pixels,
        lambda pixels: printed(C=0).pixels,
    ],
    ids=["blurred", "very blurred", "too small", "noise", "ramp", "solid", "bare"],
)
def test_an_image_without_resolved_dots_gets_no_numbers(spoil):
    with pytest.raises(InputError, match=r"not resolved|No dots"):
        segment(spoil(printed(C=0.3, M=0.4).pixels)[:80, :100], "C,M")


def test_a_display_is_refused():
    y, x = np.indices((120, 144))
    pixels = np.uint8(230) * ((x // 12 % 3)[..., None] == np.arange(3)) * ((x % 12 < 10) & (y % 36 < 30))[..., None]
    with pytest.raises(UnresolvedError, match="not a print"):
        segment(gaussian_filter(pixels, (1, 1, 0)), "C,M")


def test_a_refusal_leaves_its_pictures_and_can_be_overridden(inkcast, tmp_path):
    Image.fromarray(gaussian_filter(printed(C=0.3, M=0.4).pixels, (7, 7, 0))).save(image := tmp_path / "a.png")
    overlay, labels, report = (tmp_path / name for name in ("overlay.png", "labels.png", "a.html"))
    command = ["segment", image, "--inks", "C,M", "--overlay", overlay, "--labels", labels, "--report", report]
    refused = inkcast(*command)
    assert (refused.exit_code, "--force" in refused.stderr, overlay.exists(), labels.exists()) == (2, True, True, False)
    assert "not resolved" in report.read_text() and "Standard deviation" not in report.read_text()
    assert "guesses" in json.loads(inkcast(*command, "--force", "--json").stdout)["notes"][0]
    assert labels.exists() and "Standard deviation" in report.read_text()


def test_the_command_measures_dots_and_screens_in_micrometres(inkcast, tmp_path):
    Image.fromarray(printed(C=0.2).pixels).save(image := tmp_path / "a.png")
    (table := tmp_path / "dots.csv").write_text("SAMPLE_ID,INK,METHOD\n")  # from an earlier run
    dots = json.loads(inkcast("segment", image, "--inks", "C", "--pixel-size", 7.7, "--dots", table, "--json").stdout)[
        "dots"
    ]["C"]
    rows = list(csv.DictReader(table.read_text().splitlines()))
    diameter = 7.7 * 2 * (22 * np.sqrt(0.2 / np.pi) + SCREEN.spread)
    assert (dots["screen_ruling_lpi"], dots["screen_angle"]) == pytest.approx((150, 72), abs=0.7)
    assert len(rows) == dots["count"]
    assert np.median([float(row["DIAMETER_UM"]) for row in rows if row["WHOLE"] == "yes"]) == pytest.approx(
        diameter, rel=0.06
    )
    assert dots["diameter_um"] == pytest.approx(diameter, rel=0.06)


def test_the_command_writes_labels_that_match_its_figures(inkcast, tmp_path):
    patch, labels, overlay = printed(SCREEN, LARGE, C=0.3, M=0.4), tmp_path / "labels.png", tmp_path / "overlay.png"
    # The name is misleading on purpose, and the file is 16-bit and lies on its side.
    turned = np.rot90(patch.pixels).astype(np.uint16) * 257
    tifffile.imwrite(tmp_path / "C90M90.tif", turned, extratags=[(274, "H", 1, 6)])
    options = ["--inks", "M,C", "--crop", "10,20,150,120", "--labels", labels, "--overlay", overlay, "--json"]
    coverage = json.loads(inkcast("segment", tmp_path / "C90M90.tif", *options).stdout)["coverage"]
    with Image.open(labels) as image, Image.open(overlay) as outlined:
        assert (image.mode, outlined.size, labels.read_bytes()[24]) == ("P", (150, 120), 8)
        written = np.asarray(image)
    assert list(coverage) == ["paper", "M", "C", "M+C"]
    assert list(coverage.values()) == pytest.approx(np.bincount(written.ravel()) / written.size)
    assert (np.array([0, 2, 1, 3])[written] == patch.labels[20:140, 10:160]).mean() > 0.93


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--inks", "C,M,Y,K,O"], "5 inks"),
        (["--inks", "C,C"], "distinct"),
        (["--inks", "paper"], "name primaries"),
        (["--inks", "C=teal"], "not understood"),
        (["--inks", "C", "--method", "magic"], "em-icm"),
        (["--inks", "C", "--space", "lab"], "opponent"),
        (["--inks", "C", "--crop", "1,2"], "left,top"),
        (["--inks", "C", "--crop", "100,0,200,50"], "200 × 160"),
        (["--inks", "C", "--crop", "0,0,8,8"], "Too little"),
        (["--inks", "C", "--solid", "M=a.png"], "not one of the inks"),
        (["--inks", "C", "--labels", "a.png"], "also an input"),
        (["--inks", "C", "--circle", "1,2"], "x,y,radius"),
        (["--inks", "C", "--circle", "900,900,50"], "Too little"),
        (["--inks", "C", "--circle", "90,90,0"], "radius"),
        (["--inks", "C", "--point", "12,30"], "INK=X,Y"),
        (["--inks", "C", "--point", "M=12,30"], "not one of the inks"),
        (["--inks", "C", "--point", "C=12,300"], "not in the part"),
        (["--inks", "C", "--mask", "small.png"], "200 × 160"),
        (["--inks", "C", "--pixel-size", "nan"], "--pixel-size"),
    ],
)
def test_bad_input(inkcast, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(printed(SCREEN, LARGE, C=0.4).pixels).save("a.png")
    Image.new("L", (50, 50), 255).save("small.png")
    result = inkcast("segment", "a.png", *options)
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "inks", "ranges"),
    [  # Model-labelled from the pictures: no real image has a known coverage.
        ("eyepiece_card_k", "K", {"K": (0.16, 0.23)}),
        ("magazine_large_dots", "CMY", {"C": (0.3, 0.4), "M": (0.07, 0.13), "Y": (0.08, 0.16)}),
        ("card_mk_on_yellow", "M,Y,K", {"M": (0.05, 0.14), "Y": (0.75, 1), "K": (0.13, 0.22)}),
        ("offset_magenta_on_paper", "M", {"M": (0.43, 0.52)}),
        ("laser_composite", "CMY", {"C": (0.2, 0.32)}),
    ],
)
def test_real_photographs(shared, name, inks, ranges):
    found = segment(next((shared / "micrographs").glob(f"{name}.*")), inks).ink_coverage
    assert all(low <= found[ink] <= high for ink, (low, high) in ranges.items()), found


@pytest.mark.parametrize(
    ("name", "crop", "cause"),
    [
        ("carton_rosette_blurred.png", (100, 200, 400, 200), "blur"),
        ("unresolved_comic.png", (0, 0, 100, 70), "a pixel or two"),
        ("not_a_print_lcd.jpg", (0, 0, 200, 160), "not a print"),
    ],
)
def test_real_pictures_without_dots_are_refused(shared, name, crop, cause):
    with pytest.raises(InputError, match=cause):
        segment(shared / "micrographs" / name, "CMY", crop=crop)


@pytest.mark.parametrize(("surface", "least", "most"), [("paper", 0.96, 0.015), ("tile", 0.93, 0.025)])
def test_an_independent_simulator(independent, surface, least, most):
    found = segment(independent / surface / "C30M30Y30.png", "CMY")
    truth = np.asarray(Image.open(independent / surface / "truth" / "C30M30Y30.png"))
    assert right(found, truth) > least
    assert np.abs(found.areas - np.bincount(truth.ravel()) / truth.size).sum() / 2 < most


@pytest.fixture(scope="module")
def independent(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("independent")
    subprocess.run([sys.executable, shared / "judge/micrographs.py", folder, "--size", "240", "200"], check=True)
    return folder
