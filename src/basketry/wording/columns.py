"""How the values of a column are written, on a screen and in a spreadsheet."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from basketry.wording.text import escape_controls, format_items, format_number, format_share


class Format(NamedTuple):
    """One way to write numbers."""

    show: Callable[[Any], str]
    #: Excel's code for it. With none, the number is stored as text.
    excel: str = ""


COUNT = Format("{:,}".format, "#,##0")
NUMBER = Format(format_number, "#,##0.00")
SHARE = Format(format_share, "0.00%")
MONEY = Format("{:,.2f}".format, "#,##0.00")
P_VALUE = Format(format_number, "0.00E+00")
#: A count that need not be whole.
ESTIMATE = Format(lambda n: f"{n:,.1f}" if abs(n) >= 1 else format_number(n), "#,##0.00")
#: A number that is a name, such as a barcode, which Excel would round.
LABEL = Format(str)

Formats = Mapping[str, Format]
#: The columns that many tables have. A result's view declares those that are its own.
STANDARD_FORMATS: Formats = {
    "item": LABEL,
    "basket": LABEL,
    "support": SHARE,
    "confidence": SHARE,
    "baseline": SHARE,
    "reverse": SHARE,
    "expected": ESTIMATE,
    "excess": ESTIMATE,
    "excess_value": MONEY,
    "revenue": MONEY,
    "largest_share": SHARE,
    "fisher_p": P_VALUE,
}


def format_cell(value: object, declared: Format | None = None) -> str:
    """Write one value of a table. A missing or undefined value is blank.

    >>> format_cell(1200), format_cell(1200, LABEL), format_cell(0.25, SHARE)
    ('1,200', '1200', '25.0%')
    """
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return (declared or COUNT).show(value)
        case float():
            return "" if math.isnan(value) else (declared or NUMBER).show(value)
        case list():
            return format_items(value)
        case _:
            return escape_controls(str(value))
