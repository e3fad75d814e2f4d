import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps, PngImagePlugin

from inkcast.colorimetry.spaces import srgb_encode
from inkcast.errors import InputError
from inkcast.formats.images import Picture, open_pages, png_bytes, read_image


def noise(channels, kind=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(kind).max, (12, 20, channels), kind)


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_png_keeps_depth_and_alpha(tmp_path, kind, channels):
    samples = noise(channels, kind)
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(samples))
    picture = read_image(tmp_path / "a.png")
    assert np.array_equal(picture.pixels, samples[..., : 1 if channels < 3 else 3])
    assert picture.alpha is None if channels % 2 else np.array_equal(picture.alpha, samples[..., -1])


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(("photometric", "space"), [("rgb", "RGB"), ("separated", "CMYK")])
def test_tiff_layouts(tmp_path, planar, photometric, space):
    samples = noise(len(space) + 1, np.uint16)
    tifffile.imwrite(
        tmp_path / "a.tif",
        np.moveaxis(samples, -1, 0) if planar else samples,
        photometric=photometric,
        planarconfig="separate" if planar else "contig",
        extrasamples=["unassalpha"],
        compression="lzw",
        byteorder=">",
        resolution=(100, 200),
        resolutionunit="centimeter",
    )
    picture = read_image(tmp_path / "a.tif")
    assert (picture.space, picture.dpi) == (space, pytest.approx((254, 508)))
    assert np.array_equal(np.dstack([picture.pixels, picture.alpha]), samples)


def test_premultiplied_alpha_is_undone(tmp_path):
    samples = np.full((4, 4, 4), [10, 20, 30, 51], np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", samples, photometric="rgb", extrasamples=["assocalpha"])
    assert read_image(tmp_path / "a.tif").pixels[0, 0].tolist() == [50, 100, 150]


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("mode", ["P", "1", "L"])
def test_palettes_and_grey_look_as_pillow_shows_them(tmp_path, suffix, mode):
    image = Image.fromarray(noise(3)).convert(mode)
    image.save(tmp_path / f"a.{suffix}")
    assert np.array_equal(read_image(tmp_path / f"a.{suffix}").srgb(), image.convert("RGB"))


def test_cmyk_jpeg_is_not_inverted(tmp_path):
    Image.new("CMYK", (16, 16), (200, 100, 0, 30)).save(tmp_path / "a.jpg", quality=100)
    assert read_image(tmp_path / "a.jpg").pixels[0, 0].tolist() == pytest.approx([200, 100, 0, 30], abs=1)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_rotation_tags(tmp_path, suffix, orientation):
    exif, path = Image.Exif(), tmp_path / f"a.{suffix}"
    exif[274] = orientation
    Image.fromarray(noise(3)).save(path, exif=exif)
    with Image.open(path) as image:
        assert np.array_equal(read_image(path).pixels, ImageOps.exif_transpose(image))


@pytest.mark.parametrize(("space", "channels"), [("rgb", 3), ("gray", 1), ("rgb", 1)])
def test_an_embedded_profile_is_applied(space, channels):
    primaries = {"primaries": [0.64, 0.33, 0.3, 0.6, 0.15, 0.06]} if space == "rgb" else {}
    linear = imagecodecs.cms_profile(space, whitepoint=[0.3127, 0.329, 1], gamma=1.0, **primaries)
    pixels = noise(channels, np.uint16) | 4096
    assert np.abs(Picture(pixels, profile=linear).srgb() / 65535 - srgb_encode(pixels / 65535)).max() < 0.01


def test_a_png_may_hold_a_profile_and_a_history_of_megabytes(tmp_path):
    profile, limit = bytes(2_000_000), PngImagePlugin.MAX_TEXT_CHUNK
    (history := PngImagePlugin.PngInfo()).add_text("Raw profile type xmp", "0" * 2_000_000, zip=True)
    Image.fromarray(noise(3)).save(tmp_path / "a.png", icc_profile=profile, pnginfo=history)
    assert read_image(tmp_path / "a.png").profile == profile
    assert limit == PngImagePlugin.MAX_TEXT_CHUNK


def test_a_stack_of_channels_is_not_taken_for_its_first_but_a_pyramid_is(tmp_path):
    planes = np.moveaxis(noise(3), -1, 0)
    tifffile.imwrite(tmp_path / "stack.tif", planes, imagej=True, metadata={"axes": "CYX", "mode": "composite"})
    with pytest.raises(InputError, match=r"stack of grey.*RGB Color"):
        read_image(tmp_path / "stack.tif")
    for step in 1, 2:
        tifffile.imwrite(tmp_path / "pyramid.tif", planes[0, ::step, ::step], append=True)
    assert np.array_equal(read_image(tmp_path / "pyramid.tif").pixels[..., 0], planes[0])


@pytest.mark.parametrize("second", [noise(3), noise(1)[..., 0].astype(np.float16)])
def test_a_second_page_of_another_kind_makes_no_stack(tmp_path, second):
    for page in noise(1)[..., 0], second:
        tifffile.imwrite(tmp_path / "a.tif", page, append=True)
    assert read_image(tmp_path / "a.tif").space == "GRAY"


@pytest.mark.parametrize("magic", [b"IIRO", b"IIU\0"])
def test_a_raw_file_that_begins_like_a_tiff_is_not_one(tmp_path, magic):
    tifffile.imwrite(path := tmp_path / "a.raw", noise(1, np.uint16)[..., 0], byteorder="<")
    path.write_bytes(magic + path.read_bytes()[4:])
    with pytest.raises(InputError, match="not a TIFF, PNG, JPEG, BMP, WebP or AVIF image"):
        read_image(path)


def test_sixteen_bits_of_floating_point_are_told_to_become_integers(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((4, 4, 3), np.float16), photometric="rgb")
    with pytest.raises(InputError, match=r"float16.*integers"):
        read_image(tmp_path / "a.tif")


def test_a_damaged_profile_is_refused():
    with pytest.raises(InputError, match="profile is damaged"):
        Picture(noise(3), profile=b"nonsense" * 40).srgb()


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "bmp", "webp", "avif"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.1, 0.7])
def test_a_file_cut_short_is_refused(tmp_path, suffix, kept):
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(np.tile(noise(3), (4, 4, 1))).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=path.name):
        read_image(path)


def test_the_size_is_checked_before_decoding(tmp_path):
    file = bytearray(png_bytes(noise(3)))
    file[16:24] = struct.pack(">II", 100_000, 100_000)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    (tmp_path / "a.png").write_bytes(file)
    with pytest.raises(InputError, match="100000 × 100000"):
        read_image(tmp_path / "a.png")


def test_a_fourth_rgb_channel_that_is_not_declared_is_alpha(tmp_path):
    pixels, path = np.arange(24, dtype=np.uint8).reshape(2, 3, 4), tmp_path / "opencv.tif"
    tifffile.imwrite(path, pixels, photometric="rgb", byteorder="<")
    with tifffile.TiffFile(path) as file:
        at = file.pages[0].tags["ExtraSamples"].offset
    data = path.read_bytes()
    path.write_bytes(data[:at] + (65000).to_bytes(2, "little") + data[at + 2 :])
    picture = read_image(path)
    assert np.array_equal(picture.pixels, pixels[..., :3]) and np.array_equal(picture.alpha, pixels[..., 3])


@pytest.mark.parametrize(("subsampling", "most"), [("4:2:0", 153), ("4:4:4", 102)])
def test_a_progressive_jpeg_too_large_for_a_gigabyte_is_refused_by_its_header(tmp_path, subsampling, most):
    path = tmp_path / "panorama.jpg"
    Image.new("RGB", (32, 16)).save(path, progressive=True, subsampling=subsampling)
    assert read_image(path).pixels.shape == (16, 32, 3)
    data = path.read_bytes()
    at = data.index(b"\xff\xc2") + 5
    path.write_bytes(data[:at] + (10_000).to_bytes(2) + (20_000).to_bytes(2) + data[at + 4 :])
    with pytest.raises(InputError, match=f"progressive.*baseline JPEG, or with at most {most} megapixels"):
        read_image(path)


@pytest.mark.parametrize(
    ("name", "mode", "how", "per_pixel"),
    [
        ("a.jpg", "RGB", {}, 3),
        ("a.jpg", "RGB", {"progressive": True, "subsampling": "4:4:4"}, 9),
        ("a.png", "RGBA", {}, 4),
        ("a.png", "I;16", {}, 2),
        ("a.tif", "RGB", {}, 0),
    ],
)
def test_the_header_tells_the_memory_that_decoding_takes(tmp_path, name, mode, how, per_pixel):
    Image.new(mode, (200, 200)).save(tmp_path / name, **how)
    assert next(open_pages(tmp_path / name)).memory / 200**2 == pytest.approx(per_pixel, abs=0.1)


@pytest.mark.parametrize("suffix", ["webp", "avif"])
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_webp_and_avif_keep_their_profile_and_alpha(tmp_path, suffix, mode):
    colour, profile = (200, 100, 50, 128)[: len(mode)], imagecodecs.cms_profile("adobergb")
    Image.new(mode, (20, 12), colour).save(path := tmp_path / f"a.{suffix}", icc_profile=profile, quality=100)
    picture = read_image(path)
    assert picture.profile == profile
    assert picture.pixels[0, 0].astype(int) == pytest.approx(colour[:3] if "RGB" in mode else 200, abs=2)
    assert picture.alpha[0, 0] == colour[-1] if "A" in mode else picture.alpha is None


@pytest.mark.parametrize("suffix", ["webp", "avif"])
def test_webp_and_avif_are_not_held_to_pillows_size_limit(tmp_path, monkeypatch, suffix):
    Image.fromarray(noise(3)).save(path := tmp_path / f"a.{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert read_image(path).pixels.shape == (12, 20, 3)


@pytest.mark.parametrize("suffix", ["webp", "avif"])
def test_an_animation_is_refused(tmp_path, suffix):
    first, second = Image.fromarray(noise(3)), Image.fromarray(~noise(3))
    first.save(path := tmp_path / f"a.{suffix}", save_all=True, append_images=[second])
    with pytest.raises(InputError, match="animation"):
        read_image(path)


@pytest.mark.parametrize("brands", [b"heic\0\0\0\0mif1MiHB", b"mif1\0\0\0\0mif1heix"])
def test_heic_is_told_what_to_become(tmp_path, brands):
    (tmp_path / "a.jpg").write_bytes(b"\0\0\0\x18ftyp" + brands)
    with pytest.raises(InputError, match=r"HEIC.*Export it.*JPEG"):
        read_image(tmp_path / "a.jpg")


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_a_bmp_reads_as_the_same_image_in_a_png(tmp_path, mode):
    for name in "a.bmp", "a.png":
        Image.fromarray(noise(3)).convert(mode).save(tmp_path / name, dpi=(254, 254))
    bmp, png = read_image(tmp_path / "a.bmp"), read_image(tmp_path / "a.png")
    assert np.array_equal(bmp.pixels, png.pixels)
    assert (bmp.profile, bmp.alpha, bmp.dpi) == (None, None, pytest.approx((254, 254), abs=0.01))


def test_a_bmp_keeps_its_profile(tmp_path):
    profile = imagecodecs.cms_profile("adobergb")
    header = struct.pack("<3I2H40x4s52x2I4x", 124, 1, 1, 1, 24, b"DEBM", 128, len(profile))
    (tmp_path / "a.bmp").write_bytes(b"BM" + struct.pack("<8xI", 138) + header + bytes([3, 2, 1, 0]) + profile)
    picture = read_image(tmp_path / "a.bmp")
    assert (picture.pixels.tolist(), picture.profile) == ([[[1, 2, 3]]], profile)
