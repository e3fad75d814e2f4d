"""Output is written whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from inkcast.errors import InputError

StrPath = str | os.PathLike[str]


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse outputs that cannot or must not be written. Call it before long work."""
    sources = [Path(path) for path in inputs if path and Path(path).exists()]
    seen = set()
    for output in map(Path, filter(None, outputs)):
        if output.exists() and any(output.samefile(source) for source in sources):
            raise InputError("This output is also an input.", "Choose another name for it.", file=output)
        if output.exists() and not output.is_file():
            raise InputError("This output is not a file.", "Give a file name.", file=output)
        if not output.resolve().parent.is_dir():
            raise InputError("The folder for this output does not exist.", "Create it first.", file=output)
        if output.resolve() in seen:
            raise InputError("Two outputs have this name.", "Give each its own.", file=output)
        seen.add(output.resolve())


@contextmanager
def replacing(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> Iterator[Path]:
    """A scratch file to write, which takes the place of `path` only if the block succeeds."""
    check_outputs([path], inputs)
    target = Path(path).resolve()
    scratch = target.with_name(f".inkcast-{os.urandom(6).hex()}{target.suffix}")
    try:
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        if error.filename and Path(error.filename) != scratch:
            raise
        cure = "Free some space or choose another folder; nothing was changed."
        raise InputError(f"It cannot be written: {error.strerror or error}.", cure, file=path) from error
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: StrPath, content: bytes | str, inputs: Iterable[StrPath | None] = ()) -> None:
    with replacing(path, inputs) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
