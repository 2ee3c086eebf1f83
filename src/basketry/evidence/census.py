"""What verdicts need to know of the baskets, wherever those are kept."""

from typing import Protocol

import numpy as np

from basketry.evidence.margins import Margins, Partition
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.chance import Bands
from basketry.kernels.clustering import Moments
from basketry.kernels.customers import N_LARGEST, RuleQuery, RuleSums
from basketry.kernels.linked_pairs import Pairs, Sieve


class Census(Margins, Protocol):
    """The margins, and sums for given rules, over all baskets. Item 0 is the commonest.

    The sums add up over blocks of whole customers, so the baskets may be spread over many machines.
    """

    @property
    def has_customers(self) -> bool:
        """Whether some customer is known to have two baskets or more."""

    def count_sets(self, sets: Sets, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each set, by band."""

    def count_pairs(self, n_items: int) -> Ids:
        """Return `counts[rarer, commoner]`, the baskets that hold each pair of the commonest."""

    def sum_rules(
        self, query: RuleQuery, bands: Bands, band_of_size: Ints, partition: Partition | None
    ) -> RuleSums:
        """Go through the baskets of each rule's antecedent. Blocks join by `add_rule_sums`."""

    def sum_moments(self, antecedents: Sets, consequents: Sets, consequent_rows: Longs) -> Moments:
        """Go through the customers of each rule. Blocks join by `add_moments`.

        Rule `i` has set `i` of `antecedents`, and set `consequent_rows[i]` of `consequents`.
        """

    def find_pairs(self, sieve: Sieve, rarer: range) -> Pairs:
        """Return the pairs that pass the sieve and whose rarer item is in this range of ids.

        This alone is a search and not a sum: it needs all the baskets of a rarer item at once.
        """


def add_rule_sums(first: RuleSums, second: RuleSums) -> RuleSums:
    """Join the sums of two blocks that share no customer."""
    largest = -np.sort(-np.hstack([first.largest, second.largest]))[:, :N_LARGEST]
    return RuleSums(
        first.expected + second.expected,
        first.log_wealth + second.log_wealth,
        first.customers + second.customers,
        largest,
    )


def add_moments(first: Moments, second: Moments) -> Moments:
    """Join the moments of two blocks that share no customer."""
    largest = np.maximum(first.largest, second.largest)
    return Moments(first.products + second.products, largest, first.customers + second.customers)
