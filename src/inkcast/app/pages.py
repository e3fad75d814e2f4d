"""The library, the tasks' forms, and their results."""

import re
from collections.abc import Iterable

from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from inkcast.app import previews, suggestions
from inkcast.app.forms import Field, arguments_of, fields_of, in_plain_words, named_in
from inkcast.app.library import ASKED, MODELS, PROFILES, kind_of, safe_name
from inkcast.app.routing import Asked, Studio, go_to, page, route
from inkcast.app.runs import PRINTED, Values
from inkcast.app.suggestions import Paper
from inkcast.app.tasks import HUBS, PAPER_TASKS, TASKS, Task
from inkcast.errors import InputError

routes: list[Route] = []
_NAME_LENGTH = 80
_RECENT = 3  # papers whose state the first page shows


@route(routes, "/")
def home(studio: Studio, asked: Asked) -> Response:
    top = studio.library.listing("")
    printers = {folder: studio.library.listing(folder).folders for folder in top.folders if folder not in HUBS}
    recent = studio.library.newest_first(paper for papers in printers.values() for paper in papers)[:_RECENT]
    return page(
        "home.html",
        printers=printers,
        recent=[Paper(studio, place) for place in recent],
        provable=_provable(studio, top.files),
        others=[folder for folder in top.folders if folder not in printers],
        files=top.files,
        root=studio.library.root,
        deleted=studio.library.deleted(),
        just_deleted=asked["deleted"],
    )


@route(routes, "/folder")
def folder(studio: Studio, asked: Asked) -> Response:
    if not (place := asked["place"]):
        return go_to("/", deleted=asked["deleted"])
    if place not in HUBS and not studio.library.path(place).is_dir():
        raise FileNotFoundError
    paper, is_paper = Paper(studio, place), place.count("/") == 1 and place.partition("/")[0] not in HUBS
    return page(
        "folder.html",
        place=place,
        listing=studio.library.listing(place),
        runs=paper.runs,
        paper=paper if is_paper else None,
        offered={"More to do with this paper": PAPER_TASKS} if is_paper else HUBS.get(place, {}),
        provable=_provable(studio, filter(None, [*paper.files, paper.profile])),
        is_hub=place in HUBS,
        deleted=studio.library.deleted() if asked["deleted"] else {},
        just_deleted=asked["deleted"],
    )


@route(routes, "/task")
def form(studio: Studio, asked: Asked) -> Response:
    name, _, place = _task_asked(asked)
    given = {key: asked.all(key) for key in asked.values if not key.startswith("_")}
    values = given if asked["_filled"] else suggestions.suggested(studio, name, place) | given
    if asked["_added"] or not asked["_filled"]:  # a reload leaves the user's ticks as they are
        values = suggestions.completed(studio, name, place, values, asked.all("_added"), bool(asked["_refused"]))
        values = suggestions.with_fit_relatives(studio, name, place, values)
    return page("task.html", **_form(studio, name, place, values) | {"named": asked.all("_named")}, problem="")


@route(routes, "/task", "POST")
def start(studio: Studio, asked: Asked) -> Response:
    name, task, place = _task_asked(asked)
    fields = _fields(studio, task)
    values = {field.name: asked.all(field.name) for field in fields if asked.all(field.name)}
    try:
        had_relatives, values = "like" in values, suggestions.with_fit_relatives(studio, name, place, values)
        if had_relatives and not values["like"] and values.get("patches") == [suggestions.FEW_PATCHES]:
            values["patches"] = [suggestions.enough_patches(asked["inks"])]
            raise InputError("The other papers cannot help with this chart, so it now has more patches.", "Check it.")
        given = arguments_of(fields, values, studio.library)
    except InputError as error:
        return page("task.html", **_form(studio, name, place, values), problem=str(error))
    flags = {one.name: one.flags[0] for one in studio.commands[task.command] if one.flags}

    def arguments(run: str, number: int) -> list[str]:
        own = f"{safe_name(place.replace('/', ' ')[-_NAME_LENGTH:])} {'' if name == 'profile' else name + ' '}{number}"
        files = (
            (flags[key], file.format(name=own)) for key, names in task.outputs.items() for file in names.split("\n")
        )
        return [
            task.command,
            *given,
            *(part for flag, file in files for part in (flag, f"{run}/{file}".removesuffix("/."))),
        ]

    return go_to("/run", place=studio.runs.start(place, name, values, arguments))


@route(routes, "/run")
def result(studio: Studio, asked: Asked) -> Response:
    if (run := studio.runs.read(asked["place"])) is None or run.task not in TASKS:
        return go_to("/folder", place=asked["place"])
    context = _form(studio, run.task, run.folder, run.values)
    fields, error = _fields(studio, TASKS[run.task]), str(run.printed.get("error", "")) * (run.state == "refused")
    summary = in_plain_words(run.printed.get("summary", ""), fields).replace(f"{run.place}/", "")
    summary = re.sub(rf"\AWrote {re.escape(run.place)}: ", "", summary).replace(f"{run.folder}/", "")
    own = (f"{run.place}/{ASKED}", f"{run.place}/{PRINTED}")
    files = [file for file in studio.library.listing(run.place).files if file not in own]
    return page(
        "run.html",
        **context | {"named": named_in(error, fields), "run": run},
        problem=in_plain_words(error, fields).replace(f"{run.folder}/", ""),
        summary=summary.splitlines(),
        files=files,
        provable=_provable(studio, files),
        preview=previews.address_for(studio, run, files),
        sheets=previews.sheets_address(run),
        following=suggestions.following(studio, run) if run.state == "done" else {},
        step=studio.runs.step(run.place),
    )


@route(routes, "/progress")
def progress(studio: Studio, asked: Asked) -> Response:
    return JSONResponse({"running": studio.runs.is_running(asked["place"]), "step": studio.runs.step(asked["place"])})


@route(routes, "/cancel", "POST")
def cancel(studio: Studio, asked: Asked) -> Response:
    studio.runs.cancel(asked["place"])
    return go_to("/run", place=asked["place"])


def _provable(studio: Studio, files: Iterable[str]) -> list[str]:
    return [file for file in files if studio.library.kind(file) in (PROFILES, MODELS)]


def _task_asked(asked: Asked) -> tuple[str, Task, str]:
    if (task := TASKS.get(asked["_task"])) is None:
        raise InputError("There is no such task.")
    return asked["_task"], task, asked["_in"] or task.home


def _fields(studio: Studio, task: Task) -> list[Field]:
    return fields_of(task, studio.commands[task.command])


def _form(studio: Studio, name: str, place: str, values: Values) -> dict[str, object]:
    everything = list(studio.library.everything())

    def offered(field: Field) -> list[str]:
        """This folder's own first. If nothing that was chosen can serve, it stays for the command to say why."""
        found, chosen = [file for file, kind in everything if kind in field.kinds], values.get(field.name, [])
        if {*found, *field.choices}.isdisjoint(chosen):
            found += chosen
        found += [file for file in chosen if kind_of(file) == PROFILES]  # so does a link that passed for a profile
        return sorted(dict.fromkeys(found), key=lambda file: not file.startswith(f"{place}/"))

    fields = _fields(studio, TASKS[name])
    return {
        "name": name,
        "task": TASKS[name],
        "place": place,
        "values": values,
        "fields": fields,
        "offered": offered,
        "named": (),
        "run": None,
    }
