from dataclasses import replace

import numpy as np
import pytest

from inkcast.colorimetry import delta_e
from inkcast.device import CMYK, RGB
from inkcast.errors import InputError
from inkcast.formats.measurements.reading import read_measurements
from inkcast.measurements import Measurements
from inkcast.models.screening import screen
from inkcast.models.tabulated import TabulatedModel


def sifted(chart, earlier=None):
    """The model and the mask of misreads, of a chart that must be sound."""
    screening = screen(chart, earlier)
    screening.verdict.require_sound()
    return screening.model, screening.misread


def read_from(chart, source):
    """The chart as if each reading had been taken from the patch `source`, and which readings that spoils."""
    return replace(chart, lab=chart.lab[source], spectra=chart.spectra[source]), source != np.arange(len(chart))


def swapped(first, second, count):
    """The source of each of the grid's readings, when two pages of `count` change places."""
    source = np.arange(343)
    source[first : first + count], source[second : second + count] = np.add.outer([second, first], np.arange(count))
    return source


@pytest.fixture(scope="module")
def grid(make_press):
    """In grid order, where a strip out of step is only a smooth bend."""
    levels = np.linspace(0, 1, 7)
    return make_press(RGB).measure(np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(-1, 3))


def test_a_strip_and_a_swap_on_a_real_chart_are_named_and_do_no_harm(fogra):
    chart = fogra[fogra.is_paper() | (np.arange(len(fogra)) % 3 == 0)]
    source = np.arange(len(chart))
    source[200:218] += 1
    source[[40, 310]] = [310, 40]
    spoilt, wrong = read_from(chart, source)
    model, misread = sifted(spoilt)
    assert np.array_equal(misread, wrong)
    assert delta_e(model.lab(chart.values[wrong]), chart.lab[wrong]).max() < 1
    assert len(model.left_out) == np.sum(~wrong)


@pytest.mark.parametrize("taken_from", [np.arange(101, 121), np.arange(98, 118), np.arange(119, 99, -1)])
def test_a_strip_out_of_step_or_backwards_in_grid_order(grid, taken_from):
    source = np.arange(len(grid))
    source[100:120] = taken_from
    spoilt, wrong = read_from(grid, source)
    assert np.array_equal(sifted(spoilt)[1], wrong)


@pytest.mark.parametrize("source", [swapped(49, 98, 42), swapped(0, 49, 42)])
def test_pages_read_out_of_turn_are_named_whole(grid, source):
    spoilt, wrong = read_from(grid, source)
    assert np.array_equal(sifted(spoilt)[1], wrong)


def test_misread_pages_that_held_a_corner_of_the_range_are_blamed_for_the_gap(grid):
    with pytest.raises(InputError, match=r"84 readings are misread.*lacks greens"):
        sifted(read_from(grid, swapped(245, 294, 42))[0])


@pytest.mark.parametrize("source", [swapped(0, 147, 147), swapped(0, 98, 98), swapped(98, 196, 98)])
def test_swapped_pages_that_hold_whole_planes_of_a_grid_are_refused(grid, source):
    with pytest.raises(InputError, match="No printer could have made"):
        sifted(read_from(grid, source)[0])


def test_an_ink_whose_colour_turns_back_once_is_believed(make_press):
    printer = make_press(3)
    values = printer.recipes(300)
    burnt = values - 1.8 * np.maximum(values - 0.75, 0) * [1, 0, 0]
    chart = replace(printer.measure(burnt), values=values)
    model, misread = sifted(chart)
    assert not misread.any()
    solid, heaviest = model.lab(np.array([[1.0, 0, 0], [0.75, 0, 0]]))
    assert solid[0] > heaviest[0]
    assert np.linalg.norm(solid - heaviest) > 5


def test_places_on_the_chart_reveal_a_strip_of_like_colours_that_the_file_scatters(make_press):
    printer, rng = make_press(CMYK), np.random.default_rng(0)
    ramp = np.linspace(0.1, 0.6, 20)[:, None] * [0, 0.6, 0, 1]  # each step is too small to convict alone
    chart = printer.measure(np.vstack([printer.recipes(200), ramp]))
    source = np.arange(220)
    source[200:219] += 1
    spoilt, wrong = read_from(chart, source)
    places = np.array([f"{'ABCDEFGHIJK'[i // 20]}{i % 20 + 1}" for i in range(220)])
    order = rng.permutation(220)
    assert not sifted(spoilt[order])[1].any()
    assert np.array_equal(sifted(replace(spoilt, locations=places)[order])[1], wrong[order])


def test_one_bad_repeat_is_named_and_its_twins_kept(make_press):
    printer = make_press(CMYK)
    chart = printer.measure(np.vstack([printer.recipes(150), np.zeros((3, 4))]))
    spoilt, wrong = read_from(chart, np.r_[:152, 60])
    model, misread = sifted(spoilt)
    assert np.array_equal(misread, wrong)
    assert delta_e(model.lab(CMYK.paper), printer.lab(CMYK.paper[None])) < 0.4


@pytest.mark.parametrize(
    ("inks", "patches", "noise"), [(1, 21, 0.004), (RGB, 300, 0), (CMYK, 300, 0.05), (6, 60, 0.01)]
)
def test_honest_charts_raise_almost_no_alarm_however_exact_or_rough(make_press, inks, patches, noise):
    assert sifted(make_press(inks).chart(patches, noise=noise))[1].mean() <= 0.005


def test_the_only_paper_reading_is_believed_on_a_dark_ground_but_not_when_swapped(make_press):
    assert not sifted(make_press(4, ground=0.03, surface=0, opaque=True).chart(100))[1].any()
    spoilt, wrong = read_from(make_press(CMYK).chart(100), np.r_[50, 1:50, 0, 51:100])
    assert np.array_equal(sifted(spoilt)[1], wrong)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (np.random.default_rng(0).permutation(343), "do not follow"),
        (np.r_[200:300, 100:200, 0:100, 300:343], "do not follow"),
        (np.roll(np.arange(343), 1), "out of step"),
        (np.arange(343)[::-1], "paper is darker"),
    ],
)
def test_a_chart_that_no_printer_could_have_made_is_refused(grid, source, problem):
    with pytest.raises(InputError, match=f"No printer could have made.*{problem}"):
        sifted(read_from(grid, source)[0])


@pytest.mark.parametrize(("end", "change", "is_misread"), [(0, -8, False), (-1, -5, False), (0, 40, True)])
def test_the_ends_of_a_grey_ramp_are_believed_unless_far_off(end, change, is_misread):
    levels = np.linspace(0, 1, 21)
    lab = np.column_stack([12 + 83 * levels, 0 * levels, -2 * levels])
    lab[end, 0] += change
    misread = screen(Measurements.of(RGB, levels[:, None].repeat(3, axis=1), lab=lab)).misread
    assert misread[end] == misread.any() == is_misread


def test_an_unusable_chart_is_refused(grid):
    with pytest.raises(InputError, match="no paper patch"):
        sifted(grid[:-1])


def test_an_update_tells_a_swap_from_a_changed_printer(make_press):
    old, new = TabulatedModel(CMYK, make_press(CMYK).lab), make_press(CMYK, surface=0.05, gain=0.17)
    chart, source = new.chart(50), np.arange(50)
    assert not sifted(chart, old)[1].any()
    source[[10, 30]] = [30, 10]
    spoilt, wrong = read_from(chart, source)
    assert np.array_equal(sifted(spoilt, old)[1], wrong)
    with pytest.raises(InputError, match="No printer"):
        sifted(read_from(chart, np.random.default_rng(0).permutation(50))[0], old)


def test_real_misreads_are_named_and_a_rough_laser_is_trusted(shared):
    chart = read_measurements(shared / "bench" / "pro1000" / "misread.ti3")
    named = set(chart.ids[sifted(chart)[1]])
    assert named == set((shared / "bench" / "pro1000" / "misread-ids.txt").read_text().split())
    assert not sifted(read_measurements(shared / "bench" / "laser" / "full.ti3"))[1].any()
