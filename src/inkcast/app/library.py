"""The library: a folder for each printer, in it one for each paper, and in those ordinary files. There is no index."""

import os
import re
import shutil
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from inkcast.errors import InputError
from inkcast.formats import free_name
from inkcast.formats.icc import is_link_file
from inkcast.formats.images import IMAGE_SUFFIXES

PROFILES, LINKS, MODELS, IMAGES, CURVES = "profiles", "links", "models", "images", "curves"
READINGS, SWATCHES, FOLDERS, OTHER = "readings", "swatches", "folders", "other"
RESULT = re.compile(r"([a-z]+)-(\d+)( \(\d+\))?")  # the name of a folder that one run of a task wrote
ASKED = "run.json"  # in such a folder, and not in a printer's that is named pro-1000
_KINDS = {
    **dict.fromkeys([".icc", ".icm"], PROFILES),
    ".inkcast": MODELS,
    **dict.fromkeys(IMAGE_SUFFIXES, IMAGES),
    ".cal": CURVES,
    ".ase": SWATCHES,
    **dict.fromkeys([".html", ".json", ".pdf", ".log", ".md"], OTHER),
}
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. -]+|[. ]+$')  # on any system, or as a command's argument
_HIDDEN = re.compile(r"^\.|[\ud800-\udfff]")  # the latter are bytes that are not UTF-8, which no page can hold
_LONGEST_NAME = 100
_DEEPEST = 4  # printer, paper, result, and a folder within it
_REUSED = ("/chart.ti2", "/recipes.csv")
_TRASH = ".trash"
_PACKAGE = Path(__file__).parent
_EXAMPLES = {
    "Example inkjet (simulated)/Gloss": ["photo-readings.txt"],
    "Example press/Coated paper": ["FOGRA39L.ti3", "colours.csv"],
    "Photographs": ["picture.png"],
    "Micrographs": ["study"],
}


def kind_of(name: str) -> str:
    """Instruments give their files all manner of endings, so what is nothing else is taken for readings."""
    return _KINDS.get(Path(name).suffix.lower(), READINGS)


@dataclass(frozen=True)
class Listing:
    """What a folder holds, each by its place in the library."""

    folders: list[str]
    results: list[str]
    files: list[str]


@dataclass(frozen=True)
class Library:
    """A place is a path within the library, with slashes; "" is the library itself."""

    root: Path
    _naming: threading.Lock = field(default_factory=threading.Lock)  # two tabs must not both take a free name

    def path(self, place: str) -> Path:
        path = self.root / place
        hidden = any(part.startswith(".") for part in Path(place).parts)
        if "\0" in place or hidden or Path(place).anchor or not path.resolve().is_relative_to(self.root):
            raise InputError(f"{place} is not in the library.", "Add the file to it first.")
        return path

    def place(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def kind(self, place: str) -> str:
        return FOLDERS if self.path(place).is_dir() else self._kind(place)

    def _kind(self, file: str) -> str:
        """Device links end as profiles do."""
        with suppress(OSError):
            if kind_of(file) == PROFILES and is_link_file(f"{self.root}/{file}"):
                return LINKS
        return kind_of(file)

    def listing(self, place: str) -> Listing:
        """Empty for a folder that has not been made yet."""
        return self._listing(place) if self.path(place).is_dir() else Listing([], [], [])

    def _listing(self, place: str) -> Listing:
        found = Listing([], [], [])
        with os.scandir(f"{self.root}/{place}") as entries:
            for entry in sorted(entries, key=lambda entry: _natural(entry.name)):
                if not _HIDDEN.search(entry.name) and not entry.is_symlink():
                    group = found.files
                    if entry.is_dir():
                        group = found.results if _is_result(Path(entry)) else found.folders
                    group.append(f"{place}/{entry.name}".lstrip("/"))
        return found

    def everything(self) -> Iterator[tuple[str, str]]:
        """Each file and folder, with its kind."""
        return self._below("", _DEEPEST)

    def _below(self, place: str, depth: int) -> Iterator[tuple[str, str]]:
        found = self._listing(place)
        kinds = ((file, self._kind(file)) for file in found.files)
        # Of what a run wrote, only these can serve another.
        useful = not _is_result(self.root / place)
        reused = (PROFILES, LINKS, MODELS, CURVES)
        yield from (one for one in kinds if useful or one[1] in reused or one[0].endswith(_REUSED))
        yield from ((folder, FOLDERS) for folder in found.folders)
        for folder in (found.results + found.folders) * bool(depth):
            with suppress(OSError):  # it is not the user's to read, or another tab has just deleted it
                yield from self._below(folder, depth - 1)

    def newest_first(self, places: Iterable[str]) -> list[str]:
        return sorted(places, key=lambda place: -(self.root / place).stat().st_mtime)

    def make_room(self, folder: str, name: str) -> str:
        """A new folder for one that is being dropped in, so that it is never mixed with another of its name."""
        (scratch := self.root / f".inkcast-{os.urandom(6).hex()}").mkdir()
        return self.take_in(scratch, self.path(folder) / safe_name(name))

    def make_folder(self, *names: str) -> str:
        parts = [safe_name(name) for name in names if name.strip()]
        self.path("/".join(parts)).mkdir(parents=True, exist_ok=True)
        return "/".join(parts)

    def take_in(self, scratch: Path, wanted: Path) -> str:
        """Move a file or folder to `wanted`, or beside it if something else is there."""
        with self._naming:
            path = free_name(wanted, or_same_as=scratch)
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch.replace(path)
        return self.place(path)

    def delete(self, place: str) -> str:
        """To the bin. It gives the entry by which `restore` brings it back."""
        if (path := self.path(place)) == self.root:
            raise InputError("The library itself cannot be deleted.")
        entry = self.root / _TRASH / str(time.time_ns())
        entry.mkdir(parents=True)
        entry.with_suffix(".txt").write_text(place, "utf-8")
        path.rename(entry / path.name)
        return entry.name

    def deleted(self) -> dict[str, str]:
        """By entry, the latest first: where each was."""
        labels = sorted((self.root / _TRASH).glob("*.txt"), reverse=True)
        return {label.stem: label.read_text("utf-8") for label in labels if any(label.with_suffix("").glob("*"))}

    def restore(self, entry: str) -> str:
        if (place := self.deleted().get(entry)) is None:
            raise InputError("That is no longer in the bin.", "It may have been put back from another tab.")
        folder = self.root / _TRASH / entry
        restored = self.take_in(folder / self.path(place).name, self.path(place))
        folder.rmdir()
        folder.with_suffix(".txt").unlink()
        return restored

    def add_examples(self) -> None:
        # A wheel carries the examples inside the package; a checkout has them beside the source.
        examples = next(
            folder for folder in (_PACKAGE / "examples", _PACKAGE.parents[2] / "examples") if folder.is_dir()
        )
        for place, names in _EXAMPLES.items():
            self.path(place).mkdir(parents=True, exist_ok=True)
            for name in names:
                if not (copy := self.path(place) / name).exists():
                    (shutil.copytree if (examples / name).is_dir() else shutil.copyfile)(examples / name, copy)


def safe_name(name: str) -> str:
    if (
        not (safe := " ".join(_UNSAFE.sub(" ", name.strip()).split()))
        or len(safe) > _LONGEST_NAME
        or safe.startswith(".")
    ):
        raise InputError(f"“{name[:40]}” cannot be a name.", f"Use 1 to {_LONGEST_NAME} letters, digits and spaces.")
    return safe


def _is_result(folder: Path) -> bool:
    return bool(RESULT.fullmatch(folder.name)) and (folder / ASKED).exists()


def _natural(name: str) -> str:
    """So that 10 follows 9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), name.casefold())
