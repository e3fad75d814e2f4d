"""The default: the classifier that the scene has trained on the image's twin."""

from inkcast.microscopy.micrograph import Scorer
from inkcast.microscopy.scene import Scene


def fit(scene: Scene, space: str) -> Scorer:
    """The space makes no difference: a product of inks is a product only in the camera's own channels."""
    return scene.scores
