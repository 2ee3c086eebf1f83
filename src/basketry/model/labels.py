"""The user's names for item ids."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.kernels.arrays import Ids, Sets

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
        return self.names.cast(self.dtype).gather(item_ids)

    def lists(self, sets: Sets) -> pl.Series:
        """Return each set as a list of labels."""
        values = self.column(sets.item_ids).implode()
        bounds = pl.DataFrame({"start": sets.offsets[:-1], "size": sets.sizes})
        return bounds.select(pl.lit(values).first().list.slice("start", "size")).to_series()

    def ids(self, labels: list[Label]) -> Ids:
        """Return the id of each label."""
        lookup = {name: item_id for item_id, name in enumerate(self.names)}
        return np.array([lookup[label] for label in labels], np.uint32)
