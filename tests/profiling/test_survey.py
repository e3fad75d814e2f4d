import json
import re
import shutil
import subprocess

import imagecodecs
import numpy as np
import pytest

import inkcast as api
from inkcast.formats.icc import read_profile
from inkcast.lookup import lattice
from inkcast.printer import survey_of
from inkcast.profiling import GamutHull
from manual import run_page


def test_a_hull_follows_hollows():
    """A ball of radius 40, dented by one of radius 30 whose centre is 55 away."""
    points = lattice([np.arange(-40.0, 41, 1.5)] * 3).reshape(-1, 3)
    points = points[(np.linalg.norm(points, axis=1) < 40) & (np.linalg.norm(points - [55, 0, 0], axis=1) > 30)]
    hull = GamutHull.of(points)
    assert hull.volume == pytest.approx(len(points) * 1.5**3, rel=0.04)
    assert hull.holds(np.array([[0, 0, 0], [-36, 0, 0], [30, 0, 0], [0, 43, 0]])).tolist() == [True, True, False, False]


def test_the_paper_of_a_dark_glaze_is_the_glaze(dark_glaze):
    assert survey_of(dark_glaze.icc).paper == pytest.approx(dark_glaze.printer.model.lab(np.zeros(3)), abs=0.1)


def test_srgb_has_its_published_volume_and_covers_itself():
    survey = survey_of(read_profile(imagecodecs.cms_profile("srgb")))
    assert survey.volume == pytest.approx(832_000, rel=0.015)  # Lindbloom, for D50 Lab
    assert survey.coverage["sRGB"] > 0.98 and survey.coverage["Adobe RGB"] == pytest.approx(832 / 1209, abs=0.02)


@pytest.mark.skipif(not shutil.which("iccgamut"), reason="ArgyllCMS is not installed")
def test_the_volume_is_that_of_argyllcms(built, on_disk):
    path = on_disk(built("RGB"))
    printed = subprocess.run(["iccgamut", "-v", "-d6", path], capture_output=True, text=True).stdout
    assert survey_of(path).volume == pytest.approx(
        float(re.search(r"volume of gamut is ([\d.]+)", printed)[1]), rel=0.03
    )


def test_a_profile_without_readings_is_inspected(inkcast, built, on_disk):
    found = json.loads(inkcast("inspect", on_disk(built("CMYK", ink_limit=260)), "--json").stdout)
    assert found["patches"] == 0 and found["profiles"][0]["ink_limit"] == pytest.approx(260)
    assert found["profiles"][0]["round_trip"]["mean"] < 0.5 and found["profiles"][0]["fit"] is None


def test_a_profile_with_readings_gives_both(built, on_disk):
    found = api.inspect(on_disk(built()))
    assert len(found.patches) == 1617 and found.profiles[0].fit.mean < 0.2


def test_profiles_stand_side_by_side(inkcast, built, tmp_path):
    built("CMYK").save(wide := tmp_path / "<wide>.icc")
    built("CMYK", ink_limit=150).save(thin := tmp_path / "thin.icc")
    printed = inkcast("inspect", thin, wide, "--report", tmp_path / "both.html").stdout
    assert "<wide>.icc has the largest gamut" in printed and re.search(r"Ink limit +150% +300%", printed)
    assert "&lt;wide&gt;.icc has the largest gamut" in (tmp_path / "both.html").read_text("utf-8")


def test_the_manuals_page(tmp_path):
    assert "inkjet.icc has the largest gamut" in run_page("docs/comparing.md", tmp_path)[-1]


def test_the_shadow_steps_are_the_same_in_both_versions(built):
    old, new = (built("RGB", version).diagnostics.shadows.printed[:, 0] for version in (2, 4))
    assert np.diff(new).min() > 0.3
    assert new == pytest.approx(old, abs=0.3)
