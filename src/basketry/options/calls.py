"""Public calls, made from a function and the class of its options."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import MISSING
from difflib import get_close_matches
from functools import wraps
from textwrap import fill
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from basketry.errors import BasketryError
from basketry.messages import Dialect, is_stated
from basketry.options.declaring import Option, Options
from basketry.options.reading import ReadOptions

Keywords = ParamSpec("Keywords")
Asked = TypeVar("Asked", bound=Options)
Input = TypeVar("Input")
Output = TypeVar("Output")


class UnknownOptionError(BasketryError, TypeError):
    """A call was given a keyword that it does not have."""


def takes(
    options_class: Callable[Keywords, Asked],
) -> Callable[[Callable[[Input, Asked], Output]], Callable[Concatenate[Input, Keywords], Output]]:
    """Turn `function(data, options)` into a call that has each option as a keyword.

    Editors and `help` see every keyword with its type. The call's errors advise only what its
    caller can do.
    """
    declared = cast(type[Options], options_class).declared()

    def decorate(function: Callable[[Input, Asked], Output]) -> Any:
        own = inspect.signature(function)
        first = next(iter(own.parameters.values()))
        parameters = sorted(map(_as_parameter, declared.values()), key=lambda each: each.kind)
        dialect = _CallDialect(declared)
        name = function.__qualname__.removesuffix(".__init__")

        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Output:
            if not arguments and first.name not in keywords:
                raise TypeError(f"{name}() is missing its argument {first.name!r}")
            data, *others = arguments or [keywords.pop(first.name)]
            try:
                if unknown := keywords.keys() - declared.keys():
                    raise _unknown_option(name, min(unknown), declared)
                return function(data, options_class(*others, **keywords))
            except BasketryError as error:
                error.address(dialect)
                raise

        call.__signature__ = own.replace(parameters=[first, *parameters])  # type: ignore[attr-defined]
        call.__annotations__ = {each.name: each.annotation for each in (first, *parameters)}
        call.__annotations__["return"] = own.return_annotation
        call.__doc__ = _with_options(inspect.getdoc(function) or "", declared)
        call.options_class = options_class  # type: ignore[attr-defined]
        return call

    return decorate


class _CallDialect(Dialect):
    """The options of one call. Those for reading can be given to `bk.read` beforehand."""

    def __init__(self, declared: Mapping[str, Option]) -> None:
        self._declared = declared

    def has(self, name: str) -> bool:
        return name in self._declared or name in ReadOptions.declared()

    def spell(self, options: Mapping[str, object]) -> str:
        is_reading = all(name not in self._declared and self.has(name) for name in options)
        if is_reading and any(map(is_stated, options.values())):
            return self.spell_call(options)
        return super().spell(options) + (" in bk.read" if is_reading else "")


def _as_parameter(option: Option) -> inspect.Parameter:
    parameter = inspect.Parameter
    kind = parameter.KEYWORD_ONLY if option.kw_only else parameter.POSITIONAL_OR_KEYWORD
    default = parameter.empty if option.default is MISSING else option.default
    return parameter(option.name, kind, default=default, annotation=option.annotation)


def _with_options(docstring: str, declared: Mapping[str, Option]) -> str:
    lines = (
        fill(f"{name}: {option.text}", 96, initial_indent="  ", subsequent_indent="      ")
        for name, option in declared.items()
    )
    return "\n".join([docstring, "", "Options:", *lines])


def _unknown_option(call: str, name: str, declared: Mapping[str, Option]) -> BasketryError:
    if name in ReadOptions.declared():
        hint = "Options for reading go to bk.read, whose result can be passed here."
    elif nearest := get_close_matches(name, declared, 1):
        hint = f"Did you mean {nearest[0]}?"
    else:
        hint = f"Its options are {', '.join(declared)}."
    return UnknownOptionError(f"{call} has no option {name!r}.", hint)
