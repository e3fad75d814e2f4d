"""Images to a printer's device values."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path

import inkcast
from inkcast import formats
from inkcast.arrays import Array, in_turn, one_blas_thread
from inkcast.conversion import (
    NO_PRICES,
    Finish,
    InkPrices,
    InkUse,
    Job,
    Outputs,
    Router,
    Sample,
    jobs_for,
    listed,
    trial_run,
)
from inkcast.device import Device
from inkcast.errors import InputError, first_few
from inkcast.formats import StrPath, check_outputs, icc, images, replacing, together, write_file
from inkcast.formats.icc import DeviceLink, IccProfile
from inkcast.formats.images import Picture
from inkcast.profiling.links import DEFAULT_RULES, LinkOptions
from inkcast.results import Facts, plain

_MOST_BYTES_IN_PAIRS = 256_000_000  # of a decoded image; two such and their bands stay within 1 GB


@dataclass(frozen=True)
class ConvertedImage:
    source: str
    files: tuple[Path, ...]
    size: tuple[int, int]  # columns and rows of its first page
    pages: int
    channels: tuple[str, ...]  # with those that passed through
    bits: int
    use: InkUse | None
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Conversion:
    """What was written. Ink is summed over all the images; the size and the previews are of the first."""

    images: tuple[ConvertedImage, ...]
    device: Device
    intent: str
    prices: InkPrices
    notes: tuple[str, ...]
    sample: Sample = field(repr=False)

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(file for image in self.images for file in image.files)

    @property
    def use(self) -> InkUse | None:
        """None for an RGB driver, which keeps its ink to itself."""
        uses = [image.use for image in self.images if image.use]
        return InkUse.together(uses) if uses else None

    def ink_used(self) -> tuple[dict[str, float], float] | None:
        """Each ink's mean coverage, 0–1, and the heaviest total."""
        return (use.coverage, use.heaviest) if (use := self.use) else None

    def soft_proof(self, paper_colour: bool = True) -> Array:
        """The print as sRGB pixels. Without its `paper_colour`, the paper is the screen's white."""
        return self.sample.soft_proof(paper_colour)

    def out_of_gamut(self) -> Array:
        """(rows, columns): the pixels of the soft proof that no colorimetric conversion could print."""
        return self.sample.out_of_gamut()

    def to_dict(self) -> Facts:
        def ink(use: InkUse | None) -> Facts:
            facts = {"ink": use and use.coverage, "heaviest_total_ink": use and use.heaviest}
            return facts | (use.priced(self.prices) if use else {})

        each = [
            {"source": one.source, "files": one.files, "width": one.size[0], "height": one.size[1], "pages": one.pages}
            | {"channels": one.channels, "bits": one.bits, **ink(one.use)}
            for one in self.images
        ]
        return plain(
            **each[0] | {"files": self.files} | ink(self.use),
            images=each,
            intent=self.intent,
            black_point_compensation=self.sample.compensated,
            notes=self.notes,
        )


@one_blas_thread()
def convert(
    image: StrPath | Picture | Sequence[StrPath],
    profile: "StrPath | IccProfile | DeviceLink | inkcast.Profile | inkcast.Link",
    output: StrPath,
    *,
    source: StrPath | IccProfile | None = None,
    destination: StrPath | IccProfile | None = None,
    intent: str = "perceptual",
    black_point_compensation: bool = False,
    rules: LinkOptions = DEFAULT_RULES,
    curves: StrPath | None = None,
    bits: int | None = None,
    plates: bool = False,
    proof: StrPath | None = None,
    gamut_warning: StrPath | None = None,
    paper_colour: bool = True,
    prices: InkPrices = NO_PRICES,
    progress: Callable[[str], None] = lambda step: None,
) -> Conversion:
    """Write `image` as a TIFF of device values, through a printer's `profile` or a device link.

    Several images, or a folder of them, go into the folder `output`; but if that ends in .tif, they are the plates of
    one design. `source` overrides the image's own profile, and `destination` names the printer behind a link.
    `proof` and `gamut_warning` name PNG previews to write as well, or folders for them.

        convert("page.tif", "press.icc", "out.tif", source="fogra39.icc").ink_used()
    """
    icc.check_intent(intent)
    if bits not in (None, 8, 16):
        raise InputError(f"There is no {bits}-bit output.", "Use 8 or 16.")
    outputs = Outputs(Path(output), *(Path(one) if one else None for one in (proof, gamut_warning)))
    given = (
        []
        if isinstance(image, Picture)
        else [Path(one) for one in ([image] if isinstance(image, str | PathLike) else image)]
    )
    many = len(given) > 1 or any(path.is_dir() for path in [*given, outputs.output])
    if not outputs.is_one_image and not (given and many and outputs.output.suffix.lower() not in images.IMAGE_SUFFIXES):
        raise InputError("Device values are written as TIFF.", "End the name in .tif.", file=output)

    router, target = _router(profile, source, destination, intent, black_point_compensation, rules)
    if router.device.additive and (plates or prices != NO_PRICES):
        cure = "Leave out `plates`." if plates else "Leave out `ink_weight`."
        raise InputError("An RGB printer has no plates, and keeps its ink to itself.", cure, file=router.through.name)
    finish = Finish(router.device, target, bits, plates, formats.read_curves(curves, router.device) if curves else None)
    progress("Reading")
    paths, notes = listed(given)
    jobs = partial(jobs_for, image if isinstance(image, Picture) else paths, outputs, router, finish)
    trial = trial_run(jobs(), router, prices)
    inputs = [image.source] if isinstance(image, Picture) else paths

    with together():
        for folder in outputs.folders():
            formats.make_folder(folder)
        profiles = (one.name for one in (router.through, router.source, target) if one)
        check_outputs(trial.files, [*inputs, curves, *profiles])
        runs = _runs(jobs(), trial.memory, router, paper_colour, progress)
        first, sample = next(runs)
        done = (first, *(converted for converted, _ in runs))

    notes += tuple(_notes_on(done))
    notes += icc.unapplied_curves(target) if target and not curves else ()
    return Conversion(done, router.device, router.intent, prices, tuple(dict.fromkeys(notes)), sample)


def _router(
    profile: "StrPath | IccProfile | DeviceLink | inkcast.Profile | inkcast.Link",
    source: StrPath | IccProfile | None,
    destination: StrPath | IccProfile | None,
    intent: str,
    compensate: bool,
    rules: LinkOptions,
) -> tuple[Router, IccProfile | None]:
    """The way through, and the printer's profile if that is known."""
    origin, target = (None if one is None else _profile(one) for one in (source, destination))
    through = profile if isinstance(profile, str | PathLike | IccProfile | DeviceLink) else profile.icc
    if not isinstance(through, IccProfile | DeviceLink):
        read = icc.read_link if Path(through).exists() and icc.is_link_file(through) else _profile
        through = read(through)
    if isinstance(through, IccProfile):
        if target:
            raise InputError("Only a link needs its destination named.", "Leave out `destination`.", file=through.name)
        through = through if icc.can_separate(through) else inkcast.profile(inkcast.load(through)).icc
        return Router(through, origin, intent, compensate, rules), through
    if intent not in ("perceptual", through.intent) or rules != DEFAULT_RULES or compensate:
        cure = "Leave those options out, or give them to `inkcast link`."
        raise InputError(f"A link has its intent, {through.intent}, and its inking built in.", cure, file=through.name)
    if target and len(target.device) != len(through.target):
        problem = f"This profile is for {target.device.space}, but the link ends in {through.target.space}."
        raise InputError(problem, "Give `destination` the profile of the link's printer.", file=target.name)
    return Router(through, origin, through.intent, False, rules), target


def _profile(given: StrPath | IccProfile) -> IccProfile:
    if built_in := icc.working_space(given):
        return built_in
    if isinstance(given, str | PathLike) and not Path(given).exists():
        raise InputError("There is no such file.", "Check the path. Only sRGB and AdobeRGB need no file.", file=given)
    return icc.read_profile(given)


def _notes_on(images: Sequence[ConvertedImage]) -> Iterator[str]:
    """A note that does not hold for every image names those that it does."""
    names = defaultdict[str, list[str]](list)
    for image in images:
        for note in dict.fromkeys(image.notes):
            names[note].append(Path(image.source).name)
    return (note if len(some) == len(images) else f"{first_few(some)}: {note}" for note, some in names.items())


def _runs(
    jobs: Iterator[Job], memory: Sequence[int], router: Router, paper_colour: bool, progress: Callable[[str], None]
) -> Iterator[tuple[ConvertedImage, Sample]]:
    """Two images at once where memory allows, so that one is decoded or written while the other is converted."""
    if len(memory) == 1 or max(memory) > _MOST_BYTES_IN_PAIRS:
        yield from (_run(job, router, paper_colour, progress) for job in jobs)
        return
    quietly = partial(_run, router=router, paper_colour=paper_colour, progress=lambda step: None)
    for number, run in enumerate(in_turn(quietly, (job.routed(router) for job in jobs), threads=2), 1):
        progress(f"Converted {number} of {len(memory)} images")
        yield run


def _run(
    job: Job, router: Router, paper_colour: bool, progress: Callable[[str], None]
) -> tuple[ConvertedImage, Sample]:
    first, outputs = job.pages[0], job.outputs

    def report(share: float) -> None:
        progress(f"Converting {Path(first.image.header.source).name}: {share:.0%}")

    with ExitStack() as stack:
        scratch = [stack.enter_context(replacing(file)) for file in job.files]
        files = [stack.enter_context(images.tiff_pages_writer(path)) for path in scratch]
        sample, use = first.write(router, files, report)
        uses = [one for one in (use, *(page.write(router, files, report)[1] for page in job.pages[1:])) if one]
    if outputs.proof or outputs.gamut_warning:
        proof = sample.soft_proof(paper_colour)
        if outputs.proof:
            write_file(outputs.proof, images.png_bytes(proof))
        if outputs.gamut_warning:
            write_file(outputs.gamut_warning, images.png_bytes(sample.warned(proof, sample.out_of_gamut())))
    converted = ConvertedImage(
        first.image.header.source,
        job.files,
        (first.image.columns, first.image.rows),
        len(job.pages),
        first.plate_names,
        8 * first.dtype.itemsize,
        InkUse.together(uses) if uses else None,
        tuple(note for page in job.pages for note in page.notes + router.route(page.origin).notes),
    )
    return converted, sample
