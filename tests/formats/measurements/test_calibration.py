"""A chart's calibration curves travel with its readings."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import inkcast
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats import cal_text
from inkcast.formats.cal import read_curves
from inkcast.formats.measurements import measurements_text, numbered, read_measurements
from inkcast.formats.measurements.tables import embeds_readings

RAMP = np.linspace(0, 1, 33)
TONES = np.random.default_rng(0).random((20, 3))
CURVES = Curves.evenly([RAMP**0.9, RAMP**0.8, RAMP**0.6])


@pytest.fixture
def calibrated(simulate, put):
    return put(measurements_text(replace(simulate(patches=120), curves=CURVES), ".ti3"), "calibrated.ti3")


def is_calibrated(chart):
    return chart.curves(TONES) == pytest.approx(CURVES(TONES), abs=1e-3)


def test_curves_reach_the_saved_model_and_the_profile(calibrated, tmp_path):
    built = inkcast.profile(calibrated)
    built.save(tmp_path / "out.icc")
    built.printer.save(tmp_path / "model")
    assert is_calibrated(inkcast.load(tmp_path / "model").measurements)
    assert is_calibrated(read_measurements(tmp_path / "out.icc"))
    if shutil.which("extractttag"):
        subprocess.run(["extractttag", "-c", "out.icc", "out.cal"], cwd=tmp_path, check=True, timeout=30)
        assert "RGB_I RGB_R RGB_G RGB_B" in (tmp_path / "out.cal").read_text()


def test_the_charts_curves_reach_readings_that_have_none(files, sample, put, simulate):
    chart = put(sample("chart.ti2") + cal_text(CURVES, simulate().device), "chart.ti2")
    assert is_calibrated(read_measurements([chart, files / "readings.txt"]))
    assert is_calibrated(read_measurements([chart, put(sample("argyll.ti3").partition("\nCAL")[0])]))


def test_two_calibrations_are_never_merged(calibrated, simulate, put):
    other = put(measurements_text(replace(simulate(patches=120), curves=Curves.straight(3)), ".ti3"))
    with pytest.raises(InputError, match="other calibration curves"):
        read_measurements([calibrated, other])


def test_curves_follow_their_inks_into_another_order(simulate, put):
    chart = replace(simulate(3, 40), device=Device(("Pink", "Blue", "Brown")), curves=CURVES)
    found = read_measurements(put(measurements_text(chart, ".ti3")), device=Device(("Brown", "Blue", "Pink")))
    assert found.curves(TONES[:, ::-1])[:, ::-1] == pytest.approx(CURVES(TONES), abs=1e-3)


@pytest.mark.parametrize(
    ("device", "letters"),
    [(Device(tuple("CMYKOG")), "CMYKOG"), (Device(tuple("CMYKOGV")), "CMYKORG"), (numbered(3), "CMY")],
)
def test_many_inks_are_written_in_argylls_letters_and_keep_their_names(device, letters, simulate, put):
    text = measurements_text(replace(simulate(len(device), 60), device=device), ".ti3")
    assert f'COLOR_REP "{letters}_LAB"' in text
    assert read_measurements(put(text, "many.ti3")).device == device


def test_grey_rgb_values_line_up_with_a_grey_printer(put):
    path = put("R,G,B,L*,a*,b*\n255,255,255,95,0,0\n51,51,51,20,0,0")
    assert read_measurements(path, device=Device(("W",), additive=True)).values.ravel().tolist() == [1, 0.2]
    assert read_measurements(path, device=Device(("K",))).values.ravel().tolist() == [0, 0.8]


@pytest.mark.parametrize("light", [("Light Magenta", "Light Cyan"), ("Lm", "Lc")])
def test_argylls_small_letters_are_light_inks(light, put):
    fields = " ".join(f"CMYKcm_{letter}" for letter in "ICMYKcm")
    rows = "0 0 0 0 0 0 0\n1 1 1 1 1 0.6 0.8"
    path = put(f"CAL\nBEGIN_DATA_FORMAT\n{fields}\nEND_DATA_FORMAT\nBEGIN_DATA\n{rows}\nEND_DATA")
    assert read_curves(path, Device((*"CMYK", *light)))(np.ones(6)).tolist() == [1, 1, 1, 1, 0.8, 0.6]


def test_curves_and_version_outlast_the_readings_through_an_update_and_a_rebuild(calibrated, simulate, tmp_path):
    inkcast.profile(calibrated, icc=inkcast.IccOptions(icc_version=4)).save(old := tmp_path / "old.icc")
    (new := inkcast.update(old, simulate(patches=120)[:20])).save(tmp_path / "new.icc")
    assert not embeds_readings(new.icc.tags) and "the old ones" in " ".join(new.notices)
    (again := inkcast.profile(tmp_path / "new.icc")).save(tmp_path / "again.icc")
    inkcast.inspect(tmp_path / "again.icc").save(tmp_path / "out.cal")
    for carrier in "again.icc", "out.cal":
        assert read_curves(tmp_path / carrier, new.icc.device)(TONES) == pytest.approx(CURVES(TONES), abs=1e-3)
    assert again.icc.version == 4 and is_calibrated(inkcast.load(again.icc))
