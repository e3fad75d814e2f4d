"""ICC profiles, versions 2 and 4."""

from inkcast.formats.icc.container import is_profile, read_tags
from inkcast.formats.icc.reader import INTENTS, IccProfile, read_profile
from inkcast.formats.icc.writer import PERCEPTUAL_BLACK, OutputTables, write_profile

__all__ = [
    "INTENTS",
    "PERCEPTUAL_BLACK",
    "IccProfile",
    "OutputTables",
    "is_profile",
    "read_profile",
    "read_tags",
    "write_profile",
]
