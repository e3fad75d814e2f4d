"""The parts of a report that show what a profile does."""

from typing import Literal

import numpy as np
from markupsafe import Markup

from inkcast.arrays import Array
from inkcast.device import Device
from inkcast.profiling import INK_IN_USE, SHADOW_STEPS, Diagnostics, Gradient
from inkcast.report.frame import card, gallery, picture, section, strip, table
from inkcast.report.plots import GUIDE, Series, plot

_SLICE_COLOURS = ("#d9730d", "#2f8f5b", "#2467a8")


def gamut_card(diagnostics: Diagnostics) -> Markup:
    survey, series = diagnostics.survey, []
    for lightness, colour in zip(diagnostics.slices if survey.hull else [50], _SLICE_COLOURS, strict=False):
        if survey.hull:
            series.append(_on_ab(survey.outline(lightness), f"L* {lightness:.0f}", "outline", colour))
        srgb = survey.srgb_outline(lightness)
        series.append(_on_ab(np.vstack([srgb, srgb[:1]]), "", "dashed", colour))
    note = "Solid: what the profile can print. Dashed: sRGB."
    if not survey.hull:
        series.append(_on_ab(survey.colours[:200], "", "dots", survey.colours[:200]))
        note = "Dots: the colours that these inks print. Dashed: sRGB at L* 50."
    reach = max(np.abs(np.array([one.x, one.y])).max(initial=0) for one in series) + 4
    figure = plot(*series, x="a*", y="b*", x_range=(-reach, reach), y_range=(-reach, reach), equal=True)
    return card("Gamut against sRGB", figure, note=note)


def _on_ab(lab: Array, name: str, kind: Literal["outline", "dashed", "dots"], colour: str | Array) -> Series:
    return Series(lab[:, 1], lab[:, 2], name, kind, colour)


def proof_section(diagnostics: Diagnostics) -> Markup:
    proofs = [
        card(f"{intent.capitalize()} intent", picture(pixels)) for intent, pixels in diagnostics.survey.pictures.items()
    ]
    note = "A synthetic image as the profile prints it, with the colour of the paper and the depth of its black."
    rainbows = [
        card(f"{intent.capitalize()} intent", picture(one)) for intent, one in diagnostics.survey.rainbows.items()
    ]
    shadows = diagnostics.shadows.printed
    steps = table(["sRGB", *map(str, SHADOW_STEPS)], [["L*", *shadows[:, 0]]], decimals=1)
    return section("Soft proof", card("sRGB original", picture(diagnostics.image)), *proofs, note=note) + section(
        "Wide colours and deep shadows",
        *rainbows,
        card(
            "Shadow steps",
            strip(shadows),
            steps,
            note="The darkest greys by the perceptual intent: each should differ.",
        ),
        note="ProPhoto's hues from white to black. Look for bands, and for colours that turn lighter on the way down.",
    )


def tone_section(diagnostics: Diagnostics, device: Device) -> Markup:
    greys, perceptual = diagnostics.greys, diagnostics.greys["perceptual"]
    asked, lightness = perceptual.asked[:, 0], np.linspace(0, 100, 2)
    tones = [Series(asked, ramp.printed_relative[:, 0], intent) for intent, ramp in greys.items()]
    cast = perceptual.printed_relative[:, 1:]
    reach = max(2.0, float(np.ceil(np.abs(cast).max())))
    balance = Series(asked, cast[:, 0], "a*", colour="#b8336a"), Series(asked, cast[:, 1], "b*", colour="#2467a8")
    amounts = np.linspace(0, 100, diagnostics.ink_ramps.shape[1])
    ramps = [
        Series(amounts, ramp[:, 0], name, colour=ramp[-1])
        for name, ramp in zip(device.channels, diagnostics.ink_ramps, strict=True)
    ]
    across = "Grey asked for, L*"
    return section(
        "Tones and greys",
        card(
            "Tone curves",
            plot(Series(lightness, lightness, kind="dashed", colour=GUIDE), *tones, x=across, y="Printed L*"),
            note="Relative to the paper. The relative intent clips at black; the perceptual one keeps the shadows.",
        ),
        card(
            "Grey balance",
            plot(*balance, x=across, y="Cast", y_range=(-reach, reach)),
            strip(perceptual.printed[::5]),
            note="The perceptual greys as predicted, relative to the paper. Zero is neutral. "
            "A print may have more cast, above all if the chart had few greys.",
        ),
        *[card("Each ink alone", plot(*ramps, x="Ink, %", y="L*", y_range=(0, 100)), note="From paper to solid.")]
        * (not device.additive),
    )


def ink_section(diagnostics: Diagnostics, device: Device) -> Markup:
    names, used = device.channels, diagnostics.gamut_ink
    rows = [
        [name, strip(ramp), *ramp[-1], 100 * np.mean(amounts > INK_IN_USE), 100 * np.mean(amounts)]
        for name, ramp, amounts in zip(names, diagnostics.ink_ramps, used.T, strict=True)
    ]
    header = ["Ink", "Paper to solid", "L*", "a*", "b*", "Share of gamut, %", "Mean amount, %"]
    note = f"An ink's share is the part of the gamut that is printed with more than {INK_IN_USE:.0%} of it."

    def separation(title: str, ramp: Gradient, x: str, end: float) -> Markup:
        along = np.linspace(0, end, len(ramp.ink))
        curves = (
            Series(along, 100 * amounts, name, colour=solid)
            for name, amounts, solid in zip(names, ramp.ink.T, diagnostics.ink_ramps[:, -1], strict=True)
        )
        figure = plot(*curves, x=x, y="Ink, %", x_range=(0, end), y_range=(0, 100))
        total = f" The most ink in all is {ramp.ink.sum(axis=1).max():.0%}."
        return card(title, figure, note=f"Perceptual intent.{total}")

    plates = (picture(1 - plate, name) for name, plate in zip(names, diagnostics.plates, strict=True))
    return section("Inks", card("", table(header, rows, decimals=0), note=note)) + section(
        "Separations",
        separation("Greys", diagnostics.greys["perceptual"], "Grey asked for, L*", 100),
        separation("Vivid colours", diagnostics.hues, "sRGB hue, degrees from red", 360),
        card("Plates of the test image", gallery(*plates), wide=len(device) > 4),
    )
