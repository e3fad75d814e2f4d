"""The segmentation methods. Each is a function from a scene and a colour space to a scorer of tiles.

Nothing heavy is imported here, so the command's help can list the names.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from inkcast.errors import InputError

if TYPE_CHECKING:
    from inkcast.microscopy.micrograph import Scorer
    from inkcast.microscopy.scene import Scene

# A name, the module whose `fit` it calls, and any arguments after the scene and the space.
METHODS: dict[str, tuple[str, dict[str, float]]] = {
    "default": ("physical", {}),
    "fcm": ("fcm", {}),
    "fcm-mrf": ("fcm_mrf", {}),
    "em": ("em", {}),
    "em-icm": ("icm", {}),
    "em-gs1": ("logistic", {"sigma": 0.3, "window": 3}),
    "em-gs2": ("logistic", {"sigma": 1.0, "window": 3}),
    "em-gs3": ("logistic", {"sigma": 1.0, "window": 5}),
    "em-gs4": ("logistic", {"sigma": 3.0, "window": 5}),
    "em-ann": ("logistic", {}),
    "mfa": ("mfa", {}),
}
SPACES = ("rgb", "opponent")


def check_choice(method: str, space: str) -> None:
    if method not in METHODS:
        raise InputError(f"The method {method} is unknown.", f"Use one of {', '.join(METHODS)}.")
    if space not in SPACES:
        raise InputError(f"The colour space {space} is unknown.", f"Use {' or '.join(SPACES)}.")


def fit_method(method: str, scene: "Scene", space: str = "rgb") -> "Scorer":
    module, arguments = METHODS[method]
    scorer: Scorer = import_module(f"{__name__}.{module}").fit(scene, space, **arguments)
    return scorer
