"""The first rows of an input, from which its layout is detected."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, filterfalse, pairwise, repeat, zip_longest

import numpy as np
import polars as pl

from basketry.reading.columns import Column
from basketry.reading.dates import is_clock, is_date
from basketry.reading.values import MISSING, NO, YES
from basketry.reading.vocabulary import (
    names_another_date,
    numbered_runs,
    role_of,
    visit_rank,
)

#: A sample has about `SAMPLE_CELLS` cells, within these numbers of rows.
FEWEST_ROWS, MOST_ROWS = 30, 200
SAMPLE_CELLS = 1_500

NUMBER = re.compile(r"[-+(]?[$€£¥]? ?[-+]?[.,]?\d[\d.,' \xa0]*+(?:[eE][-+]?\d+)? ?[$€£%)-]?")
ZERO = re.compile(r"-?(?:0*+[.,])?0++(?:[eE][-+]?0+)?")
_CODE = re.compile(r"[^\s0-9]*+[0-9]\S*+")
_AMOUNT = re.compile(r"\W?\d+[.,](?:[1-9]\d?|0[1-9])(?: ?\W)?")
_UNNAMED_RANK = 9
_NO_VALUE = MISSING | {""}
_ONE = re.compile(r"1(?:[.,]0+)?(?:[eE][-+]?0+)?")
_SERIAL = re.compile(r"(\D{0,12})(\d+)(?:\.0)?")


def mostly(flags: Iterable[object], share: float = 0.9) -> bool:
    """Say whether there are flags, and at least this share of them is true."""
    truths = list(map(bool, flags))
    return bool(truths) and sum(truths) >= share * len(truths)


def are_runs(n_runs: int, n_distinct: int, n_filled: int) -> bool:
    """Say whether nearly every value that comes again follows directly on its last row."""
    return n_runs - n_distinct <= min(0.05 * n_distinct, 0.2 * (n_filled - n_distinct))


def is_absent(cell: str) -> bool:
    """Say whether a cell of a one-hot table means "not bought"."""
    return cell in _NO_VALUE or cell.lower() in NO or bool(ZERO.fullmatch(cell))


def is_flag(cell: str) -> bool:
    """Say whether a cell is one of the spellings of yes and no."""
    return is_absent(cell) or cell.lower() in YES or bool(_ONE.fullmatch(cell))


class Profile:
    """What the first cells of one column look like."""

    def __init__(self, name: str, cells: Sequence[object]) -> None:
        self.name = name
        self._cells = cells

    @cached_property
    def cells(self) -> list[str]:
        """Each cell as trimmed text."""
        with suppress(TypeError):
            return list(map(str.strip, self._cells))  # type: ignore[arg-type]
        return ["" if cell is None else str(cell).strip() for cell in self._cells]

    @property
    def has_text(self) -> bool:
        """Whether any cell came as text, and not as a typed number, date or list."""
        return str in map(type, self._cells)

    @cached_property
    def filled(self) -> list[str]:
        """The cells that hold a value."""
        return list(filterfalse(_NO_VALUE.__contains__, self.cells))

    @cached_property
    def distinct(self) -> set[str]:
        """The different values."""
        return set(self.cells) - _NO_VALUE

    @cached_property
    def role(self) -> str | None:
        """The role that the column's name suggests."""
        return role_of(self.name)

    @property
    def is_unique(self) -> bool:
        """Whether no value comes twice."""
        return len(self.distinct) == len(self.filled) > 0

    @cached_property
    def is_flags(self) -> bool:
        """Whether each cell says yes or no."""
        # Beside another letter, x is a letter too and not a tick.
        if self.distinct <= {"0", "1"}:
            return True
        is_lettered = "x" in self.distinct and len(self.distinct - {"X", "0"}) > 1
        return not is_lettered and all(map(is_flag, self.distinct))

    @cached_property
    def is_numbers(self) -> bool:
        """Whether nearly all the values are numbers."""
        return self.fits(NUMBER.fullmatch)

    @cached_property
    def is_dates(self) -> bool:
        """Whether nearly all the values are dates or times."""
        return self.fits(lambda cell: is_clock(cell) or is_date(cell))

    @property
    def is_clocks(self) -> bool:
        """Whether the values are times of day, without their dates."""
        return bool(self.filled) and is_clock(self.filled[0])

    @property
    def is_words(self) -> bool:
        """Whether the values are text, and neither numbers, dates nor flags."""
        return not (self.is_flags or self.is_numbers or self.is_dates)

    @cached_property
    def is_amounts(self) -> bool:
        """Whether the values are numbers with fractions, as sums of money are."""
        return any(map(_AMOUNT.fullmatch, self.distinct)) and self.is_numbers

    @cached_property
    def is_codes(self) -> bool:
        """Whether the values are codes, such as "17", "A-17" or "XKBKNABJK"."""
        is_token = len(lengths := set(map(len, self.distinct))) == 1 and min(lengths) > 5
        if is_token and all(cell.isupper() and cell.isalnum() for cell in self.distinct):
            return True
        return mostly(map(_CODE.fullmatch, self.distinct)) and not (
            self.is_dates or self.is_amounts
        )

    @cached_property
    def is_in_runs(self) -> bool:
        """Whether equal values stand together."""
        n_runs = 1 + sum(a != b for a, b in pairwise(self.filled))
        return are_runs(n_runs, len(self.distinct), len(self.filled))

    @cached_property
    def has_short_runs(self) -> bool:
        """Whether codes come a few rows at a time, as the numbers of orders do."""
        is_short = len(self.filled) / 15 < len(self.distinct) < len(self.filled)
        return is_short and self.is_in_runs and self.is_codes

    @cached_property
    def column(self) -> Column:
        """The cells as a source would give them."""
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(self.cells))}
        codes = np.fromiter(map(code_of.__getitem__, self.cells), np.uint32, len(self.cells))
        return Column(codes, pl.Series(self.name, [cell or None for cell in code_of], pl.String))

    @cached_property
    def absent_share(self) -> float:
        """The share of cells that are blank, zero or no."""
        absent = filter(is_absent, set(self.cells))
        return sum(map(self.cells.count, absent)) / max(1, len(self.cells))

    @cached_property
    def serial_prefix(self) -> str | None:
        """What comes before the number, if nearly all values are like "17" or like "T17"."""
        prefixes = [serial[1] if (serial := _SERIAL.fullmatch(c)) else None for c in self.filled]
        usual = max(set(prefixes), key=prefixes.count, default=None)
        return usual if mostly(prefix == usual for prefix in prefixes) else None

    @cached_property
    def counts_up(self) -> bool:
        """Whether each value is a number that is the same as the one above, or the next."""
        numbers = [int(serial[2]) for c in self.filled if (serial := _SERIAL.fullmatch(c))]
        steps = [after - before for before, after in pairwise(numbers)]
        return 1 in steps and mostly(s in (0, 1) for s in steps)

    def rank_for(self, role: str) -> int | None:
        """Return the `visit_rank` of the name. Dates under an unknown name rank last as a time."""
        rank = visit_rank(role, self.name)
        if rank is None and role == "time" and not names_another_date(self.name):
            return _UNNAMED_RANK if self.is_dates and not self.is_clocks else None
        return rank

    def fits(self, test: Callable[[str], object], percent: int = 90) -> bool:
        """Say whether this share of the values pass a test, and stop as soon as too many fail."""
        n_spare = len(self.filled) * (100 - percent) // 100
        for cell in filterfalse(test, self.distinct):
            if (n_spare := n_spare - self.filled.count(cell)) < 0:
                return False
        return bool(self.filled)


class Sample:
    """The names of the columns, with the first rows under them."""

    def __init__(
        self,
        names: Sequence[str],
        rows: Sequence[Sequence[object]],
        *,
        has_header: bool = True,
        separator: str | None = None,
        list_columns: Sequence[str] = (),
    ) -> None:
        self.names = list(names)
        self.rows = rows
        self.has_header = has_header
        self.separator = separator
        #: The columns whose type is a list.
        self.list_columns = list_columns

    def __getitem__(self, name: str) -> Profile:
        return self._by_name[name]

    @cached_property
    def profiles(self) -> list[Profile]:
        """The columns, from left to right."""
        columns = chain(zip_longest(*self.rows, fillvalue=""), repeat(("",) * len(self.rows)))
        return list(map(Profile, self.names, columns))

    @cached_property
    def is_rectangular(self) -> bool:
        """Whether there are several columns, and nearly every row reaches the last."""
        return len(self.names) > 1 and mostly(len(row) == len(self.names) for row in self.rows)

    @cached_property
    def has_columns(self) -> bool:
        """Whether a cell's place in its row could have a meaning, which it has not in a basket."""
        is_spaced = self.separator == " " and len(self.names) > 2
        return self.has_header or (self.is_rectangular and len(self.rows) > 1 and not is_spaced)

    @cached_property
    def series(self) -> list[list[str]]:
        """Each series of names such as "Item 1", "Item 2", longest first."""
        return numbered_runs(self.names)

    def apart_from(self, names: Container[object]) -> list[Profile]:
        """Return the columns that are not among `names`, and that have a name or a value."""
        return [c for c in self.profiles if c.name not in names and (c.role != "id" or c.distinct)]

    def with_role(self, *roles: str) -> list[Profile]:
        """Return the columns whose names suggest one of `roles`."""
        return [column for column in self.profiles if self.has_header and column.role in roles]

    def ranked_for(
        self, role: str, taken: Container[object] = (), *, clocks: bool = False
    ) -> list[str]:
        """List the columns for the "customer", the "time" or the "store", most plainly named first.

        For the time they hold dates, or with `clocks` times of day.
        """
        ranked = [
            (not column.filled, rank, place, column.name)
            for place, column in enumerate(self.profiles if self.has_header else ())
            if column.name not in taken and (rank := column.rank_for(role)) is not None
            if role != "time" or column.is_clocks == clocks
            # "Member" may say yes or no.
            if role != "customer" or not column.is_flags or column.is_numbers or not column.filled
        ]
        return [name for *_, name in sorted(ranked)]

    def columns(self, names: Iterable[str]) -> dict[str, Column]:
        """Return the first rows of some columns, as a source would give them."""
        return {name: self[name].column for name in names}

    @cached_property
    def _by_name(self) -> dict[str, Profile]:
        return {column.name: column for column in self.profiles}


def count_repeats(columns: Sequence[Profile]) -> tuple[int, int, int]:
    """Count the distinct values, their repeats in another column, and those in the same one."""
    n_values = len(set().union(*(column.distinct for column in columns)))
    n_separate = sum(len(column.distinct) for column in columns)
    return n_values, n_separate - n_values, sum(len(c.filled) for c in columns) - n_separate


def share_values(columns: Sequence[Profile]) -> bool:
    """Say whether the same values turn up in several columns, as the items of baskets do."""
    n_values, n_moved, n_stayed = count_repeats(columns)
    return n_moved > min(0.25 * n_values, max(1, 0.5 * n_stayed))


def repeat_in_rows(columns: Sequence[Profile], share: float = 0.3) -> bool:
    """Say whether many rows hold a value twice, as answers to a survey do and baskets do not."""
    rows = zip(*(column.cells for column in columns), strict=True)
    filled = (list(filterfalse(_NO_VALUE.__contains__, row)) for row in rows)
    return mostly((len(set(cells)) < len(cells) for cells in filled), share)


def are_padded(columns: Sequence[Profile]) -> bool:
    """Say whether some rows stop early, and none has a gap."""
    if not columns or len(columns[-1].filled) > 0.8 * len(columns[-1].cells):
        return False
    cells = zip(*(column.cells for column in columns), strict=True)
    rows = ([cell not in _NO_VALUE for cell in row] for row in cells)
    return mostly(row == sorted(row, reverse=True) for row in rows)


def keep_apart(columns: Sequence[Profile]) -> bool:
    """Say whether the columns have few values in common, and combine them in many ways."""
    sizes = sorted(len(column.distinct) for column in columns)
    if len(sizes) < 2 or sizes[-2] < 2 or len(columns[0].cells) < 5:
        return False
    _, n_moved, n_stayed = count_repeats(columns)
    n_combinations = len(set(zip(*(column.cells for column in columns), strict=True)))
    return sizes[-1] < n_combinations and n_stayed > 4 * n_moved and not share_values(columns)


def columns_differ(columns: Sequence[Profile]) -> bool:
    """Say whether each column seems to have its own meaning, as the places in a basket do not."""
    if not columns or (n_rows := len(columns[0].cells)) <= 3:
        return False
    # A basket may follow its id or its date.
    first, *rest = columns
    if not (first.is_dates or (first.is_unique and first.is_codes)):
        rest.append(first)
    kinds = {(column.is_numbers, column.is_dates) for column in rest if column.distinct}
    has_fractions = any("." in "".join(c.distinct) for c in rest if c.is_numbers)
    is_survey = repeat_in_rows(columns, 0.3 if n_rows > 10 else 0.8)
    is_apart = keep_apart(rest if len(rest) > 1 else columns)
    return len(kinds) > 1 or has_fractions or is_survey or is_apart


def pieces_move(lists: list[list[str]]) -> bool:
    """Say whether pieces head some lists and come later in others, or alone, as true items do."""
    heads = {pieces[0] for pieces in lists if len(pieces) > 1}
    tails = {piece for pieces in lists for piece in pieces[1:]}
    alone = {pieces[0] for pieces in lists if len(pieces) == 1}
    return len(heads & tails | alone & (heads | tails)) >= 0.2 * len(heads)


def numbered_names(width: int) -> list[str]:
    """Return the names of columns that have no header."""
    return [f"column_{number + 1}" for number in range(width)]
