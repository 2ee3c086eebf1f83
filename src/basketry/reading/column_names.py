"""Finding the columns that options name."""

import difflib
from collections.abc import Sequence
from typing import Literal

from basketry.errors import UnknownColumnError
from basketry.options.reading import ReadOptions, is_off

_MAY_BE_OFF = ("quantity", "customer", "time", "store")
_NAMES_SHOWN = 20


def with_names(
    options: ReadOptions, names: Sequence[str], elsewhere: Sequence[str] = ()
) -> ReadOptions:
    """Return the options with each column spelled as it is in `names`.

    Context may also be one of the columns `elsewhere`.
    """

    def one(name: str | None, *, is_in_catalog: bool = False) -> str | None:
        if name is None or (is_in_catalog and options.catalog is not None):
            return name and (match_column(name, names) or name)
        return find_column(name, names)

    def several(wanted: tuple[str, ...], among: Sequence[str] = names) -> tuple[str, ...]:
        parts = [[name] if match_column(name, among) else name.split(",") for name in wanted]
        return tuple(dict.fromkeys(find_column(n, among) for part in parts for n in part))

    def one_or_off(name: str | Literal[False] | None) -> str | Literal[False] | None:
        return (
            False if name is not None and is_off(name) and name not in names else one(name or None)
        )

    levels = tuple(dict.fromkeys(match_column(name, names) or name for name in options.level))
    return options.but(
        basket=several(options.basket),
        context=several(options.context, [*names, *elsewhere]),
        columns=several(options.columns),
        name=tuple(one(name, is_in_catalog=True) for name in options.name),
        level=() if levels == ("item",) and "item" not in names else levels,
        **{role: one(getattr(options, role)) for role in ("item", "weight", "revenue")},
        **{role: one(getattr(options, role), is_in_catalog=True) for role in ("price", "category")},
        **{role: one_or_off(getattr(options, role)) for role in _MAY_BE_OFF},
    )


def match_column(name: str, names: Sequence[str]) -> str | None:
    """Return the column called `name`, whatever its letter case, if there is one."""
    if name in names:
        return name
    return next((n for n in names if n.strip().casefold() == name.strip().casefold()), None)


def find_column(name: str, names: Sequence[str], where: str = "") -> str:
    """Return the column called `name`, or say which there are."""
    if (found := match_column(name, names)) is not None:
        return found
    close = difflib.get_close_matches(name, names, 1)
    more = ", ..." if len(names) > _NAMES_SHOWN else ""
    listed = f"The columns are {', '.join(names[:_NAMES_SHOWN])}{more}."
    raise UnknownColumnError(
        f"There is no column {name!r}{where}.",
        (f"Did you mean {close[0]!r}? " if close else "")
        + (listed if names else "There are none."),
        name=name,
        names=names,
    )
