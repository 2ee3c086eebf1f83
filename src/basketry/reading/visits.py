"""Who bought each basket, when and where: the customer, time and store columns."""

import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Ints, Longs
from basketry.kernels.order_lines import NO_VALUE
from basketry.messages import COLUMN, Message, use
from basketry.model.baskets import UNKNOWN
from basketry.model.items import fold_keys
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.dates import parse_clocks, parse_serials, parse_times
from basketry.reading.grouping import STAGE, as_integers, basket_ranges, dense_ranks
from basketry.reading.sample import Sample
from basketry.reading.sources.scan import Scan
from basketry.reading.values import as_labels, customer_labels, has_rounded_codes, without_missing
from basketry.reading.witnesses import with_witnesses

#: What baskets are read for. "items" picks none of these columns, and "evidence" picks those that
#: are plainly named. "visits" needs a customer and a time, and makes a basket of each customer's
#: day, unless the user names the basket.
Purpose = Literal["items", "evidence", "visits"]

ROLES = ("customer", "time", "store")

_PLACEHOLDER = (
    r"(?i)^(?:-1|0+|(?:guest|walk[-_ ]?in|anonymous|anon|unknown|cash|retail|default|no)"
    r"(?:[-_ ]?(?:customer|user|sales?|checkout))?|none|non[-_ ]?member|not available"
    r"|gast|laufkunde|laufkundschaft|barverkauf|anonym|anonyme|invité|client de passage"
    r"|invitado|an[oóô]nimo|consumidor final|público en general|ospite|passant)$"
)
#: An id is a placeholder if it has this share of the baskets, and this many times the next one's.
_DOMINANT_SHARE, _DOMINANT_RATIO = 0.05, 10
_FEW = 10
_SERIAL = re.compile(r"[0-9]{5}([.,][0-9]+)?")
_WHOLE_NUMBER = re.compile(r"-?[0-9]+(\.0)?")
#: A picked column is passed over if it differs within this share of the baskets.
_MOST_MIXED = 0.2
_DAY = 86_400_000_000


class Found(NamedTuple):
    """The customer, time or store of each basket, as one column gives it."""

    #: The time of each basket; or the labels in their own order, with each basket's code.
    values: pl.Series
    codes: Ints | None
    #: How many baskets have any value, and how many have several.
    n_known: int
    n_mixed: int


@dataclass
class Visits:
    """The columns that were given or picked for each role, and then what they held."""

    columns: dict[str, tuple[str, ...]]
    #: The roles whose column may be passed over, since nothing asked for it.
    optional: set[str]
    options: ReadOptions
    #: Whether the customers and the times are plain counts, which the source itself made.
    are_counted: bool = False
    #: For a part of the input, the values by which its times are read as those of the whole are.
    time_witnesses: pl.Series | None = None
    notes: list[str] = field(default_factory=list)
    customers: Ints | None = None
    #: The user's id for each code in `customers`. It goes no further than reading.
    customer_ids: pl.Series | None = None
    times: pl.Series | None = None
    stores: Ints | None = None
    #: The values that `by_day` has read as times, with what it made of them.
    _parsed: tuple[pl.Series, pl.Series] | None = None

    @property
    def names(self) -> set[str]:
        """The columns that are used."""
        return {name for names in self.columns.values() for name in names}

    def leave_out(self, name: str) -> None:
        """Give up a picked column that has turned out to hold the items."""
        self.columns = {
            role: names
            for role, names in self.columns.items()
            if name not in names or role not in self.optional
        }

    def by_day(self, scan: Scan) -> tuple[Scan, list[Column]]:
        """Drop the rows with no customer or no time. Return keys for each customer's day."""
        for role in ("customer", "time"):
            column = scan.columns[self.columns[role][0]]
            is_missing = without_missing(column.values).is_null()
            scan = scan.drop(column.flags(is_missing), f"without_{role}")
        customers, times = (scan.columns[self.columns[role][0]] for role in ("customer", "time"))
        moments = self._as_times(times)
        self._parsed = times.values, moments
        days = moments.dt.date() if moments.dtype == pl.Datetime else moments
        return scan, [customer_labels(customers), times.holding(days)]

    def read(self, scan: Scan, keys: Column | None, job: Job) -> None:
        """Find the value of each basket, where `keys` says which basket each row is in."""

        def read_role(role: str) -> None:
            with self.passing_over(role):
                found = self.find(role, scan, keys)
                self.check(role, found.n_known, found.n_mixed)
                if found.codes is None:
                    self.times = found.values
                elif role == "store":
                    self.stores = found.codes
                else:
                    is_real = ~self.find_placeholders(found.values, count_baskets(found))
                    self.customers, self.customer_ids = renumber(found.codes, found.values, is_real)

        job.map(read_role, list(self.columns) if scan.n_rows else [], STAGE)
        self.notes.sort()

    @contextmanager
    def passing_over(self, role: str) -> Iterator[None]:
        """Turn a fault in a column that nothing asked for into a note, and give the column up."""
        try:
            yield
        except BasketryError as error:
            if role not in self.optional:
                raise
            said = f"The column {self.columns.pop(role)[0]} is not used as the {role}. "
            self.notes.append(Message(said, error.fact, " " * bool(error.hint), error.hint))

    def find(self, role: str, scan: Scan, keys: Column | None) -> Found:
        """Read the column of one role. The scan may be any part that holds whole baskets."""
        column, *clock = (scan.columns[name] for name in self.columns[role])
        if role == "time":
            return self._times(keys, column, *clock)
        labels = _customer_ids(column) if role == "customer" else self._store_names(column)
        ranks, distinct = dense_ranks(labels.values)
        least, most = basket_ranges(labels, ranks, keys)
        # A basket with several labels has none.
        codes = np.where((least == most) & (least != NO_VALUE), least, UNKNOWN)
        is_used = np.bincount(codes + 1, minlength=len(distinct) + 1)[1:] > 0
        new_codes, used = renumber(codes, distinct, is_used)
        return Found(used, new_codes, *_count_known(least, is_mixed=least != most))

    def check(self, role: str, n_known: int, n_mixed: int) -> None:
        """Refuse a column that is empty, or a picked one that does not describe whole baskets."""
        name = self.columns[role][0]
        if not n_known:
            raise BasketryError(f"Column {name!r} is empty.")
        fact = f"Column {name!r} differs within {n_mixed:,} of the baskets"
        if role in self.optional and n_mixed > _MOST_MIXED * n_known:
            raise BasketryError(f"{fact}.")
        if n_mixed:
            outcome = "their earliest time" if role == "time" else f"no {role}"
            self.notes.append(f"{fact}, which get {outcome}.")

    def find_placeholders(self, ids: pl.Series, counts: Longs, n_others: int = 0) -> Flags:
        """Flag the ids that mean "no customer", and add a note about them.

        The ids are sorted, and `counts` has the number of baskets of each. Those that
        `could_be_placeholders` rules out may be omitted, if `n_others` is their total of baskets.
        """
        is_word, is_dominant = _find_placeholders(ids, counts * (not self.are_counted), n_others)
        named = [f"{word!r}" for word in ids.filter(is_word).cast(pl.String)[:5]]
        if n_dominant := int(is_dominant.sum()):
            ids_text = "one id" if n_dominant == 1 else f"{n_dominant} ids"
            named.append(f"{ids_text} with far more baskets than any other")
        if named:
            self.notes.append(
                f"In {self.columns['customer'][0]}, no customer is taken to be meant by "
                f"{' or '.join(named)} ({counts[is_word | is_dominant].sum():,} baskets)."
            )
        return is_word | is_dominant

    def _store_names(self, column: Column) -> Column:
        column = as_labels(column)
        names = without_missing(column.values)
        if names.dtype == pl.String and not self.options.keep_case:
            names = fold_keys(names)
        return column.holding(as_integers(names))

    def _times(self, keys: Column | None, column: Column, clock: Column | None = None) -> Found:
        moments = self._as_times(column)
        least, most = basket_ranges(column, _as_numbers(moments), keys)
        span = _DAY if moments.dtype == pl.Datetime else 1
        times = pl.Series("time", least).replace(NO_VALUE, None).cast(moments.dtype)
        if clock is not None and moments.dtype == pl.Datetime:
            since_midnight, _ = basket_ranges(clock, _as_numbers(parse_clocks(clock.values)), keys)
            times = times.dt.truncate("1d") + pl.Series(since_midnight.clip(0)).cast(
                pl.Duration("us")
            )
        return Found(times, None, *_count_known(least, is_mixed=most - least >= span))

    def _as_times(self, column: Column) -> pl.Series:
        """Read the values as moments, or as steps if they are whole numbers and no dates."""
        if self._parsed and self._parsed[0] is column.values:
            return self._parsed[1]
        if self.are_counted:
            return without_missing(column.values)
        if self.time_witnesses is None:
            return _read_times(column, self.options.date_order)
        n_witnesses, beside = len(self.time_witnesses), with_witnesses(column, self.time_witnesses)
        codes = np.append(np.arange(n_witnesses, dtype=np.uint32), beside.codes)
        return _read_times(Column(codes, beside.values), self.options.date_order)[n_witnesses:]


def count_baskets(found: Found) -> Longs:
    """Return the number of baskets for each label."""
    assert found.codes is not None
    return np.bincount(found.codes + 1, minlength=len(found.values) + 1)[1:]


def pick_visits(
    sample: Sample, options: ReadOptions, purpose: Purpose, taken: Container[object]
) -> Visits:
    """Take the columns that the user named, and pick the others from those that are not `taken`."""
    needed = {"customer", "time"} if purpose == "visits" else set()
    needed |= {"customer"} if options.customers is not None else set()
    columns, optional = {}, set()
    for role in ROLES:
        name = getattr(options, role)
        if name is None and (purpose != "items" or role in needed):
            name = _pick(sample, role, taken)
            optional |= {role} - needed
        if name:
            columns[role] = _with_clock(sample, name, taken) if role == "time" else (name,)
    if missing := [role for role in ROLES if role in needed and role not in columns]:
        raise BasketryError(
            f"This needs a column that gives the {' and one that gives the '.join(missing)}, "
            f"and none is plainly named so among {', '.join(sample.names[:20]) or 'no columns'}.",
            "Say which with ",
            use(**dict.fromkeys(missing, COLUMN)),
            ".",
        )
    return Visits(columns, optional, options)


def _pick(
    sample: Sample, role: str, taken: Container[object], *, clocks: bool = False
) -> str | None:
    return next(iter(sample.ranked_for(role, taken, clocks=clocks)), None)


def _with_clock(sample: Sample, name: str, taken: Container[object]) -> tuple[str, ...]:
    """Put a column of days together with one of times of day, if there are both."""
    if sample[name].is_clocks:
        day = _pick(sample, "time", taken)
        return (day, name) if day else (name,)
    has_clock = any(":" in cell and "00:00:00" not in cell for cell in sample[name].filled)
    clock = None if has_clock else _pick(sample, "time", taken, clocks=True)
    return (name, clock) if clock else (name,)


def _read_times(column: Column, date_order: str | None) -> pl.Series:
    values = without_missing(column.values)
    first = str(values[:50].drop_nulls().first())
    is_serial = _SERIAL.fullmatch(first) and re.search("(?i)dat[eua]", values.name)
    if is_serial and (moments := parse_serials(values)) is not None:
        return moments
    if _WHOLE_NUMBER.fullmatch(first):
        # A column of integers lists every number in its range, and some of those are no days.
        values = column.holding(values).pruned().values
        steps = as_integers(values.cast(pl.String).str.strip_suffix(".0"), padded=True)
        if steps.dtype.is_integer() and not steps.is_between(1900_01_01, 2100_01_01).all():
            return steps
    return parse_times(values, date_order)[0]


def _customer_ids(column: Column) -> Column:
    if has_rounded_codes(column):
        raise BasketryError(
            f"A spreadsheet has cut digits off the ids in {column.values.name}.",
            "Export the column as text.",
        )
    return customer_labels(column)


def _count_known(least: Longs, *, is_mixed: Flags) -> tuple[int, int]:
    return int(np.count_nonzero(least != NO_VALUE)), int(np.count_nonzero(is_mixed))


def could_be_placeholders(ids: pl.Series, counts: Longs) -> Flags:
    """Flag the few ids that could mean "no customer". The ids must be sorted."""
    is_needed = ids.cast(pl.String).str.contains(_PLACEHOLDER).to_numpy(writable=True)
    commonest = np.argsort(np.where(is_needed, 0, -counts), kind="stable")
    is_needed[commonest[: round(1 / _DOMINANT_SHARE) + _FEW + 1]] = is_needed[:2] = True
    return is_needed


def _find_placeholders(ids: pl.Series, counts: Longs, n_others: int) -> tuple[Flags, Flags]:
    """Flag the ids that are a word for no customer, and others with too many baskets for one."""
    if ids.dtype == pl.String:
        is_word = ids.str.contains(_PLACEHOLDER).to_numpy(writable=True)
    else:
        is_word = ids.is_in([0, -1]).to_numpy(writable=True)
        # Where ids count up from 0, that one is a customer unless it stands out.
        if len(ids) > 1 and ids[:2].to_list() == [0, 1]:
            is_word[0] = counts[0] > max(_FEW, 2 * counts[1:].max())
    real = np.where(is_word, 0, counts)
    most = np.sort(real[real > 0])[::-1]
    leading, following = most[:-_FEW], most[1 : 1 - _FEW]
    n_baskets = most.sum() + n_others
    stand_out = (leading >= _DOMINANT_RATIO * following) & (leading >= _DOMINANT_SHARE * n_baskets)
    stand_out &= leading >= 5 * _FEW
    return is_word, real >= leading[stand_out].min(initial=n_baskets + 1)


def renumber(codes: Ints | Longs, labels: pl.Series, is_kept: Flags) -> tuple[Ints, pl.Series]:
    """Give codes from 0 to the labels that are kept, and make the others unknown."""
    new_codes = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, UNKNOWN), UNKNOWN)
    return new_codes.astype(np.int32)[codes], labels.filter(is_kept)


def _as_numbers(times: pl.Series) -> Longs:
    return times.to_physical().fill_null(NO_VALUE).to_numpy(writable=True)
