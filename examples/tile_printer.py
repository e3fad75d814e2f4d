"""A simulated six-ink ceramic printer, with its kiln and a spectrophotometer.

    python examples/tile_printer.py chart/chart.txt measured.txt [--kiln DEGREES]

It "prints, fires and measures" the patches of a chart file. The pigments are invented, not measured.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats.output import write_file
from inkcast.formats.reading import read_patches
from inkcast.formats.writing import measurements_text
from inkcast.measurements import Measurements
from inkcast.models.neugebauer import Neugebauer, primary_inks

INKS = Device(("Blue", "Brown", "Pink", "Yellow", "Beige", "Black"))
NM = np.arange(400.0, 701, 10)
GAIN = np.array([0.16, 0.14, 0.10, 0.12, 0.11, 0.18])  # each ink's dot gain at half tone
HEAT_LOSS = np.array([0.000, 0.004, 0.016, 0.009, 0.003, 0.001])  # of each pigment's strength, for each degree
SURFACE = 0.025  # the light that the glaze reflects before any pigment takes its share


def band(centre, width):
    return np.exp(-(((NM - centre) / width) ** 2))


def below(edge, width):
    return 1 / (1 + np.exp((NM - edge) / width))


DENSITIES = np.array(
    [
        0.08 + 1.05 * band(595, 75),
        0.30 + 0.85 * below(590, 35),
        0.04 + 0.55 * band(525, 55) + 0.15 * below(450, 30),
        0.02 + 0.95 * below(495, 16),
        0.06 + 0.42 * below(555, 40),
        1.35 - 0.10 * below(520, 60),
    ]
)


def fired(kiln=0.0):
    """The printer with its kiln so many degrees hotter than usual: pink and yellow fade, and the glaze yellows."""
    glaze = 0.78 - (0.13 + 0.002 * kiln) * below(480, 35)
    density = primary_inks(len(INKS)) @ (DENSITIES * np.exp(-HEAT_LOSS * kiln)[:, None])
    tints = np.linspace(0, 1, 33)
    curves = tints + (GAIN[:, None] + 0.0005 * kiln) * 4 * tints * (1 - tints)
    return Neugebauer(INKS, SURFACE + glaze * 10 ** -(density / (1 + 0.12 * density)), NM, n=2.2, curves=curves)


def print_and_measure(values, kiln=0.0, seed=0):
    random = np.random.default_rng(seed)
    # Dots spread further on glaze that other inks have wetted, which no plain Neugebauer model knows.
    wet = values.sum(axis=1, keepdims=True) - values
    laid = values + values * (1 - values) * (0.12 * np.tanh(wet) + random.normal(0, 0.008, values.shape))
    spectra = fired(kiln).spectra(laid) * random.normal(1, 0.002, (len(values), 1))
    return Measurements.of(INKS, values, spectra=spectra, wavelengths=NM)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chart", type=Path, help="chart.txt, or any file of device values")
    parser.add_argument("output", type=Path, help="the measurements to write: .txt, .csv or .ti3")
    parser.add_argument("--kiln", type=float, default=0, help="degrees hotter than usual, from -40 to 40")
    parser.add_argument("--seed", type=int, default=0, help="for the noise of printing and measuring")
    arguments = parser.parse_args()
    if not abs(arguments.kiln) <= 40:
        parser.error("--kiln runs from -40 to 40")
    try:
        chart = read_patches(arguments.chart, need="values", device=INKS)
        readings = print_and_measure(chart.values, arguments.kiln, arguments.seed)
        readings = replace(readings, ids=chart.ids, locations=chart.locations, ink_limit=chart.ink_limit)
        write_file(arguments.output, measurements_text(readings, arguments.output.suffix), chart.sources)
    except (InputError, OSError) as error:
        parser.error(str(error))
    print(f"Wrote {arguments.output}: {len(readings)} simulated readings.")


if __name__ == "__main__":
    main()
