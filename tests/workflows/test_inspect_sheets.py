"""Verdicts, the average of several sheets, and a chart's calibration."""

from dataclasses import replace

import numpy as np
import pytest

import inkcast
from inkcast.colorimetry import delta_e
from inkcast.curves import Curves
from inkcast.device import RGB
from inkcast.errors import InputError
from inkcast.formats.cal import read_curves
from inkcast.formats.measurements import ReadOptions, measurements_text, read_measurements
from inkcast.measurements import Measurements


@pytest.fixture
def chart(simulate):
    """Its paper is there twice."""
    return simulate(patches=100, spectral=False)[np.r_[:100, 0]]


@pytest.fixture
def write(put):
    return lambda *sheets: [put(measurements_text(one, ".ti3"), f"{n}.ti3") for n, one in enumerate(sheets, 1)]


def test_sheets_are_averaged_patch_by_patch_in_any_order(chart, write, tmp_path):
    lighter, darker = (replace(chart, lab=chart.lab + np.array([shift, 0, 0])) for shift in (0.4, -0.4))
    found = inkcast.inspect(write(lighter, darker[::-1], chart))
    found.save(tmp_path / "average.csv", average=True)
    average = read_measurements(tmp_path / "average.csv")
    assert (found.to_dict()["patches"], average.ids.tolist()) == (303, chart.ids.tolist())
    assert average.lab == pytest.approx(chart.lab, abs=1e-3)
    assert [sheet.shift[0] for sheet in found.sheets] == pytest.approx([0.4, -0.4, 0], abs=1e-3)
    assert found.sheets[0].errors.mean == pytest.approx(delta_e(lighter.lab, chart.lab).mean(), abs=1e-3)


def test_a_misread_stays_out_of_the_average(chart, write):
    lab = chart.lab.copy()
    lab[50] = lab[delta_e(lab, lab[50]).argmax()]
    found = inkcast.inspect(write(chart, replace(chart, lab=lab)))
    assert found.average.lab == pytest.approx(chart.lab, abs=1e-3)
    assert (found.to_dict()["misread"], found.sheets[1].worst) == (["51"], "51")


def test_the_odd_sheet_is_named_and_pages_are_not_sheets(chart, write):
    assert "3.ti3 strays far more" in repr(inkcast.inspect(write(chart, chart, replace(chart, lab=chart.lab + 1))))
    assert not inkcast.inspect(write(chart[:50], chart[50:])).sheets


def test_the_verdict(chart, write):
    assert inkcast.inspect(write(chart)).to_dict()["verdict"]["sound"]
    swapped = inkcast.inspect(write(replace(chart, values=chart.values[:, ::-1])))
    assert swapped.lacks and not swapped.to_dict()["verdict"]["sound"]


@pytest.fixture
def calibrated(chart, truth):
    curves = Curves.evenly([np.linspace(0, 1, 256) ** power for power in (0.9, 0.8, 0.7)])
    return replace(Measurements.of(RGB, chart.values, lab=truth(RGB, curves(chart.values))), curves=curves)


def test_curves_are_exported_or_applied(calibrated, write, truth, tmp_path):
    curves = calibrated.curves
    found, greys = inkcast.inspect(path := write(calibrated)), np.linspace([0.1] * 3, 0.9, 9)
    assert "calibration curves" in repr(found)
    found.save(tmp_path / "out.cal")
    assert read_curves(tmp_path / "out.cal", RGB)(greys) == pytest.approx(curves(greys), abs=1e-4)
    handed_on, applied = (inkcast.fit(path, options=ReadOptions(apply_curves=apply)) for apply in (False, True))
    assert delta_e(handed_on.model.lab(greys), truth(RGB, curves(greys))).max() < 1
    assert delta_e(applied.model.lab(greys), truth(RGB, greys)).max() < 1
    assert applied.measurements.curves is None


def test_a_check_says_when_the_profile_has_the_curves_built_in(calibrated, write):
    path, applied = write(calibrated), ReadOptions(apply_curves=True)
    built_in, unstated = inkcast.fit(path, options=applied), inkcast.fit(replace(calibrated, curves=None))
    assert "give that here too" in " ".join(inkcast.verify(built_in, path).notes)
    for result in inkcast.verify(built_in, path, options=applied), inkcast.verify(unstated, path):
        assert result.passed and "give that here too" not in " ".join(result.notes)


def test_curves_that_are_missing_or_stop_short_are_not_applied(chart, write, tmp_path):
    for curves, message in [(None, "no calibration curves"), (Curves.evenly([[0.2, 1]] * 3), "stop short")]:
        with pytest.raises(InputError, match=message):
            read_measurements(write(replace(chart, curves=curves)), ReadOptions(apply_curves=True))
    with pytest.raises(InputError, match="no calibration curves"):
        inkcast.inspect(write(chart)).save(tmp_path / "out.cal")
