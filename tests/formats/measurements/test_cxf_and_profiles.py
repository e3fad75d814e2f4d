import re
import zlib

import numpy as np
import pytest

from inkcast.errors import InputError
from inkcast.formats.icc.container import Header, assemble
from inkcast.formats.measurements.options import ReadOptions
from inkcast.formats.measurements.reading import read_measurements, read_patches


def test_m1_is_the_default_and_targets_are_found_by_location(files, is_the_sample):
    found = is_the_sample(files / "two_conditions.mxf")
    assert found.condition == "M1"
    assert "It holds M1, M2; M1 is used" in found.notes[0]


def test_another_condition_on_request(files):
    found = read_measurements(files / "two_conditions.mxf", ReadOptions(condition="M2"))
    assert (len(found), found.condition, found.spectra.max() < 0.9) == (11, "M2", True)
    with pytest.raises(InputError, match="no M0 readings"):
        read_measurements(files / "two_conditions.mxf", ReadOptions(condition="M0"))


def test_any_prefix_encoding_and_range(sample, put, is_the_sample):
    text = sample("two_conditions.mxf").replace("cc:", "").replace(":cc", "").replace("UTF-8", "UTF-16")
    text = re.sub(r"<([RGB])>(\d+)", lambda found: f"<{found[1]}>{int(found[2]) * 257}", text)
    is_the_sample(put(text.replace("<R>", "<MaxRange>65535</MaxRange><R>").encode("utf-16")))


def test_spot_inks_and_the_lab_that_is_for_d50(files):
    found = read_measurements(files / "spot.cxf")
    assert found.device.channels == ("Cyan", "Magenta", "Yellow", "Black", "Orange")
    assert found.names.tolist() == ["Paper", "Orange & cyan"]
    assert (found.values[1].tolist(), found.lab[1].tolist()) == ([0.2, 0, 0, 0, 1], [58.5, 38.2, 61.4])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("spot.cxf", "D50", "A", "are for D65/10°"),
        ("spot.cxf", "<cc:L>95<", "<cc:L>NaN<", "Patch 1: LAB_L is 'NaN'"),
        ("spot.cxf", "</cc:CxF>", "", r"line \d+: The XML is damaged or cut short"),
        ("spot.cxf", "cc:CxF", "cc:Other", "not CxF"),
        ("spot.cxf", "UTF-8", "nonsense", "damaged"),
        ("spot.cxf", "?>", '?><!DOCTYPE a [<!ENTITY b "c">]>', "entities"),
        ("two_conditions.mxf", ' Increment="20"', "", "Increment is missing"),
        ("two_conditions.mxf", "<cc:G>102</cc:G>", "", "RGB_G has no value"),
        ("two_conditions.mxf", '"M1">0.78', '"M1">0.5 0.78', "17 bands where others have 16"),
    ],
)
def test_refusals_name_the_cause(name, old, new, message, sample, put):
    assert old in sample(name)
    with pytest.raises(InputError, match=message):
        read_patches(put(sample(name).replace(old, new)))


@pytest.fixture
def tags(files):
    def text(name):
        return b"text\0\0\0\0" + (files / name).read_bytes() + b"\0"

    packed = zlib.compress((files / "two_conditions.mxf").read_bytes() + b"\0")
    return {
        "ArgyllCMS": dict.fromkeys(("targ", "DevD", "CIED"), text("argyll.ti3")),
        "old ArgyllCMS": dict.fromkeys(("DevD", "CIED"), text("argyll.ti3")),
        "ProfileMaker": {"DevD": text("chart.ti2"), "CIED": text("readings.txt")},
        "i1Profiler": {"targ": b"text\0\0\0\0ICCHDAT X", "CxF ": b"ZXML\0\0\0\0\0\0\0\1" + packed},
    }


@pytest.mark.parametrize("maker", ["ArgyllCMS", "old ArgyllCMS", "ProfileMaker", "i1Profiler"])
def test_measurements_in_a_profile(maker, tags, put, is_the_sample):
    path = put(assemble(Header("prtr", "RGB", "Lab", 2), tags[maker]), "vendor.icc")
    assert is_the_sample(path).sources == (str(path),)


def test_profiles_without_sound_measurements(tags, put):
    whole = assemble(Header("prtr", "RGB", "Lab", 2), tags["i1Profiler"])
    damaged = np.frombuffer(whole, np.uint8).copy()
    damaged[-200:] ^= 1
    for data, message in [
        (assemble(Header("prtr", "RGB", "Lab", 2), {"targ": tags["i1Profiler"]["targ"]}), "no measurements"),
        (whole[:-100], "damaged"),
        (damaged.tobytes(), "damaged"),
    ]:
        with pytest.raises(InputError, match=message):
            read_measurements(put(data))


def test_our_own_profile_gives_its_measurements_back(inkcast, files, tmp_path, is_the_sample):
    assert inkcast("profile", files / "xrite.txt", "-o", tmp_path / "own.icc").exit_code == 0
    found = is_the_sample(tmp_path / "own.icc")
    assert (found.condition, found.names[-1], len(found.wavelengths)) == ("M1", "C3", 16)


@pytest.mark.parametrize("header", [b"ZXML\0\0\0\0", b"ZXML\0\0\0\0\0\0\0\0", b"ZXML\0\0\0\0\0\0\x41\x0d"])
def test_packed_xml_after_a_header_of_either_length(header, files, put, is_the_sample):
    tag = header + zlib.compress((files / "two_conditions.mxf").read_bytes())
    is_the_sample(put(assemble(Header("prtr", "RGB", "Lab", 2), {"CxF ": tag})))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_cxf_that_ends_in_nul(encoding, sample, put, is_the_sample):
    text = sample("two_conditions.mxf").replace("UTF-8", encoding)
    is_the_sample(put(f"{text}\0".encode(encoding)))


def test_a_cxf_of_spectra_and_lab_keeps_its_order(put):
    spectrum = f'<ReflectanceSpectrum ColorSpecification="s">{"0.5 " * 31}</ReflectanceSpectrum>'
    lab = "<ColorCIELab><L>30</L><A>0</A><B>0</B></ColorCIELab>"
    colours = {"first": spectrum, "second": lab, "third": spectrum}
    objects = "".join(
        f'<Object Name="{name}"><ColorValues>{one}</ColorValues></Object>' for name, one in colours.items()
    )
    bands = '<ColorSpecification Id="s"><WavelengthRange StartWL="400" Increment="10"/></ColorSpecification>'
    found = read_patches(put(f"<CxF>{objects}{bands}</CxF>"), need="colours")
    assert found.names.tolist() == list(colours) and found.lab[:, 0].round().tolist() == [76, 30, 76]


def test_srgb_is_an_aim_where_an_object_has_no_other_colour_and_never_a_reading(put):
    red = "<ColorSRGB><MaxRange>100</MaxRange><R>100</R><G>0</G><B>0</B></ColorSRGB>"
    grey = "<ColorCIELab><L>50</L><A>0</A><B>0</B></ColorCIELab>"
    objects = "".join(f"<Object><ColorValues>{values}</ColorValues></Object>" for values in (red, red + grey))
    path = put(f"<CxF>{objects}</CxF>")
    np.testing.assert_allclose(read_patches(path, need="colours").lab, [[54.29, 80.81, 69.89], [50, 0, 0]], atol=0.05)
    assert read_patches(path).lab.tolist() == [[50, 0, 0]]


def test_the_srgb_that_draws_a_charts_patches_is_no_aim(put):
    levels = "<R>255</R><G>0</G><B>0</B>"
    values = f"<ColorValues><ColorSRGB>{levels}</ColorSRGB><ColorRGB>{levels}</ColorRGB></ColorValues>"
    with pytest.raises(InputError, match="no measured colours"):
        read_patches(put(f'<CxF><Object ObjectType="Target">{values}</Object></CxF>'), need="colours")
