"""The first rows of an input, from which its layout is told."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from basketry.reading.dates import is_clock, is_date
from basketry.reading.values import MISSING, NO, YES
from basketry.reading.vocabulary import role_of

#: A sample has about `SAMPLE_CELLS` cells, within these numbers of rows.
FEWEST_ROWS, MOST_ROWS = 30, 200
SAMPLE_CELLS = 1_500

NUMBER = re.compile(r"[-+(]?[$€£¥]? ?[-+]?[.,]?\d[\d.,' \xa0]*(?:[eE][-+]?\d+)? ?[$€£%)-]?")
ZERO = re.compile(r"-?0*[.,]?0+(?:[eE][-+]?0+)?")
_ONE = re.compile(r"1(?:[.,]0+)?(?:[eE][-+]?0+)?")
_SERIAL = re.compile(r"(\D{0,12})(\d+)(?:\.0)?")


def mostly(flags: Iterable[object], share: float = 0.9) -> bool:
    """Say whether there are flags, and at least this share of them is true."""
    truths = list(map(bool, flags))
    return bool(truths) and sum(truths) >= share * len(truths)


def is_absent(cell: str) -> bool:
    """Say whether a cell of a one-hot table means "not bought"."""
    return not cell or cell in MISSING or cell.lower() in NO or bool(ZERO.fullmatch(cell))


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
        return ["" if cell is None else str(cell).strip() for cell in self._cells]

    @cached_property
    def filled(self) -> list[str]:
        """The cells that hold a value."""
        return [cell for cell in self.cells if cell and cell not in MISSING]

    @cached_property
    def distinct(self) -> set[str]:
        """The different values."""
        return set(self.cells) - MISSING - {""}

    @property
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
        is_lettered = "x" in self.distinct and len(self.distinct - {"X", "0"}) > 1
        return not is_lettered and all(map(is_flag, self.distinct))

    @cached_property
    def is_numbers(self) -> bool:
        """Whether nearly all the values are numbers."""
        return mostly(map(NUMBER.fullmatch, self.filled))

    @cached_property
    def is_dates(self) -> bool:
        """Whether nearly all the values are dates or times."""
        return mostly(is_date(cell) or is_clock(cell) for cell in self.filled)

    @property
    def is_clocks(self) -> bool:
        """Whether the values are times of day, without their dates."""
        return bool(self.filled) and is_clock(self.filled[0])

    @property
    def is_words(self) -> bool:
        """Whether the values are text, and neither numbers, dates nor flags."""
        return not (self.is_flags or self.is_numbers or self.is_dates)

    @cached_property
    def absent_share(self) -> float:
        """The share of cells that are blank, zero or no."""
        absent = {cell for cell in set(self.cells) if is_absent(cell)}
        return sum(cell in absent for cell in self.cells) / max(1, len(self.cells))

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
        return self.serial_prefix is not None and 1 in steps and mostly(s in (0, 1) for s in steps)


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
        width = len(self.names)
        padded = [[*row[:width], *[""] * (width - len(row))] for row in self.rows]
        columns = zip(*padded, strict=True) if padded else [()] * width
        return [Profile(name, cells) for name, cells in zip(self.names, columns, strict=True)]

    @cached_property
    def is_rectangular(self) -> bool:
        """Whether there are several columns, and nearly every row reaches the last."""
        return len(self.names) > 1 and mostly(len(row) == len(self.names) for row in self.rows)

    def apart_from(self, names: Container[object]) -> list[Profile]:
        """Return the columns that are not among `names`, and that have a name or a value."""
        return [c for c in self.profiles if c.name not in names and (c.distinct or c.role != "id")]

    def with_role(self, *roles: str) -> list[Profile]:
        """Return the columns whose names suggest one of `roles`."""
        return [column for column in self.profiles if self.has_header and column.role in roles]

    @cached_property
    def _by_name(self) -> dict[str, Profile]:
        return {column.name: column for column in self.profiles}


def share_values(columns: Sequence[Profile]) -> bool:
    """Say whether the same values turn up in several columns, as the items of baskets do."""
    separate = sum(len(column.distinct) for column in columns)
    return len(set().union(*(column.distinct for column in columns))) < 0.8 * separate


def repeat_in_rows(columns: Sequence[Profile]) -> bool:
    """Say whether many rows hold a value twice, as answers to a survey do and baskets do not."""
    rows = zip(*(column.cells for column in columns), strict=True)
    filled = ([cell for cell in row if cell and cell not in MISSING] for row in rows)
    return mostly((len(set(cells)) < len(cells) for cells in filled), 0.3)


def numbered_names(width: int) -> list[str]:
    """Return the names of columns that have no header."""
    return [f"column_{number + 1}" for number in range(width)]
