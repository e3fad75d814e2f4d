import inspect
import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from inkcast.cli.verify import verify as verify_command
from inkcast.colorimetry import lab_to_xyz, srgb_to_lab, to_absolute, xyz_to_lab
from inkcast.device import CMYK, RGB
from inkcast.errors import InputError
from inkcast.formats.icc import read_profile
from inkcast.formats.measurements.reading import read_measurements
from inkcast.formats.measurements.writing import measurements_text
from inkcast.measurements import Measurements, Patches
from inkcast.report.plots import Series, histogram, plot
from inkcast.report.verify import verification_report
from inkcast.workflows.chart import chart
from inkcast.workflows.fit import fit
from inkcast.workflows.verify import Tolerances, verify
from manual import run_page
from support import FOGRA39

STRIP = chart("CMYK", preset="verify").patches.values


def printed(press_icc, values=STRIP, paper=1.0):
    lab = xyz_to_lab(lab_to_xyz(read_profile(press_icc).to_lab(values)) * paper)
    return Measurements.of(CMYK, STRIP, lab=lab + np.random.default_rng(0).normal(0, 0.15, lab.shape))


def test_an_unchanged_printer_passes_with_nothing_to_say(press_icc):
    result = verify(press_icc, printed(press_icc))
    assert result.passed and result.findings == [] and result.summary.mean < 0.3


@pytest.mark.parametrize(("ink", "gain"), [(0, 0.08), (1, -0.06), (3, 0.05)])
def test_one_inks_dot_gain_is_found_and_measured(press_icc, ink, gain):
    drift = verify(press_icc, printed(press_icc, STRIP + np.eye(4)[ink] * gain * 4 * STRIP * (1 - STRIP))).drift
    assert [cause for cause, _ in drift.causes] == [ink]
    assert drift.midtones == pytest.approx(np.eye(4)[ink] * gain, abs=0.008)


def test_magenta_gain_tints_the_greys(press_icc):
    findings = verify(press_icc, printed(press_icc, STRIP ** [1, 0.8, 1, 1])).findings
    assert findings[0].startswith("Ink M prints heavier") and re.search("grey balance.*redder", findings[1])


def test_an_ink_whose_tints_and_solid_move_apart_gets_a_word_for_each(press_icc):
    drift = verify(press_icc, printed(press_icc, STRIP ** [1, 0.8, 1, 1])).drift
    said = [
        replace(drift, midtones=(middle,) * 4, solids=(solid,) * 4).findings()[0].split(", which")[0]
        for middle, solid in ((-0.015, 0.04), (0.05, -0.001))
    ]
    assert said == [
        "Ink M prints weaker at half tone (-1.5%), but heavier at full (+4.0%)",
        "Ink M prints heavier at half tone (+5.0%), but much as before at full (-0.1%)",
    ]


def test_each_of_several_files_is_read_once(press_icc):
    class Pipe(io.BytesIO):
        def seek(self, *where):
            raise io.UnsupportedOperation

    sheets = [Pipe(measurements_text(printed(press_icc, STRIP**gamma), ".txt").encode()) for gamma in (1, 0.5)]
    assert [sheet.passed for sheet in verify(press_icc, sheets).sheets] == [True, False]


def test_a_new_paper_fails_and_is_blamed(press_icc):
    result = verify(press_icc, printed(press_icc, paper=[1, 1, 0.93]))
    assert [check.name for check in result.checks if check.failed] == ["paper", "hue", "grey_mean", "grey_max"]
    assert result.findings[0].startswith("The paper is yellower") and len(result.drift.causes) == 1


def test_the_paper_is_not_blamed_if_it_reads_as_before(press_icc):
    readings = printed(press_icc, paper=np.where(STRIP.any(axis=1, keepdims=True), [1, 1, 0.88], 1))
    assert None not in dict(verify(press_icc, readings).drift.causes)


def test_a_change_of_the_bare_paper_alone_is_blamed_on_it(press_icc):
    readings = moved(printed(press_icc), ~STRIP.any(axis=1), [-1, 0, 6])
    assert verify(press_icc, readings).findings[0].startswith("The paper is yellower")


def test_nothing_is_blamed_from_one_patch(press_icc):
    result = verify(press_icc, printed(press_icc, paper=0.7)[2:3])
    assert not result.passed and result.findings[0].startswith("The error cannot be traced")


def test_a_reference_sets_own_values_are_the_aims():
    reference = read_measurements(FOGRA39)[::9].averaged()[0]
    result = verify(reference, reference[::-2])
    assert result.summary.max < 1e-9


def test_the_figures_are_those_of_the_definitions(press_icc):
    colour = pytest.importorskip("colour")
    readings = printed(press_icc, STRIP**0.85)
    errors = colour.delta_E(read_profile(press_icc).to_lab(STRIP), readings.lab)
    solids = [errors[(solid == STRIP).all(axis=1)][0] for solid in np.eye(4)]
    checks = {check.name: check.value for check in verify(press_icc, readings, tolerances=Tolerances(max=9)).checks}
    expected = {"mean": errors.mean(), "p95": np.percentile(errors, 95), "solids": max(solids), "max": errors.max()}
    assert {name: checks[name] for name in expected} == pytest.approx(expected)


def test_targets_pair_by_id_and_unreachable_ones_count(press_icc):
    readings = printed(press_icc)[20:]
    targets = replace(readings, lab=readings.lab.copy())
    targets.lab[3] = [50, 120, 0]
    result = verify(press_icc, readings, targets=targets[::-1])
    assert np.flatnonzero(result.errors).tolist() == [3] and result.notes[-1].startswith("1 of the targets")
    assert {check.name for check in result.checks if check.value is None} == {"paper", "solids", "hue"}
    with pytest.raises(InputError, match="do not pair"):
        verify(press_icc, readings, targets=targets[:5])


def failures(result):
    return {check.name: check.patches.ids.tolist() for check in result.checks if check.failed}


def moved(readings, where, change):
    return replace(readings, lab=readings.lab + np.asarray(where)[:, None] * change)


def saved(path, readings, date=None):
    text = measurements_text(readings, ".txt")
    path.write_text(text.replace("\n", f'\nCREATED "{date}"\n', 1) if date else text)
    return path


def test_one_bad_patch_fails_a_strip_but_not_a_large_chart(press_icc):
    result = verify(press_icc, moved(printed(press_icc), np.arange(len(STRIP)) == 50, [12, 0, 0]))
    assert failures(result) == {"max": ["51"]}
    values = np.random.default_rng(0).random((400, 4))
    large = moved(Measurements.of(CMYK, values, lab=read_profile(press_icc).to_lab(values)), np.arange(400) == 7, 12)
    assert verify(press_icc, large).passed and verify(press_icc, large).findings[-1].endswith("patch 8.")
    assert failures(verify(press_icc, large, tolerances=Tolerances(max=6))) == {"max": ["8"]}


def test_overprints_that_are_off_are_named(press_icc):
    overprints = (STRIP[:, :3].sum(axis=1) == 2) & ((STRIP == 1).sum(axis=1) == 2) & (STRIP[:, 3] == 0)
    readings = moved(printed(press_icc), overprints, [10, 0, 0])
    assert sorted(failures(verify(press_icc, readings))["max"]) == sorted(readings.ids[overprints])


def test_cast_greys_fail_by_their_distance_in_a_and_b(press_icc):
    readings = printed(press_icc)
    greys = verify(press_icc, readings).worst.greys
    assert greys.sum() >= 5 and not STRIP[greys, 3].any()
    result = verify(press_icc, moved(readings, greys, [1, 2.52, -3.36]))
    assert {"grey_mean", "grey_max"} <= failures(result).keys()
    assert result.to_dict()["checks"]["grey_mean"]["value"] == pytest.approx(4.2, abs=0.2)
    assert verify(press_icc, moved(readings, greys, [3, 0, 0])).passed


def test_a_solids_hue_is_judged_apart_from_its_chroma(press_icc):
    exact = Measurements.of(CMYK, STRIP, lab=read_profile(press_icc).to_lab(STRIP))
    yellow = (STRIP == [0, 0, 1, 0]).all(axis=1)
    colour = complex(*exact.lab[yellow][0, 1:])
    for factor, hue in ((np.exp(0.04j), 2 * abs(colour) * np.sin(0.02)), (0.95, 0)):
        change = colour * factor - colour
        result = verify(press_icc, moved(exact, yellow, [0, change.real, change.imag]))
        assert result.to_dict()["checks"]["hue"]["value"] == pytest.approx(hue, abs=1e-3)
        assert set(failures(result)) == ({"hue"} if hue else set())


def test_a_good_sheet_does_not_hide_a_bad_one(inkcast, press_icc, tmp_path):
    files = [saved(tmp_path / f"good{day}.txt", printed(press_icc)) for day in range(3)]
    files.insert(1, saved(tmp_path / "bad.txt", printed(press_icc, paper=0.65)))
    done = inkcast("verify", press_icc, *files, "--json")
    assert done.exit_code == 1
    assert [(one["sheet"], one["passed"]) for one in json.loads(done.stdout)["sheets"]] == [
        (file.name, file.name != "bad.txt") for file in files
    ]


def test_sheets_share_one_chart_file(press_icc, tmp_path):
    good = printed(press_icc)
    layout = saved(tmp_path / "strip.txt", replace(good, lab=good.lab[:, :0]))
    colours = [Patches.numbered(lab=one.lab) for one in (good, printed(press_icc, paper=0.8))]
    files = [saved(tmp_path / f"{number}.txt", one) for number, one in enumerate(colours)]
    assert [sheet.passed for sheet in verify(press_icc, [layout, *files]).sheets] == [True, False]


def test_the_trend_follows_the_dates_and_not_the_files_order(press_icc, tmp_path):
    files = [
        saved(tmp_path / f"{name}.txt", printed(press_icc, STRIP**power), date)
        for name, power, date in (("a", 0.8, "2024-03-01"), ("b", 1, "2024-01-01"), ("c", 0.9, "2024-02-01"))
    ]
    result = verify(press_icc, [*files, saved(tmp_path / "undated.txt", printed(press_icc))])
    assert result.trend.days.tolist() == [0, 31, 60] and np.all(np.diff(result.trend.means) > 0)
    assert "rose by" in result.findings[-1] and "undated.txt" in result.notes[-1]
    assert "Days since 2024-01-01" in verification_report(result)


def test_each_sheet_gets_a_label(inkcast, press_icc, tmp_path):
    files = [saved(tmp_path / f"{name}.txt", printed(press_icc, paper=tint)) for name, tint in (("a&b", 1), ("c", 0.7))]
    for _ in range(2):  # the second replaces the first
        assert inkcast("verify", press_icc, *files, "--label", tmp_path / "label.html").exit_code == 1
    page = (tmp_path / "label.html").read_text(encoding="utf-8")
    assert re.findall("<h1>(.*)</h1>", page) == ["PASS", "FAIL"]
    assert "a&amp;b.txt" in page and str(tmp_path) not in page


def test_a_standards_name_is_told_where_to_get_its_data(press_icc):
    with pytest.raises(InputError, match=r"FOGRA39: .*Download it from .*color\.org"):
        verify("FOGRA39", printed(press_icc))


def test_colour_management_is_blamed_before_any_channel(make_press):
    driver, values = make_press(RGB), chart("RGB", preset="verify").patches.values
    printer = fit(driver.chart(120))
    managed = Measurements.of(RGB, values, lab=to_absolute(srgb_to_lab(values), printer.model.lab(RGB.paper)))
    (finding,) = verify(printer, managed).findings
    assert "colours of sRGB" in finding and "colour management on" in finding
    assert verify(printer, make_press(RGB, gain=0.2).measure(values)).drift.working_space is None


def test_real_readings_in_m0_against_m2_are_blamed_on_that(shared):
    m0, m2 = (read_measurements(shared / f"files/p800-archival-matte/i1_2033_A3_P800_6x6_M{n}.txt") for n in (0, 2))
    reference, strip = m2[m2.is_paper() | (np.arange(len(m2)) % 8 == 0)], m0.is_paper() | (np.arange(len(m0)) % 32 == 0)
    assert verify(reference, m0[strip]).findings[0].startswith("The print was read in M0, the reference in M2.")
    assert "M0, M1 or M2" in verify(reference, replace(m0[strip], condition="")).findings[0]


def test_exit_codes_follow_the_users_tolerances(inkcast, press_icc, tmp_path):
    (tmp_path / "print.csv").write_text(measurements_text(printed(press_icc), ".csv"))
    results = [inkcast("verify", press_icc, tmp_path / "print.csv", "--json", "--mean", mean) for mean in (1, 0.05, -1)]
    assert [result.exit_code for result in results] == [0, 1, 2]
    assert json.loads(results[1].stdout)["checks"]["mean"]["passed"] is False


def test_the_report_keeps_users_text_as_text(press_icc):
    readings = printed(press_icc, paper=0.8)
    page = verification_report(verify(press_icc, replace(readings, ids=np.char.add("<script>", readings.ids))))
    assert "&lt;script&gt;" in page and "<script" not in page and "http" not in page.replace("http-equiv", "")
    assert "Failed: mean" in page


def test_the_report_names_no_folder(press_icc):
    readings = replace(printed(press_icc), sources=("/clients/print.csv",), notes=("/clients/print.csv: A note.",))
    page = verification_report(verify(press_icc, readings))
    assert "print.csv: A note." in page and "clients" not in page


def test_the_report_draws_errors_from_zero(press_icc):
    readings = printed(press_icc)
    page = verification_report(verify(press_icc, replace(readings, lab=readings.lab + np.array([-3, 0, 0]))))
    svg = ElementTree.fromstring(page.partition("Each ink alone</h3>")[2].partition("</article>")[0].strip())
    assert "0" in [text.text for text in svg.iter("text") if text.get("text-anchor") == "end"]


def test_a_plot_puts_its_points_on_its_ticks():
    svg = ElementTree.fromstring(plot(Series([0, 5, np.nan, 10], [0, 0.4, 1, 0.8], "a<b"), x="x & y"))
    across, up = (
        {
            text.text: float(text.get(axis))
            for text in svg.iter("text")
            if text.get("text-anchor") == anchor and text.get(axis)
        }
        for axis, anchor in (("x", "middle"), ("y", "end"))
    )
    line = svg.find(".//path[@class='line']").get("d")
    assert line.startswith(f"M{across['0']:g} {up['0']:g}L") and line.endswith(f"M{across['10']:g} {up['0.8']:g}")


@pytest.mark.parametrize("values", [[], [0], [3, 3], [1e-9, 2e-9], [1, 40000]])
def test_plots_take_degenerate_data(values):
    values = np.array(values, float)
    for svg in (histogram(values), plot(Series(values, values), equal=True)):
        assert "nan" not in svg and ElementTree.fromstring(svg).find("svg") is not None


def test_the_manuals_commands_run(tmp_path):
    assert run_page("docs/verify.md", tmp_path)[-1].startswith("FAIL")
    assert "ready" in run_page("docs/screening.md", tmp_path)[0]


def test_the_commands_tolerances_are_the_librarys():
    options = inspect.signature(verify_command).parameters
    for name in ("mean", "p95", "paper", "solids", "hue", "grey_mean", "grey_max"):
        assert options[name].default == getattr(Tolerances(), name)


def test_one_dark_grey_without_black_does_not_hide_a_cast_in_the_light_greys(press_icc):
    values = np.array([[0, 0, 0, 0], [1, 1, 1, 0], *([c, 0.75 * c, 0.75 * c, 0.1] for c in (0.1, 0.2, 0.3, 0.4))])
    lab = read_profile(press_icc).to_lab(values)
    lab[2:, 2] += 4
    checks = verify(press_icc, Measurements.of(CMYK, values, lab=lab)).to_dict()["checks"]
    assert not checks["grey_mean"]["passed"]


def test_a_log_of_one_day_has_a_trend_and_one_of_vague_days_says_why_not(press_icc, tmp_path):
    heading, *rows = measurements_text(printed(press_icc), ".csv").splitlines()

    def verified(*times):
        log = [f"Date,{heading}", *(f"{time},{row}" for time in times for row in rows)]
        (tmp_path / "log.csv").write_text("\n".join(log))
        return verify(press_icc, tmp_path / "log.csv")

    assert verified("2026-03-04 08:00", "2026-03-04 11:00").findings[-1].startswith("During 2026-03-04, the mean")
    assert "In 04/03/2026, either the day or the month" in verified("04/03/2026", "05/03/2026").notes[-1]


def test_a_capped_inks_solid_is_its_heaviest_tint(built):
    result, values = built("CMYK", black_limit=85), np.array([[0, 0, 0, 0], [0, 0, 0, 0.5], [0, 0, 0, 0.85]])
    faded = Measurements.of(CMYK, values, lab=result.icc.to_lab(values) + np.array([[0], [0], [6]]) * [1, 0, 0])
    solids = [{check.name: check for check in verify(result, one).checks}["solids"] for one in (faded, faded[:2])]
    assert solids[0].failed and solids[1].value is None
