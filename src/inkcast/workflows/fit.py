"""From a measured chart to a printer model."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from inkcast.arrays import one_blas_thread
from inkcast.errors import InputError
from inkcast.formats.icc import IccProfile, is_profile_file, read_profile
from inkcast.formats.measurements import DEFAULTS, Readable, ReadOptions, read_measurements
from inkcast.models import HUE_NETWORKS, PrinterModel, check_name, cross_validate, fitter
from inkcast.models.screening import screen
from inkcast.printer import Like, Printer, fit_like
from inkcast.separation.hue_networks import HueDesign, HueNetworks, check_chart


@one_blas_thread()
def fit(
    measurements: Readable,
    model: str = "default",
    *,
    like: Like = (),
    find_misreads: bool = True,
    accept_unsound: bool = False,
    hue_design: HueDesign | None = None,
    options: ReadOptions = DEFAULTS,
    progress: Callable[[str], None] = lambda step: None,
) -> Printer:
    """Fit the named model, without the readings that belong to other patches, and cross-validate it.

    A chart that screening finds unsound is refused, unless `accept_unsound`. With charts, models or profiles of
    related printers and papers as `like`, a few dozen patches will do. One of our own profiles keeps its light.
    """
    check_name(model)
    if hue_design not in (None, HueDesign()) and model != HUE_NETWORKS:
        raise InputError("The networks' options need hue networks.", f"Add `model={HUE_NETWORKS}`.")
    chart = read_measurements(measurements, in_light_of(own_profile(measurements), options))
    if like:
        if model != "default":
            raise InputError("Relatives help only the default model.", "Leave out `model` or `like`.")
        progress("Fitting the model with its relatives")
        return fit_like(chart, like, keep_misreads=not find_misreads, accept_unsound=accept_unsound)
    if model == HUE_NETWORKS:
        check_chart(chart)

    # Only the default model is accurate enough to tell a misread from its own error, so it is always fitted.
    progress("Fitting the model")
    screening = screen(chart, keep_misreads=not find_misreads)
    if not accept_unsound:
        screening.verdict.require_sound(chart.name)
    default, sound = screening.model, screening.sound
    forward: PrinterModel = default
    left_out, inverse = default.left_out, None
    if model == HUE_NETWORKS:
        progress("Training the hue networks")
        inverse = HueNetworks.fit(sound, hue_design or HueDesign(), default)
    elif model != "default":
        progress(f"Cross-validating the {model} model")
        forward, (left_out, _) = fitter(model)(sound), cross_validate(fitter(model), sound)
    return Printer(
        forward,
        sound,
        chart.ink_limit,
        inverse,
        screening.misreads,
        left_out,
        model,
        sources=chart.sources,
        verdict=screening.verdict,
    )


def own_profile(source: Readable) -> IccProfile | None:
    """The profile, if the measurements are those inside one that Inkcast built."""
    path = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if not (isinstance(path, str | PathLike) and Path(path).is_file() and is_profile_file(path)):
        return None
    found = read_profile(path)
    return found if len(found.settings) else None


def in_light_of(own: IccProfile | None, options: ReadOptions) -> ReadOptions:
    if own is None:
        return options
    illuminant, observer = options.light(own.viewing.illuminant, own.viewing.observer)
    return replace(options, illuminant=illuminant, observer=observer)
