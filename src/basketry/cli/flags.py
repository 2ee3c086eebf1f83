"""Flags, made from the declared options.

A command is a function. Each of its parameters is either a Typer argument or a class of options,
whose fields become flags and come back as one object.
"""

import inspect
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING
from functools import wraps
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from basketry.cli import console
from basketry.messages import Dialect, Placeholder, is_stated
from basketry.options.checks import as_tuple, column_name, item_name, refusal
from basketry.options.declaring import Option, Options
from basketry.options.running import RunOptions
from basketry.options.urls import without_password

_SURROGATE = re.compile("[\ud800-\udfff]")
_NONE = "none"
_MOST_CHOICES_LISTED = 12
_METAVARS_BY_CHECK: dict[object, str] = {column_name: "COLUMN", item_name: "ITEM"}
_METAVARS_BY_TYPE: dict[object, str] = {(int,): "N", (float,): "NUMBER"}


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """Return `function` with each class of options spread into its signature, as Typer needs."""
    own = inspect.signature(function).parameters
    groups: dict[str, type[Options]] = {
        name: parameter.annotation
        for name, parameter in own.items()
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, Options)
    }
    flagged = {
        name: option
        for group in groups.values()
        for name, option in group.declared().items()
        if option.flags != ()
    }
    spread = [own[name].replace(kind=own[name].KEYWORD_ONLY) for name in own if name not in groups]
    spread += map(_as_parameter, flagged.values())

    @wraps(function)
    def command(**values: Any) -> None:
        console.speak(CommandLine(flagged, console.typed_arguments()))
        typed = {name: values.pop(name) for name in flagged}
        given = {
            name: _parse(flagged[name], text) for name, text in typed.items() if text is not None
        }
        for name, group in groups.items():
            own_values = {key: value for key, value in given.items() if key in group.declared()}
            own_values |= {"progress": console.progress} if issubclass(group, RunOptions) else {}
            values[name] = group(**own_values)
        function(**values)

    command.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return command


def flag_of(option: Option) -> str:
    """Return the flag that sets an option."""
    return option.flags[0] if option.flags else "--" + option.name.replace("_", "-")


def _is_switch(option: Option) -> bool:
    return option.value_types == (bool,)


def _as_parameter(option: Option) -> inspect.Parameter:
    """Declare a flag to Typer as plain text, so that any error comes from the library's checks."""
    names = option.flags or (flag_of(option),)
    kind: Any
    if _is_switch(option):
        kind, opposite = bool, "" if option.default is False else f"/--no-{names[0][2:]}"
        names = (names[0] + opposite,)
    else:
        kind = list[str] if option.is_several or option.repeats else str
    flag = typer.Option(
        *names,
        help=_help(option),
        metavar="" if _is_switch(option) else _metavar(option),
        rich_help_panel=option.topic,
        show_default=False,
    )
    default = inspect.Parameter.empty if option.default is MISSING else None
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind | None, flag],
    )


def _metavar(option: Option) -> str:
    by_kind = _METAVARS_BY_CHECK.get(option.check) or _METAVARS_BY_TYPE.get(option.value_types)
    return option.metavar or by_kind or "NAME"


def _help(option: Option) -> str:
    sentences = [option.text]
    if 0 < len(option.choices) <= _MOST_CHOICES_LISTED:
        sentences.append(f"One of {', '.join(option.choices)}.")
    if option.is_several:
        sentences.append("Repeat for several.")
    if option.default and option.default is not MISSING:
        default = option.default
        shown = "on" if default is True else f"{default:,}" if isinstance(default, int) else default
        sentences.append(f"Default: {shown}.")
    return " ".join(sentences)


def _parse(option: Option, text: Any) -> object:
    """Convert what was typed to the option's type. If that fails, the library refuses the text."""
    # Python keeps bytes that the terminal's encoding does not have as surrogates.
    if option.metavar != "FILE" and _SURROGATE.search("".join(map(str, as_tuple(text)))):
        raise refusal(option.name, "text in your terminal's encoding", text)
    if isinstance(text, str):
        if option.takes_none and text.lower() == _NONE:
            return None
        if option.value_types in ((int,), (float,)):
            for number in (int, float):
                with suppress(ValueError):
                    return number(text)
    return text


class CommandLine(Dialect):
    """The flags of the command that is running."""

    def __init__(self, options: Mapping[str, Option], typed: Sequence[str]) -> None:
        self._options, self._typed = options, typed

    def has(self, name: str) -> bool:
        """Say whether the command has a flag for this option."""
        return name in self._options

    def spell(self, options: Mapping[str, object]) -> str:
        """Write options as flags, quoted for a shell."""
        return " ".join(
            word for name, value in options.items() for word in self._words(name, value)
        )

    def spell_call(self, options: Mapping[str, object]) -> str:
        """Write the command that was typed, with the flags that it lacks."""
        typed = {" ".join(map(_quote, pair)) for pair in pairwise(self._typed)}
        flags = [flag for name, value in options.items() for flag in self._words(name, value)]
        return " ".join(
            ["basketry", shlex.join(self._typed), *(f for f in flags if f not in typed)]
        )

    def _words(self, name: str, value: object) -> list[str]:
        """Return the flag once for each value."""
        if name not in self._options:
            return [super().spell({name: value})]
        flag = flag_of(self._options[name])
        if not is_stated(value):
            return [flag]
        if _is_switch(self._options[name]):
            return [flag if value else f"--no-{flag[2:]}"]
        values = value if isinstance(value, list | tuple) else [value]
        return [f"{flag} {_quote(each)}" for each in values]


def _quote(value: object) -> str:
    if value is None or value is False:
        return _NONE
    if isinstance(value, Placeholder):
        return value
    # A definition, such as that of `derive`, is kept as its name and its formula.
    text = ": ".join(map(str, value)) if isinstance(value, tuple) else str(value)
    text = without_password(text)
    return shlex.quote(text) if text.isprintable() else repr(text)


class _WithoutTypes:
    """A help page without the Python types that Typer prints beside switches and arguments."""

    def format_help(self: Any, context: Any, formatter: Any) -> None:
        for parameter in self.get_params(context):
            if parameter.metavar is None or isinstance(parameter, TyperArgument):
                parameter.display_type_rich = lambda ctx: None
        super().format_help(context, formatter)  # type: ignore[misc]


class Command(_WithoutTypes, TyperCommand):
    """One command."""


class Program(_WithoutTypes, TyperGroup):
    """The list of commands."""
