"""What the app offers: each task is a command, the few parameters that it asks for in plain words, and its outputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from inkcast.app.library import CURVES, FOLDERS, IMAGES, LINKS, MODELS, PROFILES, READINGS, SWATCHES

PHOTOGRAPHS, PRESS, MICROGRAPHS = "Photographs", "Press work", "Micrographs"  # where work without a paper is kept
BUILT_IN_SOURCES = ("sRGB", "AdobeRGB")  # the sources that need no file
_INTENTS = ("perceptual", "relative", "saturation", "absolute")
_REPORT = {"report": "report.html"}
_MODELLED = (PROFILES, MODELS)
_PRINTER = (*_MODELLED, READINGS)
_CHOOSING = ("patches", "accuracy", "values", "like", "device_scale")
_PAGE = "A size such as A4 or 13x19in, or a roll's width: 610mm."


class Ask(NamedTuple):
    label: str
    kinds: tuple[str, ...] = ()  # of files
    choices: tuple[str, ...] = ()
    hint: str | None = None  # in place of the command's help


_COLOURS = Ask("Colours", (SWATCHES, READINGS))


@dataclass(frozen=True)
class Task:
    command: str
    title: str
    noun: str  # of its result
    lead: str
    asks: Mapping[str, Ask]
    outputs: Mapping[str, str] = field(default_factory=dict)  # file names by parameter; {name} is the result's own
    home: str = PRESS
    then: tuple[str, ...] = ()  # the tasks that may follow, the obvious one first
    hides: tuple[str, ...] = ()  # options that are for another task of its command, or for an output it lacks
    finished: str = "Done"  # heads a result that has no report


TASKS = {
    "chart": Task(
        "chart",
        "Make a chart",
        "Chart",
        "A page of patches to print and measure. If you have readings of another chart already, skip this.",
        {
            "inks": Ask(
                "The printer takes",
                hint="RGB for a photo printer's driver, CMYK for a RIP, or the inks' names between commas.",
            ),
            "patches": Ask("Patches", hint="About 400 for RGB and 800 for CMYK; 60 will do beside a related paper."),
            "instrument": Ask("Instrument", hint=""),
            "page": Ask("Page", hint=_PAGE),
            "like": Ask("Learn from", _PRINTER, hint="This printer's other papers. With them, few patches will do."),
        },
        {"output": "."},
        then=("profile",),
        finished="Print it, let it dry, and measure it",
    ),
    "profile": Task(
        "profile",
        "Build a profile",
        "Profile",
        "Drop in the readings as your instrument saved them: CGATS, CxF, .ti3, CSV or a spreadsheet.",
        {
            "source": Ask(
                "Readings",
                _PRINTER,
                hint="All the pages of one chart. If they lack its device values, add its chart file.",
            ),
            "like": Ask("Learn from", _PRINTER, hint="This printer's other papers. An unlike one seldom does harm."),
        },
        {"output": "{name}.icc"} | _REPORT,
        then=("install", "strip"),
    ),
    "install": Task(
        "install",
        "Install the profile",
        "Installation",
        "Copies it to where this computer's programs look for profiles.",
        {"profile": Ask("Profile", (PROFILES,), hint="")},
        then=("strip",),
        finished="The profile is installed",
    ),
    "strip": Task(
        "chart",
        "Make a check strip",
        "Check strip",
        "A few dozen patches that show whether the printer still prints as its profile says.",
        {
            "model": Ask("Profile", _MODELLED, hint=""),
            "preset": Ask("Layout", choices=("verify", "strip"), hint=""),
            "instrument": Ask("Instrument", hint=""),
            "page": Ask("Page", hint=_PAGE),
        },
        {"output": "."},
        then=("verify",),
        hides=("inks", *_CHOOSING),
        finished="Print it, let it dry, and measure it",
    ),
    "verify": Task(
        "verify",
        "Check a print",
        "Check",
        "Pass or fail, and what drifted. Sheets from several dates show the trend.",
        {
            "profile": Ask("Against", _PRINTER),
            "measurements": Ask("Readings of the print", (READINGS,), hint="One file for each sheet."),
        },
        _REPORT | {"label": "label.html"},
        then=("update",),
    ),
    "update": Task(
        "update",
        "Update a profile",
        "Update",
        "Corrects a profile from a few dozen patches, after a new batch of paper, a glaze or a laminate.",
        {"profile": Ask("Old profile", _MODELLED), "measurements": Ask("New readings", (READINGS,))},
        {"output": "{name}.icc"} | _REPORT,
        then=("install",),
    ),
    "ramps": Task(
        "chart",
        "Make a calibration chart",
        "Calibration chart",
        "Each ink's ramp, or greys too, to print before calibrating.",
        {
            "inks": Ask("Inks", hint="CMYK, or their names between commas."),
            "preset": Ask("Patches", choices=("ramps", "grey"), hint=""),
            "instrument": Ask("Instrument", hint=""),
            "page": Ask("Page", hint=_PAGE),
        },
        {"output": "."},
        then=("calibrate",),
        hides=_CHOOSING,
        finished="Print it, let it dry, and measure it",
    ),
    "calibrate": Task(
        "calibrate",
        "Calibrate",
        "Calibration",
        "Tone curves for the RIP: linear, to a standard's dot gain, or to neutral greys.",
        {
            "measurements": Ask("Readings", (READINGS,)),
            "aim": Ask(
                "Aim",
                _PRINTER,
                ("sctv", "grey", *"ABCDE"),
                "Automatic is even steps for inks, and neutral greys for RGB. A file lends its own tones.",
            ),
            "current": Ask("Curves in the RIP now", (CURVES, READINGS)),
        },
        {"output": "curves.cal\ncurves.csv"} | _REPORT,
        then=("chart",),
    ),
    "link": Task(
        "link",
        "Make a device link",
        "Link",
        "Moves work made for one press or kiln to another, and keeps black text black.",
        {
            "source": Ask(
                "The work was made for",
                _PRINTER,
                BUILT_IN_SOURCES,
                "A profile, or a standard's data such as FOGRA39.",
            ),
            "destination": Ask("It will be printed on", _PRINTER),
            "intent": Ask(
                "Intent", choices=_INTENTS, hint="Automatic is perceptual, or a refined link's. Absolute makes a proof."
            ),
            "save_ink": Ask("Save ink, %"),
        },
        {"output": "{name}.icc"} | _REPORT,
        then=("convert",),
    ),
    "spots": Task(
        "match",
        "Match spot colours",
        "Spot colours",
        "The recipes that come nearest to given colours, with swatches for design programs.",
        {"model": Ask("Printer", _MODELLED, hint=""), "colours": _COLOURS},
        {"output": "recipes.csv\nswatches.ase\nswatches.cxf"} | _REPORT,
        then=("variations",),
        hides=("step", "page"),
    ),
    "variations": Task(
        "match",
        "Print variations",
        "Variations",
        "A page of recipes around each spot colour, to print and choose from by eye.",
        {
            "model": Ask("Printer", _MODELLED, hint=""),
            "colours": _COLOURS,
            "step": Ask("Step, ΔE00"),
            "page": Ask("Page", hint=_PAGE),
        },
        {"output": "recipes.csv", "variations": "variations.pdf"},
        finished="Print the page, and choose by eye",
    ),
    "convert": Task(
        "convert",
        "Convert images",
        "Conversion",
        "A TIFF in the printer's own values, to print with colour management off.",
        {
            "image": Ask("Images", (IMAGES,), hint=""),
            "profile": Ask("Profile or link", (PROFILES, LINKS), hint=""),
            "intent": Ask("Intent", choices=_INTENTS, hint=""),
        },
        {"output": "."},
        PHOTOGRAPHS,
        hides=("paper_colour",),
        finished="Ready to print, with colour management off",
    ),
    "design": Task(
        "convert",
        "Move a design",
        "Design",
        "Takes a design's plates to another kiln, glaze or press, and keeps them as far as colour allows.",
        {
            "image": Ask("Design", (IMAGES,), hint="One TIFF with all its inks, or a grey image for each plate."),
            "source": Ask("It was made for", (PROFILES,), hint="Not needed if the design has its profile inside."),
            "profile": Ask("It will be printed on", (PROFILES, LINKS), hint="A profile, or a device link."),
            "intent": Ask("Intent", choices=_INTENTS, hint=""),
        },
        {"output": "design.tif"},
        hides=("paper_colour",),
        finished="Ready to print, with colour management off",
    ),
    "profiles": Task(
        "inspect",
        "Compare profiles",
        "Comparison",
        "Gamut, black, greys and self-consistency of any profiles, side by side.",
        {"files": Ask("Profiles", (PROFILES,), hint="")},
        _REPORT,
        PHOTOGRAPHS,
        hides=("average",),
    ),
    "inspect": Task(
        "inspect",
        "Look at readings",
        "Inspection",
        "What the files hold, and whether a profile can be built from them.",
        {"files": Ask("Readings", (READINGS,), hint="")},
        then=("profile",),
        hides=("average",),
    ),
    "models": Task(
        "compare",
        "Compare models",
        "Models compared",
        "Every family of model on your chart, judged on patches that it has not seen.",
        {"measurements": Ask("Readings", (READINGS,))},
        _REPORT,
    ),
    "predict": Task(
        "predict",
        "Predict colours",
        "Prediction",
        "The Lab and spectra that given device values will print.",
        {"model": Ask("Printer", _MODELLED, hint=""), "device_values": Ask("Device values", (READINGS,))},
        {"output": "colours.csv"},
    ),
    "segment": Task(
        "segment",
        "Measure a micrograph",
        "Segmentation",
        "How much each ink and each overlap covers, with the dots' sizes.",
        {
            "image": Ask("Micrograph", (IMAGES,)),
            "inks": Ask("Inks"),
            "circle": Ask("Field", hint="Drag on the picture, or type its middle and radius, as 120,85,60."),
            "points": Ask("Inks pointed at", hint="Click on the picture, or type one to a line, as C=120,85."),
            "pixel_size": Ask("Pixel size, µm"),
        },
        {"labels": "labels.png", "overlay": "overlay.png", "dots": "dots.csv"} | _REPORT,
        MICROGRAPHS,
    ),
    "study": Task(
        "study",
        "Run a study",
        "Study",
        "From a folder of micrographs and the solids' spectra to colours and a printer model.",
        {
            "folder": Ask("Folder of micrographs", (FOLDERS,)),
            "solids": Ask("Solids", (READINGS,)),
            "measured": Ask("Measured patches", (READINGS,)),
            "methods": Ask("Methods", choices=("default", "all"), hint=""),
        },
        {"output": "{name}.inkcast", "csv": "patches.csv"} | _REPORT,
        MICROGRAPHS,
        ("profile",),
    ),
}
# The pages that gather tasks under headings, each with the folder of its results.
HUBS = {
    PRESS: {
        "Calibrate and check": ("ramps", "calibrate", "strip", "verify"),
        "Move work between presses": ("link", "convert", "design"),
        "Spot colours": ("spots", "variations", "predict"),
    },
    MICROGRAPHS: {"": ("segment", "study")},
    PHOTOGRAPHS: {"": ("convert", "profiles")},
}
PAPER_TASKS = ("update", "convert", "spots", "ramps", "calibrate", "link", "inspect", "models")
