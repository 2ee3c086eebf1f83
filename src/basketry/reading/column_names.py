"""Finding the columns that options name."""

import difflib
from collections.abc import Sequence
from dataclasses import replace

from basketry.errors import UnknownColumnError
from basketry.options.reading import ReadOptions

_NAMES_SHOWN = 20


def with_names(options: ReadOptions, names: Sequence[str]) -> ReadOptions:
    """Return the options with each column spelled as it is in `names`."""

    def one(name: str | None, *, is_in_catalog: bool = False) -> str | None:
        if name is None or (is_in_catalog and options.catalog is not None):
            return name and (match_column(name, names) or name)
        return find_column(name, names)

    def several(wanted: tuple[str, ...]) -> tuple[str, ...]:
        parts = [[name] if match_column(name, names) else name.split(",") for name in wanted]
        return tuple(dict.fromkeys(find_column(n, names) for part in parts for n in part))

    is_off = str(options.quantity).lower() in ("false", "none") and options.quantity not in names
    return replace(
        options,
        basket=several(options.basket),
        context=several(options.context),
        columns=several(options.columns),
        item=one(options.item),
        quantity=False
        if options.quantity is not None and is_off
        else one(options.quantity or None),
        weight=one(options.weight),
        price=one(options.price, is_in_catalog=True),
        category=one(options.category, is_in_catalog=True),
        level=options.level and (match_column(options.level, names) or options.level),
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
