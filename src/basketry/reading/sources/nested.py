"""Orders that hold their lines, as web shops' JSON does, made into one row for each line."""

import re

import polars as pl

from basketry.errors import AmbiguousInputError
from basketry.reading.vocabulary import role_of

_LINES = re.compile(r"(?i)(order|line|sales?)?[ _]?(lines|items|products|details|positions|rows)")


def holds_records(dtype: pl.DataType) -> bool:
    """Say whether a column holds records, or lists of them."""
    return isinstance(dtype.inner if isinstance(dtype, pl.List) else dtype, pl.Struct)


def flatten(frame: pl.LazyFrame, source: str, item: str | None) -> pl.LazyFrame:
    """Give each field of a record a column, and each line of an order a row.

    A field is named `customer.id`. A line's own field has no prefix, unless the order has a field
    of that name too. An order that has no number of its own gets one.

    >>> orders = pl.LazyFrame([{"id": 7, "lines": [{"id": 1, "sku": "A"}, {"id": 2, "sku": "B"}]}])
    >>> flatten(orders, "orders.json", None).collect().columns
    ['order', 'id', 'lines.id', 'sku']
    """
    frame = _unnest(frame)
    schema = frame.collect_schema()
    nested = {
        name: [field.name for field in dtype.inner.fields]
        for name, dtype in schema.items()
        if isinstance(dtype, pl.List) and isinstance(dtype.inner, pl.Struct)
    }
    # Beside a column of items, a list of records is something else, such as their taxes.
    if (
        not nested
        or item in schema
        or any(role_of(name) == "item" for name in schema.keys() - nested)
    ):
        return frame
    lines = _choose_lines(nested, source, item)
    fields = [
        f"{lines}.{name}" if name in schema or item == f"{lines}.{name}" else name
        for name in nested[lines]
    ]
    if not any(role_of(name) == "basket" for name in schema.keys() - nested):
        frame = frame.with_row_index(
            "order" if "order" not in (*schema, *fields) else "order no", 1
        )
    # Its other lists, such as tags, would be taken for the items.
    frame = frame.select(~pl.selectors.list() | pl.selectors.by_name(lines))
    frame = frame.explode(lines, empty_as_null=True)
    return _unnest(
        frame.with_columns(pl.col(lines).struct.rename_fields(fields)).unnest(lines)
    ).drop(pl.selectors.list())


def _choose_lines(nested: dict[str, list[str]], source: str, item: str | None) -> str:
    asked = [name for name, fields in nested.items() for f in fields if item in (f, f"{name}.{f}")]
    named = [name for name in nested if _LINES.fullmatch(name)]
    telling = [name for name, fields in nested.items() if "item" in map(role_of, fields)]
    if len(likely := asked[-1:] or named or telling or list(nested)) > 1:
        raise AmbiguousInputError(
            f"Several lists in {source} could be the lines of an order.",
            [{"item": f"{name}.{nested[name][0]}"} for name in likely],
        )
    return likely[0]


def _unnest(frame: pl.LazyFrame) -> pl.LazyFrame:
    while records := [name for name, dtype in frame.collect_schema().items() if dtype == pl.Struct]:
        frame = frame.unnest(records, separator=".")
    return frame
