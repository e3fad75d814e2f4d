"""A picture as it will print, quickly enough to follow a control as it moves."""

import os
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from inkcast.arrays import Array, in_parallel, one_blas_thread
from inkcast.conversion import Router, Sample, Thumbnail, screen_table
from inkcast.errors import InputError
from inkcast.formats import StrPath, is_saved_model
from inkcast.formats.icc import IccProfile, PixelTable, can_separate, check_intent, read_profile, write_profile
from inkcast.formats.measurements.tables import embeds_readings
from inkcast.printer import inking_for, load
from inkcast.profiling import NATURAL, Look, MappingSettings, Rendering
from inkcast.profiling.links import LinkOptions, prints_with_inks
from inkcast.results import Facts, plain
from inkcast.separation import AUTOMATIC, Inking, InkOptions, NumericalInverse
from inkcast.workflows.profile import profile as build

_BYTE = np.dtype(np.uint8)
_MOST_BANDS = 4
_WARNING_SIDE = 500  # pixels, at most, of the sample that is tested against the gamut
_LINK_NODES = 17  # from CMYK: a twelfth of the work of a link for printing, and within a level of it on a screen


@dataclass(frozen=True, eq=False, repr=False)
class Proof:
    proofer: "Proofer"
    sample: Sample

    def pixels(self, paper_colour: bool = True, gamut_warning: bool = False) -> Array:
        """8-bit sRGB. With the warning, what no colorimetric conversion could print is magenta."""
        pixels = _applied(self.proofer.screen(paper_colour), self.sample.after)
        return self.sample.warned(pixels, self._out_of_gamut) if gamut_warning else pixels

    def plate(self, ink: int) -> Array:
        """8-bit grey, dark where the ink lies."""
        return ~self.sample.after[..., ink]

    @cached_property
    def _out_of_gamut(self) -> Array:
        sample, (rows, columns) = self.sample, self.sample.shown.shape
        step = -(-max(rows, columns) // _WARNING_SIDE)
        some = np.s_[::step, ::step]
        outside = replace(sample, before=sample.before[some], shown=sample.shown[some]).out_of_gamut()
        return outside.repeat(step, axis=0).repeat(step, axis=1)[:rows, :columns]


def profile_of(printer: StrPath | IccProfile) -> IccProfile:
    """A saved model stands for the profile that it would give."""
    if isinstance(printer, IccProfile) or not is_saved_model(printer):
        return read_profile(printer)
    return build(printer).icc


def _applied(table: PixelTable, pixels: Array) -> Array:
    """Little CMS sets a table up anew for each band, so there is only one band to a core."""
    bands = np.array_split(pixels, min(os.cpu_count() or 1, _MOST_BANDS, len(pixels)))
    return np.concatenate(in_parallel(lambda band: table(band, _BYTE), bands))


class Proofer:
    """Proofs through one profile, as `convert` would print. It keeps the slow steps for the next proof.

    Another look or inking is tried on draft tables, which are the profile's before their last fine tuning.
    """

    def __init__(self, profile: StrPath | IccProfile) -> None:
        self.profile = profile_of(profile)
        if not can_separate(self.profile):
            problem = "This profile only says what inks print, and cannot choose inks for a picture."
            raise InputError(problem, "Choose a printer's profile.", file=self.profile.name)
        self.screen = lru_cache(2)(lambda paper_colour: screen_table(self.profile, paper_colour))
        self.proof = lru_cache(4)(self._proof)
        self._rendering = lru_cache(2)(self._draft)

    @cached_property
    def inking(self) -> Inking:
        return inking_for(load(self.profile), AUTOMATIC)

    @property
    def can_be_rebuilt(self) -> bool:
        """Whether it can be built again, with other settings, from itself."""
        return embeds_readings(self.profile.tags) or bool(self.profile.settings)

    def settings(self) -> Facts:
        """What the profile was built with, as the options of `Look` and `InkOptions`."""
        inking, look = self.inking, vars(MappingSettings.stored_in(self.profile).look)
        if inking.total is None or len(self.profile.device) == 1:
            return plain(**look)
        ink = {"ink_limit": inking.total}
        if (black := inking.roles.black) is not None:
            ink |= {
                "black_limit": inking.limits[black],
                "black_start": inking.black_start,
                "black_amount": inking.black_amount,
            }
        return plain(**look, **{name: round(100 * amount) for name, amount in ink.items()})

    @one_blas_thread()
    def _proof(
        self, picture: Thumbnail, intent: str, compensate: bool, look: Look = NATURAL, ink: InkOptions = AUTOMATIC
    ) -> Proof:
        check_intent(intent)
        through = self.profile
        if ink != AUTOMATIC or (look != NATURAL and intent == "perceptual"):
            tables = self._rendering(ink).tables(2, MappingSettings.chosen(look, earlier=self.profile))
            through = read_profile(write_profile(tables, version=2, description="Draft", copyright=""))
        router, origin = Router.to(through, intent, compensate), picture.origin
        if (
            len(origin.device) == 4
            and prints_with_inks(through)
            and origin.tags.get("A2B1") != through.tags.get("A2B1")
        ):
            router = replace(router, rules=LinkOptions(grid=_LINK_NODES))
        route = router.route(origin)
        after = (
            _applied(route.table, picture.pixels)
            if route.table
            else (picture.pixels >> 8 * (picture.pixels.itemsize - 1)).astype(_BYTE)
        )
        shown = np.ones(after.shape[:2], bool)
        return Proof(self, Sample(picture.pixels, after, shown, picture.origin, through, intent, route.compensated))

    def _draft(self, ink: InkOptions) -> Rendering:
        inverse = self._inverse if ink == AUTOMATIC else self._inverse.with_inking(inking_for(load(self.profile), ink))
        return Rendering.draft(inverse)

    @cached_property
    def _inverse(self) -> NumericalInverse:
        return NumericalInverse.of(load(self.profile).model, self.inking)
