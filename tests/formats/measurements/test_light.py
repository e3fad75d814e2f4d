"""The light that a file states, the ultraviolet in it, and lamps that were measured."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import inkcast
from inkcast.colorimetry import Viewing, delta_e, spectra_to_lab
from inkcast.errors import InputError
from inkcast.formats.measurements import (
    ReadOptions,
    embedded_condition,
    measurements_text,
    read_measurements,
    read_patches,
    read_viewing,
)
from inkcast.models import fit_polynomial
from inkcast.printer import brightener_note

colour = pytest.importorskip("colour")

LAMP = colour.SDS_ILLUMINANTS["FL11"]
BANDS = list(zip(LAMP.wavelengths.astype(int), LAMP.values, strict=True))
LAMP_FILES = {
    "bare.csv": "\n".join(f"{nm},{power}" for nm, power in BANDS),
    "german.csv": "Wellenlänge;Leistung\n" + "\n".join(f"{nm},0;{power}".replace(".", ",") for nm, power in BANDS),
    "meter.csv": "CCT [K],4000\nRa,83\n" + "\n".join(f"Spectral Data {nm}[nm],{power / 1e4:e}" for nm, power in BANDS),
    "tabs.txt": "\n".join(f"{nm}nm\t{power}" for nm, power in BANDS[::-1]),
    "across.csv": ",".join(f"{nm}" for nm, _ in BANDS) + "\n" + ",".join(f"{power}" for _, power in BANDS),
    "booth.sp": "SPECT\nBEGIN_DATA_FORMAT\n{}\nEND_DATA_FORMAT\nBEGIN_DATA\n{}\nEND_DATA\n".format(
        " ".join(f"SPEC_{nm}" for nm, _ in BANDS), " ".join(f"{power}" for _, power in BANDS)
    ),
}


@pytest.mark.parametrize(
    ("heading", "cell", "light", "observer"),
    [
        ("Ill/Obs", "D65/10", "D65", 10),
        ("Lichtart", "D65 / 10°", "D65", 10),
        ("Light source/angle", "A/2°", "A", 2),
        ("Source", "F11 (10 deg)", "F11", 10),
        ("Licht", "D65", "D65", 2),
        ("Light source", "A", "A", 2),
        ("Winkel", "10°", "D50", 10),
    ],
)
def test_the_light_is_found_by_what_the_cells_say(heading, cell, light, observer, put):
    path = put(f"Name,{heading},L*,a*,b*\nRed,{cell},44,51,24\nBlue,{cell},39,6,-43")
    with pytest.raises(InputError, match=f"are for {light}" + (", not" if cell == light else f"/{observer}°")):
        read_patches(path)
    assert read_patches(path, ReadOptions(light, observer)).lab[0].tolist() == [44, 51, 24]


@pytest.mark.parametrize(
    "column", [("Well", "A2", "C10"), ("Grade", "A", "C"), ("Bin", "D65", "D66"), ("Tray", "F2", "F2")]
)
def test_places_and_grades_are_not_lights(column, put):
    assert len(read_patches(put("L*,a*,b*,{}\n44,51,24,{}\n39,6,-43,{}".format(*column)))) == 2


@pytest.mark.parametrize(
    "keyword",
    [
        'LIGHT_SOURCE "D65"',
        'VIEWING "A/2"',
        'ILLUMINANT_WHITE_POINT_XYZ "0.950471 1.0 1.088828"',
        "ILLUMINANT_WHITE_POINT_XYZ 99 100 60",
    ],
)
def test_the_light_is_found_in_keywords(keyword, put):
    table = "BEGIN_DATA_FORMAT\nLAB_L LAB_A LAB_B\nEND_DATA_FORMAT\nBEGIN_DATA\n50 0 0\nEND_DATA"
    with pytest.raises(InputError, match=r"are for (D65|A|CUSTOM)/2°"):
        read_patches(put(f"CGATS.17\n{keyword}\n{table}"))
    assert read_patches(put(f'CGATS.17\nILLUMINANT_WHITE_POINT_XYZ "96.42 100 82.49"\n{table}'))


@pytest.mark.skipif(not shutil.which("spec2cie"), reason="needs ArgyllCMS")
def test_argylls_colours_for_another_light_agree_with_the_spectra(files, tmp_path):
    subprocess.run(
        ["spec2cie", "-i", "D65", "-o", "1964_10", "-n", files / "argyll.ti3", tmp_path / "d65.ti3"], check=True
    )
    ours, theirs = (read_patches(path, ReadOptions("D65", 10)) for path in (files / "argyll.ti3", tmp_path / "d65.ti3"))
    assert delta_e(ours.lab, theirs.lab).max() < 0.5


def test_conditions_under_any_heading_are_not_mixed(put):
    assert read_patches(put("Test mode,L*,a*,b*\nM2,95,0,1\nM0,95,1,-5")).lab.tolist() == [[95, 1, -5]]


@pytest.mark.parametrize("name", LAMP_FILES)
def test_a_measured_lamp_gives_the_colours_of_the_illuminant_that_it_is(name, put, simulate):
    chart, viewing = simulate(patches=120), read_viewing(put(LAMP_FILES[name], name))
    ours, named = (spectra_to_lab(chart.spectra, chart.wavelengths, one) for one in (viewing, Viewing("F11")))
    assert delta_e(ours, named).max() < 0.1
    assert viewing.white == pytest.approx([1.00962, 1, 0.64350], abs=2e-3)  # CIE 15, table 10.1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n".join(f"{nm},1" for nm in range(500, 700, 10)), "400–700"),
        ("\n".join(f"{nm},0" for nm in range(380, 740, 10)), "dark"),
        ("\n".join(f"{nm},{int(nm == 590)}" for nm in range(380, 740, 10)), "far from white"),
        ("L*,a*,b*\n50,0,0", "no spectrum"),
    ],
)
def test_what_is_no_lamp_is_refused(text, message, put):
    with pytest.raises(InputError, match=rf"lamp\.csv: .*{message}"):
        read_viewing(put(text, "lamp.csv"))


def test_a_measured_lamp_outlives_its_file(chart_file, put, tmp_path):
    lamp = put(LAMP_FILES["booth.sp"], "booth.sp")
    built, viewing = inkcast.profile(chart_file, options=ReadOptions(str(lamp))), read_viewing(lamp)
    built.save(tmp_path / "out.icc")
    built.printer.save(tmp_path / "model")
    lamp.unlink()
    for stored in (tmp_path / "out.icc", tmp_path / "model"):
        printer = inkcast.load(stored)
        chart = printer.read(chart_file, ReadOptions())
        assert printer.viewing == chart.viewing == viewing
        assert delta_e(printer.model.lab(chart.values), chart.lab).mean() < 0.3
    assert inkcast.profile(tmp_path / "out.icc").icc.viewing == viewing
    inkcast.predict(tmp_path / "out.icc", chart_file).save(tmp_path / "lab.csv")
    with pytest.raises(InputError, match=f"are for {viewing}"):
        read_patches(tmp_path / "lab.csv")


@pytest.fixture
def sheet(simulate):
    """A simulated sheet of brightened paper, under a share of M1's ultraviolet. Ink hides the glow."""
    chart = simulate(patches=40)
    glow = 0.2 * np.exp(-(((chart.wavelengths - 435) / 25) ** 2)) * chart.spectra

    def read(share, condition=""):
        spectra = chart.spectra + share * glow
        return replace(chart, spectra=spectra, lab=spectra_to_lab(spectra, chart.wavelengths), condition=condition)

    return read


@pytest.mark.parametrize("spectral", [True, False])
@pytest.mark.parametrize(
    ("options", "share", "condition"), [({"condition": "m1"}, 1, "M1"), ({"uv": 30}, 0.3, "UV30"), ({"uv": 0}, 0, "M2")]
)
def test_any_share_of_ultraviolet(options, share, condition, spectral, sheet, put):
    both = {"a_M0.csv": sheet(1 / 1.41)[::-1], "b.csv": sheet(0, "M2")}
    if not spectral:
        both = {name: replace(one, spectra=one.spectra[:, :0], wavelengths=np.empty(0)) for name, one in both.items()}
    found = read_measurements(
        [put(measurements_text(one, ".csv"), name) for name, one in both.items()], ReadOptions(**options)
    )
    assert delta_e(found.lab, sheet(share).lab).max() < 0.01
    for suffix in (".csv", ".ti3"):
        assert read_measurements(put(measurements_text(found, suffix))).condition == condition


def test_ultraviolet_needs_two_readings_of_one_sheet(sheet, put):
    m2, darker = sheet(0, "M2"), replace(sheet(1, "M0"), spectra=0.8 * sheet(1).spectra)
    for other, message in [(m2, "are all M2"), (sheet(1, "M0")[1:], "same patches"), (darker, "more than brighteners")]:
        files = [put(measurements_text(one, ".txt"), name) for one, name in [(m2, "a.txt"), (other, "b.txt")]]
        with pytest.raises(InputError, match=message):
            read_measurements(files, ReadOptions(uv=50))


def test_one_condition_is_explained(sheet):
    shift = sheet(0).lab[0, 2] - sheet(1).lab[0, 2]
    assert f"at least {shift:.0f} b* yellower" in brightener_note(sheet(1, "M1"))
    assert "little sign" in brightener_note(sheet(0.1, "M0"))
    assert "bluer in daylight" in brightener_note(sheet(0, "M2"))
    assert brightener_note(sheet(0)) is None


@pytest.mark.parametrize(("options", "share"), [({"condition": "M2"}, 0), ({"uv": 30}, 0.3), ({"uv": 100}, 1)])
def test_later_readings_follow_the_condition_of_their_reference(options, share, sheet, put):
    both = put("".join(measurements_text(one, ".txt") for one in (sheet(1 / 1.41, "M0"), sheet(0, "M2"))))
    chart = read_measurements(both, ReadOptions(**options))
    printer = inkcast.Printer(fit_polynomial(chart), chart)
    assert delta_e(printer.read(both, ReadOptions()).lab, sheet(share).lab).max() < 0.01
    assert printer.read(both, ReadOptions(condition="M0")).condition == "M0"
    assert embedded_condition({"targ": measurements_text(chart, ".ti3").encode()}) == chart.condition
    printer.require_as_fitted(ReadOptions(**options))
    with pytest.raises(InputError, match="fitted already"):
        printer.require_as_fitted(ReadOptions(uv=60))


def test_a_sheet_that_names_only_its_light_takes_the_observer_asked_for(put):
    file = put("Name,L*(D65),a*(D65),b*(D65)\nSand,70,4,18")
    assert "names no observer" in read_patches(file, ReadOptions(illuminant="D65", observer=10)).notes[0]
    with pytest.raises(InputError, match=r"for D65, not D50/2°.*instrument's"):
        read_patches(file)
