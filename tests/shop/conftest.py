import pytest

from inkcast.formats.reading import read_measurements
from inkcast.workflows.profile import profile
from support import FOGRA39


@pytest.fixture(scope="session")
def press(tmp_path_factory):
    """The path of a CMYK profile."""
    path, chart = tmp_path_factory.mktemp("press") / "press.icc", read_measurements(FOGRA39)
    profile(chart[::5]).save(path)
    return path
