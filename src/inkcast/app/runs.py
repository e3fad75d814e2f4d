"""Work is done by the command itself, in a process of its own, so it can be stopped and never harms the library.

Each run has a new folder: its outputs, `run.json` for what was asked, and `result.json` for what the command printed.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, Literal

from inkcast.app.library import ASKED, RESULT, Library
from inkcast.errors import InputError
from inkcast.formats import write_file

VERSION = 1  # of run.json
PRINTED, PROGRESS, LOG = "result.json", ".progress", ".log"
Values = dict[str, list[str]]  # a form's, by parameter
State = Literal["running", "done", "refused", "stopped"]


@dataclass(frozen=True)
class Run:
    place: str
    task: str
    number: int
    values: Values
    arguments: list[str]
    when: datetime
    state: State
    printed: dict[str, Any]

    @property
    def command(self) -> str:
        return typed(self.arguments)

    @property
    def folder(self) -> str:
        """The place that it belongs to."""
        return self.place.rpartition("/")[0]


@dataclass(frozen=True)
class Runs:
    library: Library
    _processes: dict[str, subprocess.Popen[bytes]] = field(default_factory=dict)

    def start(self, folder: str, task: str, values: Values, arguments: Callable[[str, int], list[str]]) -> str:
        """`arguments` gives the command's, from the new run's place and number."""
        self.library.path(folder).mkdir(parents=True, exist_ok=True)
        earlier = (RESULT.fullmatch(Path(place).name) for place in self.library.listing(folder).results)
        for number in count(1 + max((int(found[2]) for found in earlier if found and found[1] == task), default=0)):
            path = self.library.path(folder) / f"{task}-{number}"
            asked = {"version": VERSION, "values": values, "arguments": arguments(self.library.place(path), number)}
            with suppress(FileExistsError):  # another tab has just taken this number
                path.mkdir()
                break
        write_file(path / ASKED, json.dumps(asked | {"when": datetime.now().isoformat(timespec="seconds")}, indent=1))
        # -P keeps a file in the library from being imported in place of a module.
        command = [sys.executable, "-P", "-m", "inkcast", *arguments(self.library.place(path), number), "--json"]
        with (path / PRINTED).open("wb") as printed, (path / LOG).open("wb") as log:
            self._processes[self.library.place(path)] = subprocess.Popen(
                command,
                cwd=self.library.root,
                env=os.environ | {"INKCAST_PROGRESS": str(path / PROGRESS)},
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=log,
            )
        return self.library.place(path)

    def read(self, place: str) -> Run | None:
        """None for a folder that is only named like a run's."""
        path, running = self.library.path(place), self.is_running(place)
        asked, printed, name = _json(path / ASKED), _json(path / PRINTED), RESULT.fullmatch(path.name)
        if not name or not {"version", "values", "arguments", "when"} <= asked.keys():
            return None
        if asked["version"] > VERSION:
            raise InputError("A later Inkcast made this result.", "Upgrade Inkcast.", file=place)
        if not printed and not running and (log := _text(path / LOG).strip()):
            printed = {"error": log.splitlines()[-1]}  # a value that the command line itself refused
        stopped = not printed or printed.get("interrupted")
        state: State = "running" if running else "stopped" if stopped else "done" if "summary" in printed else "refused"
        when = datetime.fromisoformat(asked["when"])
        return self._moved(Run(place, name[1], int(name[2]), asked["values"], asked["arguments"], when, state, printed))

    def _moved(self, run: Run) -> Run:
        """With its files where they are now, if its paper was renamed or moved. Its last output tells where it was."""
        was = re.fullmatch(rf"(.+)/{run.task}-{run.number}(/[^/]+)?", run.arguments[-1])
        if not was or was[1] == run.folder:
            return run

        def now(value: str) -> str:
            path = self.library.root / run.folder / value.removeprefix(f"{was[1]}/")
            return self.library.place(path) if value.startswith(f"{was[1]}/") and path.exists() else value

        values = {name: list(map(now, given)) for name, given in run.values.items()}
        return replace(run, values=values, arguments=list(map(now, run.arguments)))

    def within(self, folder: str) -> list[Run]:
        """The latest first."""
        runs = filter(None, map(self.read, self.library.listing(folder).results))
        return sorted(runs, key=lambda run: (run.when, run.number), reverse=True)

    def is_running(self, place: str) -> bool:
        return place in self._processes and self._processes[place].poll() is None

    def step(self, place: str) -> str:
        return _text(self.library.path(place) / PROGRESS) or "Starting"

    def cancel(self, place: str) -> None:
        """The run at a place, or all those below it."""
        for running, process in list(self._processes.items()):
            if Path(running).is_relative_to(place):
                process.terminate()
                process.wait()

    def cancel_all(self) -> None:
        self.cancel("")


def typed(arguments: list[str]) -> str:
    """The command as typed in the library's folder."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["inkcast", *arguments])


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""


def _json(path: Path) -> dict[str, Any]:
    """Empty if a run was cut off before it was whole."""
    with suppress(ValueError):
        if isinstance(content := json.loads(_text(path)), dict):
            return content
    return {}
