"""`fit` and `profile` with relatives, and `update`, as users run them."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from inkcast import InputError, Printer, Profile, delta_e, fit, load, profile, read_measurements, update
from inkcast.colorimetry import to_relative
from inkcast.device import CMYK, RGB, Device
from inkcast.formats.icc import read_profile
from inkcast.formats.icc.container import assemble
from inkcast.formats.measurements import ReadOptions, measurements_text
from inkcast.lookup import evenly_spread
from inkcast.measurements import Measurements
from inkcast.models import TabulatedModel
from inkcast.printer import fit_changed, inking_for, load_relatives
from inkcast.profiling import IccOptions
from inkcast.separation import InkOptions
from support import ROOT


def write(chart, path):
    path.write_text(measurements_text(chart, ".ti3"))
    return path


@pytest.fixture(scope="module")
def shop(make_press, tmp_path_factory):
    """A folder with sixty patches of a new paper, another paper's chart, and clutter."""
    folder = tmp_path_factory.mktemp("private-name")
    glossy, matte = make_press(RGB), make_press(RGB, ground=0.8, surface=0.04, gain=0.16)
    values = np.vstack([np.ones(3), (1.3 * evenly_spread(59, np.full(3, 0.5)) - 0.15).clip(0, 1)])
    write(matte.measure(values), folder / "few.ti3")
    write(glossy.chart(200), folder / "glossy.ti3")
    write(make_press(CMYK).chart(100), folder / "press.ti3")
    (folder / "letter.txt").write_text("Dear printer,\n")
    (folder / ".DS_Store").write_bytes(b"\0\1")
    return folder, matte


def test_a_profile_from_a_folder_says_who_helped_and_is_the_same_the_second_time(shop, inkcast):
    folder, matte = shop
    command = "profile", folder / "few.ti3", "--like", folder, "-o", folder / "matte.icc", "--json"
    first, made = json.loads(inkcast(*command).stdout), read_profile(folder / "matte.icc")
    values = matte.recipes(200, seed=9)
    assert delta_e(made.to_lab(values), matte.lab(values)).mean() < 0.2
    assert [one["name"] for one in first["relatives"]] == ["glossy.ti3"]
    notes = " ".join(first["notes"])
    assert "helped: glossy.ti3" in notes
    assert all(word in notes for word in ("few.ti3 (it is the chart itself)", "letter.txt", "press.ti3"))
    assert "DS_Store" not in notes
    assert 0 < first["second_chart"]["mean"] < first["cross_validated"]["mean"]

    again = fit(folder / "few.ti3", like=folder)
    (folder / "matte.icc").unlink()
    assert "matte.icc (it was made from this very chart)" in " ".join(again.notes)
    assert again.accuracy.mean == pytest.approx(first["cross_validated"]["mean"], abs=1e-3)


def test_a_model_with_relatives_is_saved_whole_and_without_folders(shop, tmp_path):
    folder, matte = shop
    fit(folder / "glossy.ti3").save(tmp_path / "glossy.inkcast")
    printer = fit(folder / "few.ti3", like=[tmp_path / "glossy.inkcast"])
    printer.save(tmp_path / "matte.inkcast")
    (tmp_path / "glossy.inkcast").unlink()
    again, values = load(tmp_path / "matte.inkcast").model, matte.recipes(20, seed=9)
    for call in ("lab", "spectra", "uncertainty"):
        assert getattr(again, call)(values) == pytest.approx(getattr(printer.model, call)(values), abs=1e-9)
    saved = (tmp_path / "matte.inkcast").read_bytes()
    assert not any(place.name.encode() in saved for place in (folder, tmp_path))


@pytest.mark.parametrize(
    ("name", "message"),
    [("press.ti3", "press.ti3: Its channels are C, M, Y, K"), ("letter.txt", "letter.txt"), ("few.ti3", "No relative")],
)
def test_a_named_relative_that_cannot_serve_is_refused(shop, name, message):
    with pytest.raises(InputError, match=message):
        load_relatives(shop[0] / name, RGB, chart=read_measurements(shop[0] / "few.ti3"))


def test_a_relative_may_have_its_inks_in_another_order(make_press):
    printer = fit(make_press(3).chart(60))
    found = load_relatives(printer, Device(("Q", "R", "P")))
    assert found.models[0].lab(np.array([0.2, 0.5, 0.9])) == pytest.approx(printer.model.lab(np.array([0.9, 0.2, 0.5])))
    assert found.ink_limit == pytest.approx(printer.measurements.values.sum(axis=1).max(), abs=0.01)


def test_gaps_are_refused_only_if_the_relatives_cannot_fill_them(shop, make_press):
    folder, matte = shop
    ramps = matte.measure(1 - np.concatenate([level * np.eye(3) for level in np.linspace(0, 1, 12)]))
    assert fit(ramps, like=folder / "glossy.ti3").verdict.sound
    unlike = Printer(TabulatedModel(RGB, lambda values: make_press(RGB).lab(np.roll(values, 1, axis=-1))))
    with pytest.raises(InputError, match="relatives cannot supply"):
        fit(ramps, like=unlike)


def test_a_relative_excuses_no_other_fault(shop):
    folder, _ = shop
    few = read_measurements(folder / "few.ti3")
    with pytest.raises(InputError, match="each other's"):
        fit(replace(few, values=few.values[:, ::-1]), like=folder / "glossy.ti3")


def test_update_follows_a_new_paper_from_a_profile_with_no_way_back(built, tmp_path):
    icc, chart = built().icc, built().printer.measurements[::33]
    old = read_profile(assemble(icc.header, {name: icc.tags[name] for name in ("desc", "wtpt", "A2B1")}))
    new = replace(chart, lab=chart.lab + np.exp(-3 * chart.values.sum(axis=1, keepdims=True)) * [-1, 0, 5])
    result = update(old, new, ink=InkOptions(ink_limit=280))
    assert delta_e(result.icc.paper, new.lab[0]) < 0.1
    assert delta_e(result.icc.to_lab(new.values), new.lab).mean() < 0.2
    assert "targ" not in result.icc.tags
    result.printer.save(tmp_path / "new.inkcast")
    assert inking_for(load(tmp_path / "new.inkcast"), InkOptions()).total == pytest.approx(2.8)


def test_the_manuals_example(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop[0])
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "relatives.md").read_text("utf-8"), re.S)[1], {})
    assert "'name': 'glossy.ti3'" in capsys.readouterr().out


def test_reading_a_chart_many_times_changes_neither_the_stated_error_nor_the_advice(shop):
    folder, _ = shop
    few, old = read_measurements(folder / "few.ti3"), fit(folder / "glossy.ti3")
    once, often = (fit_changed(few[np.tile(np.arange(len(few)), times)], old) for times in (1, 8))
    assert often.accuracy.mean == pytest.approx(once.accuracy.mean, rel=0.25)
    gains = [Profile(printer, None, None, ()).second_chart.gain for printer in (once, often)]
    assert gains[1] == pytest.approx(gains[0], abs=0.02)


@pytest.mark.parametrize("command", ["fit", "profile"])
def test_a_relative_in_a_folder_is_not_written_over(shop, inkcast, tmp_path, command):
    folder, _ = shop
    (fit if command == "fit" else profile)(folder / "glossy.ti3").save(glossy := tmp_path / "glossy")
    before = glossy.read_bytes()
    done = inkcast(command, folder / "few.ti3", "--like", tmp_path, "-o", glossy)
    assert "also an input" in done.stderr
    assert glossy.read_bytes() == before


@pytest.mark.parametrize("kept_as", [lambda chart: chart, lambda chart: profile(chart).icc], ids=["chart", "profile"])
def test_the_same_small_chart_on_another_day_does_not_flatter_itself(shop, kept_as):
    folder, matte = shop
    values = read_measurements(folder / "few.ti3").values

    def bumpy(lab, values):  # at a scale that sixty patches cannot follow
        return lab + 2 * np.sin(9 * values) * np.sin(7 * np.roll(1 - values, 1, axis=1)) * values

    def read(values, seed):
        chart = matte.measure(values)
        noise = np.random.default_rng(seed).normal(0, 0.1, chart.lab.shape)
        return Measurements.of(RGB, values, lab=bumpy(chart.lab, values) + noise)

    today, twin, tests = read(values, 1), kept_as(read(values, 2)), read(matte.recipes(200, seed=9), 3)
    printer = fit(today, like=[twin])
    assert printer.accuracy.mean > 0.75 * delta_e(printer.model.lab(tests.values), tests.lab).mean()
    assert fit(today, like=[twin, read(np.vstack([values, matte.recipes(300, seed=5)]), 4)]).model.helped[0] < 0.2


def test_an_update_keeps_its_measurement_condition_and_gets_a_name_of_its_own(shop, tmp_path):
    folder, _ = shop
    few = read_measurements(folder / "few.ti3")[:12]
    m2 = write(replace(few, condition="M2"), tmp_path / "a.ti3")
    m0 = write(replace(few, condition="M0", spectra=0.9 * few.spectra), tmp_path / "b.ti3")
    named = IccOptions(description="glossy, updated")
    first = update(fit(folder / "glossy.ti3"), [m0, m2], icc=named, options=ReadOptions(condition="M2")).icc
    assert "targ" not in first.tags
    second = update(first, [m0, m2])
    assert second.drift.mean < 0.2
    assert second.icc.description == "glossy, updated 2 times"


def test_the_paper_alone_makes_no_profile_with_relatives(shop):
    folder, _ = shop
    with pytest.raises(InputError, match="No patch has any R"):
        fit(read_measurements(folder / "few.ti3")[:1], like=folder / "glossy.ti3")


def test_readings_relative_to_the_paper_are_pointed_out(shop):
    few = read_measurements(shop[0] / "few.ti3")
    relative = Measurements.of(RGB, few.values, lab=to_relative(few.lab, few.lab[0]))
    assert ["perfect white" in " ".join(fit(chart).notes) for chart in (few, relative)] == [False, True]


def test_a_profile_without_its_readings_is_rebuilt_from_its_table(shop, tmp_path):
    folder, matte = shop
    few = replace(read_measurements(folder / "few.ti3")[:20], condition="M2")
    (first := profile(few, like=fit(folder / "glossy.ti3"))).save(tmp_path / "first.icc")
    again, values = profile(tmp_path / "first.icc").icc, matte.recipes(200, seed=9)
    assert "targ" not in first.icc.tags
    assert delta_e(again.to_lab(values), first.icc.to_lab(values)).mean() < 0.02
    assert load(again).condition == "M2"
