"""The user's names for item ids."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import nanoarrow as na
import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.host.memory import allocate
from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.model.items import ItemIndex


@dataclass(frozen=True, eq=False)
class Labels:
    """The label of each item id: distinct strings, or distinct 64-bit integers."""

    names: pl.Series
    #: The code that each item has in the data, where its label is a name for that code.
    codes: pl.Series | None = None
    #: Distinct numbers that rise with the names, if those have been sorted already.
    ranks: NDArray[np.integer] | None = None

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def index(self) -> ItemIndex:
        """Finds these items by the names that users give."""
        return ItemIndex(self.names, self.codes)

    def match(self, others: "Labels") -> Ids:
        """Return the id of each of `others` among these items, or their number if it has none.

        A product keeps its code when its description changes, so codes come first. They are
        ignored if they contradict most of the names that match, as those of another shop would.

        >>> ours = Labels(pl.Series(["tea", "jam"]), pl.Series([7, 8]))
        >>> ours.match(Labels(pl.Series(["fig jam", "tea"]), pl.Series([8, 7]))).tolist()
        [1, 0]
        >>> ours.match(Labels(pl.Series(["soap", "tea"]), pl.Series([7, 8]))).tolist()
        [2, 0]
        """
        by_name = self.index.match(others.names)
        if others.codes is None:
            return by_name
        by_code = self.index.match(others.codes)
        agree = (by_name == by_code)[by_name < len(self)]
        if 2 * np.count_nonzero(agree) < len(agree):
            return by_name
        is_taken = np.isin(by_name, by_code)
        return np.where((by_code < len(self)) | is_taken, by_code, by_name)

    @cached_property
    def dtype(self) -> pl.DataType:
        """The type of an item in a table: an Enum in alphabetical order, or the integers."""
        is_text = self.names.dtype == pl.String
        return pl.Enum(take(self.names, self._alphabetical)) if is_text else self.names.dtype

    @property
    def n_bytes(self) -> int:
        """The room that one item takes in a table."""
        return int(self._in_a_table.estimated_size() // max(1, len(self)))

    @cached_property
    def stored(self) -> NDArray[np.integer]:
        """How a table stores each item id."""
        return self._in_a_table.to_physical().to_numpy()

    @cached_property
    def _alphabetical(self) -> NDArray[np.integer]:
        return self.names.arg_sort().to_numpy() if self.ranks is None else np.argsort(self.ranks)

    @cached_property
    def _in_a_table(self) -> pl.Series:
        """The label of each item id, in the type that it has in a table."""
        return self.names.cast(self.dtype)

    @cached_property
    def attributes(self) -> pl.Series:
        """For the items of a table, the column that each is a value of."""
        return self.names.cast(pl.String).str.split("=").list.first()

    def column(self, item_ids: NDArray[np.integer]) -> pl.Series:
        """Return the label of each id."""
        return take(self._in_a_table, item_ids)

    def ids_of(self, column: pl.Series) -> Ids:
        """Return the id of each label in a column of these items, as `column` makes them."""
        order, rising = self._by_stored
        return order[np.searchsorted(rising, column.to_physical().to_numpy())]

    @cached_property
    def _by_stored(self) -> tuple[Ids, NDArray[np.integer]]:
        order = pl.Series(self.stored).arg_sort().to_numpy().astype(np.uint32)
        return order, self.stored[order]

    def lists(self, sets: Sets, item_ids: Ids | None = None) -> pl.Series:
        """Return each set as a list of labels. The sets hold ids, or else places in `item_ids`."""
        return list_column(*sets).list.eval(self.of_elements(item_ids))

    def of_elements(self, item_ids: Ids | None = None) -> pl.Expr:
        """Return the expression that turns the elements of such lists into labels."""
        labels = self._in_a_table if item_ids is None else self.column(item_ids)
        # A cast would check each id as it became a label, which takes four times as long.
        look_up = labels.__getitem__
        # Given the Enum itself, Polars would hash all its names again.
        dtype = pl.dtype_of(pl.lit(labels.clear()))
        return pl.element().map_batches(look_up, dtype, is_elementwise=True)


def take(values: pl.Series, rows: NDArray[np.integer]) -> pl.Series:
    """Do what `values.gather(rows)` does, but without the cost of planning a query."""
    if rows.dtype != np.uint32:
        given, rows = rows, allocate(len(rows), np.uint32)
        rows[:] = given
    return values[pl.Series(rows)]


def list_column(offsets: Longs, values: NDArray[np.integer] | pl.Series) -> pl.Series:
    """Return the lists that `offsets` cuts `values` into.

    >>> list_column(np.array([0, 2, 3]), np.array([7, 8, 9])).to_list()
    [[7, 8], [9]]
    """
    if isinstance(values, pl.Series):
        [child] = na.c_array_stream(values.rechunk())
        of_lists = na.large_list(child.schema)
    else:
        of_values, of_lists = _schemas(values.dtype)
        child = na.c_array_from_buffers(of_values, len(values), [None, values], 0)
    lists = na.c_array_from_buffers(
        of_lists, len(offsets) - 1, [None, offsets], 0, children=[child]
    )
    return pl.Series(lists)


@cache
def _schemas(dtype: np.dtype) -> tuple[Any, Any]:
    """Return Arrow's type for some numbers, and for lists of them."""
    kind = getattr(na, dtype.name)()
    return na.c_schema(kind), na.c_schema(na.large_list(kind))
