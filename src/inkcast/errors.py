"""The one error that users are meant to see."""

import os


class InputError(ValueError):
    """Input that Inkcast cannot use. The message names the file, the line and the cure."""

    def __init__(
        self, problem: str, cure: str = "", *, file: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.problem, self.cure, self.file, self.line = problem, cure, file, line
        place = ", ".join(([os.fspath(file)] if file else []) + ([f"line {line}"] if line else []))
        super().__init__(f"{place}: {problem} {cure}".removeprefix(": ").strip())
