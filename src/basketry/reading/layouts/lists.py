"""A basket in one cell: separated by a character, in brackets as JSON or Python, or a real list."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.layouts.offers import Offer, Strength
from basketry.reading.layouts.plan import Entries, Plan, find_id, pooled_entries
from basketry.reading.sample import Profile, Sample, mostly, pieces_move
from basketry.reading.sources.scan import Origin, Pool, Scan

_SEPARATORS = "|;,\t\n"
_NULLS = ("null", "None", "nan", "NaN")


def offers(sample: Sample, options: ReadOptions, origin: Origin) -> Iterator[Offer]:
    """Offer this layout if a column holds lists."""
    is_alone = len(sample.names) == 1
    if not (is_alone or sample.has_columns):
        return
    if not (found := _list_columns(sample, options)):
        for column in filter(_could_be_lists, sample.apart_from(options.roles)):
            yield Offer("lists", Strength.USUAL, {"item": column.name})
        return
    column = sample[found[0]]
    # The same few lists over and over are more like tags or options than like baskets.
    are_tags = len(column.distinct) ** 2 < 2 * len(column.cells) and not options.item_separator
    if is_alone or options.item or column.role in ("list", "item", "basket"):
        yield Offer("lists", Strength.CERTAIN)
    elif len(sample.apart_from(options.roles)) <= 2:
        yield Offer("lists", Strength.STRONG)
    else:
        yield Offer("lists", Strength.USUAL if are_tags else Strength.SHOWN)


def plan(sample: Sample, options: ReadOptions, origin: Origin) -> Plan:
    """Pick the column of lists, and see how its items are separated."""
    free = sample.apart_from(options.roles)
    named = [column.name for column in free if column.role in ("list", "item")]
    words = [column.name for column in free if column.is_words] or [c.name for c in free[-1:]]
    names = [options.item] if options.item else _list_columns(sample, options) or named or words
    if not names:
        raise BasketryError(f"{origin.name} has no column left to hold the items.")
    if len(names) > 1:
        raise AmbiguousInputError(
            f"Several columns of {origin.name} could hold the lists of items.",
            [{"layout": "lists", "item": name} for name in names],
        )
    column, is_real = sample[names[0]], names[0] in sample.list_columns
    bracketed = not is_real and _is_bracketed(column)
    split = None if is_real else _choose_separator(column, sample, options, origin)

    def entries(scan: Scan) -> Entries:
        found = pooled_entries(scan)
        if not bracketed:
            return found
        names = pl.Series([_literal(piece) for piece in found.items.values], dtype=pl.String)
        return Entries(
            found.items.holding(names.str.strip_chars() if origin.is_text else names), found.offsets
        )

    shown = {"items": (column.name,)} if sample.has_header else {}
    return Plan(
        entries=entries,
        pool=Pool((column.name,), split=split, bracketed=bracketed),
        basket=options.basket,
        id=None if options.basket else find_id([c for c in free if c is not column]),
        shown=shown | ({"parted by": (repr(split),)} if split and not bracketed else {}),
        keeps_empty=is_real or bracketed,
    )


def _list_columns(sample: Sample, options: ReadOptions) -> list[str]:
    """Return the columns that hold lists; if some are also named so, only those."""
    columns = [sample[options.item]] if options.item else sample.apart_from(options.roles)
    keys = [sample[name] for name in options.basket] or sample.with_role("basket")
    # A column called "basket" may be the key, or the list itself.
    keys = [key for key in keys if key not in columns or _usual_separator(key) is None]
    keys_repeat = any(not key.is_unique for key in keys)
    if keys_repeat and sample.with_role("item") and not options.item:
        columns = [column for column in columns if column.role in ("item", "list")]
    columns = [
        c for c in columns if c.has_text or c.name in sample.list_columns or len(sample.names) == 1
    ]
    found = [
        column
        for column in columns
        if column.name in sample.list_columns
        or _is_bracketed(column)
        or (options.item_separator and column.is_words)
        or _holds_lists(column, sample, keys_repeat)
    ]
    named = [c for c in found if c.role == "list"] or [c for c in found if c.role == "item"]
    return [column.name for column in named or found]


def _holds_lists(column: Profile, sample: Sample, keys_repeat: bool) -> bool:
    """Tell lists from single names that have a comma in them, such as "nuts, salted"."""
    separator, is_named = _usual_separator(column), column.role == "list"
    if len(sample.names) == 1:
        return separator is not None or sample.separator is None
    if separator is None and not (is_named and sample.profiles[0].is_unique):
        return False
    lists = [[piece.strip() for piece in cell.split(separator)] for cell in column.filled]
    is_common = mostly((len(pieces) > 1 for pieces in lists), 0.2)
    if separator is None or keys_repeat:
        return is_named and is_common and pieces_move(lists)
    if column.is_numbers and not is_named:
        return max(map(len, lists)) > 2 and pieces_move(lists)
    is_plain = len(sample.names) == 2 and separator != " " and ", " not in "".join(column.distinct)
    is_plain &= (column.role, separator) != ("item", ",")
    return (is_common and (is_named or is_plain)) or (
        (is_common or is_named) and pieces_move(lists)
    )


def _could_be_lists(column: Profile) -> bool:
    """Say whether most cells have several short pieces, in lists that differ in length."""
    if not column.has_text or (separator := _usual_separator(column)) is None:
        return False
    lists = [cell.split(separator) for cell in column.filled]
    are_short = mostly(len(piece.split()) <= 3 for pieces in lists for piece in pieces)
    is_varied = len(set(map(len, lists))) > (2 if separator == "," else 1)
    is_varied &= column.is_unique
    return are_short and is_varied and mostly((len(pieces) > 1 for pieces in lists), 0.5)


def _is_bracketed(column: Profile) -> bool:
    return bool(column.distinct) and all(
        cell[0] + cell[-1] in ("[]", "{}") for cell in column.distinct
    )


def _usual_separator(column: Profile) -> str | None:
    text = "\0".join(column.distinct)
    if found := [separator for separator in _SEPARATORS if separator in text]:
        # Names often hold a comma, and seldom a bar or a semicolon.
        counts = {each: sum(each in cell for cell in column.filled) for each in found}
        return max(found, key=lambda each: counts[each] / (3 if each == "," else 1))
    is_codes = " " in text and all(
        re.fullmatch(r"[A-Za-z]?\d+", word) for word in re.split("[ \0]+", text)
    )
    return " " if is_codes else None


def _choose_separator(column: Profile, sample: Sample, options: ReadOptions, origin: Origin) -> str:
    given = options.item_separator or (options.separator if sample.separator is None else None)
    if found := given or _usual_separator(column):
        return found if given or found == " " or not _is_bracketed(column) else ","
    if not _is_bracketed(column) and any(" " in cell for cell in column.distinct):
        raise AmbiguousInputError(
            f"The lists in {origin.name} have spaces but no commas. "
            "Either the spaces part items, or each cell is one.",
            [{"item_separator": "space"}, {"item_separator": "comma"}],
        )
    return ","


def _literal(piece: str | None) -> str | None:
    """Read one element of a JSON or Python list."""
    if piece is None or piece in _NULLS:
        return None
    # In a quoted cell of a CSV file every quote is doubled.
    if piece.startswith(("'", '""')):
        piece = piece.replace('""', '"') if piece != '""' else piece
    if piece[0] in "\"'" and piece[0] == piece[-1]:
        if "\\" not in piece:
            return piece[1:-1]
        with suppress(ValueError, SyntaxError):
            return str(json.loads(piece) if piece[0] == '"' else ast.literal_eval(piece))
    if piece[0] in "[{\"'" and not piece[1:2].isalnum():
        raise BasketryError(
            f"An item in a list must be text or a number, got {piece[:60]!r}.",
            'Write lists like ["fig", "oat"].',
        )
    return piece
