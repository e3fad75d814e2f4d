"""What an image holds besides its colour, and the shapes in which images arrive."""

import json
import struct

import numpy as np
import pytest
import tifffile
from PIL import Image

from inkcast import InkPrices, InputError, LinkOptions, convert, link
from inkcast.colorimetry import delta_e
from inkcast.curves import Curves
from inkcast.formats import cal_text, icc
from inkcast.formats.icc.container import assemble
from inkcast.formats.images import Picture, read_image

SEVEN = "C,M,Y,K,Orange,Green,Violet"
COARSE = LinkOptions(grid=9)
TEXT = np.array([[[0, 0, 0, 255], [0, 0, 0, 128], [0, 255, 255, 0], [90, 80, 70, 60]]], np.uint8)


def noise(*shape, top=256):
    return np.random.default_rng(0).integers(0, top, shape, np.uint8)


def separated(path, samples, names=None, extras=(), tags=()):
    """As other programs write them. tifffile counts every channel past four as an extra sample."""
    named = [(332, "H", 1, 2), (333, "s", 0, "\0".join(names))] if names else []
    extras = extras or [0] * (samples.shape[-1] - 4)
    options = {"photometric": "separated", "planarconfig": "contig", "extrasamples": extras}
    tifffile.imwrite(path, samples, extratags=[*named, *tags], **options)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.tif"


def test_its_own_profile_changes_nothing(built, out):
    for own in built().icc, built("RGB").icc, built(SEVEN, 4).icc:
        pixels = noise(5, 7, len(own.device))
        convert(Picture(pixels, profile=own.data), own, out)
        assert np.array_equal(tifffile.imread(out), pixels)


def test_between_presses_it_is_the_link_and_black_text_survives(built, out):
    convert(Picture(TEXT), built("CMYK"), out, source=built().icc, rules=COARSE)
    direct = tifffile.imread(out)
    convert(Picture(TEXT), link(built(), built("CMYK"), rules=COARSE), out)
    assert np.array_equal(tifffile.imread(out), direct)
    assert direct[0, 0].tolist() == [0, 0, 0, 255] and not direct[0, 1, :3].any() and not direct[0, 2, [0, 3]].any()


def test_a_link_refuses_an_image_of_another_source(built, out, tmp_path):
    from_srgb, adobe = (
        link("sRGB", built(), rules=COARSE),
        Picture(noise(4, 4, 3), profile=icc.working_space("AdobeRGB").data),
    )
    with pytest.raises(InputError, match="Adobe RGB"):
        convert(adobe, from_srgb, out)
    with pytest.raises(InputError, match="built in"):
        convert(adobe, from_srgb, out, intent="absolute")
    with pytest.raises(InputError, match="`destination`"):
        convert(adobe, from_srgb, out, source="sRGB", proof=tmp_path / "proof.png")
    assert not list(tmp_path.iterdir())
    convert(adobe, from_srgb, out, source="sRGB", destination=built().icc, proof=tmp_path / "proof.png")
    assert read_image(out).profile == built().icc.data


@pytest.mark.parametrize("inks", ["FOGRA39", "RGB", "K"])
def test_transparent_pixels_get_no_ink(built, out, inks):
    target, black = built(inks).icc, np.zeros((1, 3, 3), np.uint8)
    result = convert(Picture(black, np.array([[255, 51, 0]], np.uint8)), target, out)
    stored = tifffile.imread(out)[0]
    ink = (stored[:, :-1] if inks == "FOGRA39" else 255 - stored[:, :-1]) / 255
    assert ink[0].max() > 0.8 and ink[1] == pytest.approx(ink[0] / 5, abs=0.003) and not ink[2].any()
    assert stored[:, -1].tolist() == [255, 51, 0]
    if not target.device.additive:
        assert list(result.ink_used()[0].values()) == pytest.approx(ink.mean(axis=0))


def block(number, content):
    """One of Photoshop's image resources."""
    return struct.pack(">4sH2xI", b"8BIM", number, len(content)) + content + bytes(len(content) % 2)


def test_photoshop_s_spot_channels_are_full_at_zero_and_named_in_unicode(built, out, tmp_path):
    names = ["Violet", "Orange", "Green", "Weiß 白"]
    resources = block(1045, b"".join(struct.pack(">I", len(one) + 1) + f"{one}\0".encode("utf-16-be") for one in names))
    seven, samples = built(SEVEN, 4).icc, noise(20, 5, 8)
    image = separated(tmp_path / "in.tif", samples, tags=[(34377, "B", len(resources), resources)])
    assert convert(image, seven, out, source=seven).images[0].channels[7:] == ("Weiß 白",)
    assert np.array_equal(read_image(out).pixels, np.dstack([samples[..., :4], ~samples[..., [5, 6, 4]]]))


def test_spot_channels_pass_through_with_their_names(built, out, tmp_path):
    samples, names = noise(20, 5, 6), block(1006, b"\x04Gold\x07Varnish")
    resources = block(1036, b"thumbnail") + names
    image = separated(tmp_path / "in.tif", samples, tags=[(34377, "B", len(resources), resources)])
    convert(image, built("CMYK"), out, source=built().icc, rules=COARSE, bits=16)
    with tifffile.TiffFile(out) as file:
        page = file.pages.first
        assert np.array_equal(page.asarray()[..., 4:], samples[..., 4:].astype(int) * 257)
        assert page.extrasamples == (0, 0) and page.tags[34377].value == names
    files = convert(image, built(), out, source=built().icc, plates=True).files
    assert [file.name for file in files[-2:]] == ["out-5-Gold.tif", "out-6-Varnish.tif"]
    assert np.array_equal(tifffile.imread(files[-1]), samples[..., 5])


def test_every_page_is_converted_but_no_thumbnail(built, out, tmp_path):
    pages = [noise(20, 9, 3), noise(35, 4, 3)[..., 0]]
    with tifffile.TiffWriter(tmp_path / "in.tif") as file:
        file.write(noise(2, 2, 3), subfiletype=1)
        for page in pages:
            file.write(page)
    assert convert(tmp_path / "in.tif", built(), out).images[0].pages == 2
    with Image.open(out) as written:
        for number, page in enumerate(pages):
            convert(Picture(np.atleast_3d(page)), built(), tmp_path / "one.tif")
            written.seek(number)
            assert np.array_equal(written, tifffile.imread(tmp_path / "one.tif"))
    frames = [Image.new("RGB", (3, 3), colour) for colour in ("red", "blue")]
    frames[0].save(tmp_path / "in.png", save_all=True, append_images=frames[1:])
    with pytest.raises(InputError, match="animation"):
        convert(tmp_path / "in.png", built(), out)


@pytest.mark.parametrize(
    ("kind", "dtype", "scale", "offset"),
    [
        ("cielab", "u1", [2.55, 1, 1], 0),
        ("cielab", "u2", [655.35, 256, 256], 0),
        ("icclab", "u1", [2.55, 1, 1], 128),
        ("icclab", "u2", [652.8, 256, 256], 128),
    ],
)
def test_lab_tiffs(built, out, tmp_path, kind, dtype, scale, offset):
    lab = np.array([[[100, 0, 0], [60, 0, 0], [60, 30, -20], [40, -25, 15]]])
    coded = np.rint((lab + np.array([0, offset, offset])) * scale).astype(int).astype(dtype)
    tifffile.imwrite(tmp_path / "in.tif", coded, photometric=kind)
    convert(tmp_path / "in.tif", built(), out, intent="relative", bits=16)
    ink = tifffile.imread(out) / 65535
    assert delta_e(built().icc.to_lab(ink, "relative"), lab).max() < 0.4 and not ink[0, 0].any()
    grey = read_image(tmp_path / "in.tif").srgb()[0, 1]
    assert grey / np.iinfo(dtype).max == pytest.approx([0.567] * 3, abs=0.005)


def test_channels_are_matched_by_name_and_effect_inks_pass_through(built, out, tmp_path):
    seven, design = built(SEVEN, 4).icc, noise(20, 6, 8, top=90)
    names = ["Glue", "Green", "Cyan", "magenta", "Y", "Black", "Orange", "Violet"]
    convert(separated(tmp_path / "in.tif", design, names), seven, out, source=seven)
    written = read_image(out)
    assert written.inks == (*seven.device.channels, "Glue")
    assert np.array_equal(written.pixels, design[..., [2, 3, 4, 5, 6, 1, 7, 0]])

    unnamed = convert(separated(tmp_path / "in.tif", design[..., :7]), seven, out, source=seven)
    assert np.array_equal(tifffile.imread(out), design[..., :7]) and "taken, in order" in unnamed.notes[0]
    with pytest.raises(InputError, match="a plate for each"):
        convert(separated(tmp_path / "in.tif", design[..., :7], names[:7]), seven, out, source=seven)


@pytest.mark.parametrize(
    "names",
    [
        [
            "Green marble_" + ink + "_v2"
            for ink in ("cyan", "Magenta", "YELLOW", "k", "Orange", "Green", "Violet", "Glue")
        ],
        [f"stone ch{number}" for number in (1, 2, 3, 4, 5, 6, 7, 10)],
    ],
)
def test_a_set_of_plates_is_one_design(built, out, tmp_path, names):
    seven, design, folder = built(SEVEN, 4).icc, noise(20, 6, 8), tmp_path / "plates"
    folder.mkdir()
    for name, plate in zip(names, np.moveaxis(design, -1, 0), strict=True):
        Image.fromarray(255 - plate).save(folder / f"{name}.png")
    convert(folder, seven, out, source=seven)
    assert np.array_equal(tifffile.imread(out), design)
    again = convert(out, seven, tmp_path / "again.tif", plates=True).files
    convert(again[::-1], seven, out, source=seven)
    assert np.array_equal(tifffile.imread(out), design)
    with pytest.raises(InputError, match="plate"):
        convert([*again[:2], *again[3:]], seven, out, source=seven)


def blank_plates(folder, names):
    for name in names:
        Image.new("L", (8, 8), 255).save(folder / f"{name}.png")
    return [folder / f"{name}.png" for name in names]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("s_1 s_2 s_4 s_5", "number 3, which would be Y"),
        ("s_T41 s_T17 s_T23 s_T08", "number 1, which would be C"),
        ("f1_C f1_M f1_Y f1_K f2_C f2_M f2_Y f2_K", "Several plates are named after C, M, Y, K"),
    ],
)
def test_plates_whose_inks_are_in_doubt_are_refused(press_icc, tmp_path, out, names, cause):
    with pytest.raises(InputError, match=cause):
        convert(blank_plates(tmp_path, names.split()), press_icc, out, source=press_icc)


@pytest.mark.parametrize("spelling", ["job({ink})", "job-{number}-{ink}", "page1{ink}"])
def test_a_spot_plate_keeps_its_whole_name(press_icc, tmp_path, out, spelling):
    inks = "Cyan", "Magenta", "Yellow", "Black", "PANTONE 485 C", "PANTONE 286 C", "HKS 13"
    plates = blank_plates(tmp_path, [spelling.format(number=at, ink=ink) for at, ink in enumerate(inks, 1)])
    assert convert(plates, press_icc, out, source=press_icc).images[0].channels[4:] == inks[4:]


def test_process_plates_that_are_only_numbered_are_said_to_be_taken_in_order(press_icc, tmp_path, out):
    plates = blank_plates(tmp_path, ["s_1", "s_2", "s_3", "s_4"])
    assert "taken, in order, as C, M, Y, K" in convert(plates, press_icc, out, source=press_icc).notes[0]


def test_a_composite_among_a_rips_plates_is_to_be_left_out(press_icc, tmp_path, out):
    plates = blank_plates(tmp_path, ["(Cyan)", "(Magenta)", "(Yellow)", "(Black)"])
    tifffile.imwrite(composite := tmp_path / "job.tif", np.zeros((4, 4, 4), np.uint8), photometric="separated")
    with pytest.raises(InputError, match=r"job\.tif.*leave it out"):
        convert([*plates, composite], press_icc, out, source=press_icc)


def test_screened_plates_are_refused(press_icc, tmp_path, out):
    plates = [tmp_path / f"job_{ink}.tif" for ink in "CMYK"]
    for plate in plates:
        Image.fromarray(noise(8, 8) > 128).save(plate, compression="group4")
    with pytest.raises(InputError, match="screened already"):
        convert(plates, press_icc, out, source=press_icc)


def test_plates_are_not_mixed_with_an_earlier_set(press_icc, tmp_path, out):
    plates = blank_plates(tmp_path, ["C", "M", "Y", "K", "Gold"])
    gold = convert(plates, press_icc, out, source=press_icc, plates=True).files[-1]
    with pytest.raises(InputError, match=r"earlier set: out-5-Gold\.tif"):
        convert(plates[:4], press_icc, out, source=press_icc, plates=True)
    Image.new("L", (8, 8)).save(gold)  # the user's own, to go with the set
    convert(plates[:4], press_icc, tmp_path / "out-2-final.tif", source=press_icc)
    assert len(convert(plates[:4], press_icc, out, source=press_icc, plates=True).files) == 4


def test_a_folder_of_plates_is_listed_no_more_often_for_more_images(press_icc, tmp_path, monkeypatch):
    listings, glob = [], type(tmp_path).glob
    monkeypatch.setattr(type(tmp_path), "glob", lambda folder, names: listings.append(folder) or glob(folder, names))
    for name in "a", "a-1-b", "c":
        Image.new("RGB", (8, 8)).save(tmp_path / f"{name}.png")
    for _ in range(2):
        files = convert(tmp_path, press_icc, tmp_path / "out", plates=True).files
    assert listings.count(tmp_path / "out") == 2
    files[-1].rename(files[-1].with_stem("c-5-Gold"))
    with pytest.raises(InputError, match=r"earlier set: c-5-Gold\.tif"):
        convert(tmp_path, press_icc, tmp_path / "out", plates=True)


def test_a_note_names_its_images_unless_it_holds_for_all(press_icc, tmp_path):
    Image.new("RGB", (8, 8)).save(bare := tmp_path / "bare.png")
    Image.new("RGB", (8, 8)).save(tagged := tmp_path / "tagged.png", icc_profile=icc.srgb_profile().data)
    assert convert([bare, tagged], press_icc, tmp_path / "a").notes == (
        "bare.png: The image has no profile; taken as sRGB.",
    )
    assert convert([bare], press_icc, tmp_path / "b.tif").notes == ("The image has no profile; taken as sRGB.",)


def test_a_folder_is_converted_whole_or_not_at_all(inkcast, press_icc, tmp_path, out):
    photos, prints = tmp_path / "photos", tmp_path / "prints"
    photos.mkdir()
    for name, colour in ("a.png", "white"), ("b.JPG", "black"):
        Image.new("RGB", (8, 8), colour).save(photos / name)
    (photos / "notes.txt").write_text("Not an image")
    (photos / "c.jpg").write_bytes((photos / "b.JPG").read_bytes()[:-4])
    failed = inkcast("convert", photos, press_icc, "-o", prints)
    assert failed.exit_code == 2 and "c.jpg" in failed.stderr and not prints.exists()

    (photos / "c.jpg").rename(photos / "A.jfif")
    assert "A.jfif would both become a.tif" in " ".join(
        inkcast("convert", photos, press_icc, "-o", prints).stderr.split()
    )
    (photos / "A.jfif").unlink()
    said = json.loads(inkcast("convert", photos, press_icc, "-o", prints, "--proof", prints, "--json").stdout)
    assert sorted(file.name for file in prints.iterdir()) == ["a-proof.png", "a.tif", "b-proof.png", "b.tif"]
    assert said["ink"]["K"] == pytest.approx(said["images"][1]["ink"]["K"] / 2) and "notes.txt" in said["notes"][0]
    assert "Several images" in inkcast("convert", photos, press_icc, "-o", out).stderr
    assert "also an input" in inkcast("convert", prints / "a.tif", prints / "b.tif", press_icc, "-o", prints).stderr


def test_the_table_of_every_colour_gives_the_same_pixels(built):
    pair = icc.ProfilePair.between(icc.working_space("sRGB"), built().icc, "perceptual", False)
    table, pixels, byte = icc.PixelTable.of(icc.sampled(pair)), noise(300, 250, 4)[..., :3], np.dtype(np.uint8)
    assert np.array_equal(table.with_cube()(pixels, byte), table(pixels, byte))


@pytest.mark.parametrize("inks", ["FOGRA39", "RGB", "K"])
def test_curves_come_last_and_the_proof_does_not_see_them(built, out, tmp_path, inks):
    target, ramp, picture = built(inks).icc, np.linspace(0, 1, 256), Picture(noise(9, 9, 3))
    curves = Curves((ramp,) * len(target.device), tuple(ramp ** (1.2 + 0.1 * ink) for ink in range(len(target.device))))
    (tmp_path / "a.cal").write_text(cal_text(curves, target.device))
    plain = convert(picture, target, tmp_path / "plain.tif", bits=16)
    calibrated = convert(picture, target, out, bits=16, curves=tmp_path / "a.cal")
    before, after = (read_image(path).pixels / 65535 for path in (tmp_path / "plain.tif", out))
    assert after == pytest.approx(1 - curves(1 - before) if inks == "K" else curves(before), abs=1e-4)
    assert np.array_equal(plain.soft_proof(), calibrated.soft_proof()) and read_image(out).profile is None


def test_curves_that_a_profile_carries_are_offered(built, out, tmp_path):
    press, ramp, picture = built().icc, np.linspace(0, 1, 256), Picture(noise(3, 3, 3))
    table = cal_text(Curves((ramp,) * 4, (ramp / 2,) * 4), press.device).encode()
    tags = press.tags | {"targ": press.tags["targ"].rstrip(b"\0") + table + b"\0"}
    (carrier := tmp_path / "carrier.icc").write_bytes(assemble(press.header, tags))
    plain, halved = convert(picture, carrier, out), convert(picture, carrier, out, curves=carrier)
    assert "`curves`" in plain.notes[-1] and len(halved.notes) == len(plain.notes) - 1
    assert halved.ink_used()[1] == pytest.approx(plain.ink_used()[1] / 2, abs=0.01)


def test_a_proof_can_leave_out_the_papers_colour(built, out):
    result = convert(Picture(np.full((1, 1, 3), 255, np.uint8)), built(), out)
    assert result.soft_proof(paper_colour=False).min() == 255 and result.soft_proof().max() < 250


def test_ink_is_weighed_and_priced(built, out):
    halves = Picture(np.tile(TEXT[:, [0, 2]], (100, 50, 1)), profile=built().icc.data, dpi=(25.4, 25.4))
    facts = convert(halves, built(), out, prices=InkPrices({"*": 10, "black": 14}, 20)).to_dict()
    assert facts["grams_per_m2"] == {"C": 0, "M": 5, "Y": 5, "K": 7} and facts["area_m2"] == pytest.approx(0.01)
    assert (facts["cost_per_m2"], facts["total_cost"]) == pytest.approx((0.34, 0.0034))
    for weights, message in ({"K": 1}, "C, M, Y"), ({"*": 1, "Pink": 2}, "no ink called Pink"):
        with pytest.raises(InputError, match=message):
            convert(halves, built(), out, prices=InkPrices(weights))


def test_a_folder_gives_its_webp_and_avif_and_names_its_heic(press_icc, tmp_path):
    (tmp_path / "c.HEIC").touch()
    with pytest.raises(InputError, match="Export HEIC"):
        convert(tmp_path, press_icc, tmp_path / "out")
    for name in "a.webp", "b.AVIF":
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    result = convert(tmp_path, press_icc, tmp_path / "out")
    assert [file.name for file in result.files] == ["a.tif", "b.tif"]
    assert "Passed over, as not TIFF, PNG, JPEG, BMP, WebP or AVIF: c.HEIC." in result.notes
