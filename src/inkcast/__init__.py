"""Printer models and ICC profiles from measured charts or micrographs, for any set of inks."""

__version__ = "0.1.0"
