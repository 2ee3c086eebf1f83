"""What verdicts need to know of the baskets, wherever those are kept."""

from typing import Protocol

from basketry.kernels.arrays import Ints, Longs, Sets


class Census(Protocol):
    """Counts over all baskets and all items, taken before any threshold.

    `band_of_size[s]` is the band, from 0 up, of a basket with `s` items. A table of counts has one
    column for each band.
    """

    @property
    def n_baskets(self) -> int:
        """The number of baskets."""

    @property
    def n_items(self) -> int:
        """The number of distinct items."""

    @property
    def is_table(self) -> bool:
        """Whether the items are the attributes of a table."""

    def count_sizes(self) -> Longs:
        """Return the number of baskets of each size, from 0 to the largest."""

    def count_items(self, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each item id, by band."""

    def count_sets(self, sets: Sets, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each set, by band."""
