"""What was given to convert, as jobs: an image or a set of plates each, with the names of its outputs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from inkcast.conversion.bands import Finish, PageJob
from inkcast.conversion.ink_use import check_prices
from inkcast.conversion.options import InkPrices
from inkcast.conversion.plates import joined_plates
from inkcast.conversion.routes import Router
from inkcast.errors import InputError, first_few
from inkcast.formats.images import (
    IMAGE_FORMATS,
    Contents,
    ImageFile,
    Picture,
    is_written_plate,
    open_pages,
    passed_over,
)


@dataclass(frozen=True)
class Outputs:
    """Three files; or, for many images, three folders."""

    output: Path
    proof: Path | None
    gamut_warning: Path | None

    @property
    def is_one_image(self) -> bool:
        return self.output.suffix.lower() in (".tif", ".tiff")

    def folders(self) -> list[Path]:
        folders = [] if self.is_one_image else [one for one in (self.output, self.proof, self.gamut_warning) if one]
        if file := next((one for one in folders if one.suffix.lower() == ".png"), None):
            raise InputError("Each of several images has its own preview.", "Give a folder for them.", file=file)
        return folders

    def of_image(self, image: Path) -> "Outputs":
        """An image's files in these folders."""
        proof = self.proof and self.proof / f"{image.stem}-proof.png"
        warning = self.gamut_warning and self.gamut_warning / f"{image.stem}-gamut.png"
        return Outputs(self.output / f"{image.stem}.tif", proof, warning)


@dataclass(frozen=True, eq=False)
class Job:
    pages: tuple[PageJob, ...]
    outputs: Outputs
    files: tuple[Path, ...]  # the one TIFF, or its plates

    @classmethod
    def of(cls, pages: Sequence[ImageFile], outputs: Outputs, router: Router, finish: Finish) -> "Job":
        """Grey pages are the plates of one design if the source has several inks."""
        source = router.stated_device
        if len(pages) > 1 and source and not source.additive and len(source) > 1 and pages[0].header.space == "GRAY":
            pages = [joined_plates(pages, source)]
        elif len({page.header.source for page in pages}) > 1:
            cure = "Give a folder as the output. If they are one design's plates, name its profile with `source`."
            raise InputError("Several images cannot go into one file.", cure, file=outputs.output)
        for preview in filter(None, (outputs.proof, outputs.gamut_warning)):
            if preview.suffix.lower() != ".png":
                raise InputError("Previews are written as PNG.", "End the name in .png.", file=preview)
        jobs, path = tuple(PageJob.of(page, router, finish) for page in pages), outputs.output
        if not finish.plates:
            return cls(jobs, outputs, (path,))
        if len({job.plate_names for job in jobs}) > 1:
            raise InputError(
                "Its pages have different spot channels.", "Leave out `plates`.", file=pages[0].header.source
            )
        inks = (re.sub(r"\W+", "_", ink)[:40] for ink in jobs[0].plate_names)
        return cls(jobs, outputs, tuple(path.with_stem(f"{path.stem}-{at}-{ink}") for at, ink in enumerate(inks, 1)))

    def routed(self, router: Router) -> "Job":
        """With its routes worked out, so that threads do not each work out one that they share."""
        for page in self.pages:
            router.route(page.origin)
        return self


def _check_no_spare_plates(sets: dict[Path, tuple[Path, ...]]) -> None:
    """Those of an earlier set of the same name would be printed with the new ones. `sets` are by their outputs."""
    found = defaultdict[Path, set[Path]](set)
    for folder in {output.parent for output in sets}:
        for file in folder.glob("*"):
            if plate := re.fullmatch(r"(.+)-\d\d?-\w+", file.stem):
                found[folder / f"{plate[1]}{file.suffix}"].add(file)
    for output, files in sets.items():
        if spare := [one.name for one in sorted(found[output] - set(files)) if is_written_plate(one)]:
            problem = f"The new plates would be mixed with those of an earlier set: {first_few(spare)}."
            raise InputError(problem, "Choose another name for the output, or move those away.", file=output)


def listed(given: Sequence[Path]) -> tuple[list[Path], tuple[str, ...]]:
    """The files, with each folder's images in its place, and a note of what else those hold."""
    files, strays = [], []
    for path in given:
        if not path.is_dir():
            files.append(path)
            continue
        inside = Contents.of(path)
        if not inside.images:
            cure = "Give the folder of the images. Export HEIC and raw files as JPEG or TIFF first."
            raise InputError(f"This folder holds no {IMAGE_FORMATS}.", cure, file=path)
        files += inside.images
        strays += inside.strays
    return files, passed_over(strays)


def jobs_for(images: Picture | Sequence[Path], outputs: Outputs, router: Router, finish: Finish) -> Iterator[Job]:
    """One at a time, since each may hold a large profile. Only headers are read, so a trial run is quick."""
    if isinstance(images, Picture):
        yield Job.of([ImageFile.of(images)], outputs, router, finish)
    elif outputs.is_one_image:
        yield Job.of([page for path in images for page in open_pages(path)], outputs, router, finish)
    else:
        _check_stems(images)
        yield from (Job.of(list(open_pages(path)), outputs.of_image(path), router, finish) for path in images)


def _check_stems(images: Sequence[Path]) -> None:
    """To macOS and Windows, names that differ only in case are one file."""
    seen: dict[str, Path] = {}
    for image in images:
        if earlier := seen.get(image.stem.casefold()):
            problem = f"This image and {earlier} would both become {image.stem}.tif."
            raise InputError(problem, "Rename one of them, or leave it out.", file=image)
        seen[image.stem.casefold()] = image


class Trial(NamedTuple):
    files: list[Path]  # all that will be written
    memory: list[int]  # the bytes that each job holds decoded


def trial_run(jobs: Iterable[Job], router: Router, prices: InkPrices) -> Trial:
    """Refuse what can be refused before any long work, and tell the router what is to come."""
    files: list[Path | None] = []
    memory, plates = [], {}
    inks: dict[str, None] = {}
    for job in jobs:
        files += [*job.files, job.outputs.proof, job.outputs.gamut_warning]
        memory.append(max(page.image.memory for page in job.pages))
        if job.pages[0].finish.plates:
            plates[job.outputs.output] = job.files
        for page in job.pages:
            inks |= dict.fromkeys(page.inks)
            if page.is_8_bit_rgb:
                router.expect(page.origin, page.image.rows * page.image.columns)
    _check_no_spare_plates(plates)
    check_prices(prices, list(inks))
    return Trial([file for file in files if file], memory)
