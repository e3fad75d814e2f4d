from pathlib import Path

import numpy as np
import pytest

from inkcast.formats.reading import read_measurements

FILES = Path(__file__).parent / "files"


@pytest.fixture(scope="session")
def files():
    return FILES


@pytest.fixture(scope="session")
def sample():
    """The text of one of the sample files."""
    return lambda name: (FILES / name).read_text(encoding="utf-8")


@pytest.fixture
def put(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def write(content, name="chart.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def is_the_sample():
    """Asserts that measurements are the simulated printer's: the numbers of typed.csv, read without Inkcast."""
    truth = np.loadtxt(FILES / "typed.csv", delimiter=",", skiprows=1)

    def check(source, *options):
        found = read_measurements(source, *options)
        assert found.device.channels == ("R", "G", "B")
        np.testing.assert_allclose(found.values * 255, truth[:, 1:4], atol=0.01)
        np.testing.assert_allclose(found.lab, truth[:, 4:], atol=0.3)  # two ways to weigh 20 nm bands differ this much
        return found

    return check
