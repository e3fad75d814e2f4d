"""Printer models and ICC profiles from measured charts or micrographs, for any set of inks.

Each command is a function of the same name. Names load on first use, so that importing the package costs nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.2.3"
