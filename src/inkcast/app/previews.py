"""Pictures for a result that has no report: a chart's page, a converted image, and the sheets that were refused."""

from contextlib import suppress
from pathlib import Path

from markupsafe import Markup
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

import inkcast
from inkcast import report, workflows
from inkcast.app import suggestions
from inkcast.app.routing import Asked, Studio, route, url
from inkcast.app.runs import Run
from inkcast.app.tasks import TASKS
from inkcast.app.viewing import thumbnail_of
from inkcast.errors import InputError
from inkcast.formats import images, measurements

routes: list[Route] = []


def address_for(studio: Studio, run: Run, files: list[str]) -> str:
    """Of its first TIFF, if that can be shown: plates, and what a link or curves made, have no profile."""
    if run.state == "done" and (image := next((file for file in files if file.endswith(".tif")), "")):
        if TASKS[run.task].command == "chart":
            return url("/chart", page=image)
        with suppress(InputError):
            if next(images.open_pages(studio.library.path(image))).header.profile:
                thumbnail_of(studio, image)
                return url("/picture", image=image)
    return ""


def sheets_address(run: Run) -> str:
    """For readings that were refused for what they show."""
    refused = run.state == "refused" and "--accept-unsound" in run.printed.get("error", "")
    return url("/sheets", files=suggestions.readings_of(run)) if refused else ""


@route(routes, "/chart")
def chart(studio: Studio, asked: Asked) -> Response:
    page = studio.library.path(asked["page"])
    patches = studio.library.path(Path(asked["page"]).with_name("chart.txt").as_posix())
    return Response(images.jpeg_bytes(workflows.chart_page(page, patches)), media_type="image/jpeg")


@route(routes, "/sheets")
def sheets(studio: Studio, asked: Asked) -> Response:
    """A part of a page, which is empty if the files need options to be read."""
    with suppress(InputError):
        chart = measurements.read_measurements(list(map(studio.library.path, asked.all("files"))))
        screened = getattr(inkcast.inspect(chart), "screened", None)
        sound, misreads = (screened.sound, screened.misreads) if screened else (chart, chart[:0])
        return HTMLResponse(Markup().join(report.sheet_cards(sound, misreads)))
    return HTMLResponse()
