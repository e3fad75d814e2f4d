"""What Photoshop keeps in a TIFF about its further channels (Photoshop File Formats, "Image Resources")."""

import struct
from collections.abc import Iterator

# The channels' names, their display colours and kinds, their names in Unicode, their numbers and their spot colours.
_ABOUT_CHANNELS = (1006, 1007, 1077, 1045, 1053, 1067)
_NAMES, _UNICODE_NAMES = 1006, 1045


def channel_resources(resources: bytes) -> bytes:
    """Only those blocks that tell a spot colour from a mask, and name it. The rest describe the old image."""
    return b"".join(block for number, block, _ in _blocks(resources) if number in _ABOUT_CHANNELS)


def channel_names(resources: bytes) -> list[str]:
    """Of every further channel, transparency included. The older block is in a code page that it does not name."""
    contents = {number: content for number, _, content in _blocks(resources)}
    unicode = _UNICODE_NAMES in contents
    number, start, width, code = (_UNICODE_NAMES, 4, 2, "utf-16-be") if unicode else (_NAMES, 1, 1, "latin-1")
    names, rest = [], contents.get(number, b"")
    while rest:  # a count of letters, and the letters
        end = start + width * int.from_bytes(rest[:start])
        names.append(rest[start:end].decode(code, "replace").rstrip("\0"))
        rest = rest[end:]
    return names


def _blocks(resources: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each one's number, its whole bytes and its content. Its name and its content are padded to an even length."""
    at = 0
    while resources.startswith(b"8BIM", at) and at + 12 <= len(resources):
        number, name_length = struct.unpack_from(">HB", resources, at + 4)
        start = at + 6 + (name_length + 2) // 2 * 2 + 4
        size = int.from_bytes(resources[start - 4 : start])
        end = start + size + size % 2
        yield number, resources[at:end].ljust(min(end, len(resources) + 1) - at, b"\0"), resources[start : start + size]
        at = end
