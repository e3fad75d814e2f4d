"""A pixel's primary from its colour and the colours around it, by multinomial logistic regression."""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array
from inkcast.microscopy.filters import blur, normalise

# Differences between these blurs let a linear rule undo the lens and the scatter, and average noise away.
_SCALES = (0.7, 1.4, 2.8, 5.6)
_RIDGE = 3e-6


def surroundings(roots: Array, softer: float = 0.0) -> Array:
    """(features, ...): the image at each scale, further blurred by `softer`, and a constant."""
    scales = np.hypot(_SCALES, softer).tolist()
    return np.concatenate([*(blur(roots, sigma, int(2.8 * sigma + 1)) for sigma in scales), np.ones_like(roots[:1])])


@dataclass(frozen=True, eq=False)
class Classifier:
    weights: Array  # (primaries, features)

    @classmethod
    def nearest(cls, colours: Array, shares: Array, spread: float = 0.06) -> "Classifier":
        """The rule that picks the nearest colour, whatever surrounds it."""
        weights = np.zeros((len(colours), 3 * len(_SCALES) + 1))
        weights[:, :3], weights[:, -1] = colours, -(colours**2).sum(axis=1) / 2
        weights[:, -1] += spread**2 * np.log(shares)
        return cls(weights / spread**2)

    def scores(self, features: Array) -> Array:
        return np.tensordot(self.weights.astype(np.float32), features, 1)

    def trained(self, features: Array, wanted: Array, steps: int) -> "Classifier":
        """After some damped Newton steps towards the probabilities `wanted`, (primaries, pixels)."""
        (classes, pixels), size = wanted.shape, len(features)
        # Whitened features keep the float32 curvature well conditioned.
        whiten = np.linalg.inv(np.linalg.cholesky(features.astype(float) @ features.T / pixels + 1e-6 * np.eye(size)))
        white = (whiten @ features).astype(np.float32)
        weights = self.weights @ np.linalg.inv(whiten)
        weights -= weights.mean(axis=0)

        def judged(weights: Array) -> tuple[Array, float]:
            chances = normalise(weights.astype(np.float32) @ white)
            return chances, _RIDGE / 2 * (weights**2).sum() - float(np.vdot(wanted, np.log(chances))) / pixels

        chances, loss = judged(weights)
        for _ in range(steps):
            # A pixel that is confidently wrong has no curvature of its own, and would throw the step far off.
            tempered = chances + 0.25 * (wanted - chances)
            unsure = np.flatnonzero(tempered.max(axis=0) < 0.998)  # the others add next to nothing
            near, odds = white[:, unsure], tempered[:, unsure] + np.float32(1e-9)
            each = odds[:, None] * near
            flat = each.reshape(classes * size, -1)
            curvature = -(flat @ flat.T).astype(float).reshape(classes, size, classes, size)
            curvature[np.arange(classes), :, np.arange(classes)] += each @ near.T
            curvature = curvature.reshape(weights.size, -1) / pixels + 2 * _RIDGE * np.eye(weights.size)
            gradient = (chances - wanted) @ white.T / pixels + _RIDGE * weights
            step = np.linalg.solve(curvature, gradient.ravel()).reshape(weights.shape)
            for share in 0.4 ** np.arange(6):
                new_chances, new_loss = judged(weights - share * step)
                if new_loss < loss:
                    weights, chances, loss = weights - share * step, new_chances, new_loss
                    break
        return Classifier(weights @ whiten)

    def balanced(self, features: Array, shares: Array) -> "Classifier":
        """With offsets that give each primary its share: the likeliest label alone shrinks whatever is thin."""
        odds, gains = normalise(4 * self.scores(features)), np.ones(len(shares), np.float32)
        target = (shares * features.shape[1] + 1).astype(np.float32)
        for _ in range(30):
            gains = np.clip(gains * target / (gains * (odds @ (1 / (gains @ odds))) + 1), 1e-6, 1e6)
        weights = self.weights.copy()
        weights[:, -1] += np.log(gains) / 4
        return Classifier(weights)
