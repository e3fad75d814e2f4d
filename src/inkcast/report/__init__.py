"""Results as self-contained HTML pages."""

from importlib import import_module

_PAGES = {
    "Profile": ("profile", "profile_report"),
    "Update": ("profile", "profile_report"),
    "Comparison": ("compare", "compare_report"),
    "Verification": ("verify", "verification_report"),
    "Study": ("study", "study_report"),
}


def html_report(result: object) -> str:
    """The page for what `profile`, `update`, `compare`, `verify` or `study` returned."""
    if type(result).__name__ not in _PAGES:
        raise TypeError(f"There is no report of a {type(result).__name__}.")
    module, function = _PAGES[type(result).__name__]
    return str(getattr(import_module(f"{__name__}.{module}"), function)(result))
