"""ICC profiles, versions 2 and 4."""

from inkcast.formats.icc.container import read_tags
from inkcast.formats.icc.reader import INTENTS, IccProfile, is_profile_file, read_profile
from inkcast.formats.icc.writer import PERCEPTUAL_BLACK, OutputTables, write_profile

__all__ = [
    "INTENTS",
    "PERCEPTUAL_BLACK",
    "IccProfile",
    "OutputTables",
    "is_profile_file",
    "read_profile",
    "read_tags",
    "write_profile",
]
