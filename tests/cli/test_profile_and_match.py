"""profile, match and update, as users run them."""

import csv
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from inkcast.colorimetry import delta_e, lab_to_xyz, xyz_to_lab
from inkcast.colorimetry.metamerism import metamerism_index
from inkcast.errors import InputError
from inkcast.formats.icc import read_profile
from inkcast.formats.measurements.options import ReadOptions
from inkcast.formats.measurements.writing import measurements_text
from inkcast.measurements import Measurements
from inkcast.printer import load
from inkcast.printer.inking import inking_for
from inkcast.separation.options import InkOptions
from inkcast.workflows.fit import fit
from inkcast.workflows.match import match
from inkcast.workflows.profile import profile
from inkcast.workflows.update import update
from inkcast.workflows.verify import verify
from support import FOGRA39


def test_profile_reports_its_honest_error_and_its_limit(inkcast, tmp_path):
    done = inkcast("profile", FOGRA39, "-o", tmp_path / "press.icc", "--report", tmp_path / "press.html", "--json")
    summary = json.loads(done.stdout)
    assert (done.exit_code, summary["misread"], summary["ink_limit"], summary["black"]) == (0, [], 300, "K")
    assert 0.02 < summary["cross_validated"]["mean"] < 0.2
    assert read_profile(tmp_path / "press.icc").description == "press"
    assert "Ink limit 300%: the default" in (tmp_path / "press.html").read_text("utf-8")


def test_bad_input_leaves_an_existing_output_alone(inkcast, tmp_path):
    chart, output = tmp_path / "chart.ti3", tmp_path / "old.icc"
    chart.write_text(FOGRA39.read_text().replace("90.67", "oops", 1))
    output.write_bytes(b"precious")
    done = inkcast("profile", chart, "-o", output)
    assert (done.exit_code, done.stdout, output.read_bytes()) == (2, "", b"precious")
    assert "chart.ti3, line 20" in done.stderr
    assert inkcast("profile", chart, "-o", chart).exit_code == 2
    assert "Pink=60" in inkcast("profile", FOGRA39, "-o", output, "--limits", "K").stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["chart.ti3", "old.icc"]


def test_help_loads_no_numpy():
    code = "import sys, inkcast.cli; inkcast.cli.build_app(); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_match_finds_printable_colours_and_flags_the_others(inkcast, press, tmp_path):
    press.save(tmp_path / "press.inkcast")
    (tmp_path / "want.csv").write_text("name,L*,a*,b*\nskin,70,15,18\nneon,90,-90,80\npaper,95,0,-2\n")
    done = inkcast("match", tmp_path / "press.inkcast", tmp_path / "want.csv", "-o", tmp_path / "out.csv", "--json")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    values = np.array([[float(row[f"CMYK_{ink}"]) for ink in "CMYK"] for row in rows]) / 100
    assert json.loads(done.stdout)["out_of_gamut"] == 1
    assert [row["OUT_OF_GAMUT"] for row in rows] == ["0", "1", "0"]
    assert press.model.lab(values[0]) == pytest.approx([70, 15, 18], abs=0.05)
    assert float(rows[1]["EXPECTED_DE00"]) > 10 > 1 > float(rows[0]["EXPECTED_DE00"])
    assert values[2].max() < 0.001


def test_match_is_nearly_as_close_as_a_search_of_the_whole_cube(simulated):
    printer, random = simulated("RGB"), np.random.default_rng(0)
    values = random.random((50, 3))
    assert match(printer, printer.model.lab(values)).values == pytest.approx(values, abs=0.003)
    outside = random.uniform([20, -80, -80], [90, 80, 80], (40, 3))
    searched = delta_e(outside[:, None], printer.model.lab(np.clip(1.4 * random.random((20_000, 3)) - 0.2, 0, 1)))
    assert match(printer, outside).miss.mean() < 1.1 * searched.min(axis=1).mean()


def test_a_target_spectrum_gets_the_least_metameric_recipe(simulated):
    printer = simulated("C,M,Y,K,Orange")
    model, bands = printer.model, printer.model.bands()
    values = 0.55 * np.random.default_rng(0).random((100, 5))
    targets = Measurements.of(printer.device, values, spectra=model.spectra(values), wavelengths=bands)
    by_colour, by_spectrum = match(printer, targets.lab), match(printer, targets)
    assert by_spectrum.miss.max() < 0.1
    assert (
        by_spectrum.metamerism.mean()
        < 0.2 * metamerism_index(targets.spectra, model.spectra(by_colour.values), bands).mean()
    )


def test_update_follows_the_change_and_keeps_the_inking(built, on_disk, inkcast, tmp_path):
    old = built(ink_limit=220, black_limit=80)
    chart = old.printer.measurements
    # A simulated yellower, more absorbent paper.
    changed = replace(chart, lab=xyz_to_lab(lab_to_xyz(chart.lab) ** 1.05 * [0.98, 0.98, 0.92] + 0.004))
    (tmp_path / "few.ti3").write_text(measurements_text(changed[::33], ".ti3"))
    done = inkcast("update", on_disk(old), tmp_path / "few.ti3", "-o", tmp_path / "new.icc", "--json")
    new, summary = read_profile(tmp_path / "new.icc"), json.loads(done.stdout)
    assert summary["drift"]["mean"] > 1.5
    assert summary["ink_limit"] == 220
    assert delta_e(new.to_lab(chart.values), changed.lab).mean() < 0.2 * summary["drift"]["mean"]
    assert new.from_lab(np.zeros(3), "perceptual")[3] == pytest.approx(0.8, abs=0.005)


def test_an_unchanged_printer_keeps_its_colours_and_its_black(built, on_disk):
    old = built(black_start=0, black_amount=100)
    chart, greys = old.printer.measurements, np.linspace([25, 0, 0], [90, 0, 0], 8)
    noisy = replace(chart, lab=chart.lab + np.random.default_rng(0).normal(0, 0.2, chart.lab.shape))
    new = update(on_disk(old), noisy[::33]).icc
    assert delta_e(new.to_lab(chart.values), old.icc.to_lab(chart.values)).mean() < 0.15
    assert new.from_lab(greys, "relative") == pytest.approx(old.icc.from_lab(greys, "relative"), abs=0.06)


def test_a_profile_lends_its_limits_and_not_what_it_happens_to_use(simulated, on_disk):
    ink = InkOptions(ink_limit=150, limits={"Orange": 70}, costs={"Grey": 9})
    old = load(on_disk(profile(simulated("C,M,Orange,Grey"), ink=ink)))
    inking = inking_for(old, InkOptions(limits={"c": 90}))
    assert (inking.total, inking.limits.tolist(), inking.costs.tolist()) == (1.5, [0.9, 1, 0.7, 1], [1, 1, 1, 9])


def test_another_makers_limits_are_read_from_its_tables(shared):
    assert inking_for(load(shared / "files/vendor-icc/GRACoL2013_CRPC6.icc"), InkOptions()).total == pytest.approx(
        3.2, abs=0.02
    )


def test_a_built_profile_serves_the_other_workflows(built):
    icc, chart = built().icc, built().printer.measurements
    assert match(icc, chart.lab[:20]).miss.max() < 0.2
    assert verify(icc, chart).passed
    assert update(icc, chart[::33]).drift.mean < 0.2


@pytest.fixture
def photo_chart(simulated, tmp_path):
    """A simulated RGB chart that stops short of black."""
    model = simulated("RGB").model
    values = np.vstack([np.ones(3), 0.2 + 0.8 * np.random.default_rng(0).random((99, 3)), 1 - 0.8 * np.eye(3)])
    chart = Measurements.of(model.device, values, spectra=model.spectra(values), wavelengths=model.bands())
    (tmp_path / "photo.ti3").write_text(measurements_text(chart, ".ti3"))
    return tmp_path / "photo.ti3"


def test_a_profile_remembers_its_light_and_its_charts_range(photo_chart, on_disk):
    old = on_disk(profile(photo_chart, options=ReadOptions(illuminant="A")))
    updated = update(old, photo_chart)
    assert updated.drift.mean < 0.1
    assert updated.icc.from_lab([0, 0, 0], "perceptual") == pytest.approx([0.2] * 3, abs=0.001)
    assert str(updated.icc.viewing) == str(profile(old).icc.viewing) == str(fit([old]).viewing) == "A/2°"
    assert match(old, photo_chart).values == pytest.approx(updated.printer.measurements.values, abs=0.02)
    assert verify(old, photo_chart).passed
    with pytest.raises(InputError, match="for A/2°, not D50/2°"):
        match(old, photo_chart, options=ReadOptions(illuminant="D50"))
    assert str(profile(old, options=ReadOptions(illuminant="D50")).icc.viewing) == "D50/2°"


def test_rebuilding_a_profile_keeps_its_limits(built, on_disk, inkcast, tmp_path):
    old = on_disk(built(ink_limit=220, black_limit=80))
    inkcast("profile", old, "-o", tmp_path / "new.icc", "--icc-version", 4, "--limits", "C=90", "--limits", "m=70")
    inking = inking_for(load(tmp_path / "new.icc"), InkOptions())
    assert (inking.total, *inking.limits) == pytest.approx([2.2, 0.9, 0.7, 1, 0.8])


@pytest.mark.parametrize("count", [12, 20, 40])
def test_a_few_readings_of_another_chart_are_refused(built, count):
    few = built().printer.measurements[:: 1617 // count][:count]
    mixed = replace(few, lab=np.vstack([few.lab[:1], np.roll(few.lab[1:], count // 3, axis=0)]))
    with pytest.raises(InputError, match="No printer could have made"):
        update(built().icc, mixed)
    if count > 16:
        with pytest.raises(InputError, match="No printer could have made"):
            profile(mixed)


@pytest.mark.parametrize("arguments", [["-o"], ["-o", "out.icc", "--report"]])
def test_a_forgotten_output_name_costs_no_measurements(inkcast, photo_chart, arguments):
    before = photo_chart.read_bytes()
    assert inkcast("profile", *arguments, photo_chart, FOGRA39).exit_code == 2
    assert photo_chart.read_bytes() == before
