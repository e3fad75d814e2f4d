"""A printer from whatever stands for one: a saved model, an ICC profile, or a workflow's result."""

import reprlib
from dataclasses import replace
from os import PathLike
from typing import Protocol, TypeAlias

import numpy as np

from inkcast.arrays import Array
from inkcast.errors import InputError
from inkcast.formats import StrPath, model_file
from inkcast.formats.icc import IccProfile, is_profile_file, read_profile
from inkcast.printer.migrations import up_to_date
from inkcast.printer.modelled import SAVED, Printer
from inkcast.printer.probes import agree, probe
from inkcast.printer.profile_model import ProfileModel
from inkcast.printer.storage import UnknownKindError, from_tree


class HasPrinter(Protocol):
    @property
    def printer(self) -> Printer: ...


Loadable: TypeAlias = StrPath | IccProfile | Printer | HasPrinter


def load(source: Loadable) -> Printer:
    """From a saved model or an ICC profile, or from the result of `fit`, `profile`, `update` or `study`.

    For example, `load("press.icc").model.lab([0.5, 0.4, 0.4, 0])` is the absolute Lab of that CMYK grey.
    """
    if isinstance(source, Printer):
        return source
    if isinstance(source, str | PathLike):
        if model_file.is_saved_model(source):
            return _load_saved(source)
        if not is_profile_file(source):
            cure = "If it holds measurements, make a model of them with `inkcast fit`."
            raise InputError("This is neither a saved model nor an ICC profile.", cure, file=source)
        source = read_profile(source)
    if isinstance(source, IccProfile):
        sources = (source.name,) if source.name else ()
        return Printer(ProfileModel(source.device, source), name="ICC profile", profile=source, sources=sources)
    if not hasattr(source, "printer"):
        raise InputError(
            f"{reprlib.repr(source)} is not a printer.", "Give a saved model, a profile, or a fit's result."
        )
    # A profile that was built from the printer lends it its ink settings.
    return replace(source.printer, profile=getattr(source, "icc", source.printer.profile))


def holds_printer(path: StrPath) -> bool:
    """Whether a file is a saved model or an ICC profile, where measurements might have been given instead."""
    return model_file.is_saved_model(path) or is_profile_file(path)


def _load_saved(path: StrPath) -> Printer:
    stored = model_file.read_tree(path)
    try:
        with np.errstate(over="raise", invalid="raise"):
            content = from_tree(up_to_date(*stored))
            printer = Printer(**{name: content[name] for name in SAVED if name in content}, sources=(str(path),))
            faithful = _predicts_as_saved(printer, content["probes"])
    except UnknownKindError as error:
        problem = f"This saved model has a part that this Inkcast does not know: {error}."
        raise InputError(problem, "Upgrade Inkcast, or fit the model again.", file=path) from error
    except Exception as error:  # the parts are the file's, and can fail to fit together in any way
        raise InputError("This saved model is damaged.", model_file.REFIT, file=path) from error
    if not faithful:
        raise InputError("This model no longer predicts what it did when it was saved.", model_file.REFIT, file=path)
    return printer


def _predicts_as_saved(printer: Printer, saved: dict[str, Array] | None) -> bool:
    repr(printer)  # which needs a true device and true misreads
    now = probe(printer.model, printer.inverse, saved["values"] if saved else None)
    numbers = [*now.values(), printer.errors, printer.ink_limit]
    if not all(np.isfinite(answer).all() for answer in numbers if answer is not None):
        raise ValueError("It predicts no colour.")
    return saved is None or agree(saved, now)  # version 1 kept no probes
