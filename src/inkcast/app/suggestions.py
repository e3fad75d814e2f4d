"""What a form holds before the user has touched it, and which step of the path comes next."""

from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property

from inkcast import printer
from inkcast.app import readings
from inkcast.app.library import FOLDERS, LINKS, MODELS, PROFILES
from inkcast.app.routing import Studio
from inkcast.app.runs import Run, State, Values
from inkcast.app.tasks import PRESS, TASKS
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats import measurements
from inkcast.profiling import Look
from inkcast.separation import InkOptions

FEW_PATCHES = "60"  # of a chart that has relatives
_MOST_RELATIVES = 6
_PROFILE_PARAMETERS = {
    **dict.fromkeys(["install", "verify", "update", "convert", "design"], "profile"),
    **dict.fromkeys(["strip", "spots", "variations", "predict"], "model"),
    "link": "destination",
}
_READINGS_PARAMETERS = {
    **dict.fromkeys(["verify", "update", "calibrate", "models"], "measurements"),
    "profile": "source",
    "inspect": "files",
}
_FIXED: dict[str, Values] = {
    "strip": {"preset": ["verify"]},
    "ramps": {"preset": ["ramps"]},
    "study": {"methods": ["default"]},
}
_INKING_AND_LOOK = {*(one.name for kind in (InkOptions, Look) for one in fields(kind)), "source_gamut", "icc_version"}
_HOW_TO_READ = ("inks", "device_scale", "colour_scale", "join", "sheet")


@dataclass(frozen=True)
class Paper:
    """A folder, as far as the work in it has come."""

    studio: Studio
    place: str

    @cached_property
    def runs(self) -> list[Run]:
        return self.studio.runs.within(self.place)

    @cached_property
    def files(self) -> list[str]:
        return self.studio.library.listing(self.place).files

    @cached_property
    def build(self) -> Run | None:
        """The latest that made a profile, or a saved model."""
        builds = (run for run in self.runs if run.task in ("profile", "update", "study") and run.state == "done")
        return next((run for run in builds if _made_by(self.studio, run)), None)

    @cached_property
    def profile(self) -> str | None:
        """The latest that was built here, or else one that was dropped in."""
        if self.build:
            return _made_by(self.studio, self.build)
        return next((file for file in self.files if self.studio.library.kind(file) == PROFILES), None)

    @cached_property
    def charts(self) -> list[str]:
        """Files of device values alone, the latest that were made here first."""
        made = [f"{run.place}/chart.ti2" for run in self.runs if run.state == "done" and run.arguments[0] == "chart"]
        return [file for file in made + self.files if readings.held(self.studio.library, file)[:2] == (True, False)]

    def given_to(self, *states: State) -> set[str]:
        """What the runs in these states were given, apart from those that only look."""
        runs = (run for run in self.runs if run.state in states and run.task not in ("inspect", "models"))
        return {value for run in runs for given in run.values.values() for value in given}

    @cached_property
    def unused_readings(self) -> list[str]:
        """Those that nothing has been made from yet. Any that were refused give way to newer ones."""
        library, used, refused = self.studio.library, self.given_to("done", "running"), self.given_to("refused")
        fresh = readings.among(library, [file for file in self.files if file not in used | refused], self.charts)
        since = self.build.when if self.build else None  # what was refused before the last build is done with
        again = {
            file
            for run in self.runs
            if run.state == "refused" and not (since and run.when <= since)
            for file in run.values.get(_READINGS_PARAMETERS.get(run.task, ""), [])
        }
        earlier = readings.among(library, [file for file in self.files if file in again - used], self.charts)
        return readings.not_replaced(library, earlier, fresh) + fresh

    @cached_property
    def relatives(self) -> list[str]:
        """The profiles of the same printer's other papers, the newest first."""
        library = self.studio.library
        if not (parent := self.place.rpartition("/")[0]):
            return []
        papers = (Paper(self.studio, place) for place in library.listing(parent).folders if place != self.place)
        return library.newest_first(filter(None, (paper.profile for paper in papers)))[:_MOST_RELATIVES]

    def last(self, task: str, **same: list[str | None]) -> Run | None:
        """The latest of a task that was finished, with the `same` values."""
        done = (run for run in self.runs if run.task == task and run.state == "done")
        return next((run for run in done if all(run.values.get(name) == same[name] for name in same)), None)

    def given_last(self, task: str, **same: list[str | None]) -> list[str]:
        """The readings of such a run that are still there."""
        given = readings_of(run) if (run := self.last(task, **same)) else []
        return [file for file in given if self.studio.library.path(file).exists()]

    @cached_property
    def steps(self) -> dict[str, Run | bool]:
        """The path from a chart to a checked profile: each step's result, or whether it can be passed over."""
        checked = self.last("verify", profile=[self.profile]) or False
        return {
            "chart": self.last("chart") or bool(self.profile or self.unused_readings),
            "profile": self.build or bool(self.profile),
            "install": self.last("install", profile=[self.profile]) or False,
            "strip": self.last("strip") or bool(checked),
            "verify": checked,
        }

    @property
    def next_step(self) -> str:
        return next((step for step, done in self.steps.items() if not done), "")


def suggested(studio: Studio, task: str, folder: str) -> Values:
    values = dict(_FIXED.get(task, {}))
    paper = Paper(studio, folder)
    if task in _PROFILE_PARAMETERS and paper.profile:
        values[_PROFILE_PARAMETERS[task]] = [paper.profile]
    if TASKS[task].command == "chart" and (chart := paper.last("chart") or paper.last("ramps")):
        values |= {name: chart.values[name] for name in ("instrument", "page") if name in chart.values}
    if task in ("chart", "ramps"):
        inks = _inks(paper, "CMYK" if task == "ramps" or folder == PRESS else "RGB")
        values["inks"] = [inks]
        if task == "chart":
            values |= {"patches": [FEW_PATCHES if paper.relatives else enough_patches(inks)]}
    if task in ("chart", "profile"):
        values["like"] = paper.relatives
    if task == "profile":  # an update's form holds only what it changed
        for run in filter(None, [paper.last("profile"), paper.build]):
            values |= {name: given for name, given in run.values.items() if name in _INKING_AND_LOOK}
    if task == "study":
        values["folder"] = studio.library.newest_first(studio.library.listing(folder).folders)[:1]
    if name := _READINGS_PARAMETERS.get(task):
        chosen = paper.unused_readings
        if task == "verify":  # with the earlier sheets, which give the trend
            chosen = paper.given_last(task, profile=[paper.profile]) + chosen
        elif task == "update" and not chosen:
            chosen = _newest_sheet(studio, paper.given_last("verify", profile=[paper.profile]))
        elif not chosen:
            chosen = paper.given_last("profile")
        values[name] = chosen
    return values


def completed(studio: Studio, task: str, folder: str, values: Values, added: list[str], refused: bool) -> Values:
    """With what goes with the files that were chosen, and without those that the `added` replace."""
    library, values = studio.library, dict(values)
    if name := _READINGS_PARAMETERS.get(task):
        paper, chosen = Paper(studio, folder), values.get(name, [])
        new, earlier = [file for file in chosen if file in added], [file for file in chosen if file not in added]
        if task != "verify" and any(readings.held(library, file).has_colours for file in new):
            used = paper.given_to("done")  # of another day's print, which would be averaged with the new
            earlier = [file for file in earlier if file not in used]
        chosen = (readings.not_replaced(library, earlier, new) if refused else earlier) + new
        charts = paper.charts if set(chosen).isdisjoint(paper.charts) else []
        values[name] = chosen + readings.chart_for(library, chosen, charts)
    if task == "study" and (within := values.get("folder")) and library.kind(within[0]) == FOLDERS:
        files = {file: readings.held(library, file) for file in library.listing(within[0]).files}
        solids = [
            file for file, held in files.items() if held.has_colours and "solid" in file.rpartition("/")[2].lower()
        ]
        others = [file for file, held in files.items() if held.has_colours and file not in solids]
        if solids and (added == within or not values.get("solids")):
            values |= {"solids": solids[:1], "measured": others if len(others) == 1 else []}
    return values


def with_fit_relatives(studio: Studio, task: str, folder: str, values: Values) -> Values:
    """Without those of the printer's other papers that cannot serve: the user never asked for them."""
    if task not in ("chart", "profile") or not (given := values.get("like")):
        return values
    library, offered, device, chart = studio.library, Paper(studio, folder).relatives, None, None
    fit = [file for file in given if file not in offered]
    sources = values.get("source", [])
    if values.get("model", ["default"]) != ["default"] or MODELS in map(library.kind, sources):
        return values | {"like": fit}
    with suppress(ValueError, OSError):  # the command will say what is wrong
        if task == "chart":
            device = Device.named(values["inks"][-1]) if values.get("inks") else None
        elif sources:
            kinds = {one.name: one.kind for one in studio.commands[task]}
            how = {name: kinds[name](values[name][-1]) for name in _HOW_TO_READ if values.get(name)}
            chart = measurements.read_measurements(list(map(library.path, sources)), measurements.ReadOptions(**how))
            device = chart.device
    for file in (file for file in given if file in offered):
        with suppress(InputError):
            printer.load_relatives(library.path(file), device, chart=chart)
            fit.append(file)
    return values | {"like": fit}


def following(studio: Studio, run: Run) -> dict[str, Values]:
    """The tasks to offer after a run, each given what the run made."""
    made, tasks = _made_by(studio, run), () if run.printed.get("passed") else TASKS[run.task].then
    if run.task == "verify" and PROFILES not in map(studio.library.kind, run.values.get("profile", [])):
        return {}  # a standard's data is not updated
    given: Values = {}
    if run.task == "link":
        given["destination"] = [file for file in run.values["destination"] if studio.library.kind(file) == PROFILES]
    elif run.task == "spots":
        return dict.fromkeys(tasks, run.values)  # with its limits and its light
    elif run.task == "study":
        return {task: {"source": [made]} for task in tasks if made}
    elif run.task in ("verify", "install", "strip"):
        made = run.values[_PROFILE_PARAMETERS[run.task]][0]
        given = {"measurements": _newest_sheet(studio, readings_of(run))} if run.task == "verify" else {}
    return {
        task: given | ({_PROFILE_PARAMETERS[task]: [made]} if made and task in _PROFILE_PARAMETERS else {})
        for task in tasks
    }


def enough_patches(inks: str) -> str:
    return "400" if inks == "RGB" else "800"


def readings_of(run: Run) -> list[str]:
    return run.values.get(_READINGS_PARAMETERS.get(run.task, ""), [])


def _newest_sheet(studio: Studio, files: list[str]) -> list[str]:
    return studio.library.newest_first(file for file in files if readings.held(studio.library, file).has_colours)[:1]


def _made_by(studio: Studio, run: Run) -> str | None:
    files = studio.library.listing(run.place).files
    return next((file for file in files if studio.library.kind(file) in (PROFILES, LINKS, MODELS)), None)


def _inks(paper: Paper, otherwise: str) -> str:
    """Those of the printer's profiles, if it has any."""
    for file in filter(None, [paper.profile, *paper.relatives]):
        with suppress(InputError):
            device = printer.load(paper.studio.library.path(file)).device
            return device.space if device.space in ("RGB", "CMYK") else ",".join(device.channels)
    return otherwise
