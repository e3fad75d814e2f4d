"""What is expected of a print's substrate and inks before its image is seen.

`layers` are densities, (candidates, 1 + inks, 3): the substrate's, then each ink's. Costs are in natural logarithms of
odds. The spreads were set so that every real photograph to hand, and simulations with absent, solid and pale inks
under tinted lamps, get the right palette.
"""

import numpy as np

from inkcast.arrays import Array, length
from inkcast.microscopy.inks import Inks

# Standard deviations: of an ink's hue in radians, and of the logarithm of its strength.
_HUE_SPREAD, _STRENGTH_SPREAD = 0.11, 0.35
_POINTED_SPREAD = 0.5  # the share of those that is left when the user has pointed at the ink
_NAMELESS_STRENGTH, _NAMELESS_SPREAD = 1.6, 0.5
_DOT_STRENGTH = 0.85  # of a solid's density, since light scatters into a dot
_PALE_TAIL, _NO_TAIL = 4.0, 100.0  # Student's degrees of freedom
_COLOURFUL = 0.2  # the range of a unit density over the channels, below which an ink is grey
_LEVEL_SPREAD, _TINT_SPREAD, _PHOTOGRAPHED_TINT_SPREAD = 0.35, 0.24, 0.06  # of the substrate's density
_TINT_TAIL = 3.0  # degrees of freedom of the substrate's tint, when every ink is seen

_NO_SUBSTRATE = 8.0  # the cost of a print with no bare substrate in view
_NO_DOTS, _NO_POINTED_DOTS = 1.1, 12.0  # of an ink that was named, or pointed at, and is absent or solid
FAINTEST = 0.35  # the density below which an ink is likelier to be mottle
_SCATTERED = 0.3  # the share of a near-solid ink's density that its gaps take on
_SOLID_REWARD = 40.0  # for each unit of coverage of an ink that is known to be solid
_BARE, _DOTTED = 0.02, 0.002  # the shares from which the substrate, and an ink on its own, count as seen
_PLAIN = 0.05  # and from which an ink's dots, or its gaps, are beyond doubt


def residuals(layers: Array, inks: Inks) -> tuple[Array, Array]:
    """How far each density is from what is expected of it, in standard deviations, and the slopes of that.

    An ink is judged on its strength, as a ratio, and on its hue. One whose name says nothing may have any hue that
    takes light away. The substrate is about as bright as the brightest pixels, and of the expected tint.
    """
    nameless, pointed = np.isnan(inks.density[:, :1]), np.isin(np.arange(len(inks)), inks.pointed)[:, None]
    found = layers[:, 1:]
    strength = length(found)[..., None] + 1e-3
    hue = np.where(nameless, np.maximum(found, 1e-3), inks.density + 1e-3)
    hue /= length(hue)[..., None]
    usual = np.maximum(np.where(pointed, 1, _DOT_STRENGTH) * length(inks.density)[:, None], 0.2)
    narrowing = np.where(pointed, _POINTED_SPREAD, 1)
    spread = np.where(nameless, _NAMELESS_SPREAD, _STRENGTH_SPREAD * narrowing)
    ratio = np.log(strength / np.where(nameless, _NAMELESS_STRENGTH, usual)) / spread + 1e-9
    # A colour may be printed or photographed far paler than its name suggests. A pale grey is only a shadow.
    tail = np.where((ratio < 0) & (np.ptp(hue, axis=-1, keepdims=True) > _COLOURFUL) & ~pointed, _PALE_TAIL, _NO_TAIL)
    tailed = np.sign(ratio) * np.sqrt(tail * np.log1p(ratio**2 / tail))
    heading = found / strength
    growing = heading * tail * ratio / (spread * tailed * (tail + ratio**2))
    turning = (np.eye(3) - heading[..., None] * heading[..., None, :]) / (_HUE_SPREAD * narrowing[..., None])
    of_inks = np.concatenate([tailed, (heading - hue) / (_HUE_SPREAD * narrowing)], axis=-1)
    slopes = np.concatenate([growing[..., None, :], turning], axis=-2) / strength[..., None]

    tint_spread = _PHOTOGRAPHED_TINT_SPREAD if inks.tint_known else _TINT_SPREAD
    substrate = np.r_[np.full((1, 3), 1 / 3) / _LEVEL_SPREAD, (np.eye(3) - 1 / 3) / tint_spread]
    return (
        np.concatenate([(layers[:, :1] - inks.tint) @ substrate.T, of_inks], axis=1),
        np.concatenate([np.broadcast_to(substrate, (len(layers), 1, 4, 3)), slopes], axis=1),
    )


def with_priors(log_likelihood: Array, layers: Array, shares: Array, inks: Inks) -> Array:
    """Each candidate's log-posterior. `shares`, (candidates, primaries), are of the pixels that it explains."""
    squared, strength = residuals(layers, inks)[0] ** 2, length(layers[:, 1:]) + 0.05
    inked, gaps = shares @ inks.bits, shares @ (1 - inks.bits)
    # Small gaps in a heavy ink never show the bare substrate's colour, since light scatters into them.
    cleared = layers.copy()
    cleared[:, 0] -= _SCATTERED * np.einsum("si,sic->sc", inked**4, layers[:, 1:])
    in_gaps = residuals(cleared, inks)[0][:, 0] ** 2
    squared[:, 0] = np.where(
        (in_gaps.sum(axis=1) < squared[:, 0].sum(axis=1))[:, None] & (shares[:, :1] > _BARE), in_gaps, squared[:, 0]
    )
    no_dots = np.where(np.isin(np.arange(len(inks)), inks.pointed), _NO_POINTED_DOTS, _NO_DOTS)
    of_inks = no_dots * np.exp(-np.minimum(inked, gaps) / _PLAIN) + (FAINTEST / strength) ** 4
    of_inks += np.exp(-gaps / _PLAIN) / strength**2  # a pale solid explains nothing that a tint would not
    posterior = log_likelihood - squared.sum(axis=(1, 2)) / 2 - of_inks.sum(axis=1)
    posterior -= _NO_SUBSTRATE * np.exp(-shares[:, 0] / _BARE)
    if inks.solid:
        posterior += _SOLID_REWARD * inked[:, inks.solid].sum(axis=1)
    elif shares[posterior.argmax(), 0] < _BARE and not inks.tint_known:
        # What passes for a solid ink may be a tinted substrate. If that ink shows dots of its own on it, it is.
        tint, dotted = squared[:, 0, 1:].sum(axis=1), shares[:, 1 << np.arange(len(inks))].min(axis=1) > _DOTTED
        posterior += dotted * (tint - _TINT_TAIL * np.log1p(tint / _TINT_TAIL)) / 2
    return np.asarray(posterior)
