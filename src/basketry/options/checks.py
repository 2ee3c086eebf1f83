"""The checks that many options share. Each returns the value in canonical form, or refuses it."""

import math
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from basketry.errors import BasketryError
from basketry.messages import Message, Part, mention


def refusal(name: str, allowed: str, value: object, *hint: Part) -> BasketryError:
    """Return the error for a value that an option cannot have."""
    return BasketryError(Message(mention(name), f" must be {allowed}, got {value!r}."), *hint)


def as_tuple(value: Any) -> tuple[Any, ...]:
    """Return one value, several or None as a tuple."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def choice(name: str, value: object, choices: Iterable[str]) -> str:
    """Return the choice that `value` names, whatever its letter case and word breaks."""
    spellings = {fold_choice(each): each for each in choices}
    if (folded := fold_choice(value)) not in spellings:
        raise refusal(name, f"one of {', '.join(spellings.values())}", value)
    return spellings[folded]


def fold_choice(value: object) -> str:
    """Return a key that is the same for every spelling of a choice."""
    return str(value).lower().replace("-", "").replace("_", "").replace(" ", "")


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """Take a whole number, `least` or more."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole or value < least:
        raise refusal(name, f"a whole number, {least} or more", value)
    return int(value)


def zero_or_more(name: str, value: Any) -> int:
    """Take a whole number that may be 0."""
    return whole_number(name, value, 0)


def number(name: str, value: Any) -> float:
    """Take any real number."""
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise refusal(name, "a number", value)
    # Through its text, so that a 32-bit 0.07 is still 0.07.
    return float(value if hasattr(value, "denominator") else str(value))


def not_negative(name: str, value: Any, *hint: Part) -> float:
    """Take a finite number, 0 or more."""
    if 0 <= (checked := number(name, value)) < math.inf:
        return checked
    raise refusal(name, "0 or more", value, *hint)


def proper_fraction(name: str, value: Any, *hint: Part) -> float:
    """Take a number between 0 and 1, and neither of those."""
    if 0 < (checked := number(name, value)) < 1:
        return checked
    raise refusal(name, "above 0 and below 1", value, *hint)


def check_order(**limits: int | None) -> None:
    """Refuse a lower limit that is above an upper limit. They are given in that order."""
    (low_name, low), (high_name, high) = limits.items()
    if low is not None and high is not None and low > high:
        least, most = mention(**{low_name: low}), mention(**{high_name: high})
        raise BasketryError(Message(least, " is above ", most, ", so nothing fits."))


def column_name(name: str, value: Any) -> str:
    """Take the name of one column."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise refusal(name, "the name of one column", value)
    return str(value)


def item_name(name: str, value: Any) -> str | int:
    """Take an item's label."""
    return int(value) if isinstance(value, Integral) else str(value)
