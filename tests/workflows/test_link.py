import json

import numpy as np
import pytest

from inkcast import LinkOptions, Measurements, link
from inkcast.colorimetry import delta_e
from inkcast.curves import Curves
from inkcast.formats import cal_text
from inkcast.formats.icc import read_link
from manual import run_page

COARSE = LinkOptions(grid=13)


def test_the_command_writes_a_link_and_its_report(inkcast, built, on_disk, tmp_path):
    sides = on_disk(built()), on_disk(built("CMYK"))
    options = ["--grid", 9, "--save-ink", 60, "--no-pure-tints", "--icc-version", 4, "--description", "<b>Press</b>"]
    for _ in range(2):
        done = inkcast("link", *sides, "-o", tmp_path / "l.icc", *options, "--report", tmp_path / "l.html", "--json")
    said, page = json.loads(done.stdout), (tmp_path / "l.html").read_text("utf-8")
    assert (said["icc_version"], said["pure_black"], said["pure_tints"]) == (4, True, False) and said["ink_saved"] > 0
    assert all(words in page for words in ("Ink saved", "K alone", "link&#39;s plates")) and "<b>Press" not in page
    assert read_link(tmp_path / "l.icc").intent == "perceptual"


def test_a_relative_link_says_when_it_merges_the_shadows(built):
    def merges(source, **options):
        made = link(source, built(), intent="relative", rules=LinkOptions(grid=5), **options)
        return any("shadows merge" in notice for notice in made.notices)

    assert merges("sRGB") and not merges("sRGB", black_point_compensation=True) and not merges(built())


def test_a_link_between_unlike_inks_says_what_pure_tints_cost(built):
    def priced(destination, **rules):
        made = link(built(), destination, intent="relative", rules=LinkOptions(grid=13, **rules))
        return any("kept pure" in note for note in made.to_dict()["notes"])

    assert priced(built("CMYK")) and not priced(built("CMYK"), pure_tints=False) and not priced(built())


def test_refusals(inkcast, built, on_disk, tmp_path):
    press, other = on_disk(built()), on_disk(built("CMYK"))
    link("sRGB", press, rules=LinkOptions(grid=5)).save(tmp_path / "rgb.icc")
    for arguments, message in [
        ([press, press, "-o", press], "also an input"),
        ([press, press, "-o", other, "--grid", 3], "holds a profile"),
        ([press, press, "--intent", "vivid"], "perceptual"),
        ([press, press, "--refine", tmp_path / "rgb.icc"], "--readings"),
        ([tmp_path / "rgb.icc", press], "does not describe a device"),
        ([press, tmp_path / "missing.icc"], "missing.icc"),
    ]:
        done = inkcast("link", "-o", tmp_path / "l.icc", *arguments)
        assert done.exit_code == 2 and message in done.stderr and not (tmp_path / "l.icc").exists()


@pytest.mark.parametrize("calibrated", [False, True])
def test_readings_of_a_proof_refine_the_link(built, tmp_path, calibrated):
    press, proofer, random = built().icc, built("CMYK").icc, np.random.default_rng(0)
    ramp, options = np.linspace(0, 1, 256), {"rules": COARSE}
    if calibrated:
        (tmp_path / "a.cal").write_text(cal_text(Curves((ramp,) * 4, (ramp**1.25,) * 4), proofer.device))
        options["curves"] = tmp_path / "a.cal"

    def printed(through, values):
        """The proofer has drifted since it was profiled."""
        ink = through(values) ** (0.8 if calibrated else 1)
        return proofer.to_lab(ink + np.array([0.25, -0.1, 0.15, 0.1]) * ink * (1 - ink)) + np.array([-0.6, 0.3, 0.5])

    strip, trial = np.vstack([np.zeros(4), random.uniform(0, 0.7, (70, 4))]), random.uniform(0.05, 0.5, (500, 4))
    links = [link(press, proofer, intent="absolute", **options | {"rules": LinkOptions(grid=13, ink_limit=250)})]
    for _ in range(1 if calibrated else 2):  # a second round must not undo the first
        lab = printed(links[-1], strip) + random.normal(0, 0.1, (71, 3))
        readings = Measurements.of(press.device, strip, lab=lab)
        links.append(link(press, proofer, refine=links[-1], readings=readings, **options))
    before, *after = (delta_e(printed(one, trial), press.to_lab(trial)).mean() for one in links)
    assert before > 1.5 and max(after) < 0.45
    assert links[1].refinement.drift.mean > 3 * links[1].refinement.remaining.mean
    assert (links[-1].icc.intent, links[-1].to_dict()["ink_limit"]) == ("absolute", 250)
    true = [delta_e(printed(one, strip), press.to_lab(strip)).mean() for one in links[-2:]]
    assert [links[-1].refinement.before.mean, links[-1].refinement.after.mean] == pytest.approx(true, abs=0.2)


def test_links_page(tmp_path):
    printed = "".join(run_page("docs/links.md", tmp_path))
    assert "Black alone stays black alone" in printed and "Ink saved" in printed
