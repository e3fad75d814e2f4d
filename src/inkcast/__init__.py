"""Printer models and ICC profiles from measured charts or micrographs, for any set of inks.

Each command is a function of the same name. Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.1"

_HOMES = {
    **{name: f"workflows.{name}" for name in ("chart", "compare", "convert", "fit", "inspect", "match", "predict")},
    **{name: f"workflows.{name}" for name in ("profile", "segment", "study", "update", "verify")},
    "read_measurements": "formats.reading",
    "simulate_study": "workflows.simulate",
    "load": "workflows.printer",
    "html_report": "report",
    "Device": "device",
    "Measurements": "measurements",
    "InputError": "errors",
    "ReadOptions": "formats.options",
    "InkOptions": "separation.options",
    "IccOptions": "separation.options",
    "HueDesign": "separation.hue_networks",
    "Tolerances": "workflows.verify",
}

if TYPE_CHECKING:
    from inkcast.device import Device as Device
    from inkcast.errors import InputError as InputError
    from inkcast.formats.options import ReadOptions as ReadOptions
    from inkcast.formats.reading import read_measurements as read_measurements
    from inkcast.measurements import Measurements as Measurements
    from inkcast.report import html_report as html_report
    from inkcast.separation.hue_networks import HueDesign as HueDesign
    from inkcast.separation.options import IccOptions as IccOptions
    from inkcast.separation.options import InkOptions as InkOptions
    from inkcast.workflows.chart import chart as chart
    from inkcast.workflows.compare import compare as compare
    from inkcast.workflows.convert import convert as convert
    from inkcast.workflows.fit import fit as fit
    from inkcast.workflows.inspect import inspect as inspect
    from inkcast.workflows.match import match as match
    from inkcast.workflows.predict import predict as predict
    from inkcast.workflows.printer import load as load
    from inkcast.workflows.profile import profile as profile
    from inkcast.workflows.segment import segment as segment
    from inkcast.workflows.simulate import simulate_study as simulate_study
    from inkcast.workflows.study import study as study
    from inkcast.workflows.update import update as update
    from inkcast.workflows.verify import Tolerances as Tolerances
    from inkcast.workflows.verify import verify as verify
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'inkcast' has no attribute '{name}'")
        return getattr(import_module(f"inkcast.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
