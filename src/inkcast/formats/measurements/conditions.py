"""Which of the files' measurement conditions are read. They are never mixed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from inkcast.errors import InputError
from inkcast.formats.measurements.columns import layout_of
from inkcast.formats.measurements.declarations import CONDITION, CONDITIONS, declared_condition
from inkcast.formats.measurements.options import ReadOptions
from inkcast.formats.measurements.tables import Table
from inkcast.formats.measurements.ultraviolet import ULTRAVIOLET
from inkcast.measurements import Patches


def by_condition(table: Table) -> Iterator[Table]:
    """An instrument's export may give each row's measurement condition in a column."""
    column = layout_of(table).labels.get("condition")
    if column is None:
        yield table
        return
    conditions = np.array(["".join(re.findall(rf"\b{CONDITION}\b", text)[:1]) for text in table.text(column).tolist()])
    for condition in np.unique(conditions):
        yield _stating(table.only(np.flatnonzero(conditions == condition)), condition)


def by_name(table: Table) -> Table:
    """With the condition that its file is named for, as in chart_M2.ti3, if it states none itself."""
    named = set(re.findall(r"(?<![^\W_])M[0-3](?![^\W_])", PurePath(table.file).stem.upper()))
    return _stating(table, named.pop()) if len(named) == 1 and not declared_condition(table) else table


def offered(tables: list[Table]) -> list[str]:
    """The conditions that they state, the best first."""
    present = set(map(declared_condition, tables)) - {""}
    return [condition for condition in CONDITIONS if condition in present] + sorted(present - {*CONDITIONS})


def preferring(options: ReadOptions, wanted: str, tables: list[Table]) -> ReadOptions:
    """The options that read the `wanted` condition, if the tables can give it and the user has not chosen."""
    if not wanted or options.condition or options.uv is not None:
        return options
    if wanted in (conditions := offered(tables)):
        return replace(options, condition=wanted)
    percent = float(wanted[2:]) if re.fullmatch(r"UV\d+", wanted) else ULTRAVIOLET["M1"] if wanted == "M1" else None
    return replace(options, uv=percent) if "M2" in conditions and {"M0", "M1"} & {*conditions} else options


def ultraviolet_asked(options: ReadOptions, conditions: list[str]) -> float | None:
    """In percent, if it has to be worked out from two conditions."""
    if options.uv is None:
        wants_m1 = (options.condition or "").upper() == "M1" and "M1" not in conditions
        return ULTRAVIOLET["M1"] if wants_m1 and {"M0", "M2"} <= {*conditions} else None
    return options.uv


def lit_condition(conditions: list[str], files: str) -> str:
    """The condition whose readings show what ultraviolet adds to M2."""
    lit = [condition for condition in conditions if ULTRAVIOLET.get(condition)]
    if "M2" not in conditions or not lit:
        found = f"are all {' or '.join(conditions)}" if conditions else "state no measurement condition"
        problem = f"A share of ultraviolet needs M2 readings and M0 or M1 readings, but these {found}."
        raise InputError(problem, "Give both, with M0, M1 or M2 in each file's name, or leave out `uv`.", file=files)
    return lit[0]


def in_condition(parts: list[Patches], condition: str) -> tuple[list[Patches], list[Patches]]:
    """The parts to keep, and the others."""
    kept = [part for part in parts if not condition or part.condition in (condition, "")]
    others = [part for part in parts if part not in kept]
    if others and not any(part.has_colours for part in kept):
        problem = f"It has no {condition} readings."
        raise InputError(problem, f"Use `condition={others[0].condition}`.", file=others[0].name)
    return kept, others


def _stating(table: Table, condition: str) -> Table:
    return replace(table, keywords={**table.keywords, "MEASUREMENT_CONDITION": condition}) if condition else table
