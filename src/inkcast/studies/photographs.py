"""From a file or an array to a micrograph: its crop, its field of view, and what the user knows of its inks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from inkcast.arrays import Array
from inkcast.colorimetry import srgb_encode
from inkcast.errors import InputError
from inkcast.formats import StrPath
from inkcast.formats.images import Picture, read_image
from inkcast.microscopy import (
    SMALLEST,
    SUBSTRATE_QUANTILE,
    VEIL,
    Circle,
    Inks,
    Light,
    Micrograph,
    find_eyepiece,
    photographed,
)

Photograph = StrPath | Picture | Array  # an array is sRGB, (rows, columns, 3), as uint8 or uint16
Crop = tuple[int, int, int, int]  # left, top, width, height
_SENSOR_BITS = (10, 12, 14)
_MOST_MARKED = 0.05  # of the image: a scale bar, its lettering and its box


def open_micrograph(
    image: Photograph,
    crop: Crop | None = None,
    linear: bool = False,
    circle: Sequence[float] | None = None,
    mask: Photograph | None = None,
    like: Micrograph | None = None,
) -> Micrograph:
    """Positions are in the whole, upright image. With no `circle` or `mask`, the print's edge is looked for.

    A photograph of a dark solid does not show its camera's range, so it is read `like` a lighter one.
    """
    picture = _picture(image)
    window = crop_window(crop, picture.pixels.shape, picture.source)
    top, origin = np.iinfo(picture.pixels.dtype).max, (window[1].start, window[0].start)
    white, notes = _linear_white(picture, linear)
    if like and like.pixels.dtype == picture.pixels.dtype and picture.profile is None:
        white = like.white
    if white:
        encoded = np.round(top * srgb_encode(np.minimum(np.arange(top + 1) / white, 1))).astype(picture.pixels.dtype)
        picture = replace(picture, pixels=encoded[picture.pixels])
    pixels = picture.srgb()[window]
    visible = np.ones(pixels.shape[:2], bool) if picture.alpha is None else picture.alpha[window] > top // 2
    field = None
    if circle is not None:
        if len(circle) != 3 or not np.isfinite(circle).all() or circle[2] <= 0:
            raise InputError("The circle is not understood.", "Give its centre's x and y, and its radius, in pixels.")
        field = Circle(circle[0] - origin[0], circle[1] - origin[1], circle[2])
    elif mask is None and min(visible.shape) >= SMALLEST:
        undrawn = photographed(pixels)
        field = find_eyepiece(pixels, undrawn)
        visible &= undrawn
    if field:
        visible &= field.mask(visible.shape)
    if mask is not None:
        visible &= _counted(mask, picture.pixels.shape[:2])[window]
    micrograph = Micrograph(pixels, visible, picture.source, origin, field, white, notes)
    if min(visible.shape) < SMALLEST or visible.sum() < SMALLEST**2 * 3 / 4 or len(micrograph.sample.inner) < 400:
        cure = f"At least {SMALLEST} × {SMALLEST} opaque pixels are needed inside any crop, circle or mask."
        raise InputError("Too little of the image can be seen.", cure, file=picture.source)
    return micrograph


def _linear_white(picture: Picture, linear: bool) -> tuple[int | None, tuple[str, ...]]:
    """The top of the range if the image holds linear light, else None; and a note if that is a guess."""
    if picture.profile is not None or picture.lab:
        return None, ()
    if picture.pixels.dtype == np.uint8:
        return 255 if linear else None, ()
    # Only a sensor's raw counts are stored without being scaled to the file's range.
    marked = picture.pixels == 65535  # a program draws in the file's white, not the sensor's
    brightest = picture.pixels.max(where=~marked, initial=0) if marked.mean() < _MOST_MARKED else 65535
    bits = next(bits for bits in (*_SENSOR_BITS, 16) if brightest < 1 << bits)
    if linear:
        return (1 << bits) - 1, ()
    if bits < 16:
        cure = "If the camera applied a gamma, stretch them to 16 bits first."
        return (1 << bits) - 1, (f"The values fill only {bits} of 16 bits, and were read as linear light. {cure}",)
    return None, ("16 bits without a profile were read as sRGB. If they are linear light, give `linear`.",)


def crop_window(crop: Crop | None, shape: tuple[int, ...], file: StrPath) -> tuple[slice, slice]:
    rows, columns = shape[:2]
    left, top, width, height = crop or (0, 0, columns, rows)
    if not (0 <= left < left + width <= columns and 0 <= top < top + height <= rows):
        cure = f"Give left, top, width and height within its {columns} × {rows} pixels."
        raise InputError("The crop does not lie inside the image.", cure, file=file)
    return slice(top, top + height), slice(left, left + width)


def with_solids(inks: Inks, micrograph: Micrograph, solids: Mapping[str, Photograph], linear: bool) -> Inks:
    """The inks, expected to look as in these photographs of solids and of "paper"."""
    _require_known(inks, solids, "solid")
    colours = {
        name: open_micrograph(solid, linear=linear, like=micrograph).typical_colour() for name, solid in solids.items()
    }
    inks = inks.looking_like(colours, colours.get("paper", micrograph.typical_colour(SUBSTRATE_QUANTILE)))
    return replace(inks, tint_known="paper" in solids)


def with_points(inks: Inks, micrograph: Micrograph, points: Mapping[str, ArrayLike]) -> Inks:
    """The inks, expected to look as the image does at these positions, once its light is evened."""
    _require_known(inks, points, "point at")
    sample, colours = micrograph.sample, {}
    light = Light.of(sample)
    for name, given in points.items():
        places = np.atleast_2d(np.asarray(given, float))
        if places.shape[1:] != (2,) or not places.size:
            raise InputError(f"The points of {name} are not understood.", "Give an x and a y for each.")
        places = places - micrograph.origin
        inside = ((places >= 0) & (places < micrograph.visible.shape[::-1])).all()
        if not inside or not micrograph.visible[tuple(places[:, ::-1].astype(int).T)].all():
            cure = "Give x and y in pixels from the whole image's top left corner, inside the field."
            raise InputError(f"A point of {name} is not in the part that is measured.", cure, file=micrograph.source)
        colours[name] = (light.roots(micrograph.around(places)) ** 2).mean(axis=(1, 2, 3)) - VEIL
    lightest = np.quantile(sample.pick(light.roots(sample), 20_000) ** 2 - VEIL, SUBSTRATE_QUANTILE, axis=1)
    seen = inks.looking_like(colours, colours.get("paper", lightest), darkest=0.01)
    pointed = tuple(i for i, name in enumerate(inks.names) if name in points)
    if "paper" in points:
        return replace(seen, tint_known=True, pointed=pointed)
    return replace(inks, density=seen.density, pointed=pointed)


def _require_known(inks: Inks, given: Mapping[str, object], what: str) -> None:
    if unknown := set(given) - {"paper", *inks.names}:
        raise InputError(f"The {what} {min(unknown)} is not one of the inks.", f"Use paper, {', '.join(inks.names)}.")


def _picture(image: Photograph) -> Picture:
    if isinstance(image, np.ndarray):
        if image.dtype not in (np.uint8, np.uint16) or np.atleast_3d(image).shape[2:] not in ((1,), (3,)):
            raise InputError("The array is not an image.", "Give (rows, columns, 3) sRGB as uint8 or uint16.")
        return Picture(np.atleast_3d(image))
    return image if isinstance(image, Picture) else read_image(image)


def _counted(mask: Photograph, shape: tuple[int, ...]) -> Array:
    """True where the mask is light and opaque. Masks of 0 and 1 are as good as those of 0 and 255."""
    picture = _picture(mask.view(np.uint8) if isinstance(mask, np.ndarray) and mask.dtype == bool else mask)
    if picture.pixels.shape[:2] != shape:
        cure = f"Give one of the whole image's size, {shape[1]} × {shape[0]} pixels."
        raise InputError("The mask does not fit the image.", cure, file=picture.source)
    level = picture.srgb().max(axis=-1)
    counted = level > level.max() // 2
    return np.asarray(counted if picture.alpha is None else counted & (picture.alpha > picture.alpha.max() // 2))
