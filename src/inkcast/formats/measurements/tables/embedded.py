"""The measurements that ArgyllCMS, i1Profiler, ProfileMaker and Inkcast leave inside an ICC profile."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace

from inkcast.errors import InputError
from inkcast.formats.icc import read_tags
from inkcast.formats.measurements.tables import cgats, cxf
from inkcast.formats.measurements.tables.table import Source, Table

_PACKED = (b"ZXML", b"zut8")
_ZLIB = re.compile(rb"\x78[\x01\x5e\x9c\xda]")  # how a stream begins (RFC 1950)


def tables(source: Source) -> Iterator[Table]:
    tags = read_tags(source.data, source.name)
    texts = _texts(tags)
    if "targ" in texts or _only_curves(tags):
        yield from cgats.tables(_content(source, tags["targ"]).in_utf8())
    elif "CxF " in tags:
        yield from cxf.tables(_content(source, tags["CxF "]))
    elif "CIED" in texts:
        for tag in dict.fromkeys(tags[name] for name in sorted(texts)):  # old ArgyllCMS put the whole chart in both
            yield from cgats.tables(_content(source, tag).in_utf8())
    else:
        problem = "This profile has no measurements in it (no targ, CxF or DevD and CIED tag)."
        raise InputError(problem, "Give the measurement file that it was made from.", file=source.name)


def embeds_readings(tags: dict[str, bytes]) -> bool:
    return "CxF " in tags or bool(_texts(tags) - {"DevD"})


def embedded_condition(tags: dict[str, bytes]) -> str:
    """The measurement condition that the head of the `targ` tag states, as Inkcast's does."""
    stated = re.search(rb"MeasurementCondition=(\w+)", tags.get("targ", b"").partition(b"BEGIN_DATA")[0])
    return stated[1].decode() if stated else ""


def _texts(tags: dict[str, bytes]) -> set[str]:
    """A `targ` tag may hold only the name of a registered data set, or only calibration curves."""
    names = ("DevD", "CIED") if _only_curves(tags) else ("targ", "DevD", "CIED")
    return {name for name in names if b"BEGIN_DATA" in tags.get(name, b"")}


def _only_curves(tags: dict[str, bytes]) -> bool:
    return tags.get("targ", b"").startswith(b"\nCAL", 8)


def _content(source: Source, tag: bytes) -> Source:
    # Some writers put four more bytes, a flag or a length, after the eight that every tag begins with.
    content = tag[12 if tag[:4] == b"data" or (tag[:4] in _PACKED and _ZLIB.match(tag, 12)) else 8 :]
    if tag[:4] in _PACKED:
        try:
            content = zlib.decompressobj().decompress(content, (source.limits.megabytes << 20) + 1)
        except zlib.error as error:
            raise InputError("The profile's measurements are damaged.", "Copy it again.", file=source.name) from error
        source.check_size(len(content))
    return replace(source, data=content.rstrip(b"\0"))
