"""Spot colours: the search, the files and the page of variations."""

import csv
import json
import struct
from dataclasses import replace

import numpy as np
import pytest
import tifffile

from inkcast.colorimetry import delta_e, srgb_to_lab
from inkcast.device import RGB
from inkcast.errors import InputError
from inkcast.formats.icc import read_profile
from inkcast.formats.icc.container import assemble
from inkcast.formats.measurements import read_patches
from inkcast.measurements import Measurements, Patches
from inkcast.models import TabulatedModel
from inkcast.printer import Printer
from inkcast.separation import InkOptions
from inkcast.workflows.fit import fit
from inkcast.workflows.match import match
from manual import run_page

NAMES = ["Crème <&>", "東京 🌸", "Neon\x00"]
COLOURS = replace(Patches.numbered(lab=np.array([[78.0, 4, 22], [42, -3, -10], [88, -79, 81]])), names=np.array(NAMES))
FIVE = "C,M,Y,K,Orange"


@pytest.fixture(scope="module")
def matched(simulated):
    results = {inks: match(simulated(inks), COLOURS) for inks in ("RGB", "CMYK", "K", "M,Green", FIVE)}
    return results.__getitem__


def test_out_of_gamut_no_recipe_is_nearer(press):
    wanted = np.array([[24, 19, -68], [54, 81, 70], [88, -79, 81], [91, -51, -15], [3, 0, 0], [30, 60, 10], [99, 0, 9]])
    result = match(press, wanted)
    others = press.model.lab(result.search.inverse.inking.recipes(20_000))
    assert result.out_of_gamut.all()
    assert result.miss == pytest.approx(delta_e(press.model.lab(result.values), wanted))
    assert (result.miss < delta_e(wanted[:, None], others).min(axis=1) + 0.02).all()
    assert result.miss[0] < delta_e(press.model.lab(np.array([1, 0.72, 0, 0.25])), wanted[0]) + 0.02


def test_a_vivid_violet_is_not_printed_grey(matched):
    violet = np.array([45.6, 79.9, -84.8])
    assert delta_e(violet, [45.4, -4.9, -7.9]) < 15  # which is the formula's flaw
    assert matched("CMYK").search.nearest(violet[None]).lab[0, 1] > 20


def test_a_gamut_that_folds_has_no_printable_colour_out_of_it(simulated):
    """A simulated driver whose green channel turns back on itself where there is much yellow."""
    model = simulated("RGB").model

    def folded(values):
        red, green, blue = np.moveaxis(values, -1, 0)
        return model.lab(np.stack([red, green + 0.13 * (1 - blue) * np.sin(4 * np.pi * green), blue], -1).clip(0, 1))

    values = np.random.default_rng(0).uniform(-0.1, 1.1, (3000, 3)).clip(0, 1)
    assert match(Printer(TabulatedModel(RGB, folded)), folded(values)).out_of_gamut.sum() == 0


def test_a_profile_with_no_way_back_still_gives_recipes(built):
    icc = built().icc
    tags = {name: tag for name, tag in icc.tags.items() if name in ("desc", "wtpt", "A2B0")}
    result = match(read_profile(assemble(icc.header, tags)), COLOURS)
    assert result.out_of_gamut.tolist() == [False, False, True] and result.to_dict()["expected"] is None
    assert delta_e(icc.to_lab(result.values), COLOURS.lab)[:2].max() < 0.1


def test_real_profiles_that_fold_or_lack_tables(shared):
    colours, folder = shared / "faults/match-blue.csv", shared / "files/more"
    assert match(folder / "Canon_Selphy_CP1200_srgb.icc", colours).miss.max() < 0.1
    assert match(folder / "CGATS001Compat-v2-micro.icc", colours).miss[1] < 0.1


def test_a_choice_of_black_outranks_metamerism(simulated):
    model, grey = simulated("CMYK").model, np.array([[0.4, 0.4, 0.4, 0]])
    sample = Measurements.of(model.device, grey, spectra=model.spectra(grey), wavelengths=model.bands())
    assert match(Printer(model), sample).values == pytest.approx(grey, abs=0.02)
    assert match(Printer(model), sample, ink=InkOptions(black_amount=100)).values[0, 3] > 0.2


def test_columns_have_both_the_standard_fields_and_the_inks_names(matched, tmp_path):
    result = matched(FIVE)
    result.save(tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines()))
    for fields in FIVE.split(","), [f"5CLR_{number}" for number in range(1, 6)]:
        assert np.array([[row[name] for name in fields] for row in rows], float) / 100 == pytest.approx(
            result.values, abs=1e-5
        )
    assert read_patches(tmp_path / "out.csv").device == result.printer.device


@pytest.mark.parametrize("inks", ["RGB", "CMYK", "M,Green", FIVE])
def test_cxf_reads_back(matched, tmp_path, inks):
    result = matched(inks)
    for _ in range(2):
        result.save(tmp_path / "out.cxf")
    again = read_patches(tmp_path / "out.cxf")
    assert again.names.tolist()[:2] == NAMES[:2]
    assert again.values == pytest.approx(result.values, abs=0.002)
    assert again.lab == pytest.approx(result.lab, abs=0.001)
    assert again.device.channels[-1] == result.printer.device.channels[-1]


@pytest.mark.parametrize("inks", ["RGB", "CMYK", "M,Green", FIVE])
def test_a_reader_made_from_the_schema_finds_every_element_in_its_place(matched, tmp_path, inks):
    reference = pytest.importorskip("colour_cxf")
    from defusedxml.ElementTree import fromstring

    matched(inks).save(tmp_path / "out.cxf")
    ours = (tmp_path / "out.cxf").read_bytes()
    theirs = reference.write_cxf(reference.read_cxf(ours))
    assert [one.tag for one in fromstring(ours).iter()] == [one.tag for one in fromstring(theirs).iter()]


@pytest.mark.parametrize(
    ("inks", "space", "kind"),
    [("RGB", "RGB", "Global"), ("CMYK", "CMYK", "Global"), ("K", "Gray", "Global"), (FIVE, "LAB", "Spot")],
)
def test_another_reader_opens_the_adobe_swatches(matched, tmp_path, inks, space, kind):
    reference, result = pytest.importorskip("swatch"), matched(inks)
    notes = result.save(tmp_path / "out.ase")
    (group,) = reference.parse(str(tmp_path / "out.ase"))
    expected = {"Gray": 1 - result.values, "LAB": result.lab / [100, 1, 1]}.get(space, result.values)
    assert [one["name"] for one in group["swatches"]][:2] == NAMES[:2]
    assert {(one["data"]["mode"], one["type"]) for one in group["swatches"]} == {(space, kind)}
    assert np.array([one["data"]["values"] for one in group["swatches"]]) == pytest.approx(expected, abs=1e-4)
    assert bool(notes) == (space == "LAB")


def test_only_our_own_swatches_are_replaced(matched, tmp_path):
    for inks in "RGB", "CMYK":
        matched(inks).save(tmp_path / "ours.ase")
        matched(inks).save(tmp_path / "ours.cxf")
    (tmp_path / "theirs.ase").write_bytes(struct.pack(">4sHHI", b"ASEF", 1, 0, 0))
    with pytest.raises(InputError, match="from elsewhere"):
        matched("RGB").save(tmp_path / "theirs.ase")


@pytest.mark.parametrize("inks", ["RGB", "CMYK"])
def test_variations_are_evenly_spaced_in_the_stated_directions(matched, inks):
    result = matched(inks)
    values = result.variations(3).values
    lab = result.printer.model.lab(np.nan_to_num(values[1]))
    assert values[:, 1, 2, 2] == pytest.approx(result.values, abs=0.006)
    for neighbour, axis in (lab[0, 2, 2], 0), (lab[1, 2, 3], 1), (lab[1, 1, 2], 2):
        assert delta_e(neighbour, lab[1, 2, 2]) == pytest.approx(3, abs=0.8)
        assert (neighbour - lab[1, 2, 2]).argmax() == axis
    assert 0.1 < np.isnan(values[2]).mean() < 0.9  # half of what lies around the neon green is out of gamut


def test_the_command_writes_pages_of_whole_percentages_within_the_limit(inkcast, built, on_disk, tmp_path):
    (tmp_path / "navy.csv").write_text("Name,L*,a*,b*\n<b>Navy,22,5,-20\n")
    arguments = on_disk(built()), tmp_path / "navy.csv", "-o", tmp_path / "navy.ase", "--ink-limit", 200, "--json"
    done = inkcast("match", *arguments, "--variations", tmp_path / "page.tif", "--report", tmp_path / "navy.html")
    assert json.loads(done.stdout)["variations"] == [str(tmp_path / "page.tif")]
    assert "&lt;b&gt;Navy" in (tmp_path / "navy.html").read_text("utf-8")
    patches = np.unique(tifffile.imread(tmp_path / "page.tif")[::40, ::40].reshape(-1, 4), axis=0) / 655.35
    assert len(patches) > 30
    assert patches == pytest.approx(patches.round(), abs=0.002)
    assert 195 < patches.sum(axis=1).max() < 200.01


def test_variations_that_make_no_sense_are_refused(matched, tmp_path):
    result = matched("K")
    with pytest.raises(InputError, match="step"):
        result.variations(0)
    for name, page, message in ("page.png", "A4", "PDF or TIFF"), ("page.pdf", "100x150", "do not fit"):
        with pytest.raises(InputError, match=message):
            result.variations().save(tmp_path / name, page)
    assert not list(tmp_path.iterdir())


def test_spot_colours_page(tmp_path):
    run_page("docs/spot-colours.md", tmp_path)
    recipes, swatches = (read_patches(tmp_path / name) for name in ("recipes.csv", "recipes.cxf"))
    assert swatches.values == pytest.approx(recipes.values, abs=1e-4)
    assert all((tmp_path / name).stat().st_size for name in ("recipes.ase", "recipes.html", "variations.pdf"))


def test_colours_keep_their_names_under_a_heading_in_any_language(press_icc, tmp_path):
    (colours := tmp_path / "Farben.csv").write_text(
        "Nr.;Farbe;L*;a*;b*\n1;Grün;55,2;-40,1;20,5\n2;HKS 13;48;68;45\n", "utf-8"
    )
    match(press_icc, colours).save(tmp_path / "out.csv")
    assert read_patches(tmp_path / "out.csv").names.tolist() == ["Grün", "HKS 13"]


def test_hue_networks_keep_to_the_ink_limits(hue_printer, simulated):
    """The networks answer in three numbers, which serve here as inks."""
    printer = replace(simulated("CMY"), inverse=hue_printer.inverse)
    values = match(printer, COLOURS, ink=InkOptions(ink_limit=120, limits={"M": 50})).values
    assert values.sum(axis=1).max() < 1.201 and values[:, 1].max() < 0.501


def test_a_model_without_an_uncertainty_expects_its_usual_error(simulate):
    printer = fit(simulate(patches=60), "neugebauer")
    result = match(printer, printer.model.lab(np.full(3, 0.5)))
    assert result.miss < 0.1 and result.expected == pytest.approx(printer.accuracy.mean, abs=0.01)


def test_adobe_swatches_are_read_as_colours(matched, tmp_path):
    for inks in FIVE, "RGB", "CMYK":
        matched(inks).save(tmp_path / f"{inks}.ase")
    spots = read_patches(tmp_path / f"{FIVE}.ase", need="colours")
    assert spots.names.tolist()[:2] == NAMES[:2] and spots.lab == pytest.approx(matched(FIVE).lab, abs=1e-3)
    assert read_patches(tmp_path / "RGB.ase").lab == pytest.approx(srgb_to_lab(matched("RGB").values), abs=1e-3)
    with pytest.raises(InputError, match="no Lab or RGB"):
        read_patches(tmp_path / "CMYK.ase")
    (tmp_path / "cut.ase").write_bytes((tmp_path / "RGB.ase").read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short"):
        read_patches(tmp_path / "cut.ase")
