"""Groups of flags that commands share.

A command is a function. Each of its parameters is either an ordinary Typer one or a subclass of
`Flags`, whose fields become flags and come back as one object.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any, dataclass_transform

import typer

from basketry.cli import console


def flag(panel: str, text: str, metavar: str | None = None, *names: str) -> Any:
    """Declare a flag that the help lists under `panel`. By default its field gives its name."""
    return typer.Option(
        *names, help=text, metavar=metavar or "", rich_help_panel=panel, show_default=False
    )


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Flags:
    """A group of flags, each a field that is named after the library's keyword."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def keywords(self) -> dict[str, Any]:
        """Return the flags that have a value, so that the library's defaults hold for the rest."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}  # type: ignore[arg-type]
        return {name: value for name, value in values.items() if value is not None}


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """Return `function` with each group of flags spread into its signature, as Typer needs."""
    own = inspect.signature(function).parameters
    groups = {
        name: inspect.signature(parameter.annotation).parameters
        for name, parameter in own.items()
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, Flags)
    }
    spread = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in groups.get(name, {name: own[name]}).values()
    ]

    @wraps(function)
    def command(**values: Any) -> None:
        console.learn_keywords(values)
        for name, members in groups.items():
            values[name] = own[name].annotation(**{key: values.pop(key) for key in members})
        function(**values)

    command.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return command
