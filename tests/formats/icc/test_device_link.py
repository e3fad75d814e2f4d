import hashlib
import shutil
import subprocess

import numpy as np
import pytest
import tifffile

from inkcast.curves import Curves
from inkcast.errors import InputError
from inkcast.formats.icc import PixelTable, read_link, read_profile, write_link
from inkcast.lookup import LookupTable, lattice

SEVEN = "C,M,Y,K,Orange,Green,Violet"
SIDES = [("FOGRA39", "FOGRA39"), ("RGB", "FOGRA39"), ("FOGRA39", "K"), ("K", "RGB"), ("FOGRA39", SEVEN), (SEVEN, SEVEN)]


def profile_of(built, inks):
    """In the very words of other tests, so that none is built twice."""
    return (built(inks, 4) if inks == SEVEN else built() if inks == "FOGRA39" else built(inks)).icc


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


@pytest.fixture
def made_up(built, tmp_path):
    """A link's file, its table, and values to try. Its grid is linear, so every way to interpolate it agrees."""

    def make(sides, version=2):
        source, target = (profile_of(built, side) for side in sides)
        random, inputs, outputs = np.random.default_rng(0), len(source.device), len(target.device)
        grid = lattice([np.linspace(0, 1, 3)] * inputs) @ random.dirichlet(np.ones(inputs), outputs).T
        ramp = np.linspace(0, 1, 256)
        curves = Curves((ramp,) * outputs, tuple(ramp + 0.1 * (ink + 1) * ramp * (1 - ramp) for ink in range(outputs)))
        table = LookupTable(Curves.through([np.array([0, 0.4, 1])] * inputs), grid, output=curves)
        options = {"intent": "relative", "version": version, "description": "Müller's link", "copyright": "None"}
        (path := tmp_path / "link.icc").write_bytes(write_link(table, source, target, **options))
        return path, table, random.random((60, inputs))

    return make


def stored(values):
    return 1 - values if values.shape[-1] == 1 else values


@pytest.mark.parametrize("version", [2, 4])
@pytest.mark.parametrize("sides", SIDES)
def test_a_link_reads_back_and_applies_to_pixels(made_up, built, sides, version):
    path, table, values = made_up(sides, version)
    link, data = read_link(path), path.read_bytes()
    assert (link.source, link.target) == tuple(profile_of(built, side).device for side in sides)
    assert (link.description, link.intent, link.is_calibrated) == ("Müller's link", "relative", True)
    assert (
        link(values) == pytest.approx(table(values), abs=2e-4)
        and link.distance_from(profile_of(built, sides[0])) < 0.02
    )
    pixels = PixelTable.of(link.table)(np.rint(stored(values) * 65535).astype(np.uint16)[None], np.dtype(np.uint16))
    assert stored(pixels[0] / 65535) == pytest.approx(table(values), abs=3e-4)
    if version == 4:
        assert data[84:100] == hashlib.md5(data[:64] + bytes(4) + data[68:84] + bytes(16) + data[100:]).digest()


@pytest.mark.parametrize("version", [2, 4])
@pytest.mark.parametrize("sides", SIDES)
def test_the_reference_engine_accepts_and_applies_it(made_up, sides, version):
    iccdev = pytest.importorskip("iccdev")
    path, table, values = made_up(sides, version)
    report = iccdev.validate_profile_file(str(path))
    assert report.status <= iccdev.ValidationStatus.WARNING, report
    with iccdev.IccCmm() as engine:
        engine.attach(str(path))
        engine.begin()
        theirs = engine.apply_ndarray(np.ascontiguousarray(stored(values), np.float32))
    assert stored(theirs) == pytest.approx(table(values), abs=3e-4)


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(["tificc", "-w16", "-c0", "-l{link}"], marks=needs("tificc")),
        pytest.param(["cctiff", "-p", "-N", "{link}"], marks=needs("cctiff")),
    ],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize("sides", SIDES[:2])
def test_other_programs_convert_images_with_it(made_up, tmp_path, sides, command):
    path, table, values = made_up(sides)
    pixels, kind = (
        np.rint(values * 65535).astype(np.uint16).reshape(6, 10, -1),
        "rgb" if "RGB" in sides else "separated",
    )
    tifffile.imwrite(tmp_path / "in.tif", pixels, photometric=kind, metadata=None)
    words = [word.format(link=path) for word in command]
    subprocess.run([*words, tmp_path / "in.tif", tmp_path / "out.tif"], check=True, capture_output=True)
    assert tifffile.imread(tmp_path / "out.tif").reshape(60, 4) / 65535 == pytest.approx(table(values), abs=1e-3)


@needs("transicc")
def test_another_makers_link_gives_little_cms_answers(shared):
    path, rgb = shared / "files" / "more" / "canon-rel-srgb.icm", np.random.default_rng(0).integers(0, 256, (200, 3))
    text = "".join(f"{r} {g} {b}\n" for r, g, b in rgb)
    done = subprocess.run(["transicc", "-n", "-c0", "-l", path], input=text, capture_output=True, text=True, check=True)
    ours = PixelTable.of(read_link(path).table)(rgb.astype(np.uint8)[None], np.dtype(np.uint16))[0] / 257
    assert ours == pytest.approx(np.array(done.stdout.split(), float).reshape(-1, 3), abs=0.3)


def test_runs_of_equal_pixels_get_what_each_pixel_would(made_up):
    table, random = read_link(made_up(SIDES[0])[0]).table, np.random.default_rng(0)
    colours = random.choice(np.uint8([0, 90, 255]), (3000, 4))  # neighbours often differ in one ink alone
    pixels = colours.repeat(random.integers(1, 90, len(colours)), axis=0)  # runs that cross from block to block
    converted = PixelTable.of(table)(pixels[None], np.dtype(np.uint8))[0]
    assert np.abs(converted - 255 * table(pixels / 255)).max() < 0.6


def test_what_is_no_link_or_is_damaged_is_refused(made_up, built):
    data = made_up(SIDES[0])[0].read_bytes()
    for wrong, message in [
        (built().icc.data, "not a device link"),
        (data[:-300], "damaged"),
        (data.replace(b"CMYKCMYK", b"CMYKRGB "), "damaged"),
        (data.replace(b"A2B0", b"A2B9"), "damaged"),
    ]:
        with pytest.raises(InputError, match=message):
            read_link(wrong)
    with pytest.raises(InputError, match="does not describe a device"):
        read_profile(data)
