"""From one profile's device values to another's, with black point compensation as ISO 18619 and Little CMS do it."""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import move_black
from inkcast.formats.icc.reader import IccProfile
from inkcast.formats.icc.writer import PERCEPTUAL_BLACK


@dataclass(frozen=True, eq=False)
class Link:
    source: IccProfile
    target: IccProfile
    intent: str
    blacks: tuple[float, float] | None  # L* of the source's and the target's, where they are to be matched

    @classmethod
    def between(cls, source: IccProfile, target: IccProfile, intent: str, compensate: bool) -> "Link":
        """The absolute intent never compensates; version 4's perceptual and saturation tables always need it."""
        compensate = intent != "absolute" and (compensate or _has_fixed_black(target, intent))
        blacks = (_source_black(source, intent), _target_black(target, intent)) if compensate else None
        return cls(source, target, intent, blacks)

    def wanted(self, values: Array) -> Array:
        """The Lab that the target is asked for."""
        lab = self.source.to_lab(values, self.intent)
        return move_black(lab, *self.blacks) if self.blacks else lab

    def __call__(self, values: Array) -> Array:
        return self.target.from_lab(self.wanted(values), self.intent)


def _has_fixed_black(profile: IccProfile, intent: str) -> bool:
    return profile.version >= 4 and intent in ("perceptual", "saturation") and "A2B0" in profile.tags


def _lightest_black(profile: IccProfile) -> float:
    """The standard stops at L* 50. It does not cover named inks, whose darkest can be much paler, as on tiles."""
    return 90 if profile.device.space.endswith("CLR") else 50


def _source_black(profile: IccProfile, intent: str) -> float:
    if _has_fixed_black(profile, intent):
        return _source_black(profile, "relative") if "kTRC" in profile.tags else PERCEPTUAL_BLACK
    if intent == "relative" and profile.device.space not in ("RGB", "CMY", "GRAY") and "B2A0" in profile.tags:
        # Every ink at full is past the limit; the perceptual table knows the darkest that may be printed.
        darkest = _round_trip(profile, np.zeros(1), "perceptual")[0]
    else:
        darkest = profile.to_lab(profile.device.ink(np.ones((1, len(profile.device)))), intent)[0, 0]
    return float(np.clip(darkest, 0, _lightest_black(profile)))


def _target_black(profile: IccProfile, intent: str) -> float:
    """Where the greys stop getting darker."""
    if _has_fixed_black(profile, intent) or "B2A0" not in profile.tags:
        return _source_black(profile, intent)
    asked = np.linspace(0, 100, 256)
    printed = _round_trip(profile, asked, intent)
    printed[:0:-1] = np.minimum.accumulate(printed[:0:-1])  # rising, but for the first, which is the black itself
    darkest, span = printed[0], printed[-1] - printed[0]
    if intent == "relative" and np.all((asked <= darkest + 0.2 * span) | (np.abs(asked - printed) < 4)):
        return _source_black(profile, intent)
    # The tone curve has a toe: follow the shadows' parabola down to where it meets the darkest tone.
    low, high = (0.1, 0.5) if intent == "relative" else (0.03, 0.25)
    shadows = (printed >= darkest + low * span) & (printed < darkest + high * span)
    if shadows.sum() < 4:
        return 0.0
    a, b, c = np.polyfit(asked[shadows], printed[shadows] - darkest, 2)
    if b * b <= 4 * a * c:
        return 0.0
    return float(np.clip(-2 * c / (b + np.sqrt(b * b - 4 * a * c)), 0, _lightest_black(profile)))


def _round_trip(profile: IccProfile, lightness: Array, intent: str) -> Array:
    """The L* that greys print as."""
    greys = lightness[:, None] * [1, 0, 0]
    greys = move_black(greys, 0, PERCEPTUAL_BLACK) if _has_fixed_black(profile, intent) else greys
    return profile.to_lab(profile.from_lab(greys, intent), "relative")[:, 0]
