import re
from dataclasses import replace

import numpy as np
import pytest

from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats.measurements import writing
from inkcast.formats.measurements.options import ReadOptions
from inkcast.formats.measurements.reading import read_measurements
from support import FOGRA39


@pytest.mark.parametrize(("drop", "how"), [("nothing", "id"), ("SampleID", "location"), ("SAMPLE_NAME", "id")])
def test_readings_find_their_patches_in_a_shuffled_chart(drop, how, files, sample, put, is_the_sample):
    readings = put(sample("readings.txt").replace(drop, "REMARK"))
    found = is_the_sample([files / "chart.ti2", readings])
    assert found.notes[0].endswith(f"by {how}.")
    assert (found.ids[4], found.locations[4]) == ("5", "B1")
    is_the_sample([readings, files / "chart.ti2"])


def test_a_running_count_gives_way_to_locations(files, sample, put, is_the_sample):
    chart = put(re.sub(r'(?m)^(\d+) "', lambda found: f'{12 - int(found[1])} "', sample("chart.ti2")))
    assert is_the_sample([chart, files / "readings.txt"]).ids[0] == "11"


def test_ids_and_locations_that_disagree(put):
    paths = put("id,Loc,K\n7,A1,0\n9,A2,100", "chart.csv"), put("id,Loc,L,a,b\n09,a01,95,0,0\n7,A2,9,0,0")
    with pytest.raises(InputError, match="`join=id` or `join=location`"):
        read_measurements(paths)
    assert read_measurements(paths, ReadOptions(join="location")).values.tolist() == [[0], [1]]
    assert read_measurements(paths, ReadOptions(join="id")).values.tolist() == [[1], [0]]


@pytest.mark.parametrize("readings", ["id,L,a,b\n1,95,0,0\n2,9,0,0", "L,a,b\n95,0,0\n9,0,0"])
def test_order_is_used_only_on_request_where_there_are_ids(readings, put):
    paths = put("id,K\n7,0\n9,100", "chart.csv"), put(readings)
    with pytest.raises(InputError, match="`join=order`"):
        read_measurements(paths)
    assert read_measurements(paths, ReadOptions(join="order")).ids.tolist() == ["7", "9"]


def test_order_serves_where_there_is_nothing_else(put):
    chart = put("K\n0\n100", "chart.csv")
    assert read_measurements([chart, put("L,a,b\n95,0,0\n9,0,0")]).notes[0].endswith("by order.")
    with pytest.raises(InputError, match="1 reading for the 2 patches"):
        read_measurements([chart, put("L,a,b\n95,0,0")])


def test_the_wrong_chart_is_noticed(put):
    real = read_measurements(FOGRA39)
    shuffled = np.random.default_rng(0).permutation(real.values)
    chart = put(writing.csv_text(writing.label_columns(real) | writing.device_columns(real.device, shuffled)), "a.csv")
    readings = put(writing.csv_text(writing.label_columns(real) | writing.lab_columns(real.lab)))
    with pytest.raises(InputError, match="nothing to do with"):
        read_measurements([chart, readings])


def test_sheets_of_one_chart(put):
    chart = put("id,K\n1,0\n2,50\n3,100", "chart.csv")
    sheets = [put("id,L,a,b\n3,9,0,0", "second.csv"), put("id,L,a,b\n1,95,0,0\n2,50,0,0", "first.csv")]
    assert read_measurements([chart, *sheets]).values.tolist() == [[1], [0], [0.5]]
    assert "3 patches, but only 2" in read_measurements([chart, sheets[1]]).notes[-1]
    with pytest.raises(InputError, match="differ by"):  # the second sheet counts from 1 again
        read_measurements([chart, sheets[1], put("id,L,a,b\n1,9,0,0")])


def test_a_chart_gives_argyll_readings_their_ink_names(put):
    chart = put("id,Blue,Brown,Pink\n1,0,0,0\n2,100,50,0", "chart.csv")
    readings = put("id,CMY_C,CMY_M,CMY_Y,L,a,b\n2,100,50,0,30,0,0\n1,0,0,0,90,0,0")
    found = read_measurements([chart, readings])
    assert (found.device.channels, found.values[0].tolist()) == (("Blue", "Brown", "Pink"), [1, 0.5, 0])


def test_repeat_scans_keep_every_reading_on_common_bands(files, put):
    first = read_measurements(files / "xrite.txt")
    fine = np.arange(380, 731, 10.0)
    spectra = np.array([np.interp(fine, first.wavelengths, spectrum) for spectrum in first.spectra])
    second = put(writing.measurements_text(replace(first, spectra=spectra, wavelengths=fine), ".txt"))
    merged = read_measurements([second, files / "xrite.txt"])
    np.testing.assert_allclose(merged.spectra, np.tile(first.spectra, (2, 1)), atol=1e-6)
    assert merged.averaged()[1].tolist() == [4] + [2] * 9
    assert not read_measurements([files / "xrite.txt", files / "typed.csv"]).spectra.size


def test_files_with_the_inks_in_another_order(put):
    merged = read_measurements([put("Blue,Pink,L,a,b\n100,0,40,0,0", "a.csv"), put("Pink,Blue,L,a,b\n100,20,60,0,0")])
    assert (merged.device, merged.values.tolist()) == (Device(("Blue", "Pink")), [[1, 0], [0.2, 1]])


def test_conditions_and_devices_are_never_mixed(files, sample, put):
    paths = [files / "xrite.txt", put(sample("xrite.txt").replace("=M1", "=M2"))]
    with pytest.raises(InputError, match="never mixed"):
        read_measurements(paths)
    assert read_measurements(paths, ReadOptions(condition="M2")).sources == (str(paths[1]),)
    with pytest.raises(InputError, match="channels are C, M, Y, K"):
        read_measurements([files / "xrite.txt", FOGRA39])
    with pytest.raises(InputError, match=r"readings\.txt: It has no device values"):
        read_measurements([files / "xrite.txt", files / "readings.txt"])


@pytest.mark.parametrize(
    ("heading", "labels"),
    [("Feld", "A1 A2 A3"), ("Numéro", "1 2 3"), ("Row", "1 2 3"), ("Row,Col", "1,1 1,2 2,1")],
    ids=str,
)
def test_labels_under_any_heading_beat_the_order(heading, labels, put):
    one, two, three = labels.split()
    chart = put(f"{heading},K\n{one},0\n{two},50\n{three},100", "chart.csv")
    found = read_measurements([chart, put(f"{heading},L,a,b\n{three},9,0,0\n{one},95,0,0\n{two},55,0,0")])
    assert found.values.ravel().tolist() == [1, 0, 0.5]


@pytest.mark.parametrize(("heading", "page"), [("Column,Row", ""), ("Row,Column", ""), ("Page,Column,Row", "1,")])
def test_a_letter_and_a_number_are_a_place_on_the_chart(heading, page, put):
    chart = put("SAMPLE_ID,SAMPLE_LOC,K\n1,B1,0\n2,A2,50\n3,A1,100", "chart.csv")
    readings = put(f"{heading},L,a,b\n{page}A,1,9,0,0\n{page}A,2,55,0,0\n{page}B,1,95,0,0")
    assert read_measurements([chart, readings]).values.ravel().tolist() == [1, 0.5, 0]


def test_conditions_in_the_files_names_are_not_mixed(put):
    files = [put(f"K,L,a,b\n0,95,1,{b}\n100,15,0,0", f"chart_{name}.csv") for name, b in (("M1", -6), ("m2", -4))]
    with pytest.raises(InputError, match="never mixed"):
        read_measurements(files)
    assert read_measurements(files, ReadOptions(condition="M2")).lab[:, 2].tolist() == [-4, 0]
