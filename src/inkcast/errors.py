"""The one error that users are meant to see, and how messages name options and list things."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

_OPTION = re.compile(r"`([a-z][a-z\d_]*)(?:=([^`]+))?`")


class Option(NamedTuple):
    """An option that a message names by its parameter, as in `inks` or `device_scale=100`."""

    name: str
    value: str | None = None


def worded(text: str, spell: Callable[[Option], str | None]) -> str:
    """A message with its options as one face spells them. Those that it does not know stay as they are."""
    return _OPTION.sub(lambda found: spell(Option(*found.groups())) or found[0], text)


def first_few(names: Sequence[str], most: int = 5, between: str = ", ") -> str:
    """A list that is short enough for a message."""
    return between.join(names[:most]) + and_more(len(names) - most)


def and_more(left_out: int) -> str:
    """The end of a list that was cut short."""
    return f" and {left_out:,} more" * (left_out > 0)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


class InputError(ValueError):
    """Input that Inkcast cannot use. The message names the file, the line and the cure."""

    def __init__(
        self, problem: str, cure: str = "", *, file: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.problem, self.cure, self.file, self.line = problem, cure, file, line
        place = ", ".join(([os.fspath(file)] if file else []) + ([f"line {line}"] if line else []))
        super().__init__(f"{place}: {problem} {cure}".removeprefix(": ").strip())

    @property
    def options(self) -> tuple[Option, ...]:
        """Those that would cure it."""
        return tuple(Option(*found.groups()) for found in _OPTION.finditer(self.cure))
