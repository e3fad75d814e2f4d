"""A profile put where the system's programs find it."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inkcast.errors import InputError
from inkcast.formats import StrPath, free_name, write_file
from inkcast.formats.icc import read_profile
from inkcast.results import Facts, plain


@dataclass(frozen=True)
class Installation:
    path: Path
    description: str  # the name that programs list
    namesakes: tuple[Path, ...]  # other installed profiles with that name, of which a program may list any

    def to_dict(self) -> Facts:
        return plain(**vars(self))


def install(profile: StrPath) -> Installation:
    """Copy the file to the user's folder of profiles. Another profile of the same name stays as it is."""
    read, folder = read_profile(profile), _profiles_folder()
    folder.mkdir(parents=True, exist_ok=True)
    path = free_name(folder / Path(profile).name, or_same_as=Path(profile))
    others = (
        other for other in sorted(folder.glob("*.[iI][cC][cCmM]")) if other.name.casefold() != path.name.casefold()
    )
    namesakes = tuple(other for other in others if _description(other) == read.description)
    write_file(path, read.data)
    return Installation(path, read.description, namesakes)


def _description(path: Path) -> str | None:
    with suppress(InputError, OSError):
        return read_profile(path).description
    return None


def _profiles_folder() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/ColorSync/Profiles"
    if sys.platform == "win32":
        return Path(os.environ["SYSTEMROOT"], "System32/spool/drivers/color")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "icc")
