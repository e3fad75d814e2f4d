"""From a measured chart or a saved model to an ICC output profile."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from inkcast import profiling
from inkcast.arrays import Array, one_blas_thread
from inkcast.errors import InputError
from inkcast.formats import StrPath, cal_text, is_saved_model, write_file
from inkcast.formats.icc import IccProfile, read_profile, write_profile
from inkcast.formats.measurements import DEFAULTS, Readable, ReadOptions, measurements_text, read_measurements
from inkcast.formats.measurements.tables import embeds_readings
from inkcast.measurements import Measurements
from inkcast.models.gaussian_process import Conditioned, gain_from
from inkcast.models.relatives import RelatedModel
from inkcast.printer import Like, Printer, inking_for, load, readings_settings
from inkcast.profiling import NATURAL, PLAIN, IccOptions, Look, MappingSettings, Rendering
from inkcast.results import Facts, plain
from inkcast.separation import AUTOMATIC, Inking, InkOptions, NumericalInverse
from inkcast.workflows.fit import fit, in_light_of, own_profile

_NEARLY_AS_GOOD = 1.05  # the stated error of a chart alone, over that with relatives; the true ratio is often higher
_SMALL_CHART, _WORTH_PRINTING = 60, 0.03  # patches, and the share of the error that they must remove


@dataclass(frozen=True)
class SecondChart:
    patches: int
    gain: float  # the share of the mean error that they should remove
    mean: float  # the ΔE00 to expect then

    def __str__(self) -> str:
        chart = f"A second chart of {self.patches} patches"
        if self.gain < _WORTH_PRINTING:
            return f"{chart} would gain less than {_WORTH_PRINTING:.0%}."
        return f"{chart} should lower the mean by about {self.gain:.0%}, to {self.mean:.2f}."


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    printer: Printer
    icc: IccProfile
    inking: Inking
    notices: tuple[str, ...]  # what was assumed or capped

    @cached_property
    def diagnostics(self) -> "profiling.Diagnostics":
        """What its tables do: gamut, tones, greys and separations."""
        return profiling.diagnose(profiling.Survey(self.icc, self.inking), self.printer.model)

    @cached_property
    def second_chart(self) -> SecondChart | None:
        """What one more small chart would gain, if the model can tell."""
        model, accuracy, chart = self.printer.model, self.printer.accuracy, self.printer.measurements
        if not (isinstance(model, Conditioned) and accuracy and chart):
            return None
        gain = gain_from(model, chart.recipes().max() + 1, _SMALL_CHART)
        return SecondChart(_SMALL_CHART, gain, accuracy.mean * (1 - gain))

    def save(self, path: StrPath) -> None:
        write_file(path, self.icc.data)

    def to_dict(self) -> Facts:
        printer, black = self.printer, self.inking.roles.black
        return plain(
            icc_version=self.icc.version,
            inks=printer.device.channels,
            patches=len(printer.measurements or ()) + len(printer.misread_ids),
            cross_validated=printer.accuracy,
            misread=printer.misread_ids,
            misread_files=printer.misreads.files if printer.misreads else (),
            verdict=printer.verdict,
            ink_limit=self.inking.total and round(100 * self.inking.total, 2),
            black=None if black is None else printer.device.channels[black],
            relatives=printer.model.parameters().get("relatives", []),
            second_chart=self.second_chart,
            notes=self.notices,
        )

    def __repr__(self) -> str:
        return f"<Profile: {self.icc.description}; version {self.icc.version}; {self.printer!r}>"


@one_blas_thread()
def profile(
    source: Readable | Printer,
    *,
    model: str = "default",
    like: Like = (),
    ink: InkOptions = AUTOMATIC,
    icc: IccOptions = PLAIN,
    look: Look = NATURAL,
    find_misreads: bool = True,
    accept_unsound: bool = False,
    options: ReadOptions = DEFAULTS,
    progress: Callable[[str], None] = lambda step: None,
) -> Profile:
    """`source` is a measured chart, in one file or several, a profile that embeds one, or a fitted or saved model.

    A profile of our own that embeds none is rebuilt from its table of colours.
    """
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    # One of our own profiles is rebuilt with the inking, look and version that it had, unless others are asked for.
    own = None if isinstance(source, Printer) else own_profile(source)
    if own and not embeds_readings(own.tags):
        source = load(own)
    if isinstance(source, Printer) or (isinstance(source, str | os.PathLike) and is_saved_model(source)):
        printer = load(source)
        printer.require_as_fitted(options)
        if model not in ("default", printer.name):
            raise InputError(f"The source is already a {printer.name} model.", f"Give measurements to fit {model}.")
        if like:
            raise InputError("The source is already a model.", "Give measurements with `like`.")
        mapping = MappingSettings.chosen(look, icc.source_gamut, printer.profile)
        return build_profile(printer, inking_for(printer, ink), in_version_of(printer.profile, icc), mapping, progress)

    mapping = MappingSettings.chosen(look, icc.source_gamut, own)
    chart = read_measurements(source, in_light_of(own, options))
    printer = fit(
        chart, model, like=like, find_misreads=find_misreads, accept_unsound=accept_unsound, progress=progress
    )
    inking = inking_for(replace(printer, profile=own), ink)
    return build_profile(printer, inking, in_version_of(own, icc), mapping, progress)


def in_version_of(earlier: IccProfile | None, icc: IccOptions) -> IccOptions:
    """With the version of the profile that is being replaced, unless another is asked for."""
    return replace(icc, icc_version=4) if earlier and earlier.version >= 4 and not icc.icc_version else icc


def build_profile(
    printer: Printer,
    inking: Inking,
    icc: IccOptions,
    mapping: MappingSettings,
    progress: Callable[[str], None],
    *,
    earlier: Callable[[Array], Array] | None = None,
) -> Profile:
    """`earlier` gives another profile's amounts of ink for relative Lab, to be followed where there is choice."""
    version = icc.icc_version or 2
    progress("Separating colours into inks")
    per_axis = version == 4 and len(printer.device) > 4
    inverse = NumericalInverse.of(printer.model, inking, per_axis=per_axis, earlier=earlier)
    progress("Fitting the profile's tables")
    tables = Rendering.of(inverse, printer.inverse).tables(version, mapping)
    if readings := readings_settings(printer):
        tables = replace(tables, settings={**tables.settings, "readings": readings})
    name = icc.description or next((Path(source).stem for source in printer.sources), "Inkcast profile")
    # A few patches would rebuild a worse profile without their relatives, so they are not embedded as if they could.
    embed = not isinstance(printer.model, RelatedModel) or _would_do_alone(printer, printer.model)
    chart = printer.measurements if embed else None
    charts = _chart_texts(printer, chart)
    data = write_profile(
        tables, version=version, description=name, copyright=icc.copyright, viewing=printer.viewing, charts=charts
    )
    written = read_profile(data)
    notices = inking.notices + mapping.notices + printer.notes
    if not inverse.paper_is_white:
        notices += ("The inks lighten this substrate, so white is their lightest colour, and is printed with ink.",)
    if chart and not embeds_readings(written.tags):
        notices += ("The measurements are too many to embed in the profile.",)
    elif chart and chart.wavelengths.size and b"SPEC" not in written.tags["targ"]:
        notices += ("The spectra are too many to embed in the profile, so it holds the measurements as Lab.",)
    return Profile(printer, written, inking, notices)


def _would_do_alone(printer: Printer, model: RelatedModel) -> bool:
    return bool(model.error_alone and printer.accuracy and model.error_alone < _NEARLY_AS_GOOD * printer.accuracy.mean)


def _chart_texts(printer: Printer, chart: Measurements | None) -> Iterator[str]:
    """What to embed, should those before not fit: all the readings, then without spectra, then only their curves."""
    if chart:
        chart = chart.followed_by(printer.misreads) if printer.misreads else chart
        yield measurements_text(chart, ".ti3")
        yield measurements_text(replace(chart, spectra=np.empty((len(chart), 0)), wavelengths=np.empty(0)), ".ti3")
    if printer.curves:
        yield "\n" + cal_text(printer.curves, printer.device)  # on a line of its own, as it is after readings
