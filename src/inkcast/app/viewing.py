"""The live pages: the proof, and gamuts in three dimensions."""

import json
import threading
from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from starlette.responses import JSONResponse, Response
from starlette.routing import Route

import inkcast
from inkcast import conversion, workflows
from inkcast.app.forms import arguments_of, fields_of
from inkcast.app.library import IMAGES, MODELS, PROFILES
from inkcast.app.routing import Asked, Studio, page, route, url
from inkcast.app.runs import Values, typed
from inkcast.app.tasks import MICROGRAPHS, TASKS
from inkcast.arrays import Array
from inkcast.errors import InputError, Option
from inkcast.formats import icc, images
from inkcast.results import Facts, plain

Made = TypeVar("Made")
routes: list[Route] = []
_proofing = threading.Lock()  # two tabs would only slow each other, and fill the same caches twice
_NUMBERS = ("contrast", "saturation", "ink_limit", "black_limit", "black_start", "black_amount")
_MOST_SOLIDS = 8


@route(routes, "/proof")
def proof_page(studio: Studio, asked: Asked) -> Response:
    profiles, pictures = _choices(studio, asked)
    profile, image = asked["profile"] or _newest(studio, profiles), asked["image"] or _newest(studio, pictures)
    return page("proof.html", asked=asked, profiles=profiles, images=pictures, profile=profile, image=image)


@route(routes, "/picture")
def picture(studio: Studio, asked: Asked) -> Response:
    thumbnail = thumbnail_of(studio, asked["image"], asked["source"])
    return _picture(thumbnail.on_screen(), plain(size=thumbnail.size))


@route(routes, "/proof/picture")
def proof_picture(studio: Studio, asked: Asked) -> Response:
    changes, intent = _changes(asked), asked["intent"] or "perceptual"
    look, ink = (
        kind(**{one.name: changes[one.name] for one in fields(kind) if one.name in changes})
        for kind in (inkcast.Look, inkcast.InkOptions)
    )
    compensate = bool(asked["compensate"]) and intent == "relative"
    with _proofing:
        proofer = _kept(_proofers, studio, asked["profile"])
        try:
            thumbnail = thumbnail_of(studio, asked["image"], asked["source"])
        except InputError as error:
            if Option("source") not in error.options:
                raise
            return JSONResponse({"question": f"{error.problem} Choose the profile that it was made for."})
        proof, settings, device = (
            proofer.proof(thumbnail, intent, compensate, look, ink),
            proofer.settings(),
            proofer.profile.device,
        )
        plates = () if device.additive or len(device) == 1 else device.channels
        if asked["plate"] in map(str, range(len(plates))):
            pixels = proof.plate(int(asked["plate"]))
        else:
            pixels = proof.pixels(paper_colour=not asked["white"], gamut_warning=bool(asked["warning"]))
    run = studio.runs.read(asked["profile"].rpartition("/")[0])
    # Settings are offered only where they can be built into a profile.
    adjustable = run or proofer.can_be_rebuilt or studio.library.kind(asked["profile"]) == MODELS
    hidden = set(settings) if not adjustable else {"contrast"} if intent != "perceptual" else set()
    controls = [*settings.keys() - hidden, *["plate"] * bool(plates), *["compensate"] * (intent == "relative")]
    controls += ["source"] * bool(asked["source"])
    notes = [
        *thumbnail.notes * (not asked["source"]),
        *["A draft: build the profile with these settings to print this."] * bool(changes),
    ]
    facts = plain(settings=settings, controls=controls, plates=plates, notes=notes, rebuilt=bool(changes))
    return _picture(pixels, facts | _next_step(studio, asked, changes, intent, compensate))


@route(routes, "/gamuts")
def gamuts_page(studio: Studio, asked: Asked) -> Response:
    profiles, pictures = _choices(studio, asked)
    chosen, beside = asked.all("profile"), asked.all("space")
    if not asked["_filled"]:
        chosen, beside = chosen or [_newest(studio, profiles)], beside or ["sRGB"]
    return page(
        "gamuts.html",
        profiles=profiles,
        images=pictures,
        chosen=chosen,
        beside=beside,
        spaces=workflows.WORKING_SPACES,
        image=asked["image"],
    )


@route(routes, "/gamuts/solids")
def solids(studio: Studio, asked: Asked) -> Response:
    if len(asked.all("profile")) > _MOST_SOLIDS:
        raise InputError(f"At most {_MOST_SOLIDS} gamuts can be shown at once.")
    found = [_kept(_solids, studio, place) for place in asked.all("profile")]
    found += [workflows.working_space_solid(name) for name in workflows.WORKING_SPACES if name in asked.all("space")]
    if asked["image"]:
        found.append(workflows.picture_cloud(thumbnail_of(studio, asked["image"]), found[0] if found else None))
    return JSONResponse([solid.to_dict() for solid in found])


def _changes(asked: Asked) -> dict[str, Any]:
    try:
        numbers = {name: float(asked[name]) for name in _NUMBERS if asked[name]}
    except ValueError:
        raise InputError("A setting is not a number.", "Reset the settings.") from None
    return numbers | ({"greys": asked["greys"]} if asked["greys"] else {})


def _next_step(studio: Studio, asked: Asked, changes: dict[str, Any], intent: str, compensate: bool) -> Facts:
    """Convert the picture or, if the settings are no longer the profile's, build it again first."""
    place = asked["profile"]
    run = studio.runs.read(place.rpartition("/")[0])
    folder = run.folder if run else place.rpartition("/")[0]
    values: Values = {"image": [asked["image"]], "profile": [place], "intent": [intent]}
    task, output, label = "convert", "converted.tif", "Convert the picture"
    values["source"] = asked.all("source")
    values["black_point_compensation"] = ["yes" if compensate else "no"]
    if changes or studio.library.kind(place) == MODELS:
        task, values = (
            (run.task, run.values) if run and run.task in ("profile", "update") else ("profile", {"source": [place]})
        )
        values, output = values | {name: [asked[name]] for name in changes}, "new.icc"
        label = "Build with these settings" if changes else TASKS[task].title
    command = TASKS[task].command
    arguments = arguments_of(fields_of(TASKS[task], studio.commands[command]), values, studio.library)
    address = url("/task", _task=task, _in=folder, _filled=1, **values)
    return plain(command=typed([command, *arguments, "-o", output]), next={"address": address, "label": label})


def _choices(studio: Studio, asked: Asked) -> tuple[list[str], list[str]]:
    """Printers' profiles, and pictures. What was asked for stays even if it cannot serve, so the page says why."""
    everything = list(studio.library.everything())
    pictures = [file for file, kind in everything if kind == IMAGES and not file.startswith(f"{MICROGRAPHS}/")]
    profiles = [file for file, kind in everything if kind in (PROFILES, MODELS)]
    return [*dict.fromkeys(profiles + asked.all("profile"))], [*dict.fromkeys(pictures + asked.all("image"))]


def _newest(studio: Studio, places: list[str]) -> str:
    return next(iter(studio.library.newest_first(places)), "")


def _picture(pixels: Array, facts: Facts) -> Response:
    return Response(images.jpeg_bytes(pixels), media_type="image/jpeg", headers={"X-Facts": json.dumps(facts)})


def thumbnail_of(studio: Studio, place: str, source: str = "") -> "conversion.Thumbnail":
    path = studio.library.path(place)
    return _thumbnails(path, path.stat().st_mtime_ns, _kept(_profiles, studio, source) if source else None)


def _kept(cache: Callable[[Path, int], Made], studio: Studio, place: str) -> Made:
    """What was made of a file is kept until the file changes."""
    path = studio.library.path(place)
    return cache(path, path.stat().st_mtime_ns)


_thumbnails = lru_cache(4)(lambda path, changed, source: conversion.Thumbnail.of(path, source))
_profiles = lru_cache(2)(lambda path, changed: icc.read_profile(path))
_proofers = lru_cache(3)(lambda path, changed: workflows.Proofer(path))
_solids = lru_cache(2 * _MOST_SOLIDS)(lambda path, changed: workflows.profile_solid(path))
