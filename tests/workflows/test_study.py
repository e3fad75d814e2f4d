import csv
import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from inkcast.colorimetry import delta_e, spectra_to_lab
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats.icc import read_profile
from inkcast.formats.images import png_bytes
from inkcast.formats.measurements.reading import read_measurements
from inkcast.measurements import Measurements
from inkcast.microscopy.methods import METHODS
from inkcast.microscopy.simulation import WAVELENGTHS, Press
from inkcast.models.physical.photographed import apparent_coverage, best_n, gain_curves
from inkcast.printer import load
from inkcast.report.study import study_report
from inkcast.studies import Patch, find_patches
from inkcast.workflows.simulate import simulate_study
from inkcast.workflows.study import study
from support import ROOT

EXAMPLE = ROOT / "examples" / "study"
SOLIDS, MEASURED = EXAMPLE / "solids.txt", EXAMPLE / "patches.txt"


@pytest.fixture(scope="module")
def manual(inkcast, tmp_path_factory):
    """The folder in which the manual's commands have been run, and what each printed."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(EXAMPLE, folder / "examples" / "study")
    text = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "micrographs.md").read_text(), re.S))
    printed = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for _, command, *arguments in map(shlex.split, text.replace("\\\n", "").splitlines()):
            result = inkcast(command, *arguments, "--json")
            assert result.exit_code == 0, result.stderr
            printed[command] = json.loads(result.stdout, parse_constant=pytest.fail)
    return folder, printed


@pytest.fixture
def two(tmp_path):
    for name in "C20M50", "C50Y20":
        Image.open(EXAMPLE / f"{name}.png").crop((0, 0, 120, 110)).save(tmp_path / f"{name}.png")
    return tmp_path


def test_the_tables(manual):
    found = manual[1]["study"]
    accuracy = {method: row["accuracy"] for method, row in found["segmentation"].items()}
    assert list(accuracy) == list(found["colour"]) == list(METHODS)
    assert max(accuracy.values()) == accuracy["default"] > 0.94
    colour = found["colour"]["default"]
    assert colour["yule_nielsen"]["delta_e00"] < 0.8 < colour["neugebauer"]["delta_e00"]


def test_the_plain_spectrum_is_equation_1(manual):
    solids, patch = read_measurements(SOLIDS), manual[1]["study"]["patches"]["M70Y30"]
    spectra = dict(zip(solids.names, solids.spectra, strict=True))
    assert patch["plain_spectrum"] == pytest.approx(sum(a * spectra[name] for name, a in patch["coverage"].items()))
    gain = patch["inks"]["M"]
    assert gain["nominal"] < gain["physical"] < gain["apparent"]


def test_the_csv_and_the_report(manual):
    folder, printed = manual
    rows = list(csv.DictReader((folder / "study.csv").read_text().splitlines()))
    first = printed["study"]["patches"][rows[0]["SAMPLE_NAME"]]
    assert len(rows) == 8 * len(METHODS)
    assert float(rows[0]["AREA_C+M"]) == pytest.approx(100 * first["coverage"]["C+M"], abs=1e-4)
    assert float(rows[0]["SPECTRAL_NM400"]) == pytest.approx(first["spectrum"][0], abs=1e-5)
    page = (folder / "study.html").read_text()
    assert all(part in page for part in ("Table 1", "Table 2", "Figure 2", "Figure 3", "Optical", "Demichel"))


def test_the_bridge_predicts_a_patch_that_was_never_photographed(manual):
    values = np.array([[0.6, 0.3, 0.45]])
    spectrum = Press(pitch=20).print(dict(zip("CMY", values[0], strict=True)), (160, 160), 99).spectrum
    aim = spectra_to_lab(spectrum, WAVELENGTHS)
    assert delta_e(load(manual[0] / "cmy.inkcast").model.lab(values), aim) < 1.5
    assert delta_e(read_profile(manual[0] / "cmy.icc").to_lab(values), aim) < 1.5


def test_a_patch_has_no_say_in_its_own_n(two):
    honest = read_measurements(MEASURED)
    darker = replace(honest, spectra=honest.spectra * np.where(honest.names == "C20M50", 0.85, 1)[:, None])
    first, second = (study(two, SOLIDS, each, methods=[]).predictions["default"] for each in (honest, darker))
    assert np.array_equal(first.spectra[0], second.spectra[0])
    assert second.n_used[1] > first.n_used[1] + 0.2


def test_without_measurements_n_follows_the_scatter_in_the_images(tmp_path):
    found = []
    for scatter in 0.5, 3.0:
        folder = tmp_path / str(scatter)
        simulate_study(folder, ["C40M30"], Press(pitch=22, scatter=scatter), shape=(160, 160))
        result = study(folder, folder / "solids.txt", methods=[])
        predicted = result.lab(result.predictions["default"].spectra)
        assert delta_e(predicted, read_measurements(folder / "patches.txt").lab) < 1.6
        found.append(result.model.n)
    assert found[1] > found[0] + 0.04


def test_a_given_n_is_held_and_the_reference_is_the_factor_analysers(two):
    result = study(two, SOLIDS, MEASURED, methods=["mfa"], n=1)
    assert result.predictions["default"].spectra == pytest.approx(result.predictions["default"].plain)
    assert (result.reference, list(result.segmentation_table)) == ("mfa", ["default"])


def test_a_table_names_the_patches_and_their_names_stay_text(two):
    (two / "C20M50.png").rename(two / "=<b>.png")
    (two / "table.csv").write_text("SAMPLE_NAME,CMY_C,CMY_M,CMY_Y\n=<b>.png,20,50,0\n")
    result = study(two, SOLIDS, MEASURED, patches=two / "table.csv", methods=[])
    assert result.names == ["=<b>"]
    assert result.notes == ["C50Y20.png was left out: it is not in the table."]
    assert result.colour_table["default"]["yule_nielsen"]["delta_e00"] < 1.5  # its reading was found by its values
    assert "=<b>" not in study_report(result)
    result.save_csv(two / "out.csv")
    assert not next(csv.DictReader((two / "out.csv").read_text().splitlines()))["SAMPLE_NAME"].startswith("=")


def test_five_tile_inks_with_a_blurred_image_and_photographed_solids(tmp_path):
    press = Press(pitch=12, screened=False, tint=0.3)
    simulate_study(tmp_path, ["pink40blue30", "beige50brown20", "K20"], press, shape=(160, 160))
    for name, levels in ("paper", {"K": 0}), ("beige100", {"beige": 1}), ("K40_flat", {"K": 0}):
        Image.fromarray(press.print(levels, (64, 64)).pixels).save(tmp_path / f"{name}.png")
    solids = read_measurements(tmp_path / "solids.txt")
    result = study(tmp_path, solids[solids.values.sum(axis=1) < 3], tmp_path / "patches.txt", methods=[])
    assert list(result.observations[-1].coverage) == ["paper", "pink", "blue", "pink+blue"]
    assert result.colour_table["default"]["yule_nielsen"]["delta_e00"] < 1
    assert "estimated" in result.notes[-2] and "K40_flat.png was left out" in result.notes[-1]
    assert result.printer.model.lab(np.full((1, 5), 0.5)).shape == (1, 3)


def test_a_tint_on_a_solid(tmp_path):
    press = Press(pitch=12, screened=False, tint=0.3, gloss=0.04)
    simulate_study(tmp_path, ["blue30beige100", "pink100brown20"], press, shape=(160, 160))
    result = study(tmp_path, tmp_path / "solids.txt", methods=[])
    assert len(result.names) == 2
    assert result.segmentation_table["default"].accuracy > 0.93


def test_images_that_belie_their_names_are_left_out(two):
    for name in "C20M50_K30", "C20M50Y40", "c20 m50_v2":
        shutil.copy(two / "C20M50.png", two / f"{name}.png")
    result = study(two, SOLIDS, methods=[])
    assert result.names == ["C20M50", "C50Y20", "c20 m50_v2"]
    assert result.notes[0] == "C20M50_K30.png was left out: it names no patch of C, M, Y."
    assert result.notes[1].startswith("C20M50Y40.png was left out. It should hold 40% of Y")


def test_swapped_names_make_no_model(inkcast, two):
    (two / "C20M50.png").rename(two / "C20M20.png")
    Image.open(EXAMPLE / "C20M20.png").crop((0, 0, 120, 110)).save(two / "C20M50.png")
    result = inkcast("study", two, "--solids", SOLIDS, "--methods", "default", "-o", two / "out.inkcast")
    assert (result.exit_code, (two / "out.inkcast").exists()) == (2, False)
    assert re.search(r"M covers 5\d% in C20M20.png .* only 2\d% in C20M50.png", result.stderr)
    assert study(two, SOLIDS, methods=[], force=True).notes[0] in result.stderr


def test_an_image_of_another_ink_is_left_out(two):
    (two / "C20M50.png").rename(two / "C20Y50.png")
    result = study(two, SOLIDS, methods=[])
    assert result.names == ["C50Y20"]
    assert result.notes == ["C20Y50.png was left out. What should be Y has the colour of M."]


def test_a_wrong_name_that_keeps_the_tints_in_order_is_found_out(two):
    result = study(two, SOLIDS, methods=[])
    one, plain = result.observations[0], result.model
    values = np.c_[[0.2, 0.4, 0.6, 0.8], np.zeros((4, 2))]
    patches = [Patch(Path(f"C{100 * row[0]:g}.png"), row, (0,)) for row in values]
    tints = {tuple(row): plain.mix(np.r_[1 - row[0], row[0], np.zeros(6)]) for row in values}

    def ramp(shown, measured):
        areas = np.c_[1 - np.array(shown), shown, np.zeros((4, 6))]
        return replace(
            result,
            observations=[replace(one, patch=patch, ink_uncertainty=np.array([0.02])) for patch in patches],
            predictions={"default": replace(result.predictions["default"], areas=areas, spectra=plain.mix(areas))},
            measured=np.array(list(tints.values())) * (1 if measured else np.nan),
            tints=tints,
        )

    assert ramp([0.2, 0.4, 0.6, 0.8], True).notes == ramp([0.3, 0.56, 0.78, 0.93], False).notes == []
    assert re.match("C60.png contradicts its reading .* that of C40", *ramp([0.2, 0.4, 0.4, 0.8], True).contradictions)
    assert ramp([0.2, 0.4, 0.4, 0.8], False).notes[0].startswith("C covers 40% in C60, where the other images suggest")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, [20, 30, 0]) for name in ("tile3_C20M30", "C20%M30%", "C_20_M_30", "C20+M30(1)", "C20M30Y0K0")),
        ("C20,5_M30b", [20.5, 30, 0]),
        *((name, None) for name in ("DSC_0012", "K40_C20", "LC20M30", "C20T40", "20 C 30 M")),
        *((name, None) for name in ("mask_C20", "C20M30.labels", "ruler_0.01m_2")),
    ],
)
def test_names_as_people_write_them(tmp_path, name, values):
    for each in name, "Y50":
        (tmp_path / f"{each}.png").touch()
    found = {one.name: list(100 * one.values) for one in find_patches(tmp_path, Device.named("C,M,Y"), None)[0]}
    assert found.get(name) == (values and pytest.approx(values))


def test_what_is_no_photograph_is_named_and_passed_over(inkcast, two):
    drawn = "--labels", two / "C20M50_a.png", "--overlay", two / "C20M50_b.png"
    assert inkcast("segment", two / "C20M50.png", "--inks", "C,M", *drawn).exit_code == 0
    for name in "C20M50", "C20M50_overlay":  # marked as a simulated micrograph is, and as overlays once were
        (two / f"{name}.png").write_bytes(png_bytes(np.array(Image.open(two / "C20M50.png"))))
    (two / "C50Y20.png").rename(two / "C50Y20.czi")
    for name in "again", "truth":
        (two / name).mkdir()
    result = study(two, shutil.copy(SOLIDS, two), methods=[])
    assert result.names == ["C20M50"]
    assert result.notes == [
        "Passed over, as not TIFF, PNG, JPEG, BMP, WebP or AVIF: C50Y20.czi.",
        "Passed over, as subfolders are not searched: again.",
        "Passed over, as Inkcast's own labels or overlays: C20M50_a.png, C20M50_b.png, C20M50_overlay.png.",
    ]


def test_a_lower_case_tag_after_capitals_is_no_ink(tmp_path):
    inks = {"C20_M50": (0, 1), "M70Y30_c2": (1, 2), "M70Y30-m2": (1, 2), "m70_y30_c2": (1, 2, 0), "Y30c2": (2, 0)}
    for name in *inks, "C20_m50":
        (tmp_path / f"{name}.png").touch()
    patches, notes = find_patches(tmp_path, read_measurements(SOLIDS).device, None)
    assert {patch.name: patch.inks for patch in patches} == inks
    assert notes[0].startswith("C20_m50.png was left out")  # it could be either


def test_the_advice_on_a_missing_ink_is_one_that_a_study_can_take(two):
    (two / "C50Y20.png").unlink()
    (two / "C20M50.png").rename(two / "C20M50Y2.png")
    advice = " ".join(study(two, SOLIDS, methods=[]).observations[0].notes)
    assert "C100.png" in advice and "`points`" not in advice


def test_repeats_that_disagree_are_flagged(two):
    Image.open(two / "C20M50.png").rotate(180).save(two / "C20M50_turned.png")
    Image.open(EXAMPLE / "C75Y50.png").crop((0, 0, 120, 110)).save(two / "C50Y20_again.png")
    result = study(two, SOLIDS, methods=[])
    assert [(each.ink, list(each.coverage)) for each in result.disagreements] == [
        (ink, ["C50Y20", "C50Y20_again"]) for ink in "CY"
    ]
    assert result.to_dict()["notes"][0].startswith("Repeats disagree: C covers")


def test_figure_3_has_the_nearest_measured_tints_on_either_side(two):
    (two / "C20M50.png").unlink()
    levels = np.array([[c, 0, 20] for c in (30, 40, 50, 60, 70)] + [[50, 0, 25]]) / 100
    spectra = np.linspace(0.6, 0.3, 6)[:, None] * np.ones(31)
    result = study(
        two,
        SOLIDS,
        Measurements.of(read_measurements(SOLIDS).device, levels, spectra=spectra, wavelengths=WAVELENGTHS),
        methods=[],
    )
    assert {name: spectrum[0] for name, spectrum in result.neighbours(0).items()} == pytest.approx(
        {"C40Y20": 0.54, "C60Y20": 0.42}
    )
    assert "C60Y20" in study_report(result)


def test_bad_studies(two, tmp_path_factory):
    solids = read_measurements(SOLIDS)
    with pytest.raises(InputError, match="no images of halftone"):
        study(tmp_path_factory.mktemp("empty"), solids)
    with pytest.raises(InputError, match="no reading of solid M"):
        study(two, solids[solids.names != "M"])
    with pytest.raises(InputError, match="No reading belongs"):
        study(two, solids, solids)
    with pytest.raises(InputError, match="label image is missing"):
        study(two, solids, truth=two / "nowhere")
    with pytest.raises(InputError, match="not a label image"):
        study(two, solids, truth=two, methods=[])
    with pytest.raises(InputError, match="n is nan"):
        study(two, solids, n=np.nan)


def test_solids_with_names_alone_are_told_what_to_add(two):
    (two / "solids.csv").write_text(f"Name,{','.join(map(str, range(400, 701, 10)))}\npaper{',0.8' * 31}\n")
    with pytest.raises(InputError, match="Add a column for each ink"):
        study(two, two / "solids.csv")


def test_no_output_replaces_an_image(inkcast, two):
    result = inkcast("study", two, "--solids", SOLIDS, "--report", two / "C20M50.png")
    assert (result.exit_code, "also an input" in result.stderr) == (2, True)


def test_n_and_the_curves_are_recovered():
    assert best_n(lambda n: 20 * np.array([n - 2, n - 2, n - 9]))[0] == pytest.approx(2, abs=0.05)
    nominal = np.array([[0.2, 0], [0.5, 0], [0.8, 0]])
    levels, curves = np.linspace(0, 1, 256), gain_curves(nominal, nominal + 0.4 * nominal * (1 - nominal)).y
    assert np.abs(curves - (levels + 0.4 * levels * (1 - levels))).max() < 1e-3
    # With n = 2, half of a black ink reflects a quarter.
    assert apparent_coverage(np.array(0.5), np.ones(3), np.zeros(3), 2) == pytest.approx(0.75)
