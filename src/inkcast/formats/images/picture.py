"""An image in memory, an image still in its file, and what the readers of all formats share."""

import struct
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

import imagecodecs
import numpy as np

from inkcast.arrays import Array
from inkcast.errors import InputError
from inkcast.formats.output import StrPath

MAX_PIXELS = 500_000_000
ORIENTATION = 274  # the tag's number in TIFF and Exif alike
_SPACES = {1: "GRAY", 3: "RGB", 4: "CMYK"}
_PROFILE_SPACE = slice(16, 20)  # in its header. darktable and libvips leave an RGB profile in a grey image
# What the decoders raise on a damaged file; those of imagecodecs are RuntimeErrors.
_DAMAGE = (OSError, ValueError, RuntimeError, SyntaxError, EOFError, LookupError, TypeError, ArithmeticError)
_limit_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Picture:
    """An image the right way up. Grey and RGB are black at 0; CMYK and other inks are bare paper at 0."""

    pixels: Array  # (rows, columns, channels), uint8 or uint16
    alpha: Array | None = None  # (rows, columns), of the same type; the pixels are not multiplied by it
    profile: bytes | None = None  # the embedded ICC profile
    dpi: tuple[float, float] | None = None  # across, down
    source: str = ""
    inks: tuple[str, ...] = ()  # of a separation that is not plain CMYK: a name, or "", for each channel
    lab: bool = False  # the channels are L*, a* and b*, encoded as in ICC's version 4
    spots: Array | None = None  # (rows, columns, spots): further channels that are neither colour nor alpha
    spot_names: tuple[str, ...] = ()  # a name, or "", for each
    spot_resources: bytes = b""  # how Photoshop names and shows them
    label: str = ""  # the page's name, which for a plate is its ink
    bilevel: bool = False  # it was stored with one bit a sample

    @property
    def space(self) -> str:
        """GRAY, RGB, CMYK, Lab, or nCLR for other inks."""
        channels = self.pixels.shape[2]
        return "Lab" if self.lab else _SPACES[channels] if channels in _SPACES and not self.inks else f"{channels}CLR"

    @property
    def separated(self) -> bool:
        """Whether its channels are inks."""
        return self.space not in ("GRAY", "RGB", "Lab")

    @property
    def spots_count_ink(self) -> bool:
        """Whether they are bare at 0, as inks are. Photoshop's are full at 0, as plates are, even beside CMYK."""
        return self.separated and not self.spot_resources

    def each(self, change: Callable[[Array], Array]) -> "Picture":
        """With its pixels, alpha and spots all cut or turned alike."""
        alpha, spots = (None if part is None else change(part) for part in (self.alpha, self.spots))
        return replace(self, pixels=change(self.pixels), alpha=alpha, spots=spots)

    def with_samples(self, samples: Array) -> "Picture":
        """This header with decoded grey or RGB, which alpha may follow."""
        samples, channels = np.atleast_3d(samples), self.pixels.shape[2]
        return replace(self, pixels=samples[..., :channels], alpha=None if samples.shape[2] % 2 else samples[..., -1])

    def srgb(self) -> Array:
        """(rows, columns, 3), of the pixels' type. Grey and RGB without a profile are taken to be sRGB already."""
        if self.space.endswith("CLR"):
            raise InputError("This image holds plates of ink.", "Save it as RGB.", file=self.source)
        if self.space == "GRAY" and (self.profile is None or self.profile[_PROFILE_SPACE] == b"RGB "):
            return replace(self, pixels=np.broadcast_to(self.pixels, (*self.pixels.shape[:2], 3))).srgb()
        if self.profile is None and not self.lab:
            if self.space == "CMYK":
                raise InputError("This CMYK image has no profile.", "Embed one, or save it as RGB.", file=self.source)
            return self.pixels
        try:
            return imagecodecs.cms_transform(
                np.ascontiguousarray(self.pixels[..., 0] if self.space == "GRAY" else self.pixels),
                imagecodecs.cms_profile("lab4") if self.lab or self.profile is None else self.profile,
                imagecodecs.cms_profile("srgb"),
                colorspace=self.space.lower(),
                outcolorspace="rgb",
                planar=False,
                intent=imagecodecs.CMS.INTENT.RELATIVE_COLORIMETRIC,
                flags=imagecodecs.CMS.FLAGS.NOOPTIMIZE * self.lab,
            )
        except imagecodecs.CmsError as error:
            problem = f"The embedded profile is damaged, or is not for {self.space}."
            raise InputError(problem, "Save the image again with its right profile.", file=self.source) from error


Bands = Callable[[slice], Picture]  # gives any band of rows, to any thread


@dataclass(frozen=True, eq=False)
class ImageFile:
    """One page of a file, of which only the header has been read."""

    rows: int
    columns: int
    header: Picture  # with no rows, and perhaps without its alpha
    opened: Callable[[], Bands]  # decodes whatever cannot be read a band at a time
    memory: int = 0  # the bytes which that takes

    @classmethod
    def of(cls, picture: Picture) -> "ImageFile":
        rows, columns = picture.pixels.shape[:2]
        return cls.whole(rows, columns, picture.each(lambda part: part[:0]), lambda: picture)

    @classmethod
    def whole(
        cls,
        rows: int,
        columns: int,
        header: Picture,
        decode: Callable[[], Picture],
        orientation: int = 1,
        memory: int = 0,
    ) -> "ImageFile":
        """An image that is decoded in one piece, and turned upright.

        Orientations 5–8 swap rows and columns; then 2, 3, 6 and 7 mirror across, and 3, 4, 7 and 8 mirror down.
        """
        swapped = orientation in (5, 6, 7, 8)
        down, across = -1 if orientation in (3, 4, 7, 8) else 1, -1 if orientation in (2, 3, 6, 7) else 1
        dpi = header.dpi[::-1] if header.dpi and swapped else header.dpi

        def opened() -> Bands:
            with damage_reported(header.source):
                stored = replace(decode(), dpi=dpi)
            upright = stored.each(lambda part: (part.swapaxes(0, 1) if swapped else part)[::down, ::across])
            return lambda band: upright.each(lambda part: part[band])

        return cls(*((columns, rows) if swapped else (rows, columns)), replace(header, dpi=dpi), opened, memory)


def check_size(columns: int, rows: int, path: Path) -> None:
    if not 0 < columns * rows <= MAX_PIXELS:
        cure = f"Inkcast reads up to {MAX_PIXELS // 10**6} megapixels; crop it or scale it down."
        raise InputError(f"The image has {columns} × {rows} pixels.", cure, file=path)


@contextmanager
def pillow_limit(module: ModuleType, name: str, value: int | None) -> Iterator[None]:
    """Pillow's limits are lower than ours, and are the whole process's, so one is raised only while needed."""
    with _limit_lock:
        usual = getattr(module, name)
        setattr(module, name, value)
        try:
            yield
        finally:
            setattr(module, name, usual)


def stated_dpi(dpi: tuple[float, float] | None) -> tuple[float, float] | None:
    return (float(dpi[0]), float(dpi[1])) if dpi and all(0 < float(one) < 2**31 for one in dpi) else None


@contextmanager
def damage_reported(path: StrPath) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, struct.error, zlib.error) as error:
        raise InputError(f"The image is damaged ({error}).", "Save or copy it again.", file=path) from error
