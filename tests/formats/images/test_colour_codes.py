import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from inkcast.colorimetry import delta_e, srgb_encode, srgb_to_lab
from inkcast.colorimetry.working_spaces import display_p3_to_lab
from inkcast.errors import InputError
from inkcast.formats.icc import read_profile
from inkcast.formats.images import read_image

SRGB_BOX = b"colrnclx\0\x01\0\x0d"
COLOURS = np.random.default_rng(0).random((50, 3))


def png(folder, primaries, curve, mode="RGB", gamma=None):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"cICP", bytes([primaries, curve, 0, 1]))
    if gamma:
        chunks.add(b"gAMA", round(100_000 / gamma).to_bytes(4))
    Image.new("RGB", (8, 8), (200, 90, 10)).convert(mode).save(path := folder / "a.png", pnginfo=chunks)
    return path


def avif(folder, primaries, curve, mode="RGB"):
    Image.new("RGB", (8, 8), (200, 90, 10)).convert(mode).save(path := folder / "a.avif", quality=100)
    path.write_bytes(path.read_bytes().replace(SRGB_BOX, b"colrnclx" + bytes([0, primaries, 0, curve])))
    return path


@pytest.mark.parametrize("write", [png, avif])
@pytest.mark.parametrize(("primaries", "curve"), [(1, 8), (1, 4), (5, 5), (6, 13), (7, 4), (9, 13), (11, 4), (12, 13)])
def test_the_codes_mean_what_colour_science_says(tmp_path, write, primaries, curve):
    colour, h273 = pytest.importorskip("colour"), pytest.importorskip("colour.models.rgb.itut_h_273")
    white, d50 = h273.CCS_WHITEPOINTS_ITUTH273[primaries], (0.3457, 0.3585)
    space = colour.RGB_Colourspace("coded", h273.COLOUR_PRIMARIES_ITUTH273[primaries], white)
    expected = colour.XYZ_to_Lab(colour.RGB_to_XYZ(COLOURS, space, d50, "Bradford"), d50)
    profile = read_profile(read_image(write(tmp_path, primaries, curve)).profile)
    assert delta_e(profile.to_lab(h273.TRANSFER_CHARACTERISTICS_ITUTH273[curve](COLOURS)), expected).max() < 0.1


@pytest.mark.parametrize("write", [png, avif])
def test_display_p3_is_honoured(tmp_path, write):
    picture = read_image(write(tmp_path, 12, 13))
    rgb = picture.pixels[0, 0] / 255
    assert delta_e(read_profile(picture.profile).to_lab(rgb), display_p3_to_lab(rgb)) < 0.1


@pytest.mark.parametrize("write", [png, avif])
@pytest.mark.parametrize("codes", [(1, 13), (2, 2), (1, 1)])
def test_srgb_needs_no_profile(tmp_path, write, codes):
    assert read_image(write(tmp_path, *codes)).profile is None


@pytest.mark.parametrize("write", [png, avif])
@pytest.mark.parametrize(("codes", "level"), [((12, 13), 114), ((1, 8), 178)])
def test_grey_takes_only_the_curve(tmp_path, write, codes, level):
    assert read_image(write(tmp_path, *codes, "L")).srgb()[0, 0] == pytest.approx([level] * 3, abs=1)


def test_a_pngs_codes_overrule_its_gamma(tmp_path):
    assert read_image(png(tmp_path, 1, 13, gamma=1.8)).profile is None
    linear = read_profile(read_image(png(tmp_path, 1, 8, gamma=1.8)).profile)
    assert delta_e(linear.to_lab(COLOURS), srgb_to_lab(srgb_encode(COLOURS))).max() < 0.1


@pytest.mark.parametrize("write", [png, avif])
@pytest.mark.parametrize(
    ("codes", "cause"),
    [((9, 16), "without HDR"), ((1, 18), "without HDR"), ((10, 13), "primaries 10"), ((1, 9), "curve 9")],
)
def test_hdr_and_unknown_codes_are_refused(tmp_path, write, codes, cause):
    with pytest.raises(InputError, match=cause):
        read_image(write(tmp_path, *codes))


def test_an_avif_with_no_codes_or_with_two_that_differ_is_refused(tmp_path):
    data = (path := avif(tmp_path, 1, 13)).read_bytes()
    second = b"\0\0\0\x1bfree\0\0\0\x13colrnclx\0\x0c\0\x0d\0\x06\x80"
    for changed in data.replace(b"colrnclx", b"freenclx"), data + second:
        path.write_bytes(changed)
        with pytest.raises(InputError, match="does not name one colour space"):
            read_image(path)
