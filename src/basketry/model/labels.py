"""The user's names for item ids."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.kernels.arrays import Sets
from basketry.model.columns import list_column

Label = str | int


@dataclass(frozen=True, eq=False)
class Labels:
    """The label of each item id: distinct strings, or distinct 64-bit integers."""

    names: pl.Series

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def dtype(self) -> pl.DataType:
        """The type of an item in a table: an Enum in alphabetical order, or the integers."""
        return pl.Enum(self.names.sort()) if self.names.dtype == pl.String else self.names.dtype

    @cached_property
    def codes(self) -> NDArray[np.integer]:
        """How a table stores each item id."""
        return self.names.cast(self.dtype).to_physical().to_numpy()

    def column(self, item_ids: NDArray[np.integer]) -> pl.Series:
        """Return the label of each id."""
        return self.column_of_codes(self.codes[item_ids])

    def column_of_codes(self, codes: NDArray[np.integer]) -> pl.Series:
        """Return the label of each stored code."""
        column = pl.Series(self.names.name, codes)
        return column.cat.to(self.dtype) if self.names.dtype == pl.String else column

    def lists(self, sets: Sets) -> pl.Series:
        """Return each set as a list of labels."""
        return self.decode(list_column(sets.offsets, self.codes[sets.item_ids]))

    def decode(self, lists: pl.Series) -> pl.Series:
        """Turn lists of `codes` into lists of labels."""
        if self.names.dtype != pl.String:
            return lists
        return lists.list.eval(pl.element().cat.to(self.dtype))
