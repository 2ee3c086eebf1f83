"""Help pages without the Python types that Typer prints beside switches and arguments."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup


class _WithoutTypes:
    def format_help(self: Any, context: Any, formatter: Any) -> None:
        for parameter in self.get_params(context):
            if parameter.metavar is None or isinstance(parameter, TyperArgument):
                parameter.display_type_rich = lambda ctx: None
        super().format_help(context, formatter)  # type: ignore[misc]


class Command(_WithoutTypes, TyperCommand):
    """One command."""


class Program(_WithoutTypes, TyperGroup):
    """The list of commands."""
