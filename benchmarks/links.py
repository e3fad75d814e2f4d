"""Device links between presses, tile designs moved to a hotter kiln, and converting many or large images.

python benchmarks/links.py [presses] [tiles] [folder] [jpeg] [--peers]

`--peers` also runs ArgyllCMS's collink, which takes minutes and 7 GB, and tificc.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from harness import INKCAST, SHARED, run, table
from shop import PRESS, photograph

import inkcast
from inkcast.colorimetry import to_relative
from inkcast.formats.images import Picture

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
PEERS = "--peers" in sys.argv
FIGURES = [
    "text",
    "solid_black",
    "strays",
    "colour_mean",
    "photo_mean",
    "black_moved",
    "ink_jumps",
    "total_ink",
    "ink_used",
]
IMAGES, TURNS = 8, 5


def presses(folder):
    """From FOGRA39 at 330% to two presses at 300%, by the relative intent."""
    source, link, rows = folder / "source.icc", folder / "link.icc", []
    run(INKCAST, "profile", EXAMPLES / "FOGRA39L.ti3", "--ink-limit", 330, "-o", source)
    for name in ("fogra51", "proofer"):
        press = folder / f"{name}.icc"
        run(INKCAST, "profile", SHARED / "bench" / name / "full.ti3", "--ink-limit", 300, "-o", press)
        ours = [INKCAST, "link", source, press, "-o", link, "--intent", "relative", "--ink-limit", 300]
        commands = {"Inkcast": ours, "Inkcast, --save-ink 100": [*ours, "--save-ink", 100]}
        if PEERS:
            commands["collink"] = ["collink", "-qh", "-G", "-irl", "-fk", "-fcmy", "-kt", "-l300", source, press, link]
        for maker, command in commands.items():
            done = run(*command, env={"ARGYLL_CREATE_WRONG_VON_KRIES_OUTPUT_CLASS_REL_WP": "1"})
            score = json.loads(run(sys.executable, SHARED / "judge" / "score_link.py", link, source, press).stdout)
            rows.append([name, maker, *(f"{score[figure]:g}" for figure in FIGURES), done.seconds, done.megabytes])
            link.unlink()
    table("Device links", ["To", "By", *FIGURES, "Seconds", "MB"], rows)


def tiles(folder):
    """Both profiles come from simulated firings, and the colours are the simulator's own."""
    sys.path.insert(0, str(EXAMPLES))
    from simulation import print_and_measure
    from tile_printer import tile_printer

    kilns, random = (tile_printer(), tile_printer(25)), np.random.default_rng(0)
    patches = inkcast.chart(kilns[0].device, 500, ink_limit=250).patches.values
    usual, hot = (inkcast.profile(print_and_measure(kiln, patches, seed)).icc for seed, kiln in enumerate(kilns))
    inkcast.convert(EXAMPLES / "picture.png", usual, folder / "design.tif")
    mixed = 0.8 * random.random((6000, 6)) * (random.random((6000, 6)) < 0.55)
    designs = {
        "The example picture": tifffile.imread(folder / "design.tif").reshape(-1, 6)[::7] / 255,
        "Pale stone": random.random((4000, 6)) * [0.05, 0.3, 0.15, 0.15, 0.5, 0.08],
        "Random plates": mixed[mixed.sum(axis=1) < 2.5],
    }
    plates = np.concatenate(list(designs.values()))
    ends = np.cumsum([len(design) for design in designs.values()])[:-1]

    def converted(through, **options):
        picture = Picture(np.rint(plates * 65535).astype(np.uint16)[None], profile=usual.data)
        inkcast.convert(picture, through, folder / "out.tif", **options)
        return tifffile.imread(folder / "out.tif").reshape(-1, 6) / 65535

    def means(values, counted=None):
        weights = np.split(np.ones(len(values)) if counted is None else counted, ends)
        return [
            float(np.average(part, weights=each)) for part, each in zip(np.split(values, ends), weights, strict=True)
        ]

    rows = [
        [f"Points moved, to its own profile{how}", *means(100 * np.abs(converted(through) - plates).mean(axis=1))]
        for how, through in (("", usual), (" through a link", inkcast.link(usual, usual)))
    ]
    for intent in ("perceptual", "relative", "absolute"):
        moved, kind = converted(hot, intent=intent), intent.replace("perceptual", "relative")
        wanted = usual.to_lab(plates, kind)
        printable = inkcast.delta_e(wanted, hot.to_lab(hot.from_lab(wanted, kind), kind)) < 0.5
        for name, sent in ((f"{intent} intent", moved), (f"not converted, {kind}", plates))[: 1 + (kind == intent)]:
            lab = [kiln.lab(values) for kiln, values in zip(kilns, (plates, sent), strict=True)]
            if kind == "relative":
                lab = [to_relative(one, kiln.lab(np.zeros(6))) for one, kiln in zip(lab, kilns, strict=True)]
            rows.append([f"Printable ΔE00 in the hotter kiln, {name}", *means(inkcast.delta_e(*lab), printable)])
    table("Moving a tile design, simulated", ["Mean", *designs], rows)


def folder_of_images(folder):
    rows, images, prints, link = [], folder / "images", folder / "prints", folder / "link.icc"
    photograph(folder / "16.tif", 24)
    tifffile.imwrite(folder / "8.tif", (tifffile.imread(folder / "16.tif") >> 8).astype(np.uint8), photometric="rgb")
    inkcast.link(PRESS, EXAMPLES / "FOGRA39L.ti3").save(link)
    for name, megapixels in ("large.tif", 24), ("small.tif", 1):
        photograph(folder / "rgb.tif", megapixels)
        inkcast.convert(folder / "rgb.tif", PRESS, folder / name, bits=8)
    for title, image, through, options in (
        ("24 megapixels, 8-bit RGB to CMYK", "8.tif", PRESS, ["-w8", f"-o{PRESS}"]),
        ("The same at 16 bits", "16.tif", PRESS, ["-w16", f"-o{PRESS}"]),
        ("24 megapixels, 8-bit CMYK through a link", "large.tif", link, [f"-l{link}"]),
        ("The same at 1 megapixel", "small.tif", link, [f"-l{link}"]),
    ):
        images.mkdir()
        for number in range(IMAGES):
            (images / f"{number}.tif").hardlink_to(folder / image)
        # In turns, because memory that the other has just freed is quicker to fill than memory never used.
        ours, theirs = [], []
        for _ in range(TURNS):
            ours.append(run(INKCAST, "convert", images, through, "-o", prints))
            shutil.rmtree(prints)
            if PEERS:
                prints.mkdir()
                each = (run("tificc", *options, one, prints / one.name) for one in images.iterdir())
                theirs.append(sum(one.seconds for one in each))
                shutil.rmtree(prints)
        seconds = np.median([one.seconds for one in ours])
        rows.append([title, seconds, max(one.megabytes for one in ours)])
        if PEERS:
            rows[-1] += [np.median(theirs), np.median(theirs) / seconds]
        shutil.rmtree(images)
    header = ["Images", "Inkcast, s", "MB", *["tificc on each, s", "Times as fast"] * PEERS]
    table(f"A folder of {IMAGES} TIFFs", header, rows)


def jpeg(folder):
    photograph(folder / "small.tif", 12.5)
    pixels = np.tile((tifffile.imread(folder / "small.tif") >> 8).astype(np.uint8), (4, 4, 1))
    (folder / "large.jpg").write_bytes(imagecodecs.jpeg8_encode(pixels, level=92))
    done = run(INKCAST, "convert", folder / "large.jpg", PRESS, "-o", folder / "large.tif")
    row = [round(pixels.size / 3e6), (folder / "large.jpg").stat().st_size >> 20, done.seconds, done.megabytes]
    table("One large JPEG to CMYK", ["Megapixels", "File, MB", "Seconds", "Peak MB"], [row])


if __name__ == "__main__":
    parts = {"presses": presses, "tiles": tiles, "folder": folder_of_images, "jpeg": jpeg}
    for name in [name for name in parts if name in sys.argv] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
