"""How well one column would serve as the basket or the item of order lines, by all its rows.

A basket column is filled and repeats. An item column varies within a basket and recurs across
baskets. The words of the header count as evidence, but they never outweigh a fault in the data.
"""

import re
from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl

from basketry.kernels.arrays import Flags, Longs
from basketry.kernels.order_lines import NO_VALUE
from basketry.reading.columns import Column
from basketry.reading.grouping import basket_ranges, dense_ranks, filled_down
from basketry.reading.sample import Profile, are_runs
from basketry.reading.values import MISSING, as_labels, parse_numbers, without_missing
from basketry.reading.vocabulary import hints_at_basket, is_id_name, names_a_code, visit_rank

#: Pairs of columns are compared on about this many rows, taken from all over the input.
_ROWS_COMPARED = 20_000
#: A column that is named as the item needs only to vary within the baskets of the first rows.
_FIRST_ROWS = 2_000
_ROWS_SEARCHED = 900
#: With fewer rows than this, a column cannot be faulted for failing to vary or to recur.
FEW_ROWS = 20
_FEW_VALUES = 12
_LARGEST_USUAL_BASKET = 40
_MOST_LINE_NUMBERS = 2_000
_FIRST_LINE = re.compile(r"0*(?:0|10{0,4})(?:\.0)?")


class KeyRank(IntEnum):
    """How strongly a column suggests that it names the basket."""

    POSSIBLE = 0
    #: It is an id that repeats, in no order.
    ID = 1
    CUSTOMER = 2
    #: It is named as an order number, yet no value comes twice.
    SINGLE_LINES = 3
    #: Its codes come in short runs, as the lines of one order do.
    RUNS = 4
    LIKE_AN_ORDER = 5
    NAMED = 6


class ItemRank(IntEnum):
    """How strongly a column suggests that it holds the items."""

    #: It is mostly empty, or numbers the lines, or is the same throughout a basket.
    FAULTY = 0
    POSSIBLE = 1
    #: It holds words or ids that seldom come twice in a basket.
    VARIED = 2
    NAMED = 3


class Candidate:
    """One column, as far as it has been read."""

    def __init__(self, profile: Profile, column: Column) -> None:
        self.name, self.profile, self._given = profile.name, profile, column
        self.n_rows = len(column.codes)

    @cached_property
    def column(self) -> Column:
        """The cells, with one code for each value."""
        dtype = self._given.values.dtype
        return as_labels(self._given) if dtype.is_float() or dtype.is_decimal() else self._given

    @cached_property
    def is_blank(self) -> Flags:
        """Whether each of the column's values is null, or a common word for a missing one."""
        codes, values = self.column
        is_blank = values.is_null().to_numpy(writable=True)
        if values.dtype == pl.String:
            # A word that is in none of these rows is too rare to sway the choice.
            common = np.unique(codes[:: 1 + len(codes) // _ROWS_SEARCHED])
            words = values[pl.Series(common)].to_list()
            is_blank[common] = [not word or word in MISSING for word in words]
        return is_blank

    @cached_property
    def counts(self) -> Longs:
        """The number of rows for each value that is not missing."""
        return np.where(self.is_blank, 0, self.column.counts())

    @cached_property
    def n_filled(self) -> int:
        """The number of rows that have a value."""
        blanks = np.flatnonzero(self.is_blank)
        if len(blanks) > _FEW_VALUES:
            return int(self.counts.sum())
        return self.n_rows - sum(
            int(np.count_nonzero(self.column.codes == code)) for code in blanks.tolist()
        )

    @cached_property
    def n_distinct(self) -> int:
        """The number of different values."""
        return int(np.count_nonzero(self.counts))

    @cached_property
    def is_code(self) -> bool:
        """Whether it is named as a code, or holds codes, and not names for people to read."""
        return names_a_code(self.name) or self.profile.is_codes

    @cached_property
    def as_key(self) -> "Candidate":
        """The column with a value in every line, if only the first line of a basket has one."""
        if self.n_filled == self.n_rows or self.profile.role == "customer":
            return self
        filled = filled_down(self.column.holding(without_missing(self.column.values)))
        return self if filled is None else Candidate(self.profile, filled)

    @cached_property
    def key_rank(self) -> KeyRank | None:
        """How well it would name the baskets, or None if it cannot."""
        key, role = self.as_key, self.profile.role
        if not key.n_filled:
            return None
        is_named, repeats = role == "basket" or hints_at_basket(self.name), key.repeats
        if 2 * key.n_filled < key.n_rows and role != "customer":
            return KeyRank.POSSIBLE
        if is_named:
            named = KeyRank.NAMED if role == "basket" else KeyRank.LIKE_AN_ORDER
            return named if repeats else KeyRank.SINGLE_LINES
        if visit_rank("customer", self.name) is not None or role == "customer":
            return KeyRank.CUSTOMER if repeats else KeyRank.POSSIBLE
        if role in (None, "id") and repeats and key._has_short_runs():
            return KeyRank.RUNS
        return KeyRank.ID if repeats and (role == "id" or key.is_id()) else KeyRank.POSSIBLE

    @property
    def has_gaps(self) -> bool:
        """Whether more than a few stray rows have no value."""
        return self.n_filled < 0.995 * self.n_rows

    @property
    def repeats(self) -> bool:
        """Whether any value is in two rows."""
        return self.n_filled > len(self.is_blank) or self.n_distinct < self.n_filled

    @cached_property
    def repeats_like_ids(self) -> bool:
        """Whether there are many values, each in a few rows, that are no measures or dates."""
        values, role = self._given.values, self.profile.role
        is_measure = values.dtype.is_float() or values.dtype.is_decimal()
        is_free = role in (None, "id", "basket", "customer") and not is_measure
        # A few orders have only a few lines between them.
        fewest = min(_FEW_VALUES, max(3, self.n_rows // 5))
        if not is_free or len(values) <= fewest or self.n_distinct <= fewest:
            return False
        most = np.inf if role in ("basket", "customer") else 100
        repeats = (1 if role == "basket" else 1.5) < self.n_filled / self.n_distinct < most
        return repeats and (is_id_name(self.name) or self.profile.is_codes)

    def never_repeats(self, other: "Candidate") -> bool:
        """Say whether rows with one value here share a value of `other` less often than by chance.

        Less evidence is needed if `other` is named as the item, or if the codes here have letters.
        """
        variety, n_compared = self.variety_of(other, slice(_FIRST_ROWS))
        if variety < 0.9 and n_compared >= FEW_ROWS:
            return False
        is_hinted = other.profile.role == "item" or self.profile.is_words
        n_by_chance = self._n_pairs * other._n_pairs / (self.n_rows * (self.n_rows - 1) / 2)
        return n_by_chance > (0 if is_hinted else 2) and self.variety_of(other)[0] >= 0.98

    @cached_property
    def _n_pairs(self) -> float:
        """The number of pairs of rows that have the same value."""
        return float(self.counts @ (self.counts - 1)) / 2

    def is_id(self) -> bool:
        """Say whether it repeats like ids, and is named or numbered as they are."""
        if not self.repeats_like_ids or is_id_name(self.name):
            return self.repeats_like_ids
        # Orders are numbered nearly without a gap, and measures seldom are.
        text = self._given.values.filter(self.counts > 0).cast(pl.String)
        serials = text.str.extract("^[A-Za-z_#-]*([0-9]{1,18})$").cast(pl.Int64).unique().sort()
        if serials.has_nulls():
            return False
        is_large = len(serials) > 1000 or serials[0] >= 10_000
        return bool(is_large and serials[-1] - serials[0] < 1.2 * len(serials))

    def item_rank(self, key: "Candidate") -> ItemRank:
        """Say how well it would hold the items of the baskets that `key` names."""
        profile = self.profile
        is_named = profile.role in ("item", "list")
        if 2 * self.n_filled < self.n_rows * (0.2 if is_named else 1) or self._numbers_lines(key):
            return ItemRank.FAULTY
        recurs = self.repeats or self.n_rows < FEW_ROWS
        if is_named and recurs and key.variety_of(self, slice(_FIRST_ROWS))[0] >= 0.1:
            return ItemRank.NAMED
        variety, n_compared = key.variety_of(self)
        if variety < 0.1 and n_compared >= (FEW_ROWS if is_named else 1):
            return ItemRank.FAULTY
        if is_named:
            return ItemRank.NAMED if recurs or not self.is_code else ItemRank.VARIED
        if not recurs:
            return ItemRank.FAULTY
        could_be = profile.role in (None, "id") and (profile.is_words or is_id_name(self.name))
        return ItemRank.VARIED if could_be and variety >= 0.8 else ItemRank.POSSIBLE

    def variety_of(self, other: "Candidate", rows: slice | None = None) -> tuple[float, int]:
        """Measure how much `other` varies among rows that have the same value here.

        It is 0 if each value here goes with one value there, and 1 if no pair of values comes
        twice. Also return the number of rows that could show it.
        """
        compared = rows or self._compared
        mine, theirs = self.column.codes[compared], other.column.codes[compared]
        is_known = ~(self.is_blank[mine] | other.is_blank[theirs])
        pairs = mine[is_known].astype(np.int64) << 32 | theirs[is_known]
        distinct, counts = np.unique(pairs, return_counts=True)
        firsts = np.flatnonzero(np.diff(distinct >> 32, prepend=-1))
        if not (n_compared := len(pairs) - len(firsts)):
            return 0, 0
        return float(
            len(pairs) - np.maximum.reduceat(counts, firsts).sum()
        ) / n_compared, n_compared

    def determines(self, other: "Candidate", tolerance: float = 0.1) -> bool:
        """Say whether each value here goes with one value of `other`, but for a few slips."""
        return self.variety_of(other)[0] <= tolerance

    @cached_property
    def _compared(self) -> Longs | slice:
        """All the rows of some of the values, which are the same in any order of the rows."""
        if self.n_rows <= _ROWS_COMPARED:
            return slice(None)
        step = min(self.n_rows // _ROWS_COMPARED, max(1, self.n_distinct // 200))
        rows = np.flatnonzero(self.column.flags(self.column.values.hash() % step == 0))
        return rows[:: 1 + len(rows) // (10 * _ROWS_COMPARED)]

    def _has_short_runs(self) -> bool:
        codes, profile = self.column.codes, self.profile
        # One or two equal neighbours may be chance, unless the values count up.
        if not profile.is_codes or not (self.n_filled - self.n_distinct > 2 or profile.counts_up):
            return False
        n_runs = 1 + int(np.count_nonzero(codes[1:] != codes[:-1])) - (self.n_rows - self.n_filled)
        is_short = self.n_distinct > 2 and self.n_filled <= _LARGEST_USUAL_BASKET * self.n_distinct
        return is_short and are_runs(n_runs, self.n_distinct, self.n_filled)

    def _numbers_lines(self, key: "Candidate") -> bool:
        """Say whether the lines of nearly every basket count 1, 2, 3 or 10, 20, 30."""
        if not any(_FIRST_LINE.fullmatch(cell) for cell in self.profile.distinct):
            return False
        if self.n_distinct > _MOST_LINE_NUMBERS or not key.repeats:
            return False
        numbers = parse_numbers(self.column.values).set(pl.Series(self.counts == 0), None)
        least, most = basket_ranges(self.column, dense_ranks(numbers)[0], key.column)
        fits = ((least == 0) & (most == key.counts - 1))[(key.counts > 1) & (least != NO_VALUE)]
        return len(fits) > 1 and bool(fits.mean() >= 0.8)
