"""How a printer has moved over sheets from several dates."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from inkcast.arrays import Array
from inkcast.profiling.tolerances import Sheet
from inkcast.results import Facts, plain

_NOTICEABLE = 0.3  # ΔE00; the means of a steady printer's sheets differ by less


@dataclass(frozen=True, eq=False)
class Trend:
    sheets: tuple[Sheet, ...]  # the dated ones, the earliest first
    days: Array  # (sheets,): since the first

    @classmethod
    def of(cls, sheets: Sequence[Sheet]) -> "Trend | None":
        """None unless the sheets were read at two or more known times."""
        dated = sorted((sheet for sheet in sheets if sheet.date), key=lambda sheet: sheet.date)
        times = [datetime.fromisoformat(sheet.date).replace(tzinfo=None) for sheet in dated]
        if len(set(times)) < 2:
            return None
        return cls(tuple(dated), np.array([(time - times[0]) / timedelta(days=1) for time in times]))

    @property
    def means(self) -> Array:
        return np.array([sheet.summary.mean for sheet in self.sheets])

    @property
    def change(self) -> float:
        """In the mean ΔE00 from the first date to the last, along the straight line that fits all the sheets."""
        return float(np.polyfit(self.days / self.days[-1], self.means, 1)[0])

    @property
    def finding(self) -> str:
        first, last = self.sheets[0].date, self.sheets[-1].date
        span = f"During {first[:10]}" if first[:10] == last[:10] else f"From {first[:10]} to {last[:10]}"
        if abs(self.change) < _NOTICEABLE:
            return (
                f"{span}, the mean ΔE00 has no trend: it lay between {self.means.min():.2f} and {self.means.max():.2f}."
            )
        return f"{span}, the mean ΔE00 {'rose' if self.change > 0 else 'fell'} by {abs(self.change):.2f}."

    def to_dict(self) -> Facts:
        return plain(dates=[sheet.date for sheet in self.sheets], days=self.days, means=self.means, change=self.change)
