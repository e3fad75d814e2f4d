"""A task's form, made from its command's own parameters, and the arguments that a filled form stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inkcast.app import words
from inkcast.app.library import CURVES, FOLDERS, IMAGES, LINKS, MODELS, PROFILES, READINGS, Library
from inkcast.app.runs import Values
from inkcast.app.tasks import BUILT_IN_SOURCES, TASKS, Task
from inkcast.errors import InputError
from inkcast.options import Parameter

_PRINTERS = (PROFILES, MODELS, READINGS)
# The files that an option takes, where a task does not ask for it itself.
_KINDS = {
    **dict.fromkeys(["source", "destination", "source_gamut"], (PROFILES,)),
    **dict.fromkeys(["values", "readings", "targets", "test", "patches"], (READINGS,)),
    "curves": (CURVES, PROFILES),
    "model": (PROFILES, MODELS),
    "refine": (LINKS,),
    "mask": (IMAGES,),
    "truth": (FOLDERS,),
}
_FLAG = r"--[a-z][a-z\d-]*"


@dataclass(frozen=True)
class Field:
    parameter: Parameter
    label: str
    kinds: tuple[str, ...]  # of the files that it takes; none if it takes no file
    choices: tuple[str, ...]
    hint: str
    advanced: bool
    group: str  # its heading among the advanced options

    @property
    def name(self) -> str:
        return self.parameter.name

    def is_changed(self, values: Values) -> bool:
        default = self.parameter.default
        usual = ("yes" if default else "no") if self.parameter.kind is bool else str(default)
        return (values.get(self.name) or [usual])[-1] != usual


def fields_of(task: Task, parameters: Sequence[Parameter]) -> list[Field]:
    """Those that the task names, then all the command's others but its outputs."""
    by_name = {one.name: one for one in parameters}
    others = [
        one for one in parameters if one.name not in {*task.asks, *task.outputs, *task.hides} and not one.is_output
    ]
    return [_field(task, one) for one in [*(by_name[name] for name in task.asks), *others]]


def _field(task: Task, parameter: Parameter) -> Field:
    ask = task.asks.get(parameter.name)
    group, label = words.group_and_label(task.command, parameter.name)
    kinds = _KINDS.get(parameter.name, _PRINTERS) if parameter.kind is Path else ()
    choices = BUILT_IN_SOURCES if parameter.name == "source" and parameter.flags else words.choices_of(parameter)
    hint = words.hint_of(parameter)
    if ask:
        label, kinds, choices = ask.label, ask.kinds or kinds, ask.choices or choices
        hint = hint if ask.hint is None else ask.hint
    return Field(parameter, label, kinds, choices, hint, not ask, group)


def arguments_of(fields: Sequence[Field], values: Values, library: Library) -> list[str]:
    """Positional arguments first, in the command's order. What is left at its default is left out."""
    positional, options = [], []
    for field in fields:
        parameter, given = field.parameter, [value.strip() for value in values.get(field.name, [])]
        if parameter.kind is bool:  # a form sends "no", followed by "yes" if the box is ticked
            if given and (ticked := given[-1] == "yes") != parameter.default:
                options.append(parameter.flags[0 if ticked else -1])
            continue
        given = [line.strip() for value in given for line in value.splitlines() if line.strip()]
        if parameter.required and not given:
            raise InputError(f"“{field.label}” is missing.", "Choose or fill it in.")
        given = [_checked(field, value, library) for value in given if value != str(parameter.default)]
        if parameter.flags:
            options += [part for value in given for part in _option(parameter.flags[0], value)]
        else:
            positional.append((parameter.position, given))
    return [*(value for _, given in sorted(positional) for value in given), *options]


def _option(flag: str, value: str) -> list[str]:
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def _checked(field: Field, value: str, library: Library) -> str:
    if field.kinds and value not in field.choices:
        library.path(value)
        return f"./{value}" if value.startswith("-") else value
    # Some options take a file in place of a word, as a measured light does.
    for part in {value, *map(str.strip, re.split("[=,]", value))}:
        if "\0" in part or (part and len(part) < 250 and (library.root / part).exists() and part != "."):
            library.path(part)
    return value


def in_plain_words(message: str, fields: Sequence[Field]) -> str:
    """The command's message, with its flags as the form's labels, and other commands as their tasks."""
    by_flag = {flag: field for field in fields for flag in field.parameter.flags}
    titles = {task.command: task.title for task in reversed(TASKS.values())}

    def option(found: re.Match[str]) -> str:
        verb, flag, after = found["verb"] or "", found["flag"], found["after"] or ""
        if (field := by_flag.get(flag)) is None:
            return found[0]
        if field.parameter.kind is bool:
            doing = "tick " if flag == field.parameter.flags[0] else "untick "
            return f"{(doing.capitalize() if verb.istitle() else doing) if verb else ''}“{field.label}”{after}"
        if after.strip() in field.choices:
            after = f": {words.choice_label(field.name, after.strip())}"
        return f"{verb}“{field.label}”{after}"

    def command(found: re.Match[str]) -> str:
        title = TASKS["strip"].title if "--preset verify" in found[0] else titles.get(found[1])
        return f"“{title}”" if title else found[0]

    message = re.sub(r"`inkcast (\w+)[^`]*`", command, message)
    return re.sub(rf"(?P<verb>\b(?:[Aa]dd|[Gg]ive|[Uu]se) )?(?P<flag>{_FLAG})(?P<after> [\w-]+)?", option, message)


def named_in(message: str, fields: Sequence[Field]) -> set[str]:
    flags = set(re.findall(_FLAG, message))
    return {field.name for field in fields if flags & set(field.parameter.flags)}
