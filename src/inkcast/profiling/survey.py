"""The figures by which any profile, ours or another maker's, is judged and compared. Colours are absolute Lab."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from inkcast.arrays import Array, length
from inkcast.colorimetry import (
    ErrorSummary,
    adobe_rgb_to_lab,
    delta_e,
    lab_to_srgb,
    lab_to_xyz,
    move_black,
    prophoto_to_lab,
    srgb_to_lab,
)
from inkcast.formats.icc import IccProfile, black_lightness, can_separate
from inkcast.lookup import evenly_spread
from inkcast.measurements import Measurements
from inkcast.profiling.hull import GamutHull
from inkcast.profiling.proof_image import draw_proof_image, rainbow, through_lattice
from inkcast.results import Facts, plain
from inkcast.separation import Inking, cube_surface

INTENTS_SHOWN = ("perceptual", "relative")
_RECIPES = 20_000  # the volume is then within about 1% of that from ten times as many
_ROUND_TRIPS = 2000
_COUNTED = 6000  # colours of a working space, which tell its coverage to about half a point
_NEAR_NEUTRAL = 12.0  # chroma, of a colour that can still pass for black
_FLAT = 0.5  # ΔE76; the spread, in their thinnest direction, of colours that fill no volume


@dataclass(frozen=True, eq=False, repr=False)
class Survey:
    """A figure that a profile has no table or no readings for is None."""

    profile: IccProfile
    inking: Inking  # the limits that its tables keep to
    readings: Measurements | None = None  # that it embeds

    @property
    def name(self) -> str:
        return Path(self.profile.name).name or self.profile.description

    @cached_property
    def colours(self) -> Array:
        """(many, 3): what it prints within its limits, many of them on the gamut's surface."""
        device = self.profile.device
        ink = self.inking.recipes(_RECIPES)
        if 1 < len(device) <= 4:
            ink = np.vstack([ink, self.inking.within(cube_surface(len(device), 25 if len(device) < 4 else 9))])
        return self.profile.to_lab(device.ink(ink))

    @cached_property
    def hull(self) -> GamutHull | None:
        """One or two inks print a line or a sheet of colours, which has none."""
        flat = len(self.profile.device) < 3 or np.linalg.eigvalsh(np.cov(self.colours.T))[0] < _FLAT**2
        return None if flat else GamutHull.of(self.colours)

    @property
    def volume(self) -> float:
        """In cubic Lab units."""
        return self.hull.volume if self.hull else 0.0

    @cached_property
    def coverage(self) -> dict[str, float]:
        """The share of each working space's volume in Lab that can be printed."""
        spaces = {"sRGB": srgb_to_lab, "Adobe RGB": adobe_rgb_to_lab}
        if not (hull := self.hull):
            return dict.fromkeys(spaces, 0.0)
        counted = {name: _volume_elements(to_lab) for name, to_lab in spaces.items()}
        return {name: float(shares @ hull.holds(lab)) for name, (lab, shares) in counted.items()}

    @property
    def separates(self) -> bool:
        """Whether it has a way from colour to device values."""
        return can_separate(self.profile)

    @property
    def paper(self) -> Array:
        """Bare, which on a dark glaze is not the profile's white."""
        return self.profile.to_lab(self.profile.device.paper)

    @cached_property
    def black(self) -> Array:
        """The darkest that its tables print black as, or else its darkest near neutral."""
        if self.separates:
            blacks = np.array([self.profile.from_lab(np.zeros(3), intent) for intent in ("perceptual", "relative")])
            lab = self.profile.to_lab(blacks)
            return np.asarray(lab[lab[:, 0].argmin()])
        tinted = np.maximum(length(self.colours[:, 1:]) - _NEAR_NEUTRAL, 0)
        return np.asarray(self.colours[np.argmin(self.colours[:, 0] + tinted)])

    @property
    def dmax(self) -> float:
        """The visual density of that black."""
        return float(-np.log10(max(lab_to_xyz(self.black)[1], 1e-4)))

    @cached_property
    def grey_cast(self) -> ErrorSummary | None:
        """The chroma, relative to the paper, that the relative intent gives the greys which it can print."""
        if not self.separates:
            return None
        greys = np.linspace([min(self.black[0] + 10, 90), 0, 0], [100, 0, 0], 64)
        return ErrorSummary.of(length(self.profile.to_lab(self.profile.from_lab(greys, "relative"), "relative")[:, 1:]))

    @cached_property
    def round_trip(self) -> ErrorSummary | None:
        """The ΔE00 between printable colours and what the recipes that it gives for them print."""
        if not self.separates:
            return None
        wanted = self.colours[:_ROUND_TRIPS]
        return ErrorSummary.of(delta_e(self.profile.to_lab(self.profile.from_lab(wanted)), wanted))

    @cached_property
    def fit(self) -> ErrorSummary | None:
        """The ΔE00 from its own readings. It was made from them, so other patches will miss by more."""
        if not self.readings:
            return None
        return ErrorSummary.of(delta_e(self.profile.to_lab(self.readings.values), self.readings.lab))

    @property
    def ink_limit(self) -> float | None:
        """3.0 is 300%."""
        return self.inking.total if self.separates else None

    def outline(self, lightness: float) -> Array:
        return self.hull.outline(lightness) if self.hull else np.empty((0, 3))

    def srgb_outline(self, lightness: float) -> Array:
        return working_space_hull().outline(lightness)

    @cached_property
    def pictures(self) -> dict[str, Array]:
        """By intent: the test image as printed, in sRGB, with the paper's own colour."""
        return {
            intent: through_lattice(partial(self._proof, intent, srgb_to_lab), draw_proof_image())
            for intent in INTENTS_SHOWN
        }

    @cached_property
    def rainbows(self) -> dict[str, Array]:
        """The same for ProPhoto's hues, each from white to black."""
        return {intent: self._proof(intent, prophoto_to_lab, rainbow(96)) for intent in INTENTS_SHOWN}

    def _proof(self, intent: str, to_lab: Callable[[Array], Array], rgb: Array) -> Array:
        return lab_to_srgb(self.profile.to_lab(picture_values(self.profile, to_lab(rgb), intent)))

    def to_dict(self) -> Facts:
        return plain(
            name=self.name,
            description=self.profile.description,
            icc_version=self.profile.version,
            channels=self.profile.device.channels,
            gamut_volume=self.volume,
            srgb_covered=self.coverage["sRGB"],
            adobe_rgb_covered=self.coverage["Adobe RGB"],
            paper=self.paper,
            black=self.black,
            dmax=self.dmax,
            grey_cast=self.grey_cast,
            round_trip=self.round_trip,
            fit=self.fit,
            ink_limit=self.ink_limit and 100 * self.ink_limit,
        )

    def figures(self) -> dict[str, str]:
        """For people, by label."""

        def errors(summary: ErrorSummary | None) -> str:
            return f"mean {summary.mean:.2f}, 95% {summary.p95:.2f}" if summary else "–"

        return {
            "Channels": ", ".join(self.profile.device.channels),
            "Gamut volume": f"{round(self.volume, -3):,.0f}" if self.volume else "–",
            **{f"{name} covered": f"{share:.0%}" if self.volume else "–" for name, share in self.coverage.items()},
            "Paper Lab": "{:z.1f}, {:z.1f}, {:z.1f}".format(*self.paper),
            "Black Lab": "{:z.1f}, {:z.1f}, {:z.1f}".format(*self.black),
            "Dmax": f"{self.dmax:.2f}",
            "Grey cast, C*": errors(self.grey_cast),
            "Round trip, ΔE00": errors(self.round_trip),
            "Own readings, ΔE00": errors(self.fit),
            "Ink limit": f"{self.ink_limit:.0%}" if self.ink_limit else "–",
        }


@cache
def _volume_elements(to_lab: Callable[[Array], Array]) -> tuple[Array, Array]:
    """Colours spread through an RGB cube, each with its share of the cube's volume in Lab."""
    step = 1e-4
    rgb = evenly_spread(_COUNTED, np.full(3, 0.5))
    lab = to_lab(rgb)
    volumes = np.abs(np.linalg.det(to_lab(rgb[:, None] + step * np.eye(3)) - lab[:, None]))
    return lab, volumes / volumes.sum()


@cache
def working_space_hull(to_lab: Callable[[Array], Array] = srgb_to_lab) -> GamutHull:
    return GamutHull.of(to_lab(cube_surface(3, 21)))


def picture_values(profile: IccProfile, lab: Array, intent: str) -> Array:
    """The device values for a picture's colours. Engines move its black to the one that version 4 tables expect."""
    if profile.version >= 4 and intent in ("perceptual", "saturation"):
        lab = move_black(lab, 0, black_lightness(profile, intent))
    return profile.from_lab(lab, intent)
