import json
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image

from inkcast.charts import design, guess_printer, page_size
from inkcast.charts.layout import PageLayout
from inkcast.colorimetry import delta_e
from inkcast.curves import Curves
from inkcast.device import CMYK, Device
from inkcast.errors import InputError
from inkcast.formats.cal import cal_text, read_curves
from inkcast.formats.icc import read_profile
from inkcast.formats.measurements.reading import read_measurements, read_patches
from inkcast.lookup import evenly_spread
from inkcast.measurements import Measurements
from inkcast.models.gaussian_process.corrected import fit_default
from inkcast.models.relatives import covariance_given
from inkcast.models.tabulated import TabulatedModel
from inkcast.printer import Printer, load
from inkcast.separation import InkOptions, InkRoles, choose_inking
from inkcast.workflows.chart import chart
from inkcast.workflows.profile import profile
from support import FOGRA39

INK_SETS = ["RGB", "CMYK", "Sepia", "Y,M,C,K", "Grün (a),None,#/x", "A,B,C,D,E,F,G,H"]


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


def outside(folder, *command):
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True, timeout=120)


def first_table(path):
    """Keywords and rows, read without Inkcast."""
    head, rows = path.read_text("utf-8").split("\nBEGIN_DATA\n")[:2]
    keywords = dict(re.findall(r'(?m)^(?!KEYWORD)(\w+) "(.*)"', head))
    return keywords, [row.replace('"', "").split() for row in rows.split("END_DATA")[0].splitlines()]


@pytest.fixture(scope="module", params=INK_SETS)
def saved(request, tmp_path_factory):
    result, folder = chart(request.param, preset="verify", page="80x130"), tmp_path_factory.mktemp("chart")
    result.save(folder)
    return result, folder


def centres(folder):
    """(page, row, column) in tenths of a millimetre and the listed values of each patch, from the .ti2 alone."""
    keywords, rows = first_table(folder / "chart.ti2")
    starts = np.cumsum([0, *map(int, keywords["PASSES_IN_STRIPS2"].split(","))])
    assert len(rows) == starts[-1] * int(keywords["STEPS_IN_PASS"]) == len({row[1] for row in rows})
    for _, place, *numbers in rows:
        strip, step = ord(place[0]) - ord("A"), int(place[1:]) - 1
        page = np.searchsorted(starts, strip, "right") - 1
        yield page, 450 + 110 * step, 300 + 80 * (strip - starts[page]), np.array(numbers[:-3], float) / 100


def test_the_pixels_at_each_place_are_the_listed_values(saved):
    result, folder = saved
    pages = [np.atleast_3d(tifffile.imread(path)) for path in sorted(folder.glob("*.tif"))]
    assert len(pages) > 1 and pages[0].dtype == np.uint16 and pages[0].shape == (1300, 800, len(result.device))
    for page, y, x, values in centres(folder):
        stored = 1 - values if len(values) == 1 else values
        assert (pages[page][y - 50 : y + 50, x - 40 : x + 40] == np.rint(stored * 65535)).all()


@needs("pdftoppm")
def test_the_pdf_shows_the_same_patches(saved):
    result, folder = saved
    cmyk = result.device == CMYK
    outside(
        folder,
        "pdftoppm",
        "-r",
        50.8,
        *(["-jpegcmyk", "-jpegopt", "quality=100"] if cmyk else ["-png"]),
        "chart.pdf",
        "seen",
    )
    pages = [np.asarray(Image.open(path)) / 255 for path in sorted(folder.glob("seen*"))]
    seen, listed = map(np.array, zip(*((pages[p][y // 5, x // 5], v) for p, y, x, v in centres(folder)), strict=True))
    if result.device.space.endswith("CLR"):
        assert np.corrcoef(seen.mean(axis=1), result.appearance.lab(listed)[:, 0])[0, 1] > 0.95
    else:
        assert np.abs(seen - (1 - listed if len(result.device) == 1 else listed)).max() < 0.02


@pytest.mark.parametrize("name", ["chart.ti1", "chart.ti2", "chart.txt"])
def test_every_file_gives_back_the_inks_and_values(saved, name):
    result, folder = saved
    read = read_patches(folder / name, need="values")
    assert read.device == result.device
    assert np.allclose(read.values[: len(result.patches)], result.patches.values, atol=1e-6)


def test_the_ti2_restores_the_names_that_argyll_drops(saved, tmp_path):
    """A .ti3 as chartread makes it: the .ti2's fields, without its padding or keywords of ours."""
    result, folder = saved
    lines = (folder / "chart.ti2").read_text("utf-8").replace("CTI2", "CTI3").splitlines()
    text = "\n".join(line for line in lines if "INK_NAME" not in line and not line.startswith("0 "))
    (tmp_path / "chart.ti3").write_text(re.sub(r"SETS \d+", f"SETS {len(result.patches)}", text))
    read = read_measurements([folder / "chart.ti2", tmp_path / "chart.ti3"])
    assert read.device == result.device and np.allclose(read.values, result.patches.values, atol=1e-6)


@needs("printtarg")
def test_printtarg_takes_the_ti1_and_writes_no_keyword_that_we_lack(saved, tmp_path):
    shutil.copy(saved[1] / "chart.ti1", tmp_path)
    outside(tmp_path, "printtarg", "-ii1", "-pA4", "chart")
    (theirs, _), (ours, _) = first_table(tmp_path / "chart.ti2"), first_table(saved[1] / "chart.ti2")
    assert set(theirs) - set(ours) == {"CREATED"} | ({"RANDOM_START"} if "CHART_ID" in ours else set())
    for same in ("COLOR_REP", "TARGET_INSTRUMENT", "STRIP_INDEX_PATTERN", "PATCH_INDEX_PATTERN", "INDEX_ORDER"):
        assert ours[same] == theirs[same]


@needs("fakeread")
def test_fakeread_reads_the_chart_and_the_readings_model_the_printer(press_icc, tmp_path):
    chart("CMYK", 200).save(tmp_path)
    outside(tmp_path, "fakeread", "-I", "r", press_icc, "chart")
    readings = read_measurements(tmp_path / "chart.ti3")
    values = np.random.default_rng(0).random((300, 4)) * 0.75
    assert readings.ink_limit == 3
    assert delta_e(fit_default(readings).lab(values), read_profile(press_icc).to_lab(values, "relative")).mean() < 0.3


@pytest.mark.parametrize(("inks", "count", "limit"), [(1, 7, 1), (2, 40, 1.2), (4, 16, 1), (4, 150, 2.37), (8, 120, 3)])
def test_a_design_has_its_landmarks_and_keeps_the_limit(inks, count, limit):
    device = Device(tuple("abcdefgh"[:inks]))
    limits = choose_inking(device, InkRoles.of(guess_printer(device)), InkOptions(100 * limit))
    values = design.profiling_patches(device, count, limits)
    assert values.shape == (count, inks) and values.min() == 0 and values.sum(axis=1).max() <= limit + 1e-9
    assert (values.sum(axis=1) == 0).sum() >= 2
    assert all((values == solid).all(axis=1).any() for solid in np.eye(inks))
    assert len(np.unique(values, axis=0)) >= count - 6


def test_an_earlier_model_draws_patches_to_where_it_has_seen_none():
    seen = read_measurements(FOGRA39)[::4]
    earlier = Printer(fit_default(seen[seen.values[:, 0] <= 0.3]))
    heavy_cyan = [(chart("CMYK", 60, model=model).patches.values[-35:, 0] > 0.4).mean() for model in (None, earlier)]
    assert heavy_cyan[0] < 0.7 and heavy_cyan[1] > heavy_cyan[0] + 0.15


def test_a_chart_keeps_the_ink_limit_of_the_earlier_model(press_icc):
    limited = replace(load(press_icc), ink_limit=2.2, profile=None)
    assert 2.1 < chart(model=limited, preset="verify").patches.values.sum(axis=1).max() <= 2.2


@pytest.mark.parametrize("total", [80, 200])
def test_nothing_on_a_page_breaks_a_limit(inkcast, tmp_path, total):
    options = ["--patches", 40, "--ink-limit", total, "--limits", "black=70,Pink=45", "--page", "100x150"]
    assert inkcast("chart", "--inks", "Black,Pink,Blue", *options, "-o", tmp_path).exit_code == 0
    ink = tifffile.imread(tmp_path / "chart-01.tif").reshape(-1, 3) / 655.35
    short = np.minimum([70, 45, 100], total) - ink.max(axis=0)
    assert ink.sum(axis=1).max() <= total + 0.01 and (short > -0.01).all() and (short < 0.4).all()


def test_a_verification_strip_keeps_to_what_the_profile_has_measured(tmp_path):
    seen = read_measurements(FOGRA39)[::3]
    profile(seen[seen.values[:, 1] <= 0.7]).save(tmp_path / "less.icc")
    most = chart(model=tmp_path / "less.icc", preset="verify").patches.values.max(axis=0)
    assert most == pytest.approx([1, 0.7, 1, 1], abs=0.004)


def test_the_black_patch_is_full_of_the_darkest_ink_wherever_that_is_listed():
    values = chart("Black,Blue,Pink,Yellow", preset="verify", ink_limit=160).patches.values
    assert np.isclose(values, [1, 0.2, 0.2, 0.2]).all(axis=1).any()


def test_lettering_and_spacers_show_on_a_dark_glaze(tmp_path):
    dark = TabulatedModel(Device(("Umber", "White")), lambda values: [30, 0, 0] + values @ [[-3, 5, 5], [55, 0, 0]])
    chart(model=Printer(dark), preset="verify", page="100x150").save(tmp_path)
    page = tifffile.imread(tmp_path / "chart-01.tif")
    for marks in (page[:240], page[440 - 45]):  # the heading, and the spacers that start the strips
        assert marks[..., 1].max() == 65535 and not marks[..., 0].any()


def test_the_papers_presets():
    grid = chart("RGB", preset="grid").patches.values * 255
    assert len(grid) == 1000 and np.unique(grid.round()).tolist() == [0, 28, 56, 84, 112, 140, 168, 196, 224, 255]
    wedges = chart("C,M", preset="wedges")
    named = dict(zip(wedges.patches.names, wedges.patches.values.tolist(), strict=True))
    assert len(named) == 17 and named["C20M30"] == [0.2, 0.3] and named["C80M20"] == [0.8, 0.2]
    assert wedges.layout.patch == (30, 30)


@pytest.mark.parametrize("page", [(210, 297), (215.9, 279.4), (300, 600), (1200, 1200), (150, 150)])
def test_patches_stay_on_the_page_and_apart(page):
    layout = PageLayout.of(15_000, page)
    corners = np.array([layout.corner(strip, step) for strip in layout.pages[0] for step in range(layout.steps)])
    assert corners.min() >= 8 and (corners + layout.patch <= np.subtract(page, [8, 18])).all()
    assert all(np.diff(np.unique(corners[:, axis])).min() >= layout.patch[axis] for axis in (0, 1))
    assert len({layout.location(slot) for slot in range(15_000)}) == 15_000 and layout.steps * 11 <= 240


def test_given_ids_survive_unless_reading_software_cannot_take_them():
    given = Measurements.of(CMYK, np.eye(4), lab=np.zeros((4, 3)))
    assert chart(values=replace(given, ids=np.array(["d", "c", "7", "a1"]))).patches.ids.tolist() == [
        "d",
        "c",
        "7",
        "a1",
    ]
    renamed = chart(values=replace(given, ids=np.array(["0", "1", "2", "3"]))).patches
    assert renamed.ids.tolist() == ["1", "2", "3", "4"] and renamed.names.tolist() == ["0", "1", "2", "3"]


def test_given_values_are_never_said_to_keep_a_limit_that_they_break():
    given = replace(Measurements.of(CMYK, np.ones((1, 4)), lab=np.zeros((1, 3))), ink_limit=3.0)
    assert chart(values=given).patches.ink_limit is None
    with pytest.raises(InputError, match="400% ink"):
        chart(values=given, ink_limit=300)
    with pytest.raises(InputError, match="more of one ink"):
        chart(values=given, limits={"K": 90})


def test_a_shorter_chart_leaves_no_old_pages_and_never_replaces_its_input(inkcast, tmp_path):
    small = ["chart", "--inks", "RGB", "--preset", "verify", "-o", tmp_path, "--json", "--page"]
    assert json.loads(inkcast(*small, "60x100").stdout)["pages"] > 1
    assert json.loads(inkcast(*small, "100x150").stdout)["pages"] == 1 == len(list(tmp_path.glob("*.tif")))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert inkcast("chart", "--from", tmp_path / "chart.txt", "-o", tmp_path).exit_code == 2
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--inks CMYK", "one of four ways"),
        ("--patches 50", "not named"),
        ("--inks CMYK --patches 5", "16 to 30,000"),
        ("--inks CMYK --patches 99999999", "16 to 30,000"),
        ("--inks RGB --patches 50 --ink-limit 200", "RGB driver"),
        ("--inks CMYK --patches 50 --ink-limit 3", "from 20 to 800"),
        ("--inks CMYK --patches 50 --limits Pink=50", "no ink called Pink"),
        ("--inks CMYK --preset grid", "three channels"),
        ("--inks RGB --preset verify --page 40x60", "No patch fits"),
        ("--inks RGB --preset verify --page 13x19", "13x19in"),
        ("--inks RGB --preset verify --instrument isis", "chart.pxf"),
        ("--inks RGB --accuracy nan", "such as 1"),
        ("--inks Brown,Pink,Beige --preset grey", "cyan, magenta and yellow"),
        ("--inks RGB --preset verify --page folio", "200x300"),
        ("--inks RGB --preset verify --patch-size nan", "from 3 to 100"),
        ("--inks RGB --preset grid --patch-size 100", "200 pages"),
    ],
)
def test_refusals(inkcast, tmp_path, arguments, message):
    result = inkcast("chart", *arguments.split(), "-o", tmp_path / "chart")
    assert result.exit_code == 2 and message in result.stderr and not list(tmp_path.iterdir())


def test_only_an_earlier_charts_files_are_replaced_or_removed(inkcast, tmp_path):
    command = ["chart", "--preset", "verify", "-o", tmp_path, "--inks"]
    assert inkcast(*command, "RGB", "--page", "60x120").exit_code == 0 and (tmp_path / "chart-03.tif").exists()
    scan = np.zeros((8, 8, 3), np.uint16)
    tifffile.imwrite(tmp_path / "chart-02.tif", scan)
    shutil.copy(tmp_path / "chart-01.tif", tmp_path / "chart-77.tif")
    assert inkcast(*command, "Sepia", "--page", "100x150").exit_code == 0
    left = {"chart-01.tif", "chart-02.tif", "chart-77.tif", "chart.pdf", "chart.ti1", "chart.ti2", "chart.txt"}
    assert {path.name for path in tmp_path.iterdir()} == left

    readings = (tmp_path / "chart.txt").read_text().replace("GRAY_K", "GRAY_K LAB_L LAB_A LAB_B")
    theirs = {
        "chart.txt": re.sub(r"(?m)^\d.*", r"\g<0> 50 0 0", readings).encode(),
        "chart.pdf": b"%PDF-1.4 an invoice",
        "chart.ti2": b'CTI2\nORIGINATOR "Argyll printtarg"',
        "chart-01.tif": (tmp_path / "chart-02.tif").read_bytes(),
    }
    for name, content in theirs.items():
        ours = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(content)
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        result = inkcast(*command, "Black", "--page", "100x150")
        assert result.exit_code == 2 and name in result.stderr
        assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
        (tmp_path / name).write_bytes(ours)


@pytest.mark.parametrize(
    ("instrument", "patch", "clip", "before", "after"),
    [("i1Pro 2", (8, 10), 26, 10, 10), ("i1pro3plus", (16, 20), 26, 20, 20), ("i1Studio", (28, 14), 0, 20, 25)],
)
def test_an_instrument_has_the_bare_paper_that_it_needs(tmp_path, instrument, patch, clip, before, after):
    result = chart("K", preset="ramps", instrument=instrument, page="A5")
    result.save(tmp_path)
    inked, layout = tifffile.imread(tmp_path / "chart-01.tif") < 65535, result.layout
    (left, top), (_, end) = layout.corner(0, 0), layout.corner(0, layout.steps)
    strip, start = inked[:, round(10 * left) : round(10 * (left + patch[0]))], top - layout.instrument.spacer
    assert layout.patch == patch and left >= clip and end + after <= 210 - 8
    assert not strip[round(10 * (start - before)) : round(10 * start)].any() and not strip[round(10 * end) :].any()
    assert strip[[round(10 * start), round(10 * top) + 1]].all(axis=1).any()  # a spacer before a dark patch is white
    assert b"/PrintScaling/None" in (tmp_path / "chart.pdf").read_bytes()


def test_a_spot_readers_chart_lists_its_patches_as_they_lie():
    made = chart("CMYK", preset="ramps", instrument="CR30")
    places = [made.layout.location(slot) for slot in range(len(made.patches))]
    assert made.patches.locations.tolist() == places and made.patches.ids[:3].tolist() == ["1", "2", "3"]
    assert len(made.slots) > len(places) and made._heading()[-1].endswith(f"as far as {places[-1]}.")
    assert made.patches.values[:6].any()  # they are shuffled all the same
    again = chart(values=made.patches, instrument="spot").patches
    assert again.locations.tolist() == places and np.array_equal(again.values, made.patches.values)


def test_strips_are_recognised_only_by_colours_that_are_known(saved):
    result, folder = saved
    known = result.device.space in ("RGB", "CMYK") or result.device.channels[0] == "Y"
    assert ("RANDOM_START" in first_table(folder / "chart.ti2")[0]) == known


def test_page_sizes():
    assert page_size("a3+") == (329, 483) and page_size('13 x 19"') == page_size("13inx19") == (330.2, 482.6)
    assert page_size("10,5x15cm") == (105, 150) and page_size("24in roll") == (609.6, None)
    short, long = (PageLayout.of(count, page_size("17in")) for count in (900, 3000))
    assert len(short.pages) == len(long.pages) == 1 and short.page[1] < 280 and 700 < long.page[1] < 830


def test_a_strip_for_a_known_press_has_greys_without_black():
    printer, cyan = guess_printer(CMYK), np.array([0.1, 0.25, 0.4, 0.6])
    patches = design.verification_patches(CMYK, choose_inking(CMYK, InkRoles.of(printer), InkOptions(), {}), printer)
    cast = np.hypot(*(printer.lab(patches) - printer.lab(CMYK.paper)).T[1:])
    greys = patches[(cast < 3) & patches[:, :3].all(axis=1) & (patches[:, 3] == 0)]
    assert np.abs(greys[:, :1] - cyan).min(axis=0).max() < 0.15


def test_a_control_strip_fits_beside_a_proof_and_has_what_is_checked():
    strip = chart("CMYK", preset="strip")
    assert strip.layout.page[0] <= 35 and strip.layout.page[1] <= 260 and len(strip.layout.pages) == 1
    for recipe in ([0, 0, 0, 0], *np.eye(4), [1, 1, 0, 0], [1, 1, 1, 0], [0.4, 0, 0, 0]):
        assert np.isclose(strip.patches.values, recipe).all(axis=1).any()


def test_curves_go_on_the_pages_and_travel_with_the_files(inkcast, tmp_path):
    curves = Curves.evenly([[0, 0.3, 0.8], [0, 0.6, 1], [0, 0.5, 1], [0, 0.4, 0.9]])
    (tmp_path / "press.cal").write_text(cal_text(curves, CMYK))
    options = ["--preset", "verify", "--page", "100x150", "--curves", tmp_path / "press.cal", "-o", tmp_path]
    assert "i1Profiler" not in inkcast("chart", "--inks", "CMYK", *options).stdout
    page = tifffile.imread(tmp_path / "chart-01.tif") / 65535
    for _, y, x, values in centres(tmp_path):
        assert page[y, x] == pytest.approx(curves(values), abs=1e-3)
    assert page.max(axis=(0, 1)) == pytest.approx([0.8, 1, 1, 0.9], abs=1e-4)
    for name in ("chart.ti2", "chart.txt"):
        assert read_curves(tmp_path / name, CMYK)([0.25] * 4) == pytest.approx(curves([0.25] * 4), abs=1e-5)


@pytest.mark.parametrize("inks", ["RGB", "Y,M,C,K", "CMYKOGV", "Black,<Rose>&,Cyan,Magenta,Yellow"])
def test_the_pxf_gives_back_the_patches(tmp_path, inks):
    result = chart(inks, preset="strip")
    result.save(tmp_path)
    read = read_patches(tmp_path / "chart.pxf", need="values", device=result.device)
    assert np.allclose(read.values, result.patches.values, atol=1e-5)
    assert ("chart.txt" in result.for_i1profiler) == (inks == "RGB")


@pytest.mark.parametrize(
    ("inks", "real"),
    [("RGB", "p800-premium-glossy/experiment1-6x6.txf"), ("CMYK", "offset-splitting-image/IKPP_2016.cxf")],
)
def test_the_pxf_has_nothing_that_i1profilers_own_files_lack(shared, tmp_path, inks, real):
    def paths(element, above=""):
        here = f"{above}/{element.tag}"
        return {here, *(f"{here}@{name}" for name in element.attrib)}.union(*(paths(part, here) for part in element))

    chart(inks, preset="strip").save(tmp_path)
    ours, theirs = (ElementTree.parse(path).getroot() for path in (tmp_path / "chart.pxf", shared / "files" / real))
    assert paths(ours) <= paths(theirs)
    assert ours.findtext(".//ProfileInkColorSpace") == theirs.findtext(".//ProfileInkColorSpace")
    for name in ("ColorSpace", "TestChartType"):
        assert ours.find(".//{*}CustomAttributes").get(name) == theirs.find(".//{*}CustomAttributes").get(name)


def test_a_finer_accuracy_takes_more_patches():
    rough, fine = (chart("RGB", accuracy=accuracy) for accuracy in (1, 0.7))
    assert 25 < len(rough.patches) < 0.7 * len(fine.patches) and 0.69 < fine.expected_error <= 0.7


def test_patches_go_where_relatives_disagree():
    usual = guess_printer(Device.named("RGB"))

    def stained(where):
        stain = lambda values: 25 * np.exp(-np.sum((values - where) ** 2, axis=-1, keepdims=True) / 0.08)  # noqa: E731
        return Printer(TabulatedModel(usual.device, lambda values: usual.lab(values) + stain(values) * [0.3, 1, 0]))

    places = np.array([[0.75, 0.25, 0.3], [0.25, 0.7, 0.75]])
    charts = [chart(patches=40, like=[Printer(usual), stained(place)]).patches.values for place in places]
    near = [[(np.linalg.norm(values - place, axis=1) < 0.3).sum() for place in places] for values in charts]
    assert near[0][0] > near[1][0] and near[1][1] > near[0][1]


def test_a_related_chart_leaves_less_unknown_than_an_even_one():
    usual = guess_printer(Device.named("RGB"))
    chosen, probes = chart(patches=60, like=[Printer(usual)]).patches.values, np.random.default_rng(0).random((300, 3))

    def unknown(values):
        covariance, noise = covariance_given([usual], np.vstack([values, probes]))
        taught = np.linalg.solve(covariance[:60, :60] + np.diag(noise[:60]), covariance[:60, 60:])
        return np.sqrt(covariance.diagonal()[60:] - np.sum(covariance[:60, 60:] * taught, axis=0)).mean()

    assert len(np.unique(chosen, axis=0)) == 60
    assert unknown(chosen) < 0.96 * unknown(evenly_spread(60, np.full(3, 0.5)))


def test_a_related_chart_takes_no_more_ink_than_its_relatives():
    relatives = [Printer(guess_printer(CMYK), ink_limit=limit) for limit in (2.6, 2.1)]
    assert 2 < chart(preset="verify", like=relatives).patches.values.sum(axis=1).max() <= 2.1
