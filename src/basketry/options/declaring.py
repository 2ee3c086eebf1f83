"""How options are declared.

An option is a field of an `Options` class, with its type, its default, its help and its check.
The signature of a call, the flags of a command and the reference are all made from those fields.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, cached_property
from inspect import get_annotations
from types import NoneType, UnionType
from typing import (
    Any,
    ClassVar,
    Generic,
    Literal,
    Self,
    TypeVar,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
)

from basketry.options.checks import as_tuple, choice, number, whole_number

Given = TypeVar("Given")
Kept = TypeVar("Kept")
Value = TypeVar("Value")
#: Takes an option's name and a value that is not None. It returns the value in its canonical
#: form, and must accept that form too.
Check = Callable[[str, Any], Any]


class Converted(Generic[Given, Kept]):
    """The type of an option that its check turns into another type. Only type checkers use it."""

    def __get__(self, options: object, owner: object) -> Kept:
        raise NotImplementedError

    def __set__(self, options: object, value: Given) -> None:
        raise NotImplementedError


class Several(Converted[Value | Iterable[Value] | None, tuple[Value, ...]]):
    """The type of an option that takes one value or several, and is kept as a tuple."""


def option(
    text: str,
    *,
    default: Any = MISSING,
    check: Check | None = None,
    metavar: str = "",
    flags: tuple[str, ...] | None = None,
    repeats: bool = False,
    kw_only: bool = True,
) -> Any:
    """Declare an option, whose help is `text`. With no default it is required.

    Without a `check`, a `Literal` is matched in any letter case, an `int` must be 1 or more and a
    `float` must be a number. The flag has the option's name unless `flags` gives others, or none.
    It can be repeated if the type is `Several`, or if `repeats` says so.
    """
    details = {"text": text, "check": check, "metavar": metavar, "flags": flags, "repeats": repeats}
    return field(default=default, kw_only=kw_only, metadata=details)


@dataclass(frozen=True)
class Option:
    """One declared option."""

    name: str
    declared_type: Any
    default: Any
    kw_only: bool
    #: The heading that the help lists it under.
    topic: str
    text: str
    check: Check | None
    metavar: str
    flags: tuple[str, ...] | None
    repeats: bool

    @cached_property
    def is_several(self) -> bool:
        """Whether it is kept as a tuple."""
        return get_origin(self.declared_type) is Several

    @cached_property
    def annotation(self) -> Any:
        """The type that a caller may give."""
        if get_origin(self.declared_type) not in (Several, Converted):
            return self.declared_type
        given = get_args(self.declared_type)[0]
        return given | Iterable[given] | None if self.is_several else given  # type: ignore[valid-type]

    @cached_property
    def value_types(self) -> tuple[Any, ...]:
        """The types that one value may have, apart from None."""
        one = get_args(self.declared_type)[0] if self.is_several else self.annotation
        return tuple(each for each in _members(one) if each is not NoneType)

    @cached_property
    def choices(self) -> tuple[str, ...]:
        """The names that it can be set to, if it is a choice."""
        literals = [each for each in self.value_types if get_origin(each) is Literal]
        return tuple(name for each in literals for name in get_args(each) if isinstance(name, str))

    @cached_property
    def takes_none(self) -> bool:
        """Whether None is a value of its own, such as no limit, and not just the default."""
        return NoneType in _members(self.annotation) and self.default not in (None, ())

    def checked(self, value: Any) -> Any:
        """Return `value` in its canonical form, or refuse it."""
        if value is None and self.default is not MISSING:
            return None if self.takes_none else self.default
        if not self.is_several:
            return self._check_one(value)
        values = as_tuple(value)
        if self.choices:
            values = tuple(name.strip() for each in values for name in str(each).split(","))
        checked = tuple(map(self._check_one, values))
        return tuple(dict.fromkeys(checked)) if self.choices else checked

    def _check_one(self, value: Any) -> Any:
        if self.check is not None:
            return self.check(self.name, value)
        if self.choices:
            return choice(self.name, value, self.choices)
        return _CHECKS_BY_TYPE.get(self.value_types, lambda _, same: same)(self.name, value)


_CHECKS_BY_TYPE: dict[tuple[Any, ...], Check] = {
    (int,): whole_number,
    (float,): number,
    (bool,): lambda _, value: bool(value),
}


def _members(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


# `frozen_default` is left out: with it, mypy gives an inherited option its type before conversion.
@dataclass_transform(kw_only_default=True, field_specifiers=(option,))
class Options:
    """What a user asked for. Every value has been checked by the time that one of these exists.

    A subclass extends `__post_init__` to check its options against each other.
    """

    #: The heading for the options that this class declares itself.
    topic: ClassVar[str] = "Options"

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def __post_init__(self) -> None:
        for name, each in self.declared().items():
            if (value := getattr(self, name)) is not each.default:
                object.__setattr__(self, name, each.checked(value))

    @classmethod
    @cache
    def declared(cls) -> Mapping[str, Option]:
        """Return every option of the class by its name."""

        def topic_of(name: str) -> str:
            owners = (base for base in cls.__mro__ if name in get_annotations(base))
            return str(getattr(next(owners), "topic", ""))

        return {
            f.name: Option(
                f.name, f.type, f.default, bool(f.kw_only), topic_of(f.name), **f.metadata
            )
            for f in fields(cls)  # type: ignore[arg-type]
        }

    @classmethod
    def like(cls, name: str, **changes: Any) -> Any:
        """Declare one of this class's options again, with another text, default or check."""
        same = cls.declared()[name]
        kept = ("text", "default", "check", "metavar", "flags")
        return option(**{key: getattr(same, key) for key in kept} | changes)

    @classmethod
    def sharing(cls, other: "Options", **changes: Any) -> Self:
        """Copy from `other` the options that both classes declare, and then apply `changes`."""
        shared = {name: getattr(other, name) for name in cls.declared() if name in other.declared()}
        return cls(**shared | changes)

    def but(self, **changes: Any) -> Self:
        """Return the same options with `changes`."""
        return self.sharing(self, **changes)

    def given(self) -> dict[str, Any]:
        """Return the options that are not at their defaults."""
        values = ((each, getattr(self, name)) for name, each in self.declared().items())
        return {
            each.name: value
            for each, value in values
            if not (isinstance(value, int | float | str | tuple | None) and value == each.default)
        }
