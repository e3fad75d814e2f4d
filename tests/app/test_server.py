"""What the server refuses, and what it survives."""

import http.client
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from inkcast import cli
from inkcast.app.tasks import TASKS
from inkcast.cli.parameters import parameters_of
from support import FOGRA39, ROOT


def ask(app, path, method="GET", body=None, headers=None, token=True, **query):
    address = urlsplit(app.address)
    connection = http.client.HTTPConnection(address.hostname, address.port, timeout=60)
    connection.request(method, f"{path}?{urlencode(query, doseq=True)}&{address.query * token}", body, headers or {})
    with connection.getresponse() as answer:
        answer.text = answer.read().decode(errors="replace")
    connection.close()
    return answer


def start(app, **form):
    answer = ask(app, "/task", "POST", _filled=1, **form)
    return parse_qs(urlsplit(answer.headers["Location"]).query)["place"][0]


def finished(app, place):
    while json.loads(ask(app, "/progress", place=place).text)["running"]:
        time.sleep(0.05)
    return ask(app, "/run", place=place).text


def test_every_task_names_parameters_that_its_command_has(app):
    for name, task in TASKS.items():
        assert {*task.asks, *task.outputs} <= {one.name for one in parameters_of(cli.command_named(task.command))}
        assert task.title in ask(app, "/task", _task=name).text


def test_it_listens_on_the_loopback_address_and_needs_its_token(app):
    assert urlsplit(app.address).hostname == "127.0.0.1"
    cookie = {"Cookie": ask(app, "/").headers["Set-Cookie"].partition(";")[0]}
    assert ask(app, "/", token=False, headers=cookie).status == 200
    for path in ("/", "/static/app.js", "/file"):
        assert ask(app, path, token=False).status == ask(app, path, token=False, token_="x").status == 403
    assert ask(app, "/", token=False, headers=cookie | {"Sec-Fetch-Site": "same-site"}).status == 403


@pytest.mark.parametrize(
    "header", [{"Host": "printer.example"}, {"Origin": "http://printer.example"}, {"Origin": "null"}]
)
def test_a_foreign_host_or_origin_is_refused(app, header):
    assert ask(app, "/new", "POST", headers=header, printer="Foreign", paper="One").status == 403
    assert not (app.library / "Foreign").exists()


def test_nothing_outside_the_library_is_served_read_or_written(app):
    shutil.copy(FOGRA39, outside := app.library.parent / "outside.ti3")
    (app.library / "shortcut.ti3").symlink_to(outside)
    for place in ("../outside.ti3", str(outside), "shortcut.ti3"):
        assert ask(app, "/file", place=place).status == ask(app, "/delete", "POST", place=place).status == 400
        assert "is not in the library" in ask(app, "/task", "POST", _task="inspect", files=place).text
        assert "is not in the library" in ask(app, "/task", "POST", _task="chart", illuminant=place, inks=place).text
    assert ask(app, "/upload", "PUT", b"x", folder="..", name="new.txt").status == 400
    assert ask(app, "/upload", "PUT", b"x", name="../new.txt").status in (201, 400)
    assert outside.exists() and not (app.library.parent / "new.txt").exists()


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(app):
    answer = ask(app, "/upload", "PUT", headers={"Content-Length": str(1 << 28)}, name="large.icc")
    assert answer.status == 413 and "128 MB" in answer.text and not list(app.library.glob("*large*"))


def test_users_names_and_pages_stay_text(app):
    (app.library / "<img src=x>").mkdir()
    (app.library / "<img src=x>" / "<b>.html").write_text("<script>alert(1)</script>")
    for page in (ask(app, "/"), ask(app, "/folder", place="<img src=x>"), ask(app, "/task", _task="study")):
        assert "&lt;img src=x&gt;" in page.text and "<img src=x>" not in page.text
    policy = ask(app, "/file", place="<img src=x>/<b>.html", show=1).headers["Content-Security-Policy"]
    assert policy.startswith("sandbox") and "script" not in policy


def test_a_file_in_the_library_is_never_run(app):
    (app.library / "inkcast.py").write_text("open('ran', 'w')")
    assert "40 patches" in finished(app, start(app, _task="chart", _in="Safe", inks="RGB", patches=40))
    assert not (app.library / "ran").exists()


def test_two_tabs_get_a_version_each(app):
    with ThreadPoolExecutor(2) as tabs:
        places = list(tabs.map(lambda count: start(app, _task="chart", _in="Two", inks="RGB", patches=count), (30, 31)))
    assert sorted(places) == ["Two/chart-1", "Two/chart-2"]
    assert "30 patches" in finished(app, places[0]) and "31 patches" in finished(app, places[1])


def test_a_dropped_folder_is_not_mixed_with_one_of_its_name(app):
    assert [ask(app, "/room", "POST", folder="Drops", name="tiles").text for _ in "12"] == [
        "Drops/tiles",
        "Drops/tiles (2)",
    ]


def test_a_saved_model_is_proofed_as_its_profile_is(app, built):
    built("RGB").printer.save(app.library / "saved.inkcast")
    built("RGB").save(app.library / "built.icc")
    shutil.copy(ROOT / "examples" / "picture.png", app.library)
    one, other = (
        ask(app, "/proof/picture", image="picture.png", profile=name) for name in ("saved.inkcast", "built.icc")
    )
    assert one.status == 200 and one.text == other.text


def test_cancelled_work_leaves_no_output(app):
    shutil.copy(FOGRA39, app.library)
    place = start(app, _task="profile", _in="Cancelled", source="FOGRA39L.ti3")
    ask(app, "/cancel", "POST", place=place)
    assert "Stopped before it finished" in finished(app, place) and not list(app.library.glob("Cancelled/*/*.icc"))


def test_a_kill_during_a_build_damages_nothing(serving, tmp_path):
    (library := tmp_path / "library").mkdir()
    shutil.copy(ROOT / "examples" / "photo-readings.txt", library)
    with serving(library) as first:
        place = start(first, _task="profile", _in="Inkjet/Gloss", source="photo-readings.txt")
        first.process.kill()
    deadline = time.monotonic() + 120
    while not (library / place / "result.json").read_text() and time.monotonic() < deadline:
        time.sleep(0.05)
    with serving(library) as second:  # the command finished by itself
        assert "Inkjet Gloss 1.icc" in ask(second, "/folder", place="Inkjet/Gloss").text


def test_a_chosen_file_that_cannot_serve_is_not_swapped_for_another(app):
    assert 'value="Photo.heic" selected' in ask(app, "/proof", image="Photo.heic").text
    form = ask(app, "/task", _task="convert", image="Photo.heic", curves="gone.cal", source="AdobeRGB").text
    assert 'value="Photo.heic" checked' in form and 'value="gone.cal" selected' in form
    assert 'value="AdobeRGB" selected>Adobe RGB' in form
    (app.library / "Photo.jpg").touch()
    assert "Photo.xmp" not in ask(app, "/task", _task="convert", image=["Photo.jpg", "Photo.xmp"]).text


def test_a_link_among_profiles_stays_for_the_command_to_explain(app):
    (app.library / "press.icc").touch()
    (app.library / "link.icc").write_bytes(bytes(12) + b"link" + bytes(20) + b"acsp" + bytes(92))
    assert "link.icc" not in ask(app, "/task", _task="profiles").text
    assert 'value="link.icc" checked' in ask(app, "/task", _task="profiles", files=["press.icc", "link.icc"]).text


def test_swatches_are_offered_as_colours_but_not_as_readings(app):
    (app.library / "brand.ase").touch()
    assert "brand.ase" in ask(app, "/task", _task="spots").text
    assert "brand.ase" not in ask(app, "/task", _task="profile").text
