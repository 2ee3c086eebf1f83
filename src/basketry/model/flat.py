"""A result's table in plain columns, which any database or BI tool takes."""

import polars as pl

from basketry.model.provenance import Provenance
from basketry.model.sealed import leaf_of
from basketry.wording.text import BLURS

#: The columns, other than lists, that hold one item each.
ITEM_COLUMNS = ("item", "for_item", "a", "b")


def flatten_table(table: pl.DataFrame, provenance: Provenance) -> pl.DataFrame:
    """Join each list into text, and put the codes and the categories of items beside them."""
    labels = provenance.labels
    known = {"code": labels.codes, "category": provenance.categories}
    columns = []
    for name, dtype in table.schema.items():
        columns.append(_plain(name, dtype))
        holds_items = isinstance(dtype, pl.List) and leaf_of(dtype) == labels.dtype
        for suffix, values in known.items() if holds_items or name in ITEM_COLUMNS else ():
            if values is not None and f"{name}_{suffix}" not in table.columns:
                beside = _look_up(pl.col(name), dtype, labels.names.cast(leaf_of(dtype)), values)
                columns.append(beside.alias(f"{name}_{suffix}"))
    return table.select(columns)


def join_items(column: str, dtype: pl.List, needs_quotes: str = BLURS) -> pl.Expr:
    """Return each list of a column as one string, with quotes around the names that need them.

    A list of lists is a sequence, whose steps are parted by arrows.
    """
    return _join(pl.col(column), dtype, needs_quotes)


def quote(text: pl.Expr, pattern: str) -> pl.Expr:
    """Put double quotes, as CSV does, around each text that holds `pattern`."""
    doubled = text.str.replace_all('"', '""', literal=True)
    return pl.when(~text.str.contains(pattern)).then(text).otherwise('"' + doubled + '"')


def _join(items: pl.Expr, dtype: pl.List, needs_quotes: str) -> pl.Expr:
    if isinstance(dtype.inner, pl.List):
        return items.list.eval(_join(pl.element(), dtype.inner, needs_quotes)).list.join(" → ")
    is_plain = dtype.inner.is_integer() or (
        isinstance(dtype.inner, pl.Enum)
        and not dtype.inner.categories.str.contains(needs_quotes).any()
    )
    if is_plain:
        items = items.cast(pl.List(pl.String))
    elif isinstance(dtype.inner, pl.Enum):
        # Quote each name once, not once for every row that holds it.
        names = pl.select(quote(pl.lit(dtype.inner.categories), needs_quotes)).to_series()
        # Polars would copy a literal for every row to `gather` from it.
        codes = pl.int_range(len(names), eager=True)
        items = items.list.eval(pl.element().to_physical().replace_strict(codes, names))
    else:
        items = items.list.eval(quote(pl.element().cast(pl.String), needs_quotes))
    return items.list.join(", ")


def _plain(name: str, dtype: pl.DataType) -> pl.Expr:
    if isinstance(dtype, pl.List):
        return join_items(name, dtype)
    if isinstance(dtype, pl.Enum | pl.Categorical):
        return pl.col(name).cast(pl.String)
    return pl.col(name).cast(pl.Int64) if dtype.is_integer() else pl.col(name)


def _look_up(items: pl.Expr, dtype: pl.DataType, names: pl.Series, values: pl.Series) -> pl.Expr:
    """Replace each item by its value. In a list, an unknown value becomes empty text."""
    if not isinstance(dtype, pl.List):
        return items.replace_strict(names, values, default=None, return_dtype=values.dtype)
    is_sequence = isinstance(dtype.inner, pl.List)
    if not is_sequence:
        values = pl.select(quote(pl.lit(values.cast(pl.String)), BLURS)).to_series()
    inner = _look_up(pl.element(), dtype.inner, names, values)  # type: ignore[arg-type]
    joined = items.list.eval(inner.fill_null("")).list.join(" → " if is_sequence else ", ")
    return joined.replace("", None)
