"""A measured sheet against its aims, and the tolerances that pass or fail it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from inkcast.arrays import Array, length
from inkcast.colorimetry import ErrorSummary, delta_e
from inkcast.device import RGB
from inkcast.errors import InputError
from inkcast.ink_names import ink_key
from inkcast.measurements import Measurements
from inkcast.models.screening import named
from inkcast.profiling.drift import Drift
from inkcast.results import Facts, plain

LONGEST_STRIP = 150  # different patches; common control strips have 46 to 126
_FULL = 0.995  # of an ink, in a solid
_NAMED = 10  # patches in a sentence


@dataclass(frozen=True)
class Tolerances:
    """The most that passes, in ΔE00 unless said otherwise. None checks nothing.

    The defaults are those of ISO 12647-7:2016 for contract proofs, as Table 30 of MediaStandard Print 2018 is quoted.
    """

    mean: float | None = 2.5
    p95: float | None = 5.0
    paper: float | None = 3.0
    solids: float | None = 3.0
    max: float | None = None  # on any sheet; it takes the place of `strip_max`
    hue: float | None = 2.5  # ΔH*ab of the cyan, magenta and yellow solids
    grey_mean: float | None = 2.0  # ΔCh, the distance in a* and b*
    grey_max: float | None = 3.5
    strip_max: float | None = 5.0  # on a control strip; a large chart has its 95th percentile instead

    def __post_init__(self) -> None:
        for name, limit in asdict(self).items():
            if limit is not None and not 0 <= limit < np.inf:
                raise InputError(f"The tolerance {limit} for {name} cannot be used.", "Give a number of 0 or more.")


_LABELS = {
    "mean": ("Mean", "ΔE00"),
    "p95": ("95th percentile", "ΔE00"),
    "max": ("Worst patch", "ΔE00"),
    "paper": ("Paper", "ΔE00"),
    "solids": ("Worst solid", "ΔE00"),
    "hue": ("CMY hue", "ΔH"),
    "grey_mean": ("Mean of greys", "ΔCh"),
    "grey_max": ("Worst grey", "ΔCh"),
}


class Check(NamedTuple):
    name: str  # a field of Tolerances
    value: float | None  # None where the print has no such patch
    limit: float
    patches: Measurements | None = None  # those over the limit, the worst first

    @property
    def label(self) -> str:
        return _LABELS[self.name][0]

    @property
    def unit(self) -> str:
        return _LABELS[self.name][1]

    @property
    def failed(self) -> bool:
        return self.value is not None and self.value > self.limit

    @property
    def culprits(self) -> str:
        """The patches that fail it, in words; nothing if it passes."""
        if not (self.failed and self.patches):
            return ""
        return f"patch{'es' * (len(self.patches) > 1)} {named(self.patches, _NAMED)}"

    def to_dict(self) -> Facts:
        patches = self.patches.ids if self.failed and self.patches else ()
        return plain(value=self.value, limit=self.limit, passed=not self.failed, patches=patches)


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    """One print, read once."""

    measured: Measurements
    aim: Array  # (readings, 3): Lab
    greys: Array  # (readings,): which show the grey balance
    limits: Array  # (inks,): the most of each that the reference prints, which is then its solid
    tolerances: Tolerances
    drift: Drift
    causes: tuple[str, ...]  # the drift, in sentences

    @property
    def name(self) -> str:
        return PurePath(self.measured.files[0]).name or "The print"

    @property
    def date(self) -> str:
        """When it was read, in ISO 8601; nothing if its file does not say."""
        return str(min(filter(None, self.measured.dates.tolist()), default=""))

    @cached_property
    def errors(self) -> Array:
        return delta_e(self.aim, self.measured.lab)

    @property
    def summary(self) -> ErrorSummary:
        return ErrorSummary.of(self.errors)

    def ramp(self, channel: int) -> Array:
        """(readings,): which hold that ink and no other."""
        ink = self.measured.device.ink(self.measured.values)
        return np.asarray((ink[:, channel] > 0) & (ink.sum(axis=1) - ink[:, channel] < 1 - _FULL))

    def solid(self, channel: int) -> Array:
        ramp, ink = self.ramp(channel), self.measured.device.ink(self.measured.values)[:, channel]
        return np.asarray(ramp & (ink > ink.max(where=ramp, initial=self.limits[channel]) - (1 - _FULL)))

    def means(self, readings: Array) -> tuple[Array, Array]:
        """The aim and the print's Lab, over repeats of one patch."""
        return self.aim[readings].mean(axis=0), self.measured.lab[readings].mean(axis=0)

    @cached_property
    def checks(self) -> list[Check]:
        device, limits = self.measured.device, asdict(self.tolerances)
        if limits["max"] is None and self.measured.recipes().max() < LONGEST_STRIP:
            limits["max"] = limits["strip_max"]
        process = [
            channel
            for channel, name in enumerate("CMY" if device == RGB else device.channels)
            if ink_key(name) in ("c", "m", "y")
        ]
        if not process:
            limits["hue"] = None
        if len(device) < 3:
            limits["grey_mean"] = limits["grey_max"] = None

        # Each check's figure for every reading, not a number where the reading has no part in it.
        paper, solids, hues = np.full((3, len(self.aim)), np.nan)
        if (bare := self.measured.is_paper()).any():
            paper[bare] = delta_e(*self.means(bare))
        for channel in range(len(device)):
            if (solid := self.solid(channel)).any():
                solids[solid] = delta_e(*self.means(solid))
                hues[solid] = _hue_difference(*self.means(solid)) if channel in process else np.nan
        casts = np.where(self.greys, length((self.measured.lab - self.aim)[:, 1:]), np.nan)
        figures = {"paper": paper, "solids": solids, "hue": hues, "grey_mean": casts, "grey_max": casts}
        return [
            self._check(name, figures.get(name, self.errors), limits[name])
            for name in _LABELS
            if limits[name] is not None
        ]

    def _check(self, name: str, figures: Array, limit: float) -> Check:
        if not len(known := figures[np.isfinite(figures)]):
            return Check(name, None, limit)
        summary, ranked = ErrorSummary.of(known), np.argsort(-figures, kind="stable")
        value = {"mean": summary.mean, "grey_mean": summary.mean, "p95": summary.p95}.get(name, summary.max)
        return Check(name, value, limit, self.measured[ranked[figures[ranked] > limit]])

    @property
    def passed(self) -> bool:
        return not any(check.failed for check in self.checks)

    @property
    def findings(self) -> list[str]:
        """What drifted, in sentences."""
        if self.passed and (limit := self.tolerances.strip_max) and self.tolerances.max is None:
            far = self._check("max", self.errors, limit).culprits
            return [*self.causes, *[f"Over {limit:g} ΔE00, which a large chart allows of a few: {far}."] * bool(far)]
        if self.passed or self.drift.traced:
            return list(self.causes)
        worst = np.argsort(-self.errors, kind="stable")[:5]
        patches = named(self.measured[worst[self.errors[worst] >= self.errors.max() / 2]])
        subject = "Most of the error" if self.drift.causes else "The error"
        return [f"{subject} cannot be traced to the paper or to one ink. The worst patches: {patches}.", *self.causes]

    def to_dict(self) -> Facts:
        return plain(
            sheet=self.name,
            date=self.date or None,
            passed=self.passed,
            patches=len(self.measured),
            delta_e=self.summary,
            checks={check.name: check.to_dict() for check in self.checks},
            drift=self.drift,
            findings=self.findings,
        )

    def __repr__(self) -> str:
        return f"<Sheet {self.name} {'passed' if self.passed else 'failed'}: ΔE00 {self.summary}>"


def _hue_difference(aim: Array, printed: Array) -> float:
    """CIE 1976 ΔH*ab: what is left of the distance in a* and b* once that in chroma is taken away."""
    chroma = length(printed[1:]) - length(aim[1:])
    return float(np.sqrt(max(length(printed[1:] - aim[1:]) ** 2 - chroma**2, 0)))
