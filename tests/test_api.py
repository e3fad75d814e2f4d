"""What programs may rely on."""

import json
import os
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import inkcast as api
from inkcast.cli import COMMANDS
from inkcast.errors import Option
from support import ROOT


def test_numbers_go_in_as_lists_and_keep_their_shape(press):
    values = np.random.default_rng(0).random((2, 2, 4)) * 0.7
    predicted = api.predict(press, values)
    assert predicted.lab.shape == (2, 2, 3) and predicted.uncertainty.shape == (2, 2)
    assert api.predict(press, values[1].tolist()).lab == pytest.approx(predicted.lab[1], abs=1e-3)
    assert api.match(press, predicted.lab.tolist()).values.shape == (2, 2, 4)


def test_results_feed_one_another(built):
    recipes = api.match(built(ink_limit=240), [[5, 0, 0], [50, 90, 70]])
    assert recipes.values.sum(axis=1).max() <= 2.401
    assert api.predict(built(), recipes.values + 1e-7).lab == pytest.approx(recipes.lab, abs=0.01)


@pytest.mark.parametrize("values", [[[50, 40, 40, 0]], [[0.5, 0.4]], [[0.5, 0.4, 0.4, 0], [0.5]], [[np.nan] * 4]])
def test_unsuitable_numbers_are_refused(press, values):
    with pytest.raises(api.InputError, match="rows of 4 in 0–1"):
        api.predict(press, values)


@pytest.mark.parametrize("given", [None, [None], [[50, 0, 0], [50]], [[0.5] * 5], [["a", "b", "c"]], [[{}, 1, 1]]])
def test_what_is_neither_numbers_nor_files_is_refused_at_the_door(built, given):
    with_numbers = [built().icc.to_lab, built().icc.from_lab]
    with_numbers += [partial(api.delta_e, [50, 0, 0]), partial(api.spectra_to_lab, [0.5] * 4)]
    with_a_model = [partial(call, built()) for call in (api.predict, api.match, api.verify, api.link)]
    for call in [*with_numbers, *with_a_model, api.load, api.profile, api.inspect]:
        with pytest.raises(api.InputError):
            call(given)


def test_one_colour_is_not_plural(inkcast, built, put, tmp_path):
    built().save(press := tmp_path / "press.icc")
    printed = inkcast("match", press, put("L,a,b\n50,120,0"), "-o", tmp_path / "out.csv").stdout
    assert "1 colour, of which 1 is out" in " ".join(printed.split())


def test_json_is_the_results_own_account(inkcast, chart_file, tmp_path):
    printed = json.loads(inkcast("fit", chart_file, "-o", tmp_path / "model", "--json").stdout)
    assert printed.pop("summary").startswith("Wrote") and printed == api.fit(chart_file).to_dict() | {
        "output": str(tmp_path / "model")
    }


def test_each_face_words_an_option_its_own_way(inkcast, put):
    path = put("R,G,B,L*,a*,b*\n255,255,255,95,0,0\n300,0,0,50,0,0\n")
    with pytest.raises(api.InputError) as refusal:
        api.read_measurements(path)
    assert refusal.value.options == (Option("device_scale"),) and "--" not in refusal.value.cure
    assert "with --device-scale." in inkcast("inspect", path).stderr


def test_only_the_command_says_flags():
    below = [path for path in (ROOT / "src").rglob("*.py") if not {"cli", "app"} & set(path.parts)]
    assert [path.name for path in below if re.search(r"[ \"]--[a-z]{2}", path.read_text("utf-8"))] == []


def test_examples_use_public_names_alone():
    for path in (ROOT / "examples").glob("*.py"):
        assert set(re.findall(r"\binkcast\.(\w+)", path.read_text("utf-8"))) <= set(api.__all__)


THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
import numpy, scipy.linalg, threadpoolctl, inkcast
def counts(): return [one["num_threads"] for one in threadpoolctl.threadpool_info() if one["user_api"] == "blas"]
before = counts()
serial = inkcast.profile(sys.argv[1]).icc.data
with ThreadPoolExecutor(4) as pool:
    assert list(pool.map(lambda chart: inkcast.profile(chart).icc.data, sys.argv[1:] * 4)) == [serial] * 4
    assert counts() == before
"""


def test_threads_give_the_serial_bytes_and_leave_blas_alone(chart_file):
    done = subprocess.run([sys.executable, "-c", THREADS, chart_file], env=os.environ | {"OPENBLAS_NUM_THREADS": "2"})
    assert done.returncode == 0


def test_help_needs_no_greek_and_no_numpy():
    script = "import sys, atexit; atexit.register(lambda: print('numpy' in sys.modules)); import inkcast.__main__"
    for command in ("verify", "--help"):
        arguments = [sys.executable, "-c", script, command, "--help"]
        done = subprocess.run(arguments, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
        assert done.returncode == 0 and done.stdout.split()[-1] == b"False"
    assert all(name.encode() in done.stdout for name in COMMANDS)
