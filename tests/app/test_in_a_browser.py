"""Each part of the app, used as a person would. The tests share one library."""

import json
import shlex
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import inkcast as api
from support import FOGRA39, ROOT

EXAMPLES = ROOT / "examples"


def click(tab, name):
    tab.get_by_role("link", name=name, exact=True).or_(tab.get_by_role("button", name=name, exact=True)).first.click()
    tab.wait_for_load_state()


def submit(tab):
    """Start the form's task, and give the text of its result."""
    with tab.expect_event("load"):
        tab.locator("#task button.primary").click()
    tab.locator(".verdict, iframe.report").first.wait_for()
    has_report = tab.locator("iframe.report").count() and not tab.locator(".verdict").count()
    return (tab.frame_locator("iframe.report").locator("main") if has_report else tab.locator("main")).inner_text()


def drop(tab, *files, zone=0):
    tab.wait_for_load_state()
    with tab.expect_event("load"):
        tab.locator(".drop input").nth(zone).set_input_files(list(files))


def new_paper(tab, printer, paper):
    click(tab, "Library")
    tab.get_by_label("Printer").fill(printer)
    tab.get_by_label("Paper, glaze").fill(paper)
    click(tab, "Start")


def shown(tab, change):
    """The proof's pixels once it has followed a change."""
    with tab.expect_response("**/proof/picture?*") as answer:
        change()
    tab.locator("body[aria-busy=false]").wait_for()
    assert answer.value.ok
    script = """image => { const pen = new OffscreenCanvas(48, 32).getContext("2d");
        pen.drawImage(image, 0, 0, 48, 32); return [...pen.getImageData(0, 0, 48, 32).data] }"""
    return np.reshape(tab.locator("#after").evaluate(script), (-1, 4))[:, :3]


@pytest.fixture(scope="module")
def stocked(app, built):
    """A press's profile and a picture, put in the folder as the command would."""
    (app.library / "Press" / "Coated").mkdir(parents=True)
    built().save(app.library / "Press" / "Coated" / "coated.icc")
    built("RGB").save(app.library / "Press" / "Coated" / "inkjet.icc")
    shutil.copy(EXAMPLES / "picture.png", app.library / "Press")
    shutil.copy(EXAMPLES / "colours.csv", app.library / "Press")
    shutil.copy(FOGRA39, app.library / "Press")
    shutil.copytree(EXAMPLES / "study", app.library / "Micrographs" / "mine")


def test_the_library_offers_examples_and_loses_nothing(tab, app, tmp_path):
    click(tab, "Add the examples")
    click(tab, "Coated paper")
    (tmp_path / "colours.csv").write_text("LAB_L,LAB_A,LAB_B\n50,0,0\n")
    drop(tab, tmp_path / "colours.csv")
    paper = app.library / "Example press" / "Coated paper"
    assert (paper / "colours.csv").read_bytes() == (EXAMPLES / "colours.csv").read_bytes()
    assert (paper / "colours (2).csv").read_bytes() == (tmp_path / "colours.csv").read_bytes()
    click(tab, "Delete Coated paper")
    assert not paper.exists()
    click(tab, "Undo")
    tab.get_by_role("link", name="Coated paper").wait_for()
    assert (paper / "FOGRA39L.ti3").read_bytes() == FOGRA39.read_bytes()


def test_from_a_chart_to_an_installed_profile(tab, app, inkcast, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    from photo_printer import photo_printer
    from simulation import print_and_measure

    new_paper(tab, "Ann's & <co>", "Gloss")
    click(tab, "Make a chart")
    tab.get_by_label("Patches", exact=True).fill("150")
    tab.keyboard.press("Tab")
    tab.reload()
    assert "150 patches" in submit(tab)
    tab.wait_for_load_state()
    assert tab.get_by_alt_text("Chart 1").evaluate("page => page.naturalHeight / page.naturalWidth") > 1.4
    (printer,) = app.library.glob("Ann*")
    chart = api.read_patches(printer / "Gloss" / "chart-1" / "chart.txt")
    read = replace(print_and_measure(photo_printer(), chart.values), locations=chart.locations)
    api.write_measurements(replace(read, spectra=read.spectra[::-1]), tmp_path / "backwards.txt")
    read.spectra[[70, 120]] = read.spectra[[120, 70]]
    api.write_measurements(read, tmp_path / "gloss.txt")

    click(tab, "Build a profile")
    drop(tab, tmp_path / "backwards.txt")
    assert "This needs a change first" in submit(tab) and "--" not in tab.locator(".verdict").inner_text()
    tab.get_by_role("img", name="The measured sheet").wait_for()
    drop(tab, tmp_path / "gloss.txt")
    assert not tab.get_by_role("checkbox", name="backwards.txt").is_checked()
    assert submit(tab).startswith("An accurate profile")
    assert tab.frame_locator("iframe.report").locator(".sheet .misread").count() == 2

    # The command that it shows makes the same profile.
    (profile,) = printer.glob("Gloss/profile-2/*.icc")
    before, command = profile.read_bytes(), shlex.split(tab.locator("#command").text_content(), posix=True)
    profile.unlink()
    monkeypatch.chdir(app.library)
    assert inkcast(*command[1:]).exit_code == 0 and profile.read_bytes() == before

    if sys.platform != "win32":  # which has one folder of profiles for all its users
        click(tab, "Install the profile")
        assert "Installed as" in submit(tab)
        assert [path.read_bytes() for path in (app.library.parent / "home").rglob("*.icc")] == [before]

    new_paper(tab, printer.name, "Matte")
    api.write_measurements(print_and_measure(photo_printer(30), chart.values[:60], 1), tmp_path / "matte.txt")
    drop(tab, tmp_path / "matte.txt")
    click(tab, "Build a profile")
    submit(tab)
    relatives = json.loads((printer / "Matte" / "profile-1" / "result.json").read_text())["relatives"]
    assert [relative["name"] for relative in relatives] == [profile.name]


def test_the_proof_follows_its_controls(tab, app, stocked):
    place = "image=Press/picture.png&profile=Press/Coated/coated.icc"
    perceptual = shown(tab, lambda: tab.goto(f"{app.root}/proof?{place}"))
    grey = shown(tab, lambda: tab.get_by_label("Saturation", exact=True).fill("-100"))
    assert np.ptp(grey, axis=1).mean() < 10 < 50 < np.ptp(perceptual, axis=1).mean()
    assert "--saturation=-100" in tab.locator("#command").text_content()
    assert np.array_equal(shown(tab, lambda: click(tab, "Reset")), perceptual)
    assert np.abs(shown(tab, lambda: tab.get_by_label("Intent").select_option("relative")) - perceptual).max() > 4
    assert (np.abs(shown(tab, tab.get_by_label("Gamut warning").check) - [255, 0, 255]) < 9).all(axis=1).mean() > 0.05
    black = shown(tab, lambda: tab.get_by_label("Show", exact=True).select_option("3"))
    tab.get_by_text("Ink and black").click()
    most = shown(tab, lambda: tab.get_by_label("Black amount").fill("100"))
    assert most.mean() < black.mean() - 10
    assert np.array_equal(shown(tab, tab.reload), most)


def test_the_proof_asks_what_untagged_cmyk_was_made_for(tab, app, stocked):
    Image.new("CMYK", (48, 32), (0, 255, 255, 0)).save(app.library / "Press" / "red.tif")
    tab.goto(f"{app.root}/proof?image=Press/red.tif&profile=Press/Coated/inkjet.icc")
    tab.get_by_text("Choose the profile that it was made for").wait_for()
    red = shown(tab, lambda: tab.get_by_label("It was made for").select_option("Press/Coated/coated.icc"))[0]
    assert red[0] > 150 > 90 > red[1:].max()
    assert "--source Press/Coated/coated.icc" in tab.locator("#command").text_content()


def test_gamuts_stand_together_with_a_pictures_colours(tab, app, stocked):
    tab.goto(f"{app.root}/gamuts?profile=Press/Coated/coated.icc")
    tab.get_by_label("inkjet.icc").check()
    tab.get_by_label("A picture's colours").select_option("Press/picture.png")
    tab.get_by_text("lie within the first gamut").wait_for()
    tab.locator("body[aria-busy=false] #plot canvas").first.wait_for()
    assert tab.locator("#plot").evaluate("plot => plot.data.map(one => one.type)") == ["mesh3d"] * 3 + ["scatter3d"]
    click(tab, "Compare their figures")
    assert "Gamut volume" in submit(tab)


def test_press_work(tab, app, stocked, fogra, tmp_path):
    def begin(task):
        click(tab, "Press work")
        tab.get_by_role("heading", name=task, exact=True).click()

    begin("Calibrate")
    drop(tab, FOGRA39)
    tab.get_by_label("Aim").select_option(label="16% dot gain (ISO 12647-2, curve A)")
    assert "curve A" in submit(tab)
    assert (app.library / "Press work" / "calibrate-1" / "curves.cal").read_text().startswith("CAL")

    begin("Make a device link")
    for side in ("The work was made for", "It will be printed on"):
        tab.get_by_label(side).select_option("Press/Coated/coated.icc")
    submit(tab)
    assert "--intent" not in tab.locator("#command").text_content()
    assert next(app.library.glob("Press work/link-1/*.icc")).read_bytes()[12:16] == b"link"
    click(tab, "Convert images")
    assert tab.get_by_label("Profile or link").input_value().startswith("Press work/link-1/")

    begin("Match spot colours")
    tab.get_by_label("Printer").select_option("Press/Coated/coated.icc")
    tab.get_by_label("Colours", exact=True).select_option("Press/colours.csv")
    submit(tab)
    assert (app.library / "Press work" / "spots-1" / "swatches.ase").read_bytes().startswith(b"ASEF")

    begin("Check a print")
    tab.get_by_label("Against").select_option("Press/Coated/coated.icc")
    for day, drift in (1, 0), (8, 9):
        sheet = api.Measurements.of(fogra.device, fogra.values[::20], lab=fogra.lab[::20] + np.array([0, 0, drift]))
        api.write_measurements(sheet, path := tmp_path / f"day{day}.txt")
        path.write_text(path.read_text().replace("ORIGINATOR", f'CREATED "2026-03-0{day}"\nORIGINATOR'))
    drop(tab, *tmp_path.glob("day*.txt"), zone=1)
    assert "From 2026-03-01 to 2026-03-08, the mean ΔE00 rose" in submit(tab)
    assert json.loads((app.library / "Press work" / "verify-1" / "result.json").read_text())["passed"] is False
    click(tab, "Press work")
    tab.get_by_text("1 of 2 sheets failed").wait_for()


def test_micrographs(tab, app, stocked):
    click(tab, "Micrographs")
    tab.get_by_role("heading", name="Measure a micrograph").click()
    tab.get_by_label("Micrograph", exact=True).select_option("Micrographs/mine/C20M50.png")
    tab.get_by_label("Inks", exact=True).fill("C,M")
    tab.get_by_text("Both are optional").wait_for()
    truth = np.array(Image.open(EXAMPLES / "study" / "truth" / "C20M50.png"))

    def on_screen(x, y):
        script = "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()"
        at = tab.locator("#micrograph svg").evaluate(script, [x + 0.5, y + 0.5])
        return at["x"], at["y"]

    tab.mouse.move(*on_screen(120, 90))
    tab.mouse.down()
    tab.mouse.move(*on_screen(200, 90))
    tab.mouse.up()
    assert tab.get_by_label("Field", exact=True).input_value() == "120,90,80"
    y, x = np.unravel_index(ndimage.distance_transform_edt(truth == 2)[60:120, 90:150].argmax(), (60, 60))
    tab.get_by_label("Point at M").check()
    tab.mouse.click(*on_screen(int(x) + 90, int(y) + 60))
    assert tab.get_by_label("Inks pointed at").input_value() == f"M={x + 90},{y + 60}"
    submit(tab)
    assert tab.frame_locator("iframe.report").locator("img").count()
    found = json.loads((app.library / "Micrographs" / "segment-1" / "result.json").read_text())
    assert found["ink_coverage"]["M"] == pytest.approx(np.mean(truth & 2 > 0), abs=0.04)

    click(tab, "Micrographs")
    tab.get_by_role("heading", name="Run a study").click()
    tab.wait_for_load_state()
    with tab.expect_event("load"):
        tab.locator(".drop input").first.set_input_files(EXAMPLES / "study")
    assert tab.get_by_label("Solids").input_value().endswith("/solids.txt")
    assert "with the true labels" in submit(tab)
