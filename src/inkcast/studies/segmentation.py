"""One micrograph, segmented: its areas, its dots and its pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkcast import microscopy
from inkcast.arrays import Array, in_parallel
from inkcast.errors import InputError
from inkcast.formats import StrPath, write_file
from inkcast.formats.images import png_bytes
from inkcast.formats.measurements import writing
from inkcast.microscopy import Circle, Dots, Inks, Micrograph, Scene, Screen, Segmenter, drawing
from inkcast.results import Facts, plain

_MICROMETRES_PER_INCH = 25_400
_POINT = "point at the inks with `points`"
_LARGE = 4e6  # pixels from which the inks' dots are measured one at a time, to spare memory


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """Areas are shares of the field of view, 0–1. Uncertainties are one standard deviation."""

    labels: Array  # (rows, columns), uint8: bit i is set where the i-th ink lies
    areas: Array  # (primaries,), indexed like the labels
    method: str
    micrograph: Micrograph
    scene: Scene  # the default method's; the others take only their uncertainty from it
    segmenter: Segmenter
    fault: InputError | None = None  # why the areas are guesses
    forced: bool = False  # they were asked for all the same
    pixel_size: float | None = None  # µm
    show_inks: str = _POINT  # the advice where an ink's colour is in doubt

    @property
    def inks(self) -> Inks:
        return self.scene.inks

    @property
    def coverage(self) -> dict[str, float]:
        """By primary: paper, C, M, C+M and so on."""
        return _keyed(self.inks.primaries, self.areas)

    @property
    def ink_coverage(self) -> dict[str, float]:
        """By ink, overlaps included."""
        return _keyed(self.inks.names, self.areas @ self.inks.bits)

    @property
    def uncertainty(self) -> dict[str, float]:
        return _keyed(self.inks.primaries, self._deviations[: len(self.areas)])

    @property
    def ink_uncertainty(self) -> dict[str, float]:
        return _keyed(self.inks.names, self._deviations[len(self.areas) :])

    @property
    def field(self) -> Circle | None:
        """The circle that was given or found, in the whole image's pixels."""
        circle, (left, top) = self.micrograph.field, self.micrograph.origin
        return circle and Circle(circle.x + left, circle.y + top, circle.radius)

    @cached_property
    def dots(self) -> dict[str, Dots]:
        each = in_parallel if self.labels.size < _LARGE else map
        found = each(lambda ink: microscopy.find_dots(*self._plane(ink)), range(len(self.inks)))
        return dict(zip(self.inks.names, found, strict=True))

    @cached_property
    def screens(self) -> dict[str, Screen | None]:
        """None for an ink whose dots lie on no regular grid."""
        return {name: microscopy.find_screen(*self._plane(ink)) for ink, name in enumerate(self.inks.names)}

    @property
    def look_alikes(self) -> list[list[str]]:
        """Groups of primaries that the image cannot tell apart."""
        return [[self.inks.primaries[primary] for primary in group] for group in self.scene.look_alikes]

    @property
    def notes(self) -> list[str]:
        notes = [f"These figures are guesses. {self.fault.problem}"] if self.fault else []
        notes += microscopy.cautions(self.scene, self.show_inks) if self.method == "default" else []
        notes += self.micrograph.notes
        if (unseen := 1 - self.micrograph.visible.mean()) >= 0.005:
            notes.append(f"{unseen:.0%} of the image lies outside the field of view, and is not counted.")
        return notes

    @property
    def colours(self) -> Array:
        """(primaries, 3), 8-bit sRGB: `colours[labels]` is a picture."""
        return drawing.primary_colours(self.segmenter.colours)

    def overlay(self) -> Array:
        """The photograph with each ink's outline drawn on it, as 8-bit sRGB."""
        width = max(1, round(self.micrograph.step / 2))
        return drawing.overlay(self.micrograph.pixels, self.micrograph.visible, self.labels, self.colours, width)

    def to_dict(self) -> Facts:
        keys = ("method", "coverage", "uncertainty", "ink_coverage", "ink_uncertainty", "look_alikes", "notes")
        return plain(
            **{key: getattr(self, key) for key in keys},
            dots={name: self._dot_facts(name) for name in self.inks.names},
            field=self.field and self.field._asdict(),
            pixel_size=self.pixel_size,
        )

    def save(self, path: StrPath) -> None:
        """The labels, as an 8-bit PNG with the primaries' colours for a palette."""
        palette = np.resize(self.colours, (256, 3))  # with a shorter one, Pillow packs several pixels in a byte
        write_file(path, png_bytes(self.labels, palette))

    def save_overlay(self, path: StrPath) -> None:
        write_file(path, png_bytes(self.overlay(), title="Overlay"))

    def save_dots(self, path: StrPath) -> None:
        """A CSV file with a row for each dot. Positions are in the whole image's pixels."""
        inks = [dots.each for dots in self.dots.values()]
        x, y, area, diameter, circularity, satellites, whole = (
            np.concatenate([getattr(each, name) for each in inks])
            for name in ("x", "y", "area", "diameter", "circularity", "satellites", "whole")
        )
        columns = {
            "SAMPLE_ID": np.arange(1, len(x) + 1).astype(str),
            "INK": np.repeat(self.inks.names, [len(each.x) for each in inks]),
            "METHOD": np.full(len(x), self.method),
            "X_PX": x + self.micrograph.origin[0],
            "Y_PX": y + self.micrograph.origin[1],
            "AREA_PX2": area,
            "DIAMETER_PX": diameter,
        }
        if self.pixel_size:
            columns |= {"AREA_UM2": area * self.pixel_size**2, "DIAMETER_UM": diameter * self.pixel_size}
        columns |= {"CIRCULARITY": circularity, "SATELLITES": satellites.astype(str)}
        write_file(path, writing.csv_text(columns | {"WHOLE": np.where(whole, "yes", "no")}))

    def __repr__(self) -> str:
        shares = ", ".join(f"{name} {share:.1%}" for name, share in self.coverage.items())
        return f"<Segmentation by the {self.method} method: {shares}>"

    def _plane(self, ink: int) -> tuple[Array, Array, float]:
        return self.labels & (1 << ink) > 0, self.micrograph.visible, self.micrograph.step * microscopy.WORKING_DOT

    def _dot_facts(self, name: str) -> Facts:
        dots, screen, size = self.dots[name], self.screens[name], self.pixel_size
        return {key: getattr(dots, key) for key in ("count", "diameter", "merged", "circularity", "satellites")} | {
            "diameter_um": size and dots.diameter and size * dots.diameter,
            "screen_pitch": screen and screen.pitch,
            "screen_angle": screen and screen.angle,
            "screen_ruling_lpi": size and screen and _MICROMETRES_PER_INCH / (size * screen.pitch),
        }

    @cached_property
    def _deviations(self) -> Array:
        count, sample = len(self.areas), self.scene.sample
        counts = microscopy.count_labels(self.labels, self.micrograph.visible, count)
        shares = self.scene.shares
        if self.method != "default":
            shares = sample.shares(microscopy.winners(self.segmenter.scores(sample)), count)
            shares += self.areas - counts.sum(axis=0) / counts.sum()  # a mixture's weights are not its labels' shares
        return microscopy.uncertainty(self.scene, counts, shares, np.column_stack([np.eye(count), self.inks.bits]))


class UnresolvedError(InputError):
    """An image whose coverages would be guesses. Its `segmentation` is there for the overlay's sake."""

    def __init__(self, segmentation: Segmentation, fault: InputError) -> None:
        super().__init__(fault.problem, f"{fault.cure} `force` gives figures all the same.", file=fault.file)
        self.segmentation = segmentation


def segment_by(
    methods: Sequence[str],
    micrograph: Micrograph,
    inks: Inks,
    space: str = "rgb",
    force: bool = False,
    show_inks: str = _POINT,
) -> list[Segmentation]:
    """One segmentation for each method, with the work that they share done once."""
    if len(inks) > 1 and not micrograph.sample.coloured:
        raise InputError("An image with no colour cannot tell inks apart.", "Give one ink.", file=micrograph.source)
    light = microscopy.Light.of(micrograph.sample)
    scene = microscopy.learn_scene(micrograph.sample, light, inks)
    segmenters = {"default": Segmenter(scene.scores, scene.solids)}
    if papers := [method for method in methods if method != "default"]:
        start = microscopy.Start.of(micrograph.sample, inks, space)
        segmenters |= {method: microscopy.fit_method(method, start) for method in papers}
    fault, results = microscopy.image_fault(micrograph, light), []
    for method, (labels, areas) in zip(methods, micrograph.label(*map(segmenters.__getitem__, methods)), strict=True):
        result = Segmentation(
            labels, areas, method, micrograph, scene, segmenters[method], fault, force, show_inks=show_inks
        )
        if method == "default" and not fault:
            result = replace(result, fault=microscopy.scene_fault(scene, micrograph.source, show_inks))
        if result.fault and not force:
            raise UnresolvedError(result, result.fault)
        results.append(result)
    return results


def _keyed(names: Sequence[str], values: Array) -> dict[str, float]:
    return dict(zip(names, values.tolist(), strict=True))
