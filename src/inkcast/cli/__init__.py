"""Arguments, progress and printing. Workflows load on first use, so that `--help` is quick."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

import typer

from inkcast import __version__
from inkcast.cli.frame import as_command

# Each is a function of that name in a module of that name.
COMMANDS = (
    "profile",
    "inspect",
    "fit",
    "predict",
    "match",
    "compare",
    "chart",
    "calibrate",
    "link",
    "convert",
    "verify",
    "update",
    "segment",
    "study",
    "install",
    "app",
)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"inkcast {__version__}")
        raise typer.Exit


def _inkcast(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Show the version and exit."),
) -> None:
    """What colour a printer will print, and what to send it to get the colour you want."""


def command_named(name: str) -> Callable[..., None]:
    return as_command(getattr(import_module(f"inkcast.cli.{name}"), name))


def build_app(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_inkcast)
    for name in commands:
        app.command()(command_named(name))
    return app


def main() -> None:
    # Inkcast spreads blocks of work over the cores itself; BLAS threads on top of that only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A short run makes little cyclic garbage, and looking for it would take a sixth of a small job's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Once it has freed a block this large, glibc reuses smaller ones and does not map each anew: a tenth of the time.
    bytes(30 << 20)
    # A request to end unwinds as Ctrl-C does, which clears away unfinished files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # nohup has it ignored
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # ΔE must not stop a terminal that has no Greek
    build_app([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)(prog_name="inkcast")
