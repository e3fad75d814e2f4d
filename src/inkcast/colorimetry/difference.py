"""Colour differences."""

from dataclasses import dataclass
from math import radians

import numpy as np
from numpy.typing import ArrayLike

from inkcast.arrays import Array, length, refusing


def delta_e76(first: ArrayLike, second: ArrayLike) -> Array:
    """CIE 1976: the distance between (..., 3) Lab colours."""
    return length(np.subtract(first, second))


def delta_e(first: ArrayLike, second: ArrayLike) -> Array:
    """CIEDE2000, with the symbols of Sharma, Wu and Dalal (2005).

    It takes (..., 3) Lab colours, L* in 0–100, that broadcast together. About 1 is just visible side by side.

    >>> delta_e([50, 2.6772, -79.7751], [50, 0, -82.7485]).round(4)
    np.float64(2.0425)
    """
    with refusing("These are not pairs of Lab colours.", "Give rows of L*, a* and b*, as many on each side or one."):
        squared: Array = np.square(delta_e_terms(first, second)).sum(axis=0)
    return squared**0.5


def delta_e_terms(first: ArrayLike, second: ArrayLike, *, rotation_within: float | None = None) -> Array:
    """(3, ...): a vector as long as the CIEDE2000, of lightness, chroma and hue, for least squares to work on.

    The formula's rotation term, meant for near blues, also calls a vivid violet nearer to grey than to purple. It
    can keep its discount `rotation_within` so many degrees of hue difference, and lose it by half as many again.
    """
    (L1, a1, b1), (L2, a2, b2) = (np.moveaxis(np.multiply(lab, 1.0), -1, 0) for lab in (first, second))
    G = (1 - _vividness((np.sqrt(a1 * a1 + b1 * b1) + np.sqrt(a2 * a2 + b2 * b2)) / 2)) / 2
    (C1, h1), (C2, h2) = _polar((1 + G) * a1, b1), _polar((1 + G) * a2, b2)
    turn = np.where(np.abs(h2 - h1) > np.pi + 1e-12, h2 - h1 - np.copysign(2 * np.pi, h2 - h1), h2 - h1)
    L, C, h = (L1 + L2) / 2, (C1 + C2) / 2, _once_round(h1 + turn / 2) * (180 / np.pi)
    S_L, S_C, S_H, R_T = _tolerances(L, C, h)
    lightness, chroma, hue = (L2 - L1) / S_L, (C2 - C1) / S_C, 2 * np.sqrt(C1 * C2) * np.sin(turn / 2) / S_H
    if rotation_within:
        R_T = R_T * np.where(chroma * hue > 0, np.clip(3 - 2 * np.abs(turn) / radians(rotation_within), 0, 1), 1)
    return np.array([lightness, chroma + R_T / 2 * hue, np.sqrt(1 - R_T**2 / 4) * hue])


def delta_e_axes(lab: Array) -> Array:
    """(3, 3, colours): matrices that turn a small step from each colour into one as long as its CIEDE2000."""
    L, a, b = lab.T
    stretch, zero = 1.5 - _vividness(np.hypot(a, b)) / 2, np.zeros_like(L)
    h = np.arctan2(b, stretch * a)
    S_L, S_C, S_H, R_T = _tolerances(L, np.hypot(stretch * a, b), np.degrees(h) % 360)
    chroma = np.array([zero, stretch * np.cos(h), np.sin(h)]) / S_C
    hue = np.array([zero, -stretch * np.sin(h), np.cos(h)]) / S_H
    return np.array([[1 / S_L, zero, zero], chroma + R_T / 2 * hue, np.sqrt(1 - R_T**2 / 4) * hue])


def _tolerances(L: Array, C: Array, h: Array) -> tuple[Array, Array, Array, Array]:
    """S_L, S_C, S_H and R_T."""

    def cos(degrees: Array) -> Array:
        return np.cos(degrees * radians(1))

    T = 1 - 0.17 * cos(h - 30) + 0.24 * cos(2 * h) + 0.32 * cos(3 * h + 6) - 0.20 * cos(4 * h - 63)
    R_T = -2 * _vividness(C) * np.sin(radians(60) * np.exp(-(((h - 275) / 25) ** 2)))
    return 1 + 0.015 * (L - 50) ** 2 / np.sqrt(20 + (L - 50) ** 2), 1 + 0.045 * C, 1 + 0.015 * C * T, R_T


def _vividness(chroma: Array) -> Array:
    seventh = np.square(chroma * chroma * chroma) * chroma
    return np.asarray(np.sqrt(seventh / (seventh + 25.0**7)))


def _polar(a: Array, b: Array) -> tuple[Array, Array]:
    return np.sqrt(a * a + b * b), _once_round(np.arctan2(b, a))


def _once_round(angle: Array) -> Array:
    """In 0–2π; NumPy's remainder takes many times as long."""
    return np.asarray(angle - 2 * np.pi * np.floor(angle / (2 * np.pi)))


@dataclass(frozen=True)
class ErrorSummary:
    """The three figures quoted for a set of colour differences."""

    mean: float
    p95: float
    max: float

    @classmethod
    def of(cls, errors: ArrayLike) -> "ErrorSummary":
        errors = np.asarray(errors)
        return cls(float(np.mean(errors)), float(np.percentile(errors, 95)), float(np.max(errors)))

    def __str__(self) -> str:
        return f"mean {self.mean:.2f}, 95% {self.p95:.2f}, max {self.max:.2f}"
