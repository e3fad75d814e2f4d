"""The forward models by name. A new one takes a file and a line here."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from inkcast.errors import InputError

if TYPE_CHECKING:  # `--help` lists the names, and must not wait for NumPy
    from inkcast.measurements import Measurements
    from inkcast.models.protocol import PrinterModel

FORWARD_MODELS = {
    "murray-davies": "classic:fit_murray_davies",
    "neugebauer": "classic:fit_spectral_neugebauer",
    "yule-nielsen": "spreading:fit_spreading",
    "cellular": "cellular:fit_cellular",
    "polynomial": "polynomial:fit_polynomial",
    "default": "default:fit_default",
}
HUE_NETWORKS = "hue-networks"  # an inverse, kept beside the default model
NAMES = (*FORWARD_MODELS, HUE_NETWORKS)


def check_name(name: str) -> None:
    if name not in NAMES:
        raise InputError(f"The model {name} is unknown.", f"Use one of {', '.join(NAMES)}.")


def fitter(name: str) -> "Callable[[Measurements], PrinterModel]":
    function: Callable[[Measurements], PrinterModel] = resolve_name(f"inkcast.models.{FORWARD_MODELS[name]}")
    return function
