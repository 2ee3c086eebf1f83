"""Which of a file's first rows is its header, if any is."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.messages import use
from basketry.options.reading import ReadOptions
from basketry.reading.dates import is_clock, is_date
from basketry.reading.sample import (
    FEWEST_ROWS,
    NUMBER,
    Profile,
    Sample,
    is_flag,
    mostly,
    numbered_names,
    share_values,
)
from basketry.reading.values import MISSING
from basketry.reading.vocabulary import numbered_run, role_of, stem_of

Rows = list[list[str]]

_MOST_TITLES = 10
_MOST_COLUMNS = 40
_ENOUGH_ROWS = 6
#: A first line is doubted if a basket would have only new items with less than this chance.
_UNLIKELY = 0.02
_LIST_MARKS = re.compile(r"[|;,\t]")
_TITLE = re.compile(r"\S \S|:|\d{4}")


def find_header(
    name: str, rows: Rows, separator: str, n_above: int, options: ReadOptions
) -> tuple[int, bool]:
    """Return the row where the table starts, and whether that row is a header."""
    filled = [number for number, row in enumerate(rows) if any(row)]
    tops = filled[: 1 if options.skip_rows is not None else _MOST_TITLES]

    @cache
    def judge(top: int) -> bool | None:
        body = [rows[number] for number in filled if number > top]
        verdict = _is_header(rows[top], body, separator, options)
        return None if verdict is False and _is_unlike_baskets(rows[top], body) else verdict

    if options.header is not False:
        for top in _likely_tops(rows, tops, options):
            if judge(top) or (options.header and top == tops[0]):
                body = [rows[number] for number in filled if number > top]
                _refuse_second_header(
                    name, [r for r in body if len(r) <= len(rows[top])], n_above + top
                )
                return top, True
    if options.skip_rows is None:
        _refuse_title(name, rows, n_above)
    if options.header is None and not options.layout and judge(tops[0]) is None:
        first = rows[tops[0]]
        choices: list[dict[str, object]] = [{"layout": "lines", "header": False}]
        choices += [{"layout": "table"}, {"layout": "lines", "header": True}]
        raise AmbiguousInputError(
            f"The first line of {name} ({', '.join(first[:6])}) may be a basket, or a header.",
            choices if len(first) > 1 else [{"header": True}, {"header": False}],
        )
    return tops[0], False


def _likely_tops(rows: Rows, tops: list[int], options: ReadOptions) -> list[int]:
    """List the rows that could be the header: one with telling names, the first, a fuller one."""
    named = _named_columns(options)
    sizes = [sum(map(bool, rows[top])) for top in tops]

    def telling(top: int) -> int:
        cells = {cell for cell in rows[top][:50] if cell and not cell.isdigit()}
        return sum(2 if cell.casefold() in named else _is_column_name(cell) for cell in cells)

    best = max(tops, key=telling)
    fuller = [
        top
        for place, top in enumerate(tops)
        if place
        and max(sizes[:place]) < sizes[place]
        and max(sizes[:place]) <= sizes[place] // 2 + 1
    ]
    is_title = bool(fuller) and sizes[0] == 1
    is_set_off = best > tops[0] and not any(rows[best - 1]) and sizes[tops.index(best)] == 1
    told = [best] * (telling(best) >= 2 - is_set_off)
    return list(dict.fromkeys([*told, *fuller[:is_title], tops[0], *fuller[:2]]))


def _named_columns(options: ReadOptions) -> set[str]:
    named = [*options.roles, *options.columns, options.item, options.quantity]
    return {name.strip().casefold() for name in named if name}


def _is_figure(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or is_date(cell) or is_clock(cell)


def _is_column_name(cell: str) -> bool:
    return cell[:1].isalpha() and role_of(cell) is not None


def _is_header(first: list[str], body: Rows, separator: str, options: ReadOptions) -> bool | None:
    """Say whether `first` names the columns of `body`; None if the rows leave it open."""
    cells = [cell for cell in first if cell]
    if _named_columns(options).intersection(map(str.casefold, cells)):
        return True
    if separator == " " and "".join(cells).isdigit() and options.layout in (None, "lines"):
        return False
    # A row that comes again is a basket, unless files with a header were joined end to end.
    if len(roles := {role_of(cell) for cell in cells[:50] if cell[0].isalpha()} - {None}) > 1:
        body = [row for row in body if row != first] or body
    below = {cell.casefold() for cell in set(chain.from_iterable(body))}
    new = [cell for cell in cells if cell.casefold() not in below]
    known = [cell for cell in new if _is_column_name(cell)]
    is_bare = not body and len(cells) > 3 and (bool(known) or not first[0])
    if len(known) == len(cells) or is_bare or _numbers_its_columns(first, body, below):
        return True
    if options.layout in ("onehot", "table"):
        return _heads_table(first, body, below)
    if len(first) == 1 and first[0][0] not in "[{" and mostly(row[0][:1] == "[" for row in body):
        return True
    if len(first) < 2 or not mostly(0 <= len(row) - len(first) <= 1 for row in body[1:] or body):
        return len(known) >= 2 and all(len(row) <= len(first) for row in body)
    # The first columns of a wide table tell as much as all of them.
    first = first[:_MOST_COLUMNS]
    columns = Sample(numbered_names(len(first)), body).profiles
    if (
        {"basket", "item"} <= roles
        or _stands_out(first, columns)
        or (known and len(new) == len(cells))
    ):
        return True
    is_like_body = (
        2 * len(new) <= len(cells)
        or not all(first[1:])
        or any(map(NUMBER.fullmatch, cells))
        or (stem_of(first[0]) is not None and stem_of(first[0]) == _stem_below(columns[0]))
    )
    return separator != " " and not is_like_body and _stands_apart(len(new) == len(cells), columns)


def _is_unlike_baskets(first: list[str], body: Rows) -> bool:
    """Say whether a row of words would hardly be a basket, as none of them ever comes again.

    The share of items that occur once estimates the chance that an item is new (Good-Turing).
    """
    words = _items_in(first)
    if (
        not all(first)
        or any(map(str.isdigit, words))
        or 1 < len(first) < max(map(len, body), default=0)
    ):
        return False
    counts = Counter(chain.from_iterable(map(_items_in, set(map(tuple, body)))))
    share_new = (1 + sum(n == 1 for n in counts.values())) / (1 + counts.total())
    return counts.keys().isdisjoint(words) and share_new ** len(words) < _UNLIKELY


def _items_in(row: Sequence[str]) -> list[str]:
    return list(filter(None, map(str.strip, _LIST_MARKS.split(",".join(row).casefold()))))


def _stem_below(column: Profile) -> str | None:
    return None if column.serial_prefix is None else stem_of(f"{column.serial_prefix}1")


def _heads_table(first: list[str], body: Rows, below: set[str]) -> bool:
    """Say whether a row is the header that a table nearly always has: no title, and no data."""
    if sum(map(bool, first)) == 1 and mostly((sum(map(bool, row)) > 2 for row in body), 0.5):
        return False
    return not first[0] or not all(map(is_flag, first)) or not any(map(is_flag, below))


def _numbers_its_columns(first: list[str], body: Rows, below: set[str]) -> bool:
    """Say whether a row is like "Item 1, Item 2" or "0, 1, 2", and is no basket of such items."""
    if not body or (widest := max(map(len, body))) > len(first):
        return False
    if not (run := numbered_run(first)) or 2 * len(run) < len(first) - 4:
        return False
    is_even = all(len(row) == len(first) for row in body)
    if stem := stem_of(run[0]):
        could_fill = 2 * widest > len(first) or len(body) >= FEWEST_ROWS
        is_like_body = mostly((stem_of(cell) == stem for cell in below if cell), 0.3)
        return (is_even or could_fill) and not is_like_body
    if first[first[0] == "" or _is_column_name(first[0]) :] != run:
        return False
    is_padded = len(body) >= _ENOUGH_ROWS and mostly((not row[-1] for row in body), 0.5)
    is_numeric = mostly((cell.isdigit() for row in body for cell in row[1:] if cell), 0.5)
    return (is_even and is_padded and run[0] == "0") or len(run) < len(first) or not is_numeric


def _stands_out(first: list[str], columns: list[Profile]) -> bool:
    """Say whether a row is words, over a column of numbers, dates or flags."""
    if len(first) > 2 and all(column.is_flags for column in columns[1:]):
        return not all(map(is_flag, first[1:])) or (not first[0] and all(first[1:]))
    over_flags = [
        c for cell, c in zip(first, columns, strict=True) if c.is_flags and not is_flag(cell)
    ]
    if len(over_flags) > max(2, 0.7 * len(first)) and any(column.distinct for column in over_flags):
        return True
    if any(map(_is_figure, first)):
        return all(column.is_flags for column in columns) and not any(map(is_flag, first))
    return any(
        (column.is_numbers or column.is_dates or (column.is_flags and len(column.distinct) > 1))
        and cell.casefold() not in {value.casefold() for value in column.distinct}
        and not (cell in MISSING or (cell and is_flag(cell) and column.is_flags))
        and _stem_below(column) != (stem_of(cell) or 0)
        for cell, column in zip(first, columns, strict=True)
    )


def _stands_apart(is_all_new: bool, columns: list[Profile]) -> bool | None:
    """Judge whether a row of words is a header, by how the words under it repeat."""
    n_rows = len(columns[0].cells)
    repeating = [len(column.distinct) <= 0.7 * len(column.filled) for column in columns]
    if not any(repeating) or all(len(column.distinct) == 1 for column in columns):
        return False
    if share_values(columns):
        return None if is_all_new and mostly(repeating, 0.5) else False
    return True if n_rows >= _ENOUGH_ROWS and is_all_new else None


def _refuse_second_header(name: str, body: Rows, n_above: int) -> None:
    """Refuse a row of units or of more names between the header and the numbers."""
    if len(body) < 4 or any(map(_is_figure, body[0])):
        return
    top = body[0][:_MOST_COLUMNS]
    columns = Sample(numbered_names(len(top)), body[1:20]).profiles
    above = [
        cell
        for cell, column in zip(top, columns, strict=True)
        if column.is_numbers or column.is_dates or (column.is_flags and column.distinct)
    ]
    if any(not is_flag(cell.strip("-=_")) for cell in above) and not any(
        re.search(r"\d", c) for c in above
    ):
        raise BasketryError(
            f"The row under the header of {name} ({', '.join(body[0][:6])}) "
            "has words where the others have numbers, like a row of units or a second header.",
            "Remove that row. If it is the real header, give ",
            use(skip_rows=n_above + 1),
            ".",
        )


def _refuse_title(name: str, rows: Rows, n_above: int) -> None:
    """Ask about lines that are set off above baskets that have no header."""
    gap = next((number for number, row in enumerate(rows[:_MOST_TITLES]) if not any(row)), 0)
    is_spaced_out = mostly((not any(row) for row in rows[gap + 3 :]), 0.4)
    above = set() if is_spaced_out else {cell for row in rows[:gap] for cell in row if cell}
    below = set(chain.from_iterable(rows[gap:])) - {""} if above else set()
    is_numeric = mostly(map(str.isdigit, below))
    is_worded = any(not cell.isdigit() and (is_numeric or _TITLE.search(cell)) for cell in above)
    if is_worded and below and not {cell for cell in above if not cell.isdigit()} & below:
        raise AmbiguousInputError(
            f"What stands above the blank line in {name} ({', '.join(rows[0][:6])}) "
            "may be a title, or baskets.",
            [{"skip_rows": n_above + gap + 1}, {"skip_rows": n_above}],
        )
