"""The user's names for item ids."""

from dataclasses import dataclass
from functools import cached_property

import nanoarrow as na
import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.model.items import ItemIndex


@dataclass(frozen=True, eq=False)
class Labels:
    """The label of each item id: distinct strings, or distinct 64-bit integers."""

    names: pl.Series
    #: The code that each item has in the data, where its label is a name for that code.
    codes: pl.Series | None = None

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
        return pl.Enum(self.names.gather(self._alphabetical)) if is_text else self.names.dtype

    @cached_property
    def stored(self) -> NDArray[np.integer]:
        """How a table stores each item id."""
        if self.names.dtype != pl.String:
            return self.names.to_numpy()
        # Casting would look every name up again.
        none = self.names.head(0).cast(self.dtype).to_physical().to_numpy()
        stored = np.empty(len(self), none.dtype)
        stored[self._alphabetical.to_numpy()] = np.arange(len(self))
        return stored

    @cached_property
    def _alphabetical(self) -> pl.Series:
        return self.names.arg_sort()

    @cached_property
    def attributes(self) -> pl.Series:
        """For the items of a table, the column that each is a value of."""
        return self.names.cast(pl.String).str.split("=").list.first()

    def column(self, item_ids: NDArray[np.integer]) -> pl.Series:
        """Return the label of each id."""
        return self.column_of_stored(self.stored[item_ids])

    def column_of_stored(self, stored: NDArray[np.integer]) -> pl.Series:
        """Return the label of each stored value."""
        column = pl.Series(self.names.name, stored)
        return column.cat.to(self.dtype) if self.names.dtype == pl.String else column

    def ids_of(self, column: pl.Series) -> Ids:
        """Return the id of each label in a column of these items, as `column` makes them."""
        order, rising = self._by_stored
        return order[np.searchsorted(rising, column.to_physical().to_numpy())]

    @cached_property
    def _by_stored(self) -> tuple[Ids, NDArray[np.integer]]:
        order = pl.Series(self.stored).arg_sort().to_numpy().astype(np.uint32)
        return order, self.stored[order]

    def lists(self, sets: Sets) -> pl.Series:
        """Return each set as a list of labels."""
        return self.decode(list_column(sets.offsets, self.stored[sets.item_ids]))

    def decode(self, lists: pl.Series) -> pl.Series:
        """Turn lists of `stored` values into lists of labels."""
        if self.names.dtype != pl.String:
            return lists
        return lists.list.eval(pl.element().cat.to(self.dtype))


def list_column(offsets: Longs, values: NDArray[np.integer] | pl.Series) -> pl.Series:
    """Return the lists that `offsets` cuts `values` into.

    >>> list_column(np.array([0, 2, 3]), np.array([7, 8, 9])).to_list()
    [[7, 8], [9]]
    """
    if isinstance(values, pl.Series):
        [child] = na.c_array_stream(values.rechunk())
    else:
        kind = getattr(na, values.dtype.name)()
        child = na.c_array_from_buffers(kind, len(values), [None, values], 0)
    lists = na.c_array_from_buffers(
        na.large_list(child.schema), len(offsets) - 1, [None, offsets], 0, children=[child]
    )
    return pl.Series(lists)
