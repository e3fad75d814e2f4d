import numpy as np
import pytest

import inkcast
from inkcast.formats.measurements import read_measurements, writing
from inkcast.models import FORWARD_MODELS, fitter
from inkcast.workflows import predict as workflow


@pytest.mark.parametrize("spectral", [True, False])
@pytest.mark.parametrize("name", FORWARD_MODELS)
def test_saving_as_it_goes_gives_the_same_colours_and_file(name, spectral, simulate, tmp_path, monkeypatch):
    monkeypatch.setattr(workflow, "_BLOCK", 7)
    printer = inkcast.Printer(fitter(name)(simulate(patches=120, spectral=spectral)))
    values = np.random.default_rng(0).uniform(-0.2, 1.2, (2, 40, 3)).clip(0, 1)
    plain, saved = inkcast.predict(printer, values), inkcast.predict(printer, values, output=tmp_path / "first.csv")
    plain.save(tmp_path / "second.csv")
    assert saved.lab == pytest.approx(plain.lab, abs=0.01)
    assert (tmp_path / "first.csv").read_bytes() == (tmp_path / "second.csv").read_bytes()
    read = read_measurements(tmp_path / "first.csv")
    assert read.ids.tolist() == [str(number) for number in range(1, 81)]
    assert read.values == pytest.approx(values.reshape(-1, 3), abs=1e-5)
    assert read.lab == pytest.approx(plain.lab.reshape(-1, 3), abs=0.01)


@pytest.mark.parametrize("number", [0.000255, 0.000256, 0.065535, 0.065536, -4294.967295, 4294.967296])
def test_numbers_at_the_ends_of_each_size_of_integer_are_written_whole(number):
    assert writing.csv_text({"x": np.array([number, 0])}) == f"x\n{number}\n0.0\n"


def test_the_call_does_not_write_over_its_values(simulate, tmp_path):
    printer = inkcast.Printer(fitter("yule-nielsen")(simulate(patches=60)))
    inkcast.predict(printer, [[0.5, 0.5, 0.5], [1, 1, 1]], output=(values := tmp_path / "values.csv"))
    with pytest.raises(inkcast.InputError, match="also an input"):
        inkcast.predict(printer, values, output=values)
