"""A chart to print and measure."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from inkcast import charts
from inkcast.arrays import Array, one_blas_thread
from inkcast.calibration import Ramp, process_inks
from inkcast.charts import Chart, Instrument, PageLayout, argyll, design, presets
from inkcast.curves import Curves
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats import StrPath, read_curves
from inkcast.formats.measurements import DEFAULTS, Readable, ReadOptions, channel_order, read_measurements, read_patches
from inkcast.measurements import Patches
from inkcast.models import PrinterModel, fit_default
from inkcast.models.relatives import covariance_given
from inkcast.printer import Like, Loadable, Printer, Relatives, inking_for, load, load_relatives
from inkcast.separation import AUTOMATIC, Inking, InkOptions, InkRoles, choose_inking

PRESETS = ("ramps", "grey", "verify", "strip", "grid", "wedges")
_ROUNDING = 0.01  # of total ink, in a file of 8-bit values
_WEDGE_SIDE = 30.0  # mm, as in Latorre et al.
_PATCH_SIZES = (3, 100)  # mm


@one_blas_thread()
def chart(
    inks: str | Device | None = None,
    patches: int | None = None,
    *,
    accuracy: float | None = None,
    values: Readable | None = None,
    preset: str | None = None,
    model: "Loadable | None" = None,
    like: "Like | None" = None,
    ink_limit: float | None = None,
    limits: Mapping[str, float] | None = None,
    curves: Curves | StrPath | None = None,
    instrument: str = "i1pro",
    page: str = "A4",
    patch_size: float | None = None,
    shuffle: bool = True,
    options: ReadOptions = DEFAULTS,
) -> Chart:
    """Choose so many `patches`, or enough for an `accuracy` in mean ΔE00; or take a `preset` or given `values`.

    With an earlier `model` or profile, patches go where it is least sure; `like` other printers or papers, where
    those leave most open. `ink_limit`, for all inks together, and `limits`, by ink, are in percent.
    The pages are laid out for the `instrument`, and printed through `curves`.

    >>> chart("CMYK", 200, instrument="colormunki")
    <Chart: 200 patches of C, M, Y, K; pages: 3>
    """
    if sum(way is not None for way in (patches, accuracy, values, preset)) != 1:
        cure = "Give one of `patches`, `accuracy`, `values` and `preset`."
        raise InputError("A chart is made in one of four ways.", cure)
    if (preset := {"gray": "grey"}.get(preset or "", preset)) not in (None, *PRESETS):
        raise InputError(f"The preset {preset} is unknown.", f"Use one of {', '.join(PRESETS)}.")
    if like and model is not None:
        raise InputError("A chart rests on this printer's model or on its relatives.", "Leave out `model` or `like`.")
    size, earlier = charts.page_size(page), None if model is None else load(model)
    reader, notes = _instrument(instrument, _WEDGE_SIDE if preset == "wedges" and patch_size is None else patch_size)
    device = _device(inks, earlier)
    given = None if values is None else read_patches(values, options, need="values", device=device)
    device = device or (given.device if given is not None else None)
    relatives = load_relatives(like, device) if like else None
    device = relatives.models[0].device if relatives else device
    if device is None:
        raise InputError("The printer's inks are not named.", "Give `inks` (RGB, CMYK or NAME,NAME,…), or a `model`.")
    if curves is not None and not isinstance(curves, Curves):
        curves = read_curves(curves, device)

    chooses = given is None and preset is None
    known = None if earlier is None else _with_its_variance(earlier) if chooses else earlier.model
    if relatives:
        known, notes = relatives.models[0], [*notes, *relatives.notes]
    appearance, expected = known or charts.guess_printer(device), None
    allowed = _limits(appearance, earlier or relatives, InkOptions(ink_limit=ink_limit, limits=limits), preset)
    asked = None if ink_limit is None else ink_limit / 100
    if given is not None or preset in ("grid", "wedges"):
        listed = _as_given(_from_a_paper(device, preset) if given is None else given, asked, allowed.limits)
    else:
        related = partial(covariance_given, relatives.models) if relatives else None
        if accuracy is not None:
            patches, expected = charts.patches_for(accuracy, device, allowed, related or charts.prior_of(appearance))
        if patches is None:
            chosen = _within_limits(preset, appearance, allowed, known)
        else:
            chosen = design.profiling_patches(device, patches, allowed, known, related)
        stated = allowed.total if asked or (allowed.total or np.inf) < len(device) else None
        listed = replace(Patches.numbered(device=device, values=chosen), ink_limit=stated)

    if curves is None and (listed.curves or (earlier and earlier.curves)):
        notes.append(
            "The earlier chart was printed through curves. Unless your RIP applies them, give them as `curves`."
        )
    listed = replace(listed, curves=curves)
    layout = PageLayout.of(len(listed), size, reader, as_band=preset == "strip")
    # A spot reader's readings carry no ids, so the files must list the patches in the order that they lie in.
    shuffle &= preset != "wedges" and (reader.scans or given is None)
    listed, slots = _placed(listed, layout, appearance, shuffle)
    if letters := argyll.stand_ins(device):
        notes.append(f"ArgyllCMS will call these inks {', '.join(letters)}; give Inkcast chart.ti2 with its .ti3.")
    recognisable = shuffle and reader.scans and (known is not None or charts.names_tell_colours(device))
    return Chart(listed.noting(*notes), layout, slots, appearance, design.solids(allowed), recognisable, expected)


def _instrument(name: str, patch_size: float | None) -> tuple[Instrument, list[str]]:
    instrument, (least, most) = charts.instrument_named(name), _PATCH_SIZES
    if patch_size is None:
        return instrument, []
    if not least <= patch_size <= most:
        raise InputError(f"Patches of {patch_size:g} mm cannot be used.", f"Give a size from {least} to {most}.")
    small = instrument.scans and patch_size < instrument.patch[1]
    notes = [f"Patches under {instrument.patch[1]:g} mm are too short for {instrument.title} to scan."] * small
    return replace(instrument, patch=(round(patch_size, 1),) * 2), notes


def _limits(
    appearance: PrinterModel, earlier: Printer | Relatives | None, asked: InkOptions, preset: str | None
) -> Inking:
    device = appearance.device
    if device.additive and (asked.ink_limit is not None or asked.limits):
        raise InputError("An ink limit cannot be used here.", "Leave it out: an RGB driver limits its own ink.")
    if not isinstance(earlier, Printer):
        total = earlier.ink_limit if earlier else None
        return choose_inking(device, InkRoles.of(appearance), asked, {"total": total})
    inherited = inking_for(earlier, AUTOMATIC)
    # A strip tests only what the profile may print. In another maker's, a limit on black is a choice of separation.
    binding = preset in ("verify", "strip") and (earlier.profile is None or len(earlier.profile.settings))
    each = inherited.limits.tolist() if binding else [1.0] * len(device)
    return choose_inking(device, InkRoles.of(appearance), asked, {"total": inherited.total, "limits": each})


def _from_a_paper(device: Device, preset: str | None) -> Patches:
    if preset == "grid":
        return Patches.numbered(device=device, values=presets.grid_patches(device))
    wedges, names = presets.wedge_patches(device)
    return replace(Patches.numbered(device=device, values=wedges), names=np.array(names))


def _within_limits(preset: str | None, appearance: PrinterModel, limits: Inking, known: PrinterModel | None) -> Array:
    """The device values of the presets that bend to the ink limits."""
    device = appearance.device
    if preset in ("verify", "strip"):
        return design.verification_patches(device, limits, known)
    if preset == "ramps":
        values = presets.ramp_patches(device)
    else:
        process = process_inks([Ramp(appearance, channel) for channel in range(len(device))])
        if not set("CMY") <= set(process):
            cure = "Name them so in `inks`, or give a `model` that tells their colours; or use `preset=ramps`."
            raise InputError("The grey preset needs cyan, magenta and yellow.", cure)
        values = presets.grey_patches(device, tuple(process[ink] for ink in "CMY"))
    return device.ink(design.printable(device.ink(values) * design.solids(limits).diagonal(), limits))


def _placed(listed: Patches, layout: PageLayout, appearance: PrinterModel, shuffle: bool) -> tuple[Patches, Array]:
    """The patches with their places, and the slots of those and of the bare ones that fill the strips."""
    slots = np.arange(layout.strips * layout.steps)
    if shuffle and layout.instrument.scans:
        padding = np.tile(appearance.device.paper, (len(slots) - len(listed), 1))
        slots = np.argsort(charts.shuffled(appearance.lab(np.concatenate([listed.values, padding])), layout.steps))
    elif shuffle:
        listed = replace(listed[np.random.default_rng(0).permutation(len(listed))], ids=listed.ids)
    locations = np.array([layout.location(slot) for slot in slots[: len(listed)].tolist()])
    return replace(listed, locations=locations), slots


def _device(inks: str | Device | None, earlier: Printer | None) -> Device | None:
    device = Device.named(inks) if isinstance(inks, str) else inks
    if earlier is None:
        return device
    if device and channel_order(device, earlier.device) is None:
        problem = f"The model is for {', '.join(earlier.device.channels)}, not {', '.join(device.channels)}."
        raise InputError(problem, "Leave out `inks`, or give this printer's model.", file=", ".join(earlier.sources))
    return earlier.device


def _with_its_variance(earlier: Printer) -> PrinterModel:
    """A profile's tables do not say where they are unsure, but the chart that it was built from does, if embedded."""
    with suppress(InputError):
        if earlier.profile is not None and earlier.profile.name:
            return fit_default(read_measurements(earlier.profile.name, device=earlier.device))
    return earlier.model


def _as_given(given: Patches, limit: float | None, each: Array) -> Patches:
    """Given values are printed as they are or not at all."""
    if len(given) > design.MAX_PATCHES:
        cure = f"A chart holds up to {design.MAX_PATCHES:,}; split the file."
        raise InputError(f"There are {len(given):,} patches.", cure, file=given.name)
    total = given.values.sum(axis=1)
    if limit and total.max() > limit + _ROUNDING:
        problem = f"Patch {given.ids[total.argmax()]} has {total.max():.0%} ink, over the limit of {limit:.0%}."
        raise InputError(problem, "Raise `ink_limit` or leave it out.", file=given.name)
    excess = (given.values - each).max(axis=1)
    if excess.max() > _ROUNDING:
        problem = f"Patch {given.ids[excess.argmax()]} has more of one ink than its limit."
        raise InputError(problem, "Raise `limits` or leave it out.", file=given.name)
    declared = given.ink_limit if total.max() <= (given.ink_limit or 0) + _ROUNDING else None
    given, ids = replace(given, ink_limit=limit or declared), given.ids.tolist()
    # To `chartread`, an id is one plain word, and 0 marks padding.
    if len(set(ids)) < len(ids) or not all(re.fullmatch(r"(?!0$)[A-Za-z0-9]+", one) for one in ids):
        given = replace(given, ids=np.arange(1, len(ids) + 1).astype(str), names=given.ids)
        return given.noting("Reading software cannot take these ids: they are kept as names, and patches count from 1.")
    return given
