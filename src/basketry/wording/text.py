"""How names and numbers are written for people."""

import math
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

#: Matches a name that needs double quotes in a list, or it could not be told from its neighbours.
BLURS = r'[,→↔\r\n]|^["\s]|\s$|^$'
JSON_INFINITIES = {math.inf: "Infinity", -math.inf: "-Infinity"}
_BLURS = re.compile(BLURS)
# Control characters, line breaks, and the marks that reverse the direction of the text after them.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Terms:
    """The words for the data: a shop has baskets, and a table of attributes has rows."""

    is_table: bool

    @property
    def unit(self) -> str:
        """The word for one observation."""
        return "row" if self.is_table else "basket"

    @property
    def units(self) -> str:
        """The word for several."""
        return f"{self.unit}s"

    def count(self, n_baskets: int) -> str:
        """Write a number of observations."""
        return format_count(n_baskets, self.unit)


def terminal_width() -> int | None:
    """Return the width of the terminal, or None if standard output goes anywhere else."""
    return shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else None


def escape_controls(text: str) -> str:
    r"""Spell out the characters that would steer a terminal or break a line.

    >>> print(escape_controls("tea\x1b[2J"))
    tea\x1b[2J
    """
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def in_quotes(name: str) -> str:
    """Put double quotes around a name, and double any inside it, as SQL and CSV do.

    >>> print(in_quotes('7" tablets'))
    "7"" tablets"
    """
    return '"' + name.replace('"', '""') + '"'


def format_items(items: Iterable[object]) -> str:
    """Write a list of items, with quotes around any name that could be read as two.

    >>> print(format_items(["beer", "nuts, salted", 7]))
    beer, "nuts, salted", 7
    """
    return ", ".join([_format_name(str(item)) for item in items])


def name_items(items: Iterable[object]) -> str:
    """Join labels as in a sentence.

    >>> name_items(["flour", "yeast", 7])
    'flour, yeast and 7'
    """
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def format_some(items: "Sequence[object] | pl.Series", limit: int = 5) -> str:
    """Write the first `limit` items, and count the rest.

    >>> format_some(range(7))
    '0, 1, 2, 3, 4 and 2 more'
    """
    return format_items(items[:limit]) + and_more(len(items) - limit)


def and_more(n_more: int) -> str:
    """Return the words that end a list from which `n_more` are left out, if any are."""
    return f" and {n_more:,} more" if n_more > 0 else ""


@lru_cache(4096)
def _format_name(name: str) -> str:
    return escape_controls(in_quotes(name) if _BLURS.search(name) else name)


def format_rule(
    antecedent: Iterable[object], consequent: Iterable[object], *, both_ways: bool = False
) -> str:
    """Write a rule, or a rule together with its mirror image.

    >>> format_rule(["gin", "limes"], ["tonic"])
    'gin, limes → tonic'
    """
    return f"{format_items(antecedent)} {'↔' if both_ways else '→'} {format_items(consequent)}"


def format_rules(table: "pl.DataFrame") -> list[str]:
    """Write each rule of a table."""
    return [format_rule(*sides) for sides in table.select("antecedent", "consequent").iter_rows()]


def format_tally(values: "pl.Series", noun: str, phrases: Mapping[str, str]) -> str:
    """Write how many `values` there are, and how many of each kind that `phrases` has words for."""
    counts = dict(values.value_counts().iter_rows())
    kinds = ", ".join(
        f"{counts[kind]:,} {words}" for kind, words in phrases.items() if kind in counts
    )
    return format_count(len(values), noun) + (kinds and f": {kinds}")


def format_count(count: int, noun: str) -> str:
    """Write a count of things.

    >>> format_count(1, "rule"), format_count(1200, "rule")
    ('1 rule', '1,200 rules')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_share(share: float) -> str:
    """Write a fraction as a percentage, which is 0% or 100% only if the fraction is.

    >>> [format_share(share) for share in (0.4622, 0.00102, 0.99996, 1)]
    ['46.2%', '0.10%', '99.9%', '100.0%']
    """
    if 0 < abs(share) < 0.01:
        return f"{share:.{-math.floor(math.log10(abs(share))) - 1}%}"
    return f"{0.999 if 0.999 < share < 1 else share:.1%}"


def format_number(number: float) -> str:
    """Write a number to about three figures.

    >>> [format_number(number) for number in (2, 0.8333, 0.006285, 1e-30, 1234.5, math.inf)]
    ['2.00', '0.83', '0.0063', '1.0e-30', '1,234', '∞']
    """
    size = abs(number)
    if size == math.inf:
        return "∞" if number > 0 else "-∞"
    if 0 < size < 0.1:
        return f"{number:#.2g}"
    return f"{number:,.0f}" if size >= 1000 else f"{number:.2f}"


def format_amount(number: float) -> str:
    """Show a number to one decimal, or to two digits when it is below 1.

    >>> [format_amount(number) for number in (1234.0, 8.78, 0.01, 0.0000123)]
    ['1,234', '8.8', '0.01', '0.000012']
    """
    if 0 < number < 1:
        return f"{float(f'{number:.2g}'):.12f}".rstrip("0").rstrip(".")
    return f"{number:,.1f}".removesuffix(".0")


def for_json(value: object) -> Any:
    """Spell an infinite number as text, since JSON has none. An undefined one is None.

    >>> for_json({"ends": (0.5, math.inf), "lift": math.nan})
    {'ends': [0.5, 'Infinity'], 'lift': None}
    """
    match value:
        case dict():
            return {name: for_json(each) for name, each in value.items()}
        case list() | tuple():
            return list(map(for_json, value))
        case float() if not math.isfinite(value):
            return JSON_INFINITIES.get(value)
        case _:
            return value
