"""`chart --like` against evenly spread patches, on simulated printers.

python benchmarks/charts.py

The default model of each chart in a family simulates a printer in turn; the family's other charts are its relatives.
Every set of 60 patches is fitted with those relatives.
"""

import numpy as np
from harness import SHARED, table

from inkcast.colorimetry import delta_e
from inkcast.formats.measurements import read_measurements
from inkcast.lookup import cube_corners, evenly_spread
from inkcast.measurements import Measurements
from inkcast.models import fit_default
from inkcast.models.gaussian_process import pools
from inkcast.models.relatives import Relative, fit_with_relatives
from inkcast.printer import Printer
from inkcast.workflows.chart import chart

FAMILIES = ("cmyk-laminated", "cmyk-later", "dyesub-mode", "dyesub-model", "laser-model")
DESIGNS = ("Even sequence", "Farthest points", "chart", "chart --like")
PATCHES, NOISE, REPEATS = 60, 0.2, 2


def within(device, ink):
    return device.ink(ink[ink.sum(axis=1) <= 3])


def designs(device, relatives):
    sequence = within(device, evenly_spread(4000, np.full(len(device), 0.5)))
    pool = np.vstack([within(device, cube_corners(len(device))), sequence])
    return [
        np.vstack([device.paper, sequence[: PATCHES - 1]]),
        pool[pools(pool, PATCHES, first=0)[0]],
        chart(device, PATCHES).patches.values,
        chart(device, PATCHES, like=[Printer(one.model) for one in relatives]).patches.values,
    ]


def errors(truth, relatives, values, tests):
    """Mean ΔE00 on each set of recipes."""
    random, found = np.random.default_rng(0), []
    for _ in range(REPEATS):
        readings = Measurements.of(truth.device, values, lab=truth.lab(values) + random.normal(0, NOISE, (PATCHES, 3)))
        model = fit_with_relatives(readings, relatives, fit_default(readings))
        found.append([delta_e(model.lab(test), truth.lab(test)).mean() for test in tests])
    return np.mean(found, axis=0)


def simulated(own, relatives):
    """(designs, sets of recipes)"""
    device, truth = own.device, fit_default(own)
    tests = [
        within(device, np.random.default_rng(1).random((2000, len(device)))),
        within(device, device.ink(own.values)),
    ]
    return [errors(truth, relatives, values, tests) for values in designs(device, relatives)]


if __name__ == "__main__":
    results = {}
    for family in FAMILIES:
        files = sorted((SHARED / "related" / family / "like").iterdir())
        charts = {file.stem: read_measurements(file) for file in files}
        for name, own in charts.items():
            relatives = [Relative(other, fit_default(one)) for other, one in charts.items() if other != name]
            results[f"{family}: {name}"] = simulated(own, relatives)
    for title, figures in zip(
        ("random recipes", "a whole chart's recipes"), np.transpose([*results.values()], (2, 0, 1)), strict=True
    ):
        rows = [[name, *row] for name, row in zip(results, figures, strict=True)]
        rows.append(["Geometric mean", *np.exp(np.log(figures).mean(axis=0))])
        table(f"Mean ΔE00 from {PATCHES} patches and relatives, on {title}", ["Printer", *DESIGNS], rows)
