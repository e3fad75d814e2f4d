"""One page, converted and written a band of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from inkcast.arrays import Array, in_turn
from inkcast.conversion.channels import ChannelMap
from inkcast.conversion.ink_use import InkUse
from inkcast.conversion.previews import PREVIEW_SIDE, Sample
from inkcast.conversion.routes import Route, Router
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.formats import as_stored
from inkcast.formats.icc import SET_UP, IccProfile
from inkcast.formats.images import MULTIPLIED_ALPHA, SPOT, STRIP_ROWS, ImageFile, Picture, TiffPage, TiffPages

_WORKERS = 2
_COUNTED_PIXELS = 4_000_000  # in a larger photograph, ink is counted on evenly spaced rows
# Bands are large where Little CMS converts them, because it reads the table anew for each.
_BAND_BYTES, _QUICK_BAND_BYTES = 90 * 2**20, 16 * 2**20


@dataclass(frozen=True, eq=False)
class Finish:
    """How every page is written."""

    device: Device
    target: IccProfile | None  # unknown behind a link
    bits: int | None
    plates: bool
    curves: Curves | None
    # Memory for bands, which go round: a system can take half as long to hand out new pages as it takes to fill them.
    spare_rooms: list[Array] = field(default_factory=list)

    @property
    def has_plates(self) -> bool:
        """Whether its pixels count ink, so that further inks can join them."""
        return not self.device.additive and len(self.device) > 1


class _Band(NamedTuple):
    parts: list[Array]  # one for each file
    sample: tuple[Array, Array, Array]
    use: InkUse | None
    room: Array


@dataclass(frozen=True, eq=False)
class PageJob:
    """A page whose header has been found fit to convert."""

    image: ImageFile
    origin: IccProfile | None
    channels: ChannelMap
    finish: Finish
    notes: tuple[str, ...]

    @classmethod
    def of(cls, image: ImageFile, router: Router, finish: Finish) -> "PageJob":
        origin, notes = router.origin(image.header)
        source = router.stated_device if origin is None or not isinstance(router.through, IccProfile) else origin.device
        assert source is not None
        channels = ChannelMap.of(image.header, source)
        channels = channels if finish.has_plates else channels.without_effects()
        return cls(image, origin, channels, finish, notes + channels.notes)

    @property
    def is_8_bit_rgb(self) -> bool:
        """Whether it has three channels of 8 bits, and the table is asked for 8 bits too."""
        eight = self.image.header.pixels.dtype == self.dtype == np.uint8 and self.finish.curves is None
        return eight and len(self.channels.colours) == 3

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return np.dtype(f"u{self.finish.bits // 8}") if self.finish.bits else self.image.header.pixels.dtype

    @property
    def inks(self) -> tuple[str, ...]:
        return (*self.finish.device.channels, *self.channels.effects)

    @property
    def plate_names(self) -> tuple[str, ...]:
        return (*self.inks, *self.channels.spots)

    def write(
        self, router: Router, files: Sequence[TiffPages], progress: Callable[[float], None]
    ) -> tuple[Sample, InkUse | None]:
        """Add the page to the one file, or to each plate's."""
        route, read = router.route(self.origin), self.image.opened()
        first = read(slice(0, 1))
        for file, page in zip(files, self._tiff_pages(first), strict=True):
            file.begin(page)
        samples, uses, done = [], [], 0
        for band in self._bands(route, read, first):
            for file, part in zip(files, band.parts, strict=True):
                file.write(part)
            samples.append(band.sample)
            uses += [band.use] if band.use else []
            progress((done := done + len(band.parts[0])) / self.image.rows)
            self.finish.spare_rooms.append(band.room)
            del band  # before the next is begun
        before, after, shown = map(np.concatenate, zip(*samples, strict=True))
        sample = Sample(before, after, shown, self.origin, self.finish.target, router.intent, route.compensated)
        return sample, InkUse.together(uses) if uses else None

    def _tiff_pages(self, first: Picture) -> list[TiffPage]:
        finish, spots = self.finish, len(self.channels.spots)
        if finish.plates:
            return [TiffPage("GRAY", (name,), first.dpi) for name in self.plate_names]
        # Ink that has been thinned by alpha is what TIFF calls associated. Light is not, so its alpha is a plain mask.
        extras = (MULTIPLIED_ALPHA if finish.has_plates else SPOT,) * (first.alpha is not None) + (SPOT,) * spots
        same_spots = first.spots is not None and first.spots.shape[2] == spots
        # After calibration curves, the numbers are no longer those that the profile describes.
        profile = finish.target.data if finish.target and finish.curves is None else b""
        space = f"{len(self.inks)}CLR" if self.channels.effects else finish.device.space
        return [TiffPage(space, self.inks, first.dpi, profile, extras, first.spot_resources * same_spots)]

    def _bands(self, route: Route, read: Callable[[slice], Picture], first: Picture) -> Iterator[_Band]:
        rows, outputs = self.image.rows, len(self.plate_names)
        plain = first.alpha is None and outputs in (1, 3, 4) and not (self.finish.plates or self.finish.curves)
        size = first.pixels.nbytes + self.image.columns * outputs * self.dtype.itemsize * (1 if plain else 4)
        by_little_cms = route.table and route.table.passes and (route.table.cube is None or not self.is_8_bit_rgb)
        workers = _WORKERS if rows * self.image.columns > SET_UP else 1  # a small page is not worth beginning twice
        count = -(-rows * size // (workers * (_BAND_BYTES if by_little_cms else _QUICK_BAND_BYTES))) * workers
        height = -(-rows // (count * STRIP_ROWS)) * STRIP_ROWS

        def work(top: int) -> _Band:
            return self._band(route, read(slice(top, top + height)), top)

        return in_turn(work, range(0, rows, height), _WORKERS)

    def _band(self, route: Route, band: Picture, top: int) -> _Band:
        finish, device, dtype = self.finish, self.finish.device, self.dtype
        (before, others), fine = self.channels.split(band), np.dtype(np.uint16) if finish.curves else dtype
        try:
            room = finish.spare_rooms.pop()
        except IndexError:
            room = np.empty(_BAND_BYTES, np.uint8)
        after = route.table(before, fine, room) if route.table else _at_depth(before, fine)
        if band.alpha is not None:
            after = _on_paper(after, band.alpha) if finish.has_plates else ~_on_paper(~after, band.alpha)
        sent = _calibrated(after, device, finish.curves, dtype) if finish.curves else after
        effects, spots = np.split(_at_depth(others, dtype), [len(self.channels.effects)], axis=-1)
        sent = np.concatenate([sent, effects], axis=-1) if effects.size else sent

        if finish.plates:
            parts = [~sent[..., [ink]] if finish.has_plates else sent for ink in range(sent.shape[2])]
            parts += [
                ~spots[..., [spot]] if band.spots_count_ink else spots[..., [spot]] for spot in range(spots.shape[2])
            ]
        else:
            extras = [] if band.alpha is None else [_at_depth(band.alpha[..., None], dtype)]
            parts = [np.concatenate([sent, *extras, spots], axis=-1) if extras or spots.size else sent]

        step = -(-max(self.image.rows, self.image.columns) // PREVIEW_SIDE)
        sampled = np.s_[-top % step :: step, ::step]
        shown = np.ones(after[sampled].shape[:2], bool) if band.alpha is None else band.alpha[sampled] > 0
        use = None
        if not device.additive:
            ink = sent[:: 1 if band.separated else -(-self.image.rows * self.image.columns // _COUNTED_PIXELS)]
            pixels = sent.shape[0] * sent.shape[1]
            use = InkUse.of(ink if finish.has_plates else ~ink, self.inks, len(device), pixels, band.dpi)
        return _Band(parts, (before[sampled].copy(), after[sampled].copy(), shown), use, room)


def _at_depth(samples: Array, dtype: np.dtype[np.generic]) -> Array:
    if samples.dtype == dtype:
        return samples
    return np.asarray(samples * np.uint16(257) if dtype.itemsize == 2 else (samples + np.uint32(128)) // 257, dtype)


def _on_paper(ink: Array, alpha: Array) -> Array:
    """Amounts of ink, thinned where the image is transparent."""
    top = np.iinfo(alpha.dtype).max
    thinned = ink * alpha[..., None].astype(np.uint32)
    thinned += top // 2
    thinned //= top
    return np.asarray(thinned, ink.dtype)


def _calibrated(pixels: Array, device: Device, curves: Curves, dtype: np.dtype[np.generic]) -> Array:
    """16-bit pixels through the curves."""
    levels = as_stored(device, np.linspace(np.zeros(len(device)), 1, 65536))
    answers = np.rint(as_stored(device, curves(levels)).T * (256**dtype.itemsize - 1)).astype(dtype)
    return np.stack([answer[pixels[..., channel]] for channel, answer in enumerate(answers)], axis=-1)
