"""The images in a folder, and notes on what else it holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from inkcast.errors import first_few
from inkcast.formats.images.reading import IMAGE_FORMATS, IMAGE_SUFFIXES
from inkcast.formats.output import StrPath


class Contents(NamedTuple):
    """Of one folder, without what is hidden."""

    images: list[Path]
    strays: list[Path]
    folders: list[Path]

    @classmethod
    def of(cls, folder: StrPath) -> "Contents":
        found = cls([], [], [])
        for one in sorted(Path(folder).iterdir()):
            if one.name.startswith("."):
                continue
            if one.is_dir():
                found.folders.append(one)
            else:
                (found.images if one.is_file() and one.suffix.lower() in IMAGE_SUFFIXES else found.strays).append(one)
        return found


def passed_over(paths: Sequence[Path], why: str = f"not {IMAGE_FORMATS}") -> tuple[str, ...]:
    """A note, if there are any."""
    return (f"Passed over, as {why}: {first_few([path.name for path in paths])}.",) * bool(paths)
