"""The way back, from colour to device values."""

from typing import Protocol

from inkcast.arrays import Array


class Inverse(Protocol):
    def device_values(self, lab: Array) -> Array:
        """(..., channels) in 0–1 that print absolute Lab (..., 3), or a colour near it if it is out of gamut."""
        ...
