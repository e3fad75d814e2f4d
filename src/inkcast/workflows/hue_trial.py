"""Hue networks judged as the paper does, on their own training colours, and on colours that they never saw.

The paper reprints and measures. Here a forward model stands in for the printer, so the figures are not like for like.
"""

from dataclasses import dataclass

import numpy as np

from inkcast.arrays import Array
from inkcast.colorimetry import delta_e76
from inkcast.measurements import Measurements
from inkcast.models.protocol import PrinterModel
from inkcast.separation.hue_networks import HueNetworks

PAPER_COLOURS = 81


@dataclass(frozen=True, eq=False)
class HueTrial:
    """Errors are ΔE76 between the colour asked for and the colour that the networks' answer prints."""

    networks: HueNetworks
    seen_lab: Array  # 81 of the training colours
    seen: Array  # their errors: the paper's Figure 3
    unseen: Array


def try_hue_networks(
    networks: HueNetworks, judge: PrinterModel, training: Measurements, unseen_lab: Array | None = None
) -> HueTrial:
    """Without `unseen_lab`, the unseen colours are those that `judge` gives for random device values."""
    rng = np.random.default_rng(0)
    seen_lab = rng.permutation(training.averaged()[0].lab)[:PAPER_COLOURS]
    if unseen_lab is None:
        unseen_lab = judge.lab(rng.random((500, 3)))
    seen, unseen = (delta_e76(judge.lab(networks.device_values(lab)), lab) for lab in (seen_lab, unseen_lab))
    return HueTrial(networks, seen_lab, seen, unseen)
