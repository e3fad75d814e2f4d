import numpy as np
import pytest
from scipy import ndimage

from inkcast.microscopy.filters import blur, interpolate


@pytest.mark.parametrize("shape", [(3, 3), (16, 32), (45, 70)])
@pytest.mark.parametrize("sigma", [0.7, 5.6])
def test_a_blur_is_scipys_of_what_lies_inside(shape, sigma):
    planes = np.random.default_rng(0).random((2, *shape), np.float32)
    inside, weight = (
        ndimage.gaussian_filter(each, sigma, mode="constant", radius=int(4 * sigma + 1), axes=(1, 2))
        for each in (planes, np.ones_like(planes))
    )
    assert np.abs(blur(planes, sigma) - inside / weight).max() < 1e-5


@pytest.mark.parametrize("step", [0.13, 1, 1.9])
def test_interpolation_is_scipys(step):
    plane = np.random.default_rng(0).random((37, 50), np.float32)
    rows, columns = np.arange(0.1, 37, step), np.arange(3.3, 50, step)
    places = np.meshgrid(rows - 0.5, columns - 0.5, indexing="ij")
    expected = ndimage.map_coordinates(plane, places, order=1, mode="nearest")
    assert np.abs(interpolate(plane, rows, columns) - expected).max() < 1e-5
