import json
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, PngImagePlugin

from inkcast.colorimetry import delta_e, srgb_to_lab
from inkcast.conversion import bands
from inkcast.device import Device
from inkcast.formats.icc import INTENTS, read_profile
from inkcast.formats.images import Picture, open_pages, read_image, tiff
from inkcast.lookup import lattice
from inkcast.measurements import Measurements
from inkcast.workflows.convert import convert
from inkcast.workflows.profile import profile

SRGB = imagecodecs.cms_profile("srgb")
D50 = (0.3457, 0.3585)
SOURCES = {
    "sRGB": SRGB,
    "linear": imagecodecs.cms_profile("rgb", whitepoint=D50, primaries=(0.68, 0.32, 0.26, 0.69, 0.15, 0.06), gamma=1),
    "grey": imagecodecs.cms_profile("gray", whitepoint=D50, gamma=1.8),
}


def noise(*shape, dtype=np.uint16):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max + 1, shape, dtype)


def distance_from_little_cms(source, target, intent, compensate, path):
    origin, flags = read_profile(source), imagecodecs.CMS.FLAGS
    pixels = noise(30, 30, len(origin.device))
    convert(Picture(pixels, profile=source), target, path, intent=intent, black_point_compensation=compensate)
    exact = imagecodecs.cms_transform(
        pixels.squeeze(),
        source,
        target.data,
        colorspace=origin.device.space.lower(),
        outcolorspace=target.device.space.lower(),
        intent=INTENTS.index(intent),
        flags=flags.NOOPTIMIZE | compensate * flags.BLACKPOINTCOMPENSATION,
    )
    theirs, ours = (np.atleast_3d(result) / 65535 for result in (exact, tifffile.imread(path)))
    return delta_e(*(target.to_lab(1 - v if len(target.device) == 1 else v) for v in (theirs, ours))).mean()


@pytest.mark.parametrize(
    ("source", "intent", "compensate"),
    [
        ("sRGB", "perceptual", False),
        ("sRGB", "saturation", True),
        ("sRGB", "relative", True),
        ("linear", "relative", False),
        ("grey", "perceptual", True),
        ("press", "absolute", True),
        ("press", "relative", True),
    ],
)
def test_agrees_with_little_cms(press_icc, tmp_path, source, intent, compensate):
    data = SOURCES.get(source) or press_icc.read_bytes()
    assert distance_from_little_cms(data, read_profile(press_icc), intent, compensate, tmp_path / "out.tif") < 0.1


@pytest.mark.parametrize("name", ["GRACoL2013_CRPC6.icc", "o957_medium_16bit.icm"])
def test_agrees_with_little_cms_on_other_makers_profiles(shared, tmp_path, name):
    target = read_profile(shared / "files" / "vendor-icc" / name)
    assert distance_from_little_cms(SRGB, target, "perceptual", False, tmp_path / "out.tif") < 0.1


def test_one_ink_is_written_as_grey(tmp_path):
    tints = np.linspace([0], [1], 12)
    target = profile(Measurements.of(Device(("Sepia",)), tints, lab=[92, 0, 3] + tints**0.8 * [-70, 6, 9])).icc
    assert distance_from_little_cms(SRGB, target, "relative", False, tmp_path / "out.tif") < 0.1
    result = convert(Picture(np.array([[[255], [0]]], np.uint8)), target, tmp_path / "out.tif")
    assert tifffile.imread(tmp_path / "out.tif").tolist() == [[255, 0]]
    assert result.ink_used() == ({"Sepia": 0.5}, 1)


@pytest.mark.parametrize("intent", ["perceptual", "relative", "saturation"])
@pytest.mark.parametrize("source", ["sRGB", "linear", "grey"])
def test_white_gets_no_ink(press_icc, tmp_path, source, intent):
    white = np.full((2, 2, 1 if source == "grey" else 3), 65535, np.uint16)
    convert(Picture(white, profile=SOURCES[source]), press_icc, tmp_path / "out.tif", intent=intent)
    assert not tifffile.imread(tmp_path / "out.tif").any()


@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"byteorder": ">", "rowsperstrip": 7},
        {"compression": "lzw", "predictor": True, "rowsperstrip": 7},
        {"compression": "zlib", "tile": (16, 32)},
        {"planarconfig": "separate"},
        {"planarconfig": "separate", "compression": "zlib", "rowsperstrip": 5},
    ],
)
def test_any_band_of_a_tiff_can_be_read(tmp_path, storage):
    pixels = noise(50, 41, 3)
    stored = np.moveaxis(pixels, -1, 0) if "planarconfig" in storage else pixels
    tifffile.imwrite(tmp_path / "in.tif", stored, photometric="rgb", **storage)
    image = next(open_pages(tmp_path / "in.tif"))
    for rows in (slice(0, 1), slice(3, 33), slice(32, 64)):
        assert np.array_equal(image.opened()(rows).pixels, pixels[rows])


def test_bands_lower_than_the_tiles_decode_each_once(tmp_path, monkeypatch):
    pixels, decoded, decode = noise(64, 40, 3), [], imagecodecs.lzw_decode
    tifffile.imwrite(tmp_path / "in.tif", pixels, compression="lzw", tile=(32, 16))
    counting = {tifffile.COMPRESSION.LZW: lambda data, out: decoded.append(data) or decode(data, out=out)}
    monkeypatch.setattr(tifffile.TIFF, "DECOMPRESSORS", counting)
    read = next(open_pages(tmp_path / "in.tif")).opened()
    assert np.array_equal(np.vstack([read(slice(top, top + 5)).pixels for top in range(0, 64, 5)]), pixels)
    assert len(decoded) == 6


@pytest.mark.parametrize(("pages", "calls"), [(3, 3), (40, 2)])
def test_small_pages_seldom_begin_little_cms(press_icc, tmp_path, monkeypatch, pages, calls):
    begun, transform = [], imagecodecs.cms_transform
    tifffile.imwrite(tmp_path / "in.tif", noise(pages, 40, 9, 3, dtype=np.uint8), photometric="rgb")
    monkeypatch.setattr(imagecodecs, "cms_transform", lambda *given, **how: begun.append(1) or transform(*given, **how))
    assert convert(tmp_path / "in.tif", press_icc, tmp_path / "out.tif").images[0].pages == pages
    assert len(begun) == calls


def test_previews_give_repeated_colours_their_own_places(press_icc, tmp_path):
    colours, places = noise(1, 30, 3), np.random.default_rng(0).integers(0, 30, (20, 25))
    once, often = (convert(Picture(one), press_icc, tmp_path / "out.tif") for one in (colours, colours[0, places]))
    alone = [convert(Picture(colours[:, [at]]), press_icc, tmp_path / "out.tif").soft_proof()[0, 0] for at in (0, 29)]
    assert np.array_equal(once.soft_proof()[0, [0, 29]], alone) and 0 < once.out_of_gamut().sum() < 30
    assert np.array_equal(often.soft_proof(), once.soft_proof()[0, places])
    assert np.array_equal(often.out_of_gamut(), once.out_of_gamut()[0, places])


def test_bands_change_nothing_and_alpha_resolution_and_profile_are_kept(press_icc, tmp_path, monkeypatch):
    rgba = noise(70, 20, 4, dtype=np.uint8)
    Image.fromarray(rgba).save(tmp_path / "in.png", dpi=(254, 127))
    convert(tmp_path / "in.png", press_icc, tmp_path / "whole.tif", bits=16)
    monkeypatch.setattr(bands, "_BAND_BYTES", 100)
    convert(tmp_path / "in.png", press_icc, tmp_path / "bands.tif", bits=16)
    assert (tmp_path / "bands.tif").read_bytes() == (tmp_path / "whole.tif").read_bytes()
    with tifffile.TiffFile(tmp_path / "bands.tif") as file:
        page = file.pages.first
        assert np.array_equal(page.asarray()[..., 4], rgba[..., 3].astype(int) * 257) and page.extrasamples == (1,)
        assert page.get_resolution() == pytest.approx((254, 127)) and page.iccprofile == press_icc.read_bytes()


@pytest.mark.parametrize("big", [False, True])
def test_libtiff_reads_what_is_written(tmp_path, monkeypatch, big):
    monkeypatch.setattr(tiff, "_CLASSIC_BYTES", 0 if big else 10**6)
    pixels = noise(37, 5, 4, dtype=np.uint8)
    with tiff.tiff_writer(tmp_path / "out.tif", Device.named("CMYK"), dpi=None, compress=True) as write:
        write(pixels[:32])
        write(pixels[32:])
    with Image.open(tmp_path / "out.tif") as image:
        assert image.mode == "CMYK" and np.array_equal(np.asarray(image), pixels)
    assert (tmp_path / "out.tif").read_bytes()[2] == 42 + big


@pytest.mark.parametrize(
    ("index", "space", "a"), [("R03", 0xFFFF, -129), ("R98", 1, -79), ("R03", 1, -79), ("", 2, -129)]
)
def test_a_cameras_mark_for_adobe_rgb_is_honoured(tmp_path, index, space, a):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: space, ExifTags.IFD.Interop: {1: index}}
    Image.new("RGB", (8, 8), "lime").save(tmp_path / "in.jpg", exif=exif)
    picture = read_image(tmp_path / "in.jpg")
    assert read_profile(picture.profile or SRGB).to_lab(picture.pixels[0, 0] / 255)[1] == pytest.approx(a, abs=1)
    assert picture.dpi is None


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(("gamma", "lightness"), [(100_000, 48.5), (45_455, 18.5)])
def test_a_pngs_gamma_is_honoured(tmp_path, mode, gamma, lightness):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", gamma))
    Image.new(mode, (2, 2), "#2c2c2c").save(tmp_path / "in.png", pnginfo=chunks)
    assert srgb_to_lab(read_image(tmp_path / "in.png").srgb()[0, 0] / 255)[0] == pytest.approx(lightness, abs=0.6)


def test_compensation_keeps_the_shadows_of_pale_inks(tmp_path):
    values = lattice([np.linspace(0, 1, 5)] * 2).reshape(-1, 2)
    pale = profile(Measurements.of(Device(("a", "b")), values, lab=[92, 0, 0] + values @ [[-14, 2, 5], [-14, -2, -5]]))
    greys = Picture(np.array([[[0], [70], [110]]], np.uint8))
    convert(greys, pale.icc, tmp_path / "out.tif", intent="relative", black_point_compensation=True)
    assert (np.diff(pale.icc.to_lab(tifffile.imread(tmp_path / "out.tif")[0] / 255)[:, 0]) > 1).all()


def test_white_is_printed_with_ink_on_a_dark_glaze(tmp_path):
    values = lattice([np.linspace(0, 1, 5)] * 2).reshape(-1, 2)
    lab = [35, 0, 0] + values @ [[50, 0, 2], [-5, 20, 10]]
    dark = profile(Measurements.of(Device(("White", "Red")), values, lab=lab))
    convert(Picture(np.array([[[255], [250], [0]]], np.uint8)), dark.icc, tmp_path / "out.tif")
    assert tifffile.imread(tmp_path / "out.tif")[0, :, 0] == pytest.approx([255, 250, 0], abs=12)


def test_previews_and_ink(inkcast, press_icc, tmp_path):
    Image.fromarray(np.array([[[255, 255, 255], [128, 128, 128], [0, 0, 255]]], np.uint8)).save(tmp_path / "in.png")
    previews = ["--proof", tmp_path / "proof.png", "--gamut-warning", tmp_path / "gamut.png"]
    said = json.loads(
        inkcast("convert", tmp_path / "in.png", press_icc, "-o", tmp_path / "out.tif", "--json", *previews).stdout
    )
    written = tifffile.imread(tmp_path / "out.tif")[0] / 255
    assert list(said["ink"].values()) == pytest.approx(written.mean(axis=0), abs=1e-6)
    proof, warned = (np.asarray(Image.open(tmp_path / name))[0] for name in ("proof.png", "gamut.png"))
    assert np.abs(proof[0] - np.array([239, 241, 244])).max() <= 2  # FOGRA39's paper, L* 95, b* -2
    assert np.array_equal(warned[:2], proof[:2]) and warned[2].tolist() == [255, 0, 255]


def test_refusals_leave_nothing_behind(inkcast, press_icc, tmp_path):
    Image.new("CMYK", (4, 4)).save(tmp_path / "cmyk.tif")
    Image.new("RGB", (4, 4)).save(tmp_path / "broken.png", icc_profile=SRGB[:200])
    tifffile.imwrite(tmp_path / "cut.tif", noise(64, 64, 3))
    (tmp_path / "cut.tif").write_bytes((tmp_path / "cut.tif").read_bytes()[:-999])
    tifffile.imwrite(tmp_path / "raw.tif", noise(4, 4, 3), subfiletype=1)
    before = set(tmp_path.iterdir())
    for image, options, message in [
        ("cmyk.tif", [], "--source"),
        ("broken.png", [], "embedded profile"),
        ("broken.png", ["--source", press_icc], "source profile is for CMYK"),
        ("raw.tif", [], "only a preview"),
        ("cut.tif", [], "damaged"),
        ("cut.tif", ["--intent", "vivid"], "perceptual"),
        ("cut.tif", ["--bits", "12"], "8 or 16"),
        ("cut.tif", ["-o", tmp_path / "cut.tif"], "also an input"),
        ("cut.tif", ["-o", tmp_path / "out.jpg"], ".tif"),
    ]:
        result = inkcast("convert", tmp_path / image, press_icc, "-o", tmp_path / "out.tif", *options)
        assert result.exit_code == 2 and message in result.stderr and set(tmp_path.iterdir()) == before
