"""Numbers cut into ranges with readable labels."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.errors import BasketryError
from basketry.kernels.arrays import Floats
from basketry.messages import Message, mention, use
from basketry.reading.column_names import find_column

#: A number of quantile bins, or the cuts.
Rule = int | tuple[float, ...]

_MOST_CODES = 12
_MOST_TYPED_BINS = 10


class Bins(NamedTuple):
    """The ranges for the numeric columns that the user named, and the default for the rest."""

    by_column: dict[str, Rule]
    default: Rule = 4


def parse_bins(bins: Any, names: Sequence[str]) -> Bins:
    """Read the `bins` option.

    >>> parse_bins(["3", "Age=30,50"], ["age"])
    Bins(by_column={'age': (30.0, 50.0)}, default=3)
    """
    if isinstance(bins, Mapping):
        return Bins({find_column(str(name), names): _rule(rule) for name, rule in bins.items()})
    typed = [bins] if isinstance(bins, str) else bins
    if not (isinstance(typed, list | tuple) and all(isinstance(each, str) for each in typed)):
        return Bins({}) if bins is None else Bins({}, _rule(bins))
    parsed = Bins({})
    for text in typed:
        name, _, numbers = text.replace(":", "=").rpartition("=")
        is_count = numbers.strip().isdigit() and (not name or int(numbers) <= _MOST_TYPED_BINS)
        rule = _rule(int(numbers) if is_count else re.findall(r"[^\s,\[\]]+", numbers))
        if name:
            parsed.by_column[find_column(name, names)] = rule
        else:
            parsed = parsed._replace(default=rule)
    return parsed


def label_numbers(numbers: pl.Series, counts: NDArray[Any], bins: Bins, name: str) -> pl.Series:
    """Return the label of each number, which `counts` rows hold. A few whole numbers are codes.

    >>> ages = pl.Series([17.0, 30.0, 64.0])
    >>> label_numbers(ages, np.ones(3), Bins({"age": (18, 50)}), "age").to_list()
    ['under 18', '18 to 49', '50 or more']
    """
    values, is_known = numbers.to_numpy(), numbers.is_not_null().to_numpy()
    distinct, places = np.unique(values[is_known], return_inverse=True)
    rows = np.bincount(places, counts[is_known], len(distinct))
    is_whole = bool(np.all(distinct == np.floor(distinct)))
    rule = bins.by_column.get(name, bins.default)
    is_codes = is_whole and len(distinct) <= min(_MOST_CODES, rows.sum() / 2)
    if (isinstance(rule, int) and len(distinct) <= rule) or (
        is_codes and name not in bins.by_column
    ):
        cuts, labels = distinct[1:], [_write(value) for value in distinct]
    else:
        cuts = (
            _quantiles(distinct, rows, rule, is_whole) if isinstance(rule, int) else np.array(rule)
        )
        labels = _ranges(cuts, is_whole and bool(np.all(cuts == np.floor(cuts))))
        if isinstance(rule, int):
            edges = [0, *np.searchsorted(distinct, cuts), len(distinct)]
            for place, (first, end) in enumerate(pairwise(edges)):
                labels[place] = _write(distinct[first]) if end - first == 1 else labels[place]
    chosen = np.where(is_known, np.searchsorted(cuts, values, "right"), len(labels))
    return pl.Series([*labels, None], dtype=pl.String).gather(chosen)


def _rule(given: Any) -> Rule:
    try:
        if isinstance(given, Integral) and not isinstance(given, bool) and int(given) >= 2:
            return int(given)
        if isinstance(given, Iterable) and not isinstance(given, str):
            cuts = tuple(sorted({float(cut) for cut in given} - {math.inf, -math.inf}))
            if cuts and not any(map(math.isnan, cuts)):
                return cuts
    except (TypeError, ValueError):
        pass
    raise BasketryError(
        Message(
            mention("bins"),
            f" must be a number of ranges, 2 or more, or their cuts, got {given!r}.",
        ),
        "Give ",
        use(bins=4),
        ", or cuts for one column as in ",
        mention(bins="age=30,50"),
        ".",
    )


def _quantiles(distinct: Floats, rows: NDArray[Any], n_bins: int, is_whole: bool) -> Floats:
    """Choose short, round cut points that give the ranges shares as equal as ties allow."""
    below = np.concatenate([[0], np.cumsum(rows)])
    cuts = set()
    for share in np.arange(1, n_bins) * below[-1] / n_bins:
        after = int(np.searchsorted(below, share))
        place = after - 1 if share - below[after - 1] <= below[after] - share else after
        place = min(max(place, 1), len(distinct) - 1)
        exact = distinct[place]
        rounded = (float(f"{exact:.{digits}g}") for digits in range(17 if is_whole else 1, 18))
        moved = (
            (cut, abs(below[np.searchsorted(distinct, cut)] - below[place])) for cut in rounded
        )
        cuts.add(next(cut for cut, n_moved in moved if n_moved <= below[-1] // 1000))
    return np.array(sorted(cuts))


def _ranges(cuts: Floats, is_whole: bool) -> list[str]:
    def between(low: float, high: float) -> str:
        if not is_whole:
            return f"{_write(low)} to under {_write(high)}"
        return _write(low) if low == high - 1 else f"{_write(low)} to {_write(high - 1)}"

    middle = [between(low, high) for low, high in pairwise(cuts)]
    return [f"under {_write(cuts[0])}", *middle, f"{_write(cuts[-1])} or more"]


def _write(number: float) -> str:
    return str(float(number) + 0).removesuffix(".0")
