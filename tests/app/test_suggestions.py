"""What a form offers before it is touched."""

import json
import os
import shutil
import sys
from dataclasses import replace

import pytest

import inkcast as api
from inkcast import cli
from inkcast.app import suggestions
from inkcast.app.forms import fields_of, in_plain_words
from inkcast.app.library import LINKS, PROFILES, Library
from inkcast.app.routing import Studio
from inkcast.app.runs import Runs
from inkcast.app.tasks import TASKS
from inkcast.cli.parameters import parameters_of
from support import FOGRA39, ROOT

PAPER = "Printer/Paper"


@pytest.fixture
def studio(tmp_path):
    (tmp_path / PAPER).mkdir(parents=True)
    library = Library(tmp_path)
    return Studio(library, Runs(library), {"profile": parameters_of(cli.command_named("profile"))})


def offered(studio, values=None, added=(), task="profile", paper=PAPER, refused=False):
    values = values or suggestions.suggested(studio, task, paper)
    values = suggestions.completed(studio, task, paper, values, list(added), refused)
    values = suggestions.with_fit_relatives(studio, task, paper, values)
    return {name: [file.rpartition("/")[2] for file in files] for name, files in values.items()}


def finished(studio, task, **values):
    """A run's folder, without the wait for its command."""
    (folder := studio.library.path(place := f"{PAPER}/{task}-1")).mkdir()
    arguments = [TASKS[task].command, "--report", f"{place}/report.html"]
    asked = {"version": 1, "values": values, "arguments": arguments, "when": "2026-03-04T10:00:00"}
    (folder / "run.json").write_text(json.dumps(asked))
    (folder / "result.json").write_text(json.dumps({"summary": ""}))
    return studio.runs.read(place)


def written(studio, readings, *names):
    """The oldest first."""
    places = [f"{PAPER}/{name}" for name in names]
    for time, path in enumerate(map(studio.library.path, places)):
        api.write_measurements(readings, path)
        os.utime(path, (time, time))
    return places


def test_readings_are_told_from_colours_by_what_they_hold(studio):
    folder = studio.library.path(PAPER)
    shutil.copy(FOGRA39, folder / "colour chart.ti3")
    shutil.copy(ROOT / "examples" / "colours.csv", folder / "brand.csv")
    (folder / "notes.txt").write_text("Printed on Monday.")
    assert offered(studio)["source"] == ["colour chart.ti3"]


@pytest.mark.parametrize("prefix", ["", "Sample "])  # a spot reader numbers its readings in its own way
def test_readings_without_device_values_come_with_their_own_chart(studio, prefix):
    folder = studio.library.path(PAPER)
    for name, count in ("another", 30), ("chart", 31):
        rows = "".join(f"{one},{8 * one},0,255\n" for one in range(count))
        (folder / f"{name}.csv").write_text(f"SAMPLE_ID,RGB_R,RGB_G,RGB_B\n{rows}")
    rows = "".join(f"{prefix}{one},50,0,0\n" for one in range(31))
    (folder / "read.csv").write_text(f"SAMPLE_ID,LAB_L,LAB_A,LAB_B\n{rows}")
    assert offered(studio)["source"] == ["read.csv", "chart.csv"]


@pytest.mark.parametrize(("rows", "kept"), [(slice(0, 100), []), (slice(100, 200), ["first.txt"])])
def test_new_readings_replace_those_refused_but_another_page_joins_them(studio, fogra, rows, kept):
    api.write_measurements(fogra[:100], studio.library.path(first := f"{PAPER}/first.txt"))
    api.write_measurements(fogra[rows], studio.library.path(new := f"{PAPER}/new.txt"))
    assert offered(studio, {"source": [first, new]}, [new], refused=True)["source"] == [*kept, "new.txt"]


@pytest.mark.parametrize(("task", "name", "kept"), [("profile", "source", []), ("verify", "measurements", ["old.txt"])])
def test_dropped_readings_are_not_averaged_with_those_of_an_earlier_result(studio, fogra, task, name, kept):
    old, page, new = written(studio, fogra[:20], "old.txt", "page.txt", "new.txt")
    finished(studio, task, **{name: [old]})
    assert offered(studio, {name: [old, page, new]}, [new], task)[name] == [*kept, "page.txt", "new.txt"]


def test_an_update_starts_with_the_newest_sheet_that_was_checked(studio, fogra, built):
    sheets = written(studio, fogra[:20], "march.txt", "april.txt")
    studio.library.path(chart := f"{PAPER}/strip.csv").write_text("RGB_R,RGB_G,RGB_B\n0,0,255\n")
    studio.library.path(profile := f"{PAPER}/gloss.icc").write_bytes(built().icc.data)
    check = finished(studio, "verify", profile=[profile], measurements=[*sorted(sheets), chart])
    assert offered(studio, task="update")["measurements"] == ["april.txt"]
    assert suggestions.following(studio, check)["update"] == {"profile": [profile], "measurements": sheets[1:]}
    studio.library.path(profile).rename(studio.library.path(f"{PAPER}/later.icc"))
    assert offered(studio, task="update")["measurements"] == []


def test_a_check_strip_is_for_the_instrument_and_page_of_the_chart(studio):
    finished(studio, "chart", instrument=["colormunki"], page=["Letter"], patches=["400"])
    assert offered(studio, task="strip") == {"preset": ["verify"], "instrument": ["colormunki"], "page": ["Letter"]}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_no_page_can_hold_is_passed_over(studio):
    for name in b"caf\xe9.jpg", "café.jpg".encode():
        (studio.library.root / os.fsdecode(name)).touch()
    assert studio.library.listing("").files == ["café.jpg"]


def test_variations_keep_the_limits_of_their_spot_colours(studio):
    run = finished(studio, "spots", model=["press.icc"], colours=["brand.csv"], ink_limit=["200"])
    assert suggestions.following(studio, run)["variations"]["ink_limit"] == ["200"]


def test_a_paper_that_was_renamed_still_knows_which_readings_were_used(studio, fogra):
    chart, _ = written(studio, fogra[:20], "chart.txt", "strip.txt")
    finished(studio, "profile", source=[chart])
    studio.library.path("Printer").rename(studio.library.path("pro-1000"))  # named as a result is
    assert studio.library.listing("").folders == ["pro-1000"]
    assert offered(studio, task="verify", paper="pro-1000/Paper")["measurements"] == ["strip.txt"]


def test_only_papers_that_can_serve_are_offered_as_relatives(studio, built, fogra):
    for name, profile in ("rgb", built("RGB")), ("cmyk", built()):
        (folder := studio.library.path(f"Printer/{name}")).mkdir()
        profile.save(folder / f"{name}.icc")
    chart, path = built().printer.measurements, studio.library.path(f"{PAPER}/readings.txt")
    api.write_measurements(replace(chart, lab=chart.lab + 1), path)
    assert offered(studio)["like"] == ["cmyk.icc"]
    path.unlink()
    api.write_measurements(chart, path)
    assert offered(studio)["like"] == []


def test_a_device_link_is_not_taken_for_a_printers_profile(studio, built):
    data = built().icc.data
    studio.library.path("a.icc").write_bytes(data[:12] + b"link" + data[16:])
    studio.library.path("link-1.icc").write_bytes(data)
    assert {("a.icc", LINKS), ("link-1.icc", PROFILES)} <= set(studio.library.everything())


def test_messages_name_what_the_form_shows(studio):
    message = "Use `inkcast chart`, or add --accept-unsound. Give --join order."
    assert in_plain_words(message, fields_of(TASKS["profile"], studio.commands["profile"])) == (
        "Use “Make a chart”, or tick “Use the chart even if it looks wrong”. "
        "Give “Pair readings with the chart”: In order."
    )


def test_a_design_is_moved_with_the_intent_that_any_link_accepts(studio):
    assert "intent" not in offered(studio, task="design")


def test_a_fresh_build_starts_with_the_last_ones_inking_and_look(studio):
    finished(studio, "profile", ink_limit=["260"], greys=["light"], description=["First"])
    assert offered(studio) == {"ink_limit": ["260"], "greys": ["light"], "like": [], "source": []}
