"""Frozen dataclasses to the plain trees of a saved model, and back."""

from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any

# A file may name only the frozen dataclasses of these modules and packages, each imported when it is first named.
_STORABLE = ("colorimetry", "device", "lookup", "measurements", "models", "separation")


def to_tree(value: Any) -> Any:
    if is_dataclass(value):
        name = f"{type(value).__module__}.{type(value).__name__}".removeprefix("inkcast.")
        _storable(name)  # never write what could not be read back
        return {"$class": name} | {f.name: to_tree(getattr(value, f.name)) for f in fields(value) if f.init}
    if isinstance(value, dict):
        return {key: to_tree(item) for key, item in value.items()}
    return [to_tree(item) for item in value] if isinstance(value, tuple | list) else value


def from_tree(tree: Any) -> Any:
    if isinstance(tree, dict):
        items = {key: from_tree(item) for key, item in tree.items() if key != "$class"}
        return _storable(tree["$class"])(**items) if "$class" in tree else items
    return tuple(map(from_tree, tree)) if isinstance(tree, list) else tree


def _storable(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    if module.partition(".")[0] in _STORABLE:
        kind = getattr(import_module(f"inkcast.{module}"), attribute)
        if isinstance(kind, type) and is_dataclass(kind) and kind.__module__ == f"inkcast.{module}":
            return kind
    raise TypeError(f"{name} has no place in a saved model.")
