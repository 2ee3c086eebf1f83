"""The 2x2 tables of many rules at once."""

import numpy as np
from numpy.typing import ArrayLike

from basketry.kernels.arrays import Floats, Longs


class Cells:
    """Of `n` baskets, `a` hold the antecedent, `b` the consequent and `c` both.

    Counts are held as floats, in which each is exact and no product wraps around.

    >>> cells = Cells(100, [20], [25], [10])
    >>> cells.only_a.tolist(), cells.only_b.tolist(), cells.neither.tolist()
    ([10.0], [15.0], [65.0])
    """

    def __init__(self, n: ArrayLike, a: ArrayLike, b: ArrayLike, c: ArrayLike) -> None:
        self.n: Floats = np.asarray(n, np.float64)
        self.a: Floats = np.asarray(a, np.float64)
        self.b: Floats = np.asarray(b, np.float64)
        self.c: Floats = np.asarray(c, np.float64)

    @property
    def only_a(self) -> Floats:
        """The baskets with the antecedent but not the consequent."""
        return self.a - self.c

    @property
    def only_b(self) -> Floats:
        """The baskets with the consequent but not the antecedent."""
        return self.b - self.c

    @property
    def neither(self) -> Floats:
        """The baskets with neither side."""
        return self.n - self.a - self.b + self.c

    @property
    def cross(self) -> Floats:
        """N·c - a·b, which is 0 under independence. In integers, nothing is lost to cancelling."""
        n, a, b, c = (count.astype(np.int64) for count in (self.n, self.a, self.b, self.c))
        return (n * c - a * b).astype(np.float64)

    def rows(self) -> Longs:
        """Return one row of n, a, b and c for each rule, as kernels take them."""
        counts = np.broadcast_arrays(self.n, self.a, self.b, self.c)
        return np.stack(counts, axis=-1).astype(np.int64).reshape(-1, 4)
