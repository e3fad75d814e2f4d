"""A printer model that looks its colours up, as in an ICC profile."""

from collections.abc import Callable
from dataclasses import dataclass

from inkcast.arrays import Array
from inkcast.models.protocol import PrinterModel


@dataclass(frozen=True, eq=False)
class TabulatedModel(PrinterModel):
    """For a profile: `TabulatedModel(profile.device, profile.to_lab)`."""

    look_up: Callable[[Array], Array]

    def lab(self, values: Array) -> Array:
        return self.look_up(values)
