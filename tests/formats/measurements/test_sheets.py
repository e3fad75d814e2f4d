"""CSV, TSV and XLSX as people type and export them."""

import re

import numpy as np
import openpyxl
import pytest

from inkcast.device import CMYK, RGB, Device
from inkcast.errors import InputError
from inkcast.formats.measurements.inks import numbered
from inkcast.formats.measurements.options import ReadOptions
from inkcast.formats.measurements.reading import read_measurements, read_patches

HEADINGS = "Patch,R,G,B,L*,a*,b*"
QUIRKS = {
    "as typed": lambda text: text,
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "aligned with spaces": lambda text: re.sub("(?m)^|,", "   ", text),
    "semicolons and decimal commas": lambda text: text.replace(",", "; ").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "titles": lambda text: f"Black\nPrinted 12.01.2026, by the lab\nRoom,23\n\n{text}",
    "gaps": lambda text: text.replace("\n", ",,\n,,,\n"),
    "a margin": lambda text: re.sub("(?m)^", ",", text),
    "units": lambda text: text.replace(HEADINGS, f"{HEADINGS}\n,0-255,0-255,0-255,-,-,-"),
    "a repeated header": lambda text: text.replace("\n6,", f"\n{HEADINGS}\n6,"),
    "totals and remarks": lambda text: f"{text}Mean,1,2,3,4,5,6\nRead twice\n",
    "labels like short hex codes": lambda text: f"{text}#103\nBatch,#204\n",
    "a typographic minus": lambda text: text.replace("-", "\N{MINUS SIGN}"),
    "headings in a comment": lambda text: "# " + text.replace(",", " "),
    "bare letters": lambda text: text.replace("*", ""),
    "capitals": lambda text: text.replace("*", "").upper(),
    "words": lambda text: text.replace(HEADINGS, "No.,Red,Green,Blue,CIE L*,CIE a*,CIE b*"),
    "columns reversed": lambda text: "\n".join(",".join(row.split(",")[::-1]) for row in text.replace("*", "").split()),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_quirks_change_nothing(quirk, sample, put, is_the_sample):
    assert is_the_sample(put(QUIRKS[quirk](sample("typed.csv")))).ids[-1] == "11"


@pytest.mark.parametrize("spelling", [r"R\1 nm", r"\1nm", r"\1", r"\1 nm (%)", r"R(\1)"])
def test_an_instruments_export(spelling, sample, put, is_the_sample):
    found = is_the_sample(put(re.sub(r"R(\d+) nm", spelling, sample("spectra.csv"))))
    assert (len(found.wavelengths), found.condition, found.ids[0]) == (16, "M1", "A1")


def test_conditions_in_a_column_are_not_mixed(put):
    path = put("Measurement Mode,L,a,b\nM2,95,0,1\nM0,95,1,-3\nM2,20,0,0\n")
    assert read_patches(path).lab.tolist() == [[95, 1, -3]]
    assert read_patches(path, ReadOptions(condition="m2")).lab[:, 0].tolist() == [95, 20]


def test_spectra_down_the_columns(put):
    found = read_patches(put("Wavelength (nm),Paper,Grey\n" + "".join(f"{nm},90,18\n" for nm in range(400, 701, 10))))
    assert found.names.tolist() == ["Paper", "Grey"]
    np.testing.assert_allclose(found.spectra[:, 5], [0.9, 0.18])


def test_letters_with_two_meanings(put):
    found = read_measurements(put("C,M,Y,K,X,Y,Z,L,a,b,L,C,h\n10,20,30,40,1,2,3,50,3,4,50,5,53\n"))
    assert (found.device, found.values.tolist(), found.lab.tolist()) == (CMYK, [[0.1, 0.2, 0.3, 0.4]], [[50, 3, 4]])


@pytest.mark.parametrize(
    "text", ["L*,C*,h\n50,20,90", "X,Y,Z\n17.759,18.419,8.508", "XYY_X,XYY_Y,XYY_CAPY\n.39742,.41219,18.419"]
)
def test_other_colour_spaces(text, put):
    np.testing.assert_allclose(read_patches(put(text)).lab, [[50, 0, 20]], atol=0.02)


@pytest.mark.parametrize(
    "text",
    [
        "Illuminant: D65\nObserver,10\nL,a,b\n50,0,0",
        "L*(D65/10),a*,b*\n50,0,0",
        "Tiles under D65, 10° observer\nL,a,b\n50,0,0",
        "Illuminant,Observer,L,a,b\nD65,10°,50,0,0",
    ],
)
def test_lab_for_another_light_is_not_taken_for_d50(text, put):
    with pytest.raises(InputError, match="are for D65/10°"):
        read_patches(put(text))


def test_inks_of_any_name_are_told_from_other_numbers(files):
    found = read_measurements(files / "tiles.csv")
    assert found.device == Device(("Cobalt", "Brown", "Pink"))
    assert found.values[-1].tolist() == [0.4, 0.4, 0.375]
    assert "and not Gloss" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "device"),
    [
        ("R,G,B,L,a,b,C\n255,255,255,95,3,4,5", RGB),
        ("X,Y,Blue,Pink,L,a,b\n0,0,0,0,95,0,0\n10,10,100,50,30,0,0", Device(("Blue", "Pink"))),
        ("Red,Green,Blue,L,a,b\n0,0,0,95,0,0\n100,100,100,15,0,0", Device(("Red", "Green", "Blue"))),
    ],
)
def test_columns_that_only_look_like_channels(text, device, put):
    assert read_measurements(put(text)).device == device


def test_a_column_that_may_be_an_ink_is_asked_about(put):
    path = put("Blue,Varnish,L,a,b\n0,0,90,0,0\n100,24,40,0,-30\n")
    with pytest.raises(InputError, match=r"Varnish may or may not be an ink.*`inks`"):
        read_measurements(path)
    assert read_measurements(path, ReadOptions(inks="blue")).values.tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("text", "device"),
    [
        ("pink,Gloss,Cobalt (%)\n20,7,10", Device(("Cobalt", "Pink"))),
        ("2CLR_2,2CLR_1\n20,10", Device(("Cobalt", "Pink"))),
        ("Blue,Pink\n10,20", numbered(2)),
        ("Magenta,Cyan\n20,10", Device(("C", "M"))),
    ],
)
def test_columns_line_up_with_a_models_inks(text, device, put):
    found = read_patches(put(text), need="values", device=device)
    assert (found.device, found.values.tolist()) == (device, [[0.1, 0.2]])


@pytest.mark.parametrize("text", ["Blue,Brown\n10,20", "Blue,Pink,Brown\n10,20,30", "R,G,B\n200,0,0"])
def test_other_inks_than_the_models_are_refused(text, put):
    with pytest.raises(InputError, match="Blue, Pink are needed"):
        read_patches(put(text), need="values", device=Device(("Blue", "Pink")))


def test_columns_that_are_not_needed_are_not_judged(put):
    path = put("R,G,B,L,a,b\n200,0,0,,,\n")
    assert not read_patches(path, need="values").has_colours
    assert read_patches(put("R,G,B,L,a,b\n?,?,?,50,0,0\n"), need="colours").device is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("L,a,b\n\n50,1,\n", "line 3: b has no value"),
        ("L,a,b\n50,1,2\n50,5,1,2\n", "line 3: The row has more values"),
        ('Name,L,a,b\nx,1,2,3\n"A,50,1,2\nB,50,1,2\n', "line 3: The row cannot be split"),
        ("Iron,Pink,L,a,b\nn/a,0,9,0,0\n0,9,9,0,0\n100,0,9,0,0\n", "line 2: Iron is 'n/a'"),
        ("L,a,b,L,a,b\n1,2,3,4,5,6\n", "More than one column is called L"),
        ("Blue,Pink\n100,0\nnan,nan\n0,0\n", "line 3: Blue is 'nan'"),
        ("C,M,Y,R,G,B\n100,0,0,0,160,230\n", "both ink amounts and RGB"),
        ("R,G,B,L,a\n1,2,3,4,5\n", "not all of R, G and B"),
        ("255,0,0,50,60,40\n0,0,0,5,0,0\n", "no table with headings"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_refusals_name_the_cause(text, message, put):
    with pytest.raises(InputError, match=message):
        read_patches(put(text))


@pytest.fixture
def workbook(sample):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["Printed on day", 3])
    book.active.append(["Humidity", 45])
    sheet = book.create_sheet("Glossy")
    sheet["B2"] = "A title"
    for row in sample("typed.csv").split():
        sheet.append([None, *(float(cell) if cell[-1].isdigit() else cell for cell in row.split(","))])
    return book


def test_a_workbook_with_notes_and_a_hidden_sheet(workbook, tmp_path, is_the_sample):
    workbook.copy_worksheet(workbook["Glossy"]).sheet_state = "hidden"
    workbook.save(tmp_path / "chart.xlsx")
    assert is_the_sample(tmp_path / "chart.xlsx").ids[0] == "1"


def test_sheets_of_two_papers_are_not_averaged(workbook, tmp_path, is_the_sample):
    for cell in workbook.copy_worksheet(workbook["Glossy"])["F"][3:]:
        cell.value -= 15
    workbook.save(path := tmp_path / "chart.xlsx")
    with pytest.raises(InputError, match="`sheet`"):
        read_measurements(path)
    is_the_sample(path, ReadOptions(sheet="Glossy"))


def test_a_bad_cell_is_found_by_sheet_and_row(workbook, tmp_path):
    workbook["Glossy"]["F6"] = "smudged"
    workbook.save(tmp_path / "chart.xlsx")
    with pytest.raises(InputError, match=r"\[Glossy\], line 6: L\* is 'smudged'"):
        read_measurements(tmp_path / "chart.xlsx")


def test_a_stray_far_cell_or_a_cut_is_refused(workbook, tmp_path, put):
    workbook["Glossy"]["XFD1048576"] = 1
    workbook.save(path := tmp_path / "chart.xlsx")
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read_measurements(path)
    with pytest.raises(InputError, match="cut short"):
        read_measurements(put(path.read_bytes()[:3000]))


def test_rgb_in_another_language_is_not_taken_for_inks(put):
    path = put("R;V;B;L*;a*;b*\n255;255;255;95;0;-2\n0;0;0;9;0;0")
    with pytest.raises(InputError, match="prints lighter"):
        read_patches(path)
    assert read_patches(path, ReadOptions(inks="R,V,B")).device.channels == ("R", "V", "B")


def test_a_name_with_a_hash_is_no_comment(put):
    found = read_patches(put("Pantone,L,a,b,Note\n#185,48,70,40\n# checked,1\n#286,25,20,-60,matt"))
    assert found.names.tolist() == ["#185", "#286"]


def test_a_column_of_modes_keeps_conditions_apart(put):
    assert read_patches(put("Name,Mode,L,a,b\nx,M0,50,1,1\nx,M1,50,1,-1")).lab.tolist() == [[50, 1, -1]]


@pytest.mark.parametrize("text", ["Name,Hex\nRed,#FF0000\nWhite,ffffff", "Hex\n#FF0000\n#fff"])
def test_hex_codes_are_aims_but_not_readings(text, put):
    red_and_white = [[54.29, 80.81, 69.89], [100, 0, 0]]  # as CSS Color 4 gives them
    np.testing.assert_allclose(read_patches(put(text), need="colours").lab, red_and_white, atol=0.05)
    with pytest.raises(InputError, match="measured colours"):
        read_measurements(put(text))
    with pytest.raises(InputError, match=r"line 2.*not an sRGB colour"):
        read_patches(put(text.replace("#FF0000", "F00").replace("Hex\nF00", "Hex\n123")), need="colours")


def test_a_list_may_have_only_short_hex_codes(put):
    found = read_patches(put("Name,Hex,Client,Notes\nBlack,#000,,\nWhite,#fff,,"), need="colours")
    assert found.lab[:, 0].round().tolist() == [0, 100]


def test_hunter_lab_is_not_taken_for_cielab(put):
    with pytest.raises(InputError, match="not CIELAB"):
        read_patches(put("L (Hunter),a (Hunter),b (Hunter)\n48,70,40"))


def test_the_model_picks_between_cmyk_and_rgb(put):
    path = put("Name,C,M,Y,K,R,G,B\nSand,10,20,30,0,255,204,153")
    assert read_patches(path, need="values", device=CMYK).values.tolist() == [[0.1, 0.2, 0.3, 0]]
    assert read_patches(path, need="values", device=RGB).values.tolist() == [[1, 0.8, 0.6]]


@pytest.mark.parametrize("column", [("Date", "2026-01-01", "2026-01-02"), ("Remark", "x" * 300, "y")])
def test_dates_and_remarks_label_nothing(column, put):
    assert read_patches(put("{},L,a,b\n{},95,0,0\n{},5,0,0".format(*column))).ids.tolist() == ["1", "2"]


def test_densities_are_not_ink_amounts_or_reflectance(put):
    with pytest.raises(InputError, match="may be densities"):
        read_patches(put("C,M,Y,K,L,a,b\n0.05,0.05,0.04,0.05,95,0,0\n1.45,0.45,0.2,0.8,55,-37,-50"))
    with pytest.raises(InputError, match="not a reflectance"):
        read_patches(put(",".join(f"{nm} (K/S)" for nm in range(400, 701, 20)) + "\n" + "0.4," * 16))


@pytest.mark.parametrize(("shown", "half"), [("0%", 0.5), ("0.0 %", 0.5), ('0"%"', 50), ("0\\%", 50)])
@pytest.mark.parametrize("plain", [[], [[40, 0]]])
def test_a_cell_is_the_percentage_that_it_shows(shown, half, plain, tmp_path):
    book = openpyxl.Workbook()
    book.active.sheet_state, sheet = "hidden", book.create_sheet("Tints & solids")
    book.active = 1
    for row in (["Cyan", "Magenta"], [half, 2 * half], *plain):
        sheet.append(row)
    for cell in sheet[2]:
        cell.number_format = shown
    book.save(path := tmp_path / "tints.xlsx")
    assert read_patches(path, need="values").values.tolist() == [[0.5, 1], *([[0.4, 0]] if plain else [])]
    if half < 1 and not plain:
        assert read_patches(path, ReadOptions(device_scale=1), need="values").values.tolist() == [[0.5, 1]]


def test_catalogue_numbers_name_a_list_but_ink_amounts_do_not(put):
    path = put("Pantone,C,M,Y,K,L,a,b\n185,0,90,80,0,48,73,45\n7406,0,20,100,0,82,5,85")
    assert read_patches(path, need="colours").ids.tolist() == ["185", "7406"]
    assert read_patches(path, need="values", device=CMYK).ids.tolist() == ["185", "7406"]
    assert read_patches(put("Cobalt,Iron\n0,100\n100,0"), need="values").ids.tolist() == ["1", "2"]


def test_a_condition_may_be_spelt_out_under_any_heading(put):
    found = read_measurements(put("K;L;a;b;Messbedingung\n0;95;1;-4;M2 (UV cut)\n0;95;1;-6;M1 - D50"))
    assert (found.condition, found.lab.tolist()) == ("M1", [[95, 1, -6]])


@pytest.mark.parametrize("inks", ["Schwarz,Cyan,Magenta,Gelb", "Nero,Ciano,Magenta,Giallo", "Bk,C,M,Y"])
def test_process_inks_are_cmyk_in_other_languages(inks, put):
    found = read_measurements(put(f"{inks},L,a,b\n0,0,0,0,95,0,0\n90,10,20,30,20,0,0"))
    assert found.device == CMYK and found.values[1].tolist() == [0.1, 0.2, 0.3, 0.9]


@pytest.mark.parametrize("names", [["Rot", "Blau", "Rot"], ["185", "Reflex Blue", "185"]])
def test_a_list_keeps_its_names_when_one_comes_twice(names, put):
    path = put("Farbe;L;a;b\n" + "".join(f"{name};50;0;0\n" for name in names))
    assert read_patches(path, need="colours").names.tolist() == names


def save_sheets(path, sheets):
    book = openpyxl.Workbook()
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for row in text.splitlines():
            sheet.append(row.split(","))
    book.save(path)
    return path


def test_ramps_may_be_listed_ink_by_ink(put, tmp_path):
    inks, steps = ["Black", "Cyan", "Magenta", "Yellow"], [[0, 95, 0, 0], [50, 70, 0, 0], [100, 40, 0, 0]]
    rows = [",".join(map(str, step)) for step in steps]
    save_sheets(tmp_path / "ramps.xlsx", dict.fromkeys(inks, "\n".join(["Tint,L,a,b", *rows])))
    in_a_column = put("Ink,Tint,L,a,b\n" + "\n".join(f"{ink},{row}" for ink in inks for row in rows))
    in_files = [put("\n".join([f"{ink},L,a,b", *rows]), f"{ink}.csv") for ink in inks]
    for source in (in_a_column, in_files, tmp_path / "ramps.xlsx"):
        found = read_measurements(source)
        assert found.device == CMYK
        assert found.values.tolist() == np.kron(np.eye(4)[[3, 0, 1, 2]], [[0], [0.5], [1]]).tolist()
    steps_of_one = put("Step,Tint,L,a,b\n" + "\n".join(f"Pink {at},{row}" for at, row in enumerate(rows)))
    assert len(read_measurements(steps_of_one).device) == 1


def test_rgb_columns_are_aims_but_a_printers_rgb_is_not(put):
    assert read_patches(put("Name,R,G,B\nRed,255,0,0"), need="colours").lab[0] == pytest.approx(
        [54.3, 80.8, 69.9], 0.01
    )
    with pytest.raises(InputError, match="measured colours"):
        read_patches(put("RGB_R,RGB_G,RGB_B\n255,0,0"), need="colours")


@pytest.mark.parametrize(
    "inks", ["C,M,J,N", "C,M,Y,B", "Ink_C,Ink_M,Ink_Y,Ink_K", "Cyan ink,Magenta ink,Yellow ink,Black ink"]
)
def test_process_inks_under_other_headings(inks, put):
    file = put(f"{inks},L*,a*,b*\n0,0,0,0,95,0,-2\n100,100,100,0,23,0,0\n0,0,0,100,16,0,0")
    assert read_patches(file).device == CMYK
    assert read_patches(file, need="values", device=CMYK).values[2].tolist() == [0, 0, 0, 1]
    earlier = Device(tuple(inks.split(",")))  # as a model that was fitted under those names has them
    assert read_patches(file, device=earlier).device == earlier


def test_b_is_black_only_if_the_colours_or_the_user_say_so(put):
    rows = "C,M,Y,B,L*,a*,b*\n0,0,0,0,95,0,-2\n100,100,100,0,23,0,0\n0,0,0,100,25,20,-50"
    assert read_patches(put(rows)).device.channels == tuple("CMYB")
    for inks in "C,M,Y,B", "Cyan,Magenta,Yellow,Blue", "Ink C,Ink M,Ink Y,Ink B":
        assert read_patches(put(f"{inks}\n0,0,0,100")).device.channels == tuple(inks.split(","))
    assert read_patches(put("C,M,Y,B\n0,0,0,100"), ReadOptions(inks="CMYK")).device == CMYK


@pytest.mark.parametrize(
    ("headings", "groups", "inks"),
    [
        ("Strip,Tint", "A B C", 1),
        ("Side,Tint", "L C R", 1),
        ("Backing,Tint", "White Black", 1),
        ("Paper,Black", "Brown Pink", 1),
        ("Ink,Tint", "C M J N", 4),
        ("Ink,Tint", "Cyan LightCyan", 2),
    ],
)
def test_only_inks_divide_a_ramp(headings, groups, inks, put):
    rows = [f"{group},{step}" for group in groups.split() for step in ("0,95,0,0", "50,70,0,0", "100,40,0,0")]
    assert len(read_measurements(put("\n".join([f"{headings},L,a,b", *rows]))).device) == inks


def test_worksheets_a_b_and_c_are_repeats(tmp_path):
    repeats = dict.fromkeys("ABC", "Tint,L,a,b\n0,95,0,0\n50,70,0,0\n100,40,0,0")
    assert len(read_measurements(save_sheets(tmp_path / "ramp.xlsx", repeats)).device) == 1


@pytest.mark.parametrize(("inks", "last"), [("C,M,Y,N", "20,8,-25"), ("C,M,G,S", "70,0,0"), ("C,M,Y,B", "30,14,16")])
def test_navy_silver_and_brown_are_not_black(inks, last, put):
    found = read_patches(put(f"{inks},L*,a*,b*\n0,0,0,0,95,0,0\n100,100,100,0,23,0,0\n0,0,0,100,{last}"))
    assert found.device.channels == tuple(inks.split(","))


def test_a_charts_r_g_and_b_are_no_aims(put, tmp_path):
    book = save_sheets(tmp_path / "both.xlsx", {"Chart": "ID,R,G,B\n1,255,0,0", "Readings": "ID,L,a,b\n1,50,60,40"})
    assert read_patches(book, need="colours").lab.tolist() == [[50, 60, 40]]
    with pytest.raises(InputError, match="measured colours"):
        read_patches(put("C,M,Y,K,R,G,B\n0,0,0,0,100,0,0"), need="colours")
    assert read_patches(put("C,M,Y,K,R,G,B\n0,100,100,0,255,0,0"), need="colours").lab[0, 1] > 80


def test_names_that_repeat_are_no_ids(put):
    found = read_patches(put("Group,K\nskin,10\nskin,20\nsky,30"), need="values")
    assert found.ids.tolist() == ["1", "2", "3"] and found.names.tolist() == ["skin", "skin", "sky"]
