"""The field of view: the part of a photograph that shows the print."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from inkcast.arrays import Array, length
from inkcast.microscopy.drawing import eight_bit
from inkcast.microscopy.filters import LUMA, blur

_THUMBNAIL = 240  # pixels along the longer side
_DARK = 0.4  # of the field's sRGB level: a phone shows the surround at 0.05 to 0.25, and the field's dim rim at 0.6
_TRIES = 600  # circles, each through three points of the outline
_ROUNDNESS = 0.025  # how far the outline may stray from a circle, as a share of the radius
_SECTORS, _RINGS = 24, np.arange(0.99, 0.6, -0.01)  # where the fringe is looked for
_LEAST_FRINGE, _MOST_FRINGE = 0.04, 0.2  # of the radius
_FRINGE_COLOUR = 0.12  # of the field's sRGB level: a change towards the rim that would pass for a pale ink
_SKETCH = 640  # the most pixels along the longer side in which margins are looked for
_RINGING = 6  # 8-bit levels by which JPEG moves most of a flat colour, even beside text
_LOUD_RINGING = 20  # and nearly all of a small box, at quality 75
_BAR_LENGTH, _BAR_CONTRAST = 0.3, 80  # the least of a scale bar: as a share of its box's width, and in 8-bit levels
_PIECES = 4  # of each colour, that are tried as boxes: the largest may be dots that have run together
_LEAST_DRAWN = 0.001  # of the image: a smaller box cannot move a coverage
_RAGGED = 0.01  # of the image: the bays that JPEG, and dots of the margin's colour, leave in a picture's outline
_LEAST_PICTURE, _LARGEST_BOX = 0.25, 0.25  # of the image: or else they are a dot, and paper with dots on it


class Circle(NamedTuple):
    """In pixels from the image's top left corner."""

    x: float
    y: float
    radius: float

    def mask(self, shape: tuple[int, ...]) -> Array:
        """(rows, columns), True inside."""
        down, across = np.arange(shape[0]) + 0.5 - self.y, np.arange(shape[1]) + 0.5 - self.x
        return np.asarray(across * across < (self.radius * self.radius - down * down)[:, None])


def photographed(pixels: Array) -> Array:
    """(rows, columns): False on what a program drew, such as a margin, a caption or the box of a scale bar.

    Those have one exact colour. So have burnt-out paper and crushed blacks, but they lie all among the dots.
    A box that holds a scale bar need be neither exact nor alone in its colour.
    """
    skip = -(-max(pixels.shape) // _SKETCH)
    small = eight_bit(pixels[::skip, ::skip]).astype(np.int32)
    codes = small[..., 0] << 16 | small[..., 1] << 8 | small[..., 2]
    corner = codes[1:, 1:]
    flat = (corner == codes[:-1, 1:]) & (corner == codes[1:, :-1]) & (corner == codes[:-1, :-1])
    colours, counts = np.unique(corner[flat], return_counts=True)
    drawn = np.zeros(codes.shape, bool)
    common = {int(colours[i]) for i in np.argsort(-counts)[:3] if counts[i] > _LEAST_DRAWN * codes.size}
    for code in common | {0x000000, 0xFFFFFF}:  # JPEG leaves nothing flat in a small box
        change = (small - [code >> 16, code >> 8 & 255, code & 255]).astype(np.float32)
        apart = np.maximum(np.abs(change @ LUMA), length(change) / 3)  # JPEG smears colour more than brightness
        ground = apart <= _RINGING
        for box in (*_boxes(ground), *_boxes(apart <= _LOUD_RINGING)):
            if _has_bar(box, apart) and _ends_abruptly(box, apart):
                drawn |= box
        if code in common:
            rest = ground & ~drawn
            for part in _margin(ground), *_boxes(rest):
                if (part & rest).sum() > rest.sum() / 2 and _ends_abruptly(part, apart):
                    drawn |= part
    if not drawn.any():
        return np.ones(pixels.shape[:2], bool)
    kept = ~ndimage.binary_dilation(drawn, np.ones((3, 3), bool))  # the edge is a blend
    return np.asarray(kept.repeat(skip, 1).repeat(skip, 0)[: len(pixels), : pixels.shape[1]])


def _margin(ground: Array) -> Array:
    """What lies round the picture, if nearly all that is not `ground` is in one piece; the rest is lettering."""
    solid = ndimage.binary_opening(~ground, np.ones((3, 3), bool))
    picture = _largest(solid)
    if picture.sum() < max(0.8 * solid.sum(), _LEAST_PICTURE * ground.size):
        return np.zeros_like(ground)
    down, across = (
        np.maximum.accumulate(picture, axis) & np.flip(np.maximum.accumulate(np.flip(picture, axis), axis), axis)
        for axis in (0, 1)
    )
    convex = (down != across).sum() < _RAGGED * ground.size  # as a cluster of dots is not
    return np.asarray(~(down | across) & convex)


def _boxes(ground: Array) -> Iterator[Array]:
    """Upright rectangles in the largest pieces of `ground`, with all that is written on them."""
    pieces = ndimage.label(ground)[0]
    windows, areas = ndimage.find_objects(pieces), np.bincount(pieces[ground], minlength=1)[1:]
    for i in np.argsort(-areas)[:_PIECES]:
        box = np.zeros_like(ground)
        within, inside = ndimage.binary_fill_holes(pieces[windows[i]] == i + 1), box[windows[i]]
        while within.size > _LEAST_DRAWN * ground.size:  # pare off any dots of the same colour that touch it
            sides = [side.mean() for side in (within[0], within[-1], within[:, 0], within[:, -1])]
            if min(sides) > 0.8:
                if within.size < _LARGEST_BOX * ground.size:
                    inside[:] = True
                    yield box
                break
            rest = (np.s_[1:], np.s_[:-1], np.s_[:, 1:], np.s_[:, :-1])[np.argmin(sides)]
            within, inside = within[rest], inside[rest]


def _has_bar(box: Array, apart: Array) -> bool:
    """Whether a long, level, thin line is drawn in the box, as there is not in a dot or in a gap between dots."""
    marks = apart[ndimage.find_objects(box.view(np.uint8))[0]] > _BAR_CONTRAST
    run = int(_BAR_LENGTH * marks.shape[1]) + 1
    rows = ndimage.minimum_filter1d(marks, run, mode="constant").any(axis=1)
    return bool(0 < rows.sum() < min(run, len(marks)) / 2)


def _ends_abruptly(part: Array, apart: Array) -> bool:
    """Smooth or burnt-out paper fades into the paper beside it."""
    near = ndimage.binary_dilation(part)
    beside = apart[ndimage.binary_dilation(near) & ~near]
    rim = apart[part & ndimage.binary_dilation(~part, iterations=2)]
    return bool(len(rim) and (beside > np.median(rim) + 2 * _RINGING).sum() > 0.7 * len(beside))


def _largest(plane: Array) -> Array:
    pieces = ndimage.label(plane)[0]
    return np.asarray(plane & (pieces == np.bincount(pieces[plane], minlength=1).argmax()))


def find_eyepiece(pixels: Array, undrawn: Array) -> Circle | None:
    """The bright disc of an eyepiece, less its coloured fringe; None if the print fills the frame.

    The disc may run off the frame, and the microscope's body may show beyond the dark ring round it. `undrawn` is
    from `photographed`.
    """
    skip = max(1, max(pixels.shape) // (4 * _THUMBNAIL))
    fewer, drawn = eight_bit(pixels[::skip, ::skip]), ~undrawn[::skip, ::skip]
    if drawn.any():  # a white caption would outshine the disc, so it is dimmed to match what lies beside it
        beside = np.median(fewer[ndimage.binary_dilation(drawn, iterations=3) & ~drawn], axis=0).astype(np.uint8)
        fewer = np.where(drawn[..., None], np.minimum(fewer, beside), fewer)
    small = Image.fromarray(fewer)
    small.thumbnail((_THUMBNAIL, _THUMBNAIL), Image.Resampling.BOX)
    planes = np.moveaxis(np.asarray(small, np.float32), -1, 0)
    disc = _bright_disc(planes.max(axis=0)) if min(small.size) > 16 else None
    if disc is None:
        return None
    across, down = pixels.shape[1] / small.width, pixels.shape[0] / small.height
    return Circle(disc.x * across, disc.y * down, disc.radius * (1 - _fringe(planes, disc)) * across)


def _bright_disc(level: Array) -> Circle | None:
    """By random sample consensus (Fischler and Bolles, 1981), since dark dots on the rim bite into the outline."""
    smooth = blur(level, 0.8)
    white = np.quantile(smooth, 0.95)
    lit = smooth > _DARK * white
    outline = lit & (blur(lit.astype(np.float32), np.inf, 1) < 0.8)
    if outline.sum() < 20:
        return None
    points = np.argwhere(outline)[:, ::-1] + 0.5
    inwards = np.stack([slope[outline] for slope in np.gradient(smooth)[::-1]], axis=1)
    inwards /= length(inwards)[:, None] + 1e-9
    # Only the outline of a wide darkness counts: beyond a dot's edge there is soon more paper.
    beyond = points[:, None] - inwards[:, None] * np.arange(3, 12, 2)[:, None]
    wide = ~(_at(lit.astype(np.float32), beyond) > 0).any(axis=1)
    points, inwards = points[wide], inwards[wide]
    if len(points) < 20:
        return None

    def on_rim(circles: Array) -> Array:
        to_centre = circles[:, None, :2] - points
        distance, radius = length(to_centre), circles[:, 2:]
        return np.asarray(
            (np.abs(distance - radius) < _ROUNDNESS * radius) & ((to_centre * inwards).sum(axis=-1) > 0.9 * distance)
        )

    circles = _through(points[np.random.default_rng(0).integers(len(points), size=(_TRIES, 3))])
    circles = circles[(circles[:, 2] > min(level.shape) / 8) & (circles[:, 2] < max(level.shape))]
    for rim in on_rim(circles)[np.argsort(-on_rim(circles).sum(axis=1))[:20]]:
        if rim.sum() >= 20:
            refined = on_rim(_through(points[None, rim]))[0] | rim
            disc = Circle(*_through(points[None, refined])[0].tolist())
            if _is_field(disc, smooth / white):
                return disc
    return None


def _through(points: Array) -> Array:
    """(sets, 3): the x, y and radius of the circle nearest to each set of points, by Kåsa's linear fit."""
    design = np.concatenate([2 * points, np.ones_like(points[..., :1])], axis=-1)
    fit = (np.linalg.pinv(design) @ (points**2).sum(axis=-1, keepdims=True))[..., 0]
    return np.column_stack([fit[:, :2], np.sqrt(np.maximum(fit[:, 2] + (fit[:, :2] ** 2).sum(axis=1), 0))])


def _is_field(disc: Circle, level: Array) -> bool:
    """Dark all round, lit just inside, and holding most of the brightest pixels, as a gap between dots does not."""
    outside, inside = (_at(level, _polar(disc, np.array(rings), 360)) for rings in ([1.05, 1.08, 1.11], [0.9, 0.94]))
    in_frame = np.isfinite(outside[0])
    if in_frame.mean() < 0.08 or not (0 < disc.x < level.shape[1] and 0 < disc.y < level.shape[0]):
        return False
    dark = (outside[np.isfinite(outside)] < _DARK).mean() > 0.95
    lit = (inside[:, in_frame] > _DARK).any(axis=0).mean() > 0.3
    return bool(dark and lit and disc.mask(level.shape)[level > 0.9].mean() > 0.5)


def _fringe(planes: Array, disc: Circle) -> float:
    """The share of the radius over which the lightest colour, in some direction, is not that of further in."""
    samples = np.stack([_at(plane, _polar(disc, _RINGS, 30 * _SECTORS)) for plane in planes])
    samples = samples.reshape(3, len(_RINGS), _SECTORS, -1)
    samples = samples[:, :, np.isfinite(samples[0]).all(axis=(0, 2))]
    lightest = np.quantile(samples, 0.85, axis=-1)
    inner = np.median(lightest[:, _RINGS < 1 - _MOST_FRINGE], axis=1, keepdims=True)
    change = (lightest - inner) / (inner.max(axis=0) + 1)
    # A fringe starts at the rim and fades inwards. Dimming alone is uneven light, which is corrected.
    tinted = np.logical_and.accumulate((np.ptp(change, axis=0) > _FRINGE_COLOUR) | (_RINGS > 0.97)[:, None])
    depths = 1 - _RINGS[np.minimum(tinted.sum(axis=0), len(_RINGS) - 1)]
    depth = np.sort(depths)[-2] if len(depths) > 1 else 0  # one sector alone may be a dot
    return float(np.clip(depth + 0.02, _LEAST_FRINGE, _MOST_FRINGE))


def _polar(disc: Circle, rings: Array, count: int) -> Array:
    turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.asarray(disc[:2] + disc.radius * rings[:, None, None] * np.column_stack([np.cos(turn), np.sin(turn)]))


def _at(plane: Array, points: Array) -> Array:
    """The pixels under (..., 2) points; NaN outside the frame."""
    x, y = np.moveaxis(np.floor(points).astype(int), -1, 0)
    inside = (x >= 0) & (x < plane.shape[1]) & (y >= 0) & (y < plane.shape[0])
    return np.where(inside, plane[y * inside, x * inside], np.nan)
