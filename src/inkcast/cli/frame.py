"""What all commands share: `--json`, exit codes, error messages and progress."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, is_dataclass
from typing import Annotated, Any, NoReturn

import typer

from inkcast.errors import InputError


@dataclass(frozen=True)
class Outcome:
    """What a command has to say: `lines` for people, `data` for `--json`."""

    lines: list[str]
    data: dict[str, Any]
    failed: bool = False  # a verification did not pass


def as_command(run: Callable[..., Outcome]) -> Callable[..., None]:
    """`run` with a `--json` option, its outcome printed and its errors turned into exit codes."""

    @functools.wraps(run)
    def command(*, as_json: bool, **arguments: object) -> None:
        try:
            outcome = run(**arguments)
        except InputError as error:
            _stop(str(error), as_json)
        except OSError as error:
            _stop(str(InputError(f"{error.strerror or error}.", "Check the path.", file=error.filename)), as_json)
        except KeyboardInterrupt:
            _stop("Interrupted; no file was left half written.", as_json, code=130)
        typer.echo(json.dumps(outcome.data, default=_plain) if as_json else _printable("\n".join(outcome.lines)))
        raise typer.Exit(int(outcome.failed))

    flag = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of the summary.")]
    extra = inspect.Parameter("as_json", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=flag)
    signature = inspect.signature(run)
    command.__signature__ = signature.replace(parameters=[*signature.parameters.values(), extra])  # type: ignore[attr-defined]
    command.__annotations__ = {**run.__annotations__, "as_json": flag}
    return command


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A function that names the step under way: on standard error, and only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Starting") as status:
        yield lambda step: status.update(Text(_printable(step)))


def _stop(message: str, as_json: bool, code: int = 2) -> NoReturn:
    typer.echo(f"inkcast: {_printable(message)}", err=True)
    if as_json:
        typer.echo(json.dumps({"error": message}))
    raise typer.Exit(code)


def _printable(text: str) -> str:
    """Names from users' files must not reach the terminal as control codes."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def _plain(value: Any) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
