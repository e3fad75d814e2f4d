"""Outputs appear whole and together or not at all, and replace only an earlier output of their own kind."""

import filecmp
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import chain, count
from pathlib import Path

from inkcast import formats
from inkcast.errors import InputError

StrPath = str | os.PathLike[str]
# Each finished scratch file with its place, and each file that is to go with None.
_written: ContextVar[dict[Path, Path | None]] = ContextVar("written")
_folders: ContextVar[list[Path]] = ContextVar("folders")  # made for them


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse outputs that cannot be written, or are inputs too. A face calls it before long work."""
    sources = {_identity(Path(path)) for path in inputs if path and Path(path).exists()}
    seen = set()
    for output in map(Path, filter(None, outputs)):
        if output.exists() and _identity(output) in sources:
            raise InputError("This output is also an input.", "Choose another name for it.", file=output)
        if output.exists() and not output.is_file():
            raise InputError("This output is not a file.", "Give a file name.", file=output)
        if not output.resolve().parent.is_dir():
            raise InputError("The folder for this output does not exist.", "Create it first.", file=output)
        if output.resolve() in seen:
            raise InputError("Two outputs have this name.", "Give each its own.", file=output)
        seen.add(output.resolve())


def _identity(path: Path) -> tuple[int, int]:
    """What `Path.samefile` compares, so that a folder's files need not be tried in pairs."""
    status = path.stat()
    return status.st_dev, status.st_ino


@contextmanager
def together() -> Iterator[None]:
    """What the block writes takes its place only when the outermost such block succeeds."""
    if _written.get(None) is not None:
        yield
        return
    written: dict[Path, Path | None] = {}
    folders: list[Path] = []
    token, _ = _written.set(written), _folders.set(folders)
    try:
        yield
        with ExitStack() as moves:  # which carries on through an interruption
            for scratch, target in written.items():
                moves.callback(partial(scratch.replace, target) if target else scratch.unlink)
    finally:
        _written.reset(token)
        for scratch in filter(written.get, written):
            scratch.unlink(missing_ok=True)
        for folder in reversed(folders):
            with suppress(OSError):  # one that holds anything stays
                folder.rmdir()


def make_folder(path: Path) -> None:
    """For the outputs of the enclosing `together`. What is made goes again if nothing comes to be in it."""
    for folder in (*reversed(path.parents), path):
        if not folder.is_dir():
            folder.mkdir()
            _folders.get().append(folder)


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch file to write, which takes the place of `path` only if the block succeeds."""
    check_outputs([path])
    target = Path(path).resolve()
    scratch = target.with_name(f".inkcast-{os.urandom(6).hex()}{target.suffix}")
    with together():
        try:
            yield scratch
            if target.exists():
                _require_replaceable(Path(path), scratch)
                scratch.chmod(target.stat().st_mode)
            _written.get()[scratch] = target
        except OSError as error:
            if error.filename and Path(error.filename) != scratch:
                raise
            cure = "Free some space or choose another folder; nothing was changed."
            raise InputError(f"It cannot be written: {error.strerror or error}.", cure, file=path) from error
        finally:
            if scratch not in _written.get():
                scratch.unlink(missing_ok=True)


def write_file(path: StrPath, content: bytes | str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def free_name(wanted: Path, or_same_as: Path) -> Path:
    """`wanted`, else with (2), (3) … after its stem: the first that is unused, or holds these very bytes."""
    names = chain([wanted], (wanted.with_stem(f"{wanted.stem} ({number})") for number in count(2)))
    return next(name for name in names if not os.path.lexists(name) or filecmp.cmp(name, or_same_as, shallow=False))


def discard(path: Path) -> None:
    """Remove an earlier output when the new ones take their places."""
    with together():
        _written.get()[path] = None


def _require_replaceable(old: Path, new: Path) -> None:
    if not old.stat().st_size or filecmp.cmp(old, new, shallow=False):
        return
    kind = formats.kind_of(old)
    if kind == formats.READINGS or kind != formats.kind_of(new):
        cure = "Choose another name for the output, or delete the file first."
        raise InputError(f"This file holds {kind}, which would be lost.", cure, file=old)
