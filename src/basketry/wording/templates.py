"""Sentences with fields, which the report's script fills in just as this module does."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from basketry.wording.columns import COUNT, ESTIMATE, MONEY, NUMBER, SHARE
from basketry.wording.text import Terms, format_amount, name_items

_FIELD = re.compile(r"\{(\w+)(?::([^}]*))?\}")

#: The ways to write a field, by the name that follows its colon.
FORMATS: Mapping[str, Callable[[Any], str]] = {
    "count": "{:,.0f}".format,
    "share": SHARE.show,
    "number": NUMBER.show,
    "estimate": ESTIMATE.show,
    "money": MONEY.show,
    "amount": format_amount,
    "names": name_items,
}


def fill(template: str, terms: Terms, /, **values: Any) -> str:
    """Fill in each field of a template. `unit` and `units` come from `terms`.

    A field may name one of FORMATS, or `units`, or give a singular and a plural, with # for the
    number.

    >>> fill("{n:units} {n:has|have} {x:names}.", Terms(is_table=True), n=1200, x=["a", "b"])
    '1,200 rows have a and b.'
    """
    values |= {"unit": terms.unit, "units": terms.units}

    def show(field: re.Match[str]) -> str:
        value, how = values[field[1]], field[2]
        if how == "units":
            return terms.count(value)
        if how and "|" in how:
            singular, plural = how.split("|")
            return str(singular if value == 1 else plural).replace("#", COUNT.show(value))
        return FORMATS[how](value) if how else str(value)

    return _FIELD.sub(show, template)
