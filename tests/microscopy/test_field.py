from functools import cache
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw

from inkcast.microscopy import Press, find_eyepiece, photographed
from inkcast.microscopy.scale import dot_size


def eyepiece(pixels):
    return find_eyepiece(pixels, photographed(pixels))


@cache
def frame():
    return Press(pitch=22, eyepiece=0.45).print({"K": 0.3}, (200, 240)).pixels


@pytest.mark.parametrize(("top", "left", "body"), [(0, 0, False), (40, 0, False), (30, 50, False), (0, 0, True)])
def test_an_eyepieces_disc_is_found_without_its_fringe(top, left, body):
    pixels = frame().copy()
    if body:
        pixels[np.hypot(*(np.indices((200, 240)) - np.reshape([100, 120], (2, 1, 1)))) > 115] = 150
    found = eyepiece(pixels[top:, left:])
    assert (found.x + left, found.y + top) == pytest.approx((120, 100), abs=2)
    assert 0.8 * 90 < found.radius < 0.94 * 90  # the blue fades from 0.9 of the radius


def test_a_white_frame_does_not_hide_the_disc():
    found = eyepiece(np.pad(frame(), ((30, 30), (30, 30), (0, 0)), constant_values=255))
    assert (found.x, found.y) == pytest.approx((150, 130), abs=2)


@pytest.mark.parametrize(
    ("press", "level"), [(Press(pitch=60), 0.8), (Press(pitch=100), 0.3), (Press(pitch=22, shading=2), 0.3)]
)
def test_black_ink_and_a_vignette_are_no_eyepiece(press, level):
    assert eyepiece(press.print({"K": level}, (100, 120)).pixels) is None


@cache
def tint(level=0.3):
    return Press(pitch=22).print({"M": level}, (120, 160)).pixels


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize("colour", ["white", "black"])
@pytest.mark.parametrize("shape", ["caption", "box", "frame", "turned"])
def test_what_a_program_drew_is_left_out(shape, colour, format):
    mask = Image.new("1", (160, 120), 1)
    if shape in ("caption", "box"):
        ImageDraw.Draw(mask).rectangle((0, 92, 160, 120) if shape == "caption" else (80, 88, 150, 114), 0)
    else:
        mask = mask.rotate(15) if shape == "turned" else mask.crop((20, 20, 140, 100)).crop((-20, -20, 140, 100))
    image = Image.composite(Image.fromarray(tint()), Image.new("RGB", mask.size, colour), mask)
    if shape in ("caption", "box"):
        ImageDraw.Draw(image).text((100, 98), "50 um", "grey")
    image.save(file := BytesIO(), format, quality=90)
    found, truth = photographed(np.asarray(Image.open(file))), np.asarray(mask)
    assert found[~truth].mean() < 0.05 and found[truth].mean() > 0.95


def with_scale_bar(pixels, ground, quality):
    image, ink = Image.fromarray(pixels), "black" if ground == "white" else "white"
    draw = ImageDraw.Draw(image)
    draw.rectangle((99, 85, 150, 108), ground)
    draw.rectangle((104, 102, 145, 104), ink)
    draw.text((110, 88), "50 um", ink)
    image.save(file := BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(file))


@pytest.mark.parametrize("quality", [75, 90])
@pytest.mark.parametrize(("ground", "offset"), [("white", 0), ("black", 0), ("black", -300)])
def test_a_scale_bars_small_box_is_left_out_of_a_jpeg(ground, offset, quality):
    """With the offset, the ink is crushed to the box's own black and touches it."""
    pixels = Press(pitch=22).print({"K": 0.1}, (120, 160)).pixels * (1 - offset / 200) + offset
    found = photographed(with_scale_bar(np.clip(pixels, 0, 255).astype(np.uint8), ground, quality))
    assert found[85:109, 99:151].mean() < 0.05
    found[82:112, 96:154] = True
    assert found.all()


def test_nearly_white_paper_round_a_scale_bar_is_counted():
    paper = np.full((120, 160, 3), 231, np.uint8)
    paper[80:, 60:] = 238
    assert photographed(with_scale_bar(paper, "white", 85))[:, :90].all()


def test_a_label_is_left_out_beside_a_larger_scale_bar():
    pixels = tint().copy()
    pixels[80:110, 90:150] = pixels[5:25, 5:55] = 0
    pixels[100:103, 95:145] = 255
    found = photographed(pixels)
    assert not found[80:110, 90:150].any() and not found[5:25, 5:55].any()


@pytest.mark.parametrize("level", [0.03, 0.3, 0.8])
@pytest.mark.parametrize(("gain", "offset"), [(1.5, 0), (np.linspace(0.8, 1.6, 160)[:, None], 0), (3, -550)])
def test_burnt_out_paper_and_crushed_ink_are_counted(level, gain, offset):
    assert photographed(np.clip(tint(level) * np.float32(gain) + offset, 0, 255).astype(np.uint8)).all()


@pytest.mark.parametrize("times", [0.5, 1, 1.7, 6])
def test_the_dots_size_follows_the_magnification(times):
    patch = Image.fromarray(Press(pitch=30).print({"M": 0.2}, (100, 120)).pixels)
    pixels = np.asarray(patch.resize((round(120 * times), round(100 * times)), Image.LANCZOS))
    assert dot_size(pixels, np.ones(pixels.shape[:2], bool)) / times == pytest.approx(16, rel=0.15)
