"""The tests of pairs of items, which are the only rules that can be `likely`."""

import math
from statistics import NormalDist

import numpy as np

from basketry.evidence.census import Census
from basketry.evidence.chance import Chance
from basketry.evidence.confounders import Confounders, Confounding
from basketry.evidence.levels import discovery_cutoff, layered_levels
from basketry.evidence.size_test import STAGE, SizedRules
from basketry.host.memory import allocate
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Floats, Ids, Longs
from basketry.kernels.linked_pairs import Pairs, Sieve, weigh_pairs
from basketry.kernels.verdicts import UNPROVEN
from basketry.model.entries import singletons

#: The cutoff for `likely` is set by the pairs of this many commonest items that share this many
#: baskets or more. Leaving out the rest can only make it stricter.
CUTOFF_ITEMS, CUTOFF_COUNT = 1000, 5

_CHUNK = 1 << 13
_ITEMS_PER_TASK = 100
# The customer test needs some hundreds of bytes for each pair.
_TESTED_AT_ONCE = 1 << 17


def pairs_of(first: Ids, second: Ids, counts: Longs) -> Pairs:
    """Return pairs whose items are given in either order. The higher id is the rarer item."""
    return Pairs(np.maximum(first, second), np.minimum(first, second), counts)


def take_pairs(pairs: Pairs, rows: Longs | slice) -> Pairs:
    """Return the pairs at `rows`."""
    return Pairs._make(column[rows] for column in pairs)


def _weigh(sieve: Sieve, pairs: Pairs) -> Floats:
    out = allocate(3 * len(pairs.counts), np.float64).reshape(3, len(pairs.counts))
    weigh_pairs(sieve, pairs, out)
    return out


class PairTests:
    """Every test of a pair. Both directions are tested as one, from the rarer item."""

    def __init__(self, chance: Chance[Census], confounders: Confounders, alpha: float) -> None:
        self._chance, self._confounders, self._alpha = chance, confounders, alpha
        n_items = max(2, len(chance.margins.item_counts))
        self._n_pairs = math.comb(n_items, 2)
        self.log_level = float(layered_levels(n_items, alpha, 1).by_k[1])
        #: The highest that the cutoff can be, which is when every eligible pair is a discovery.
        self.log_highest_cutoff = math.log(
            alpha * math.comb(min(n_items, CUTOFF_ITEMS), 2) / self._n_pairs
        )
        self._common: tuple[Pairs, Floats, float] | None = None
        # The slow tests are made once for each pair, however often it is asked about.
        self._tested_keys = np.empty(0, np.int64)
        self._tested = Confounding(np.empty(0), np.empty(0, np.uint8), np.empty(0, np.int64))

    def test_sizes(self, pairs: Pairs, job: Job) -> Floats:
        """Return three rows: E, log p of the size test, and the larger of that and Fisher's.

        A log p is exact only where a verdict could depend on it.
        """
        sieve, n_pairs = self._sieve(self._log_mildest), len(pairs.counts)
        out = allocate(3 * n_pairs, np.float64).reshape(3, n_pairs)

        def test(rows: slice) -> None:
            out[:, rows] = _weigh(sieve, take_pairs(pairs, rows))

        job.map(test, spans(n_pairs, _CHUNK), STAGE)
        return out

    def as_rules(self, pairs: Pairs, means: Floats) -> SizedRules:
        """Return each pair as the rule from its rarer item, given its E."""
        trials = self._chance.margins.item_counts[pairs.rarer]
        return SizedRules(singletons(pairs.rarer), pairs.commoner, pairs.counts, trials, means)

    def test_confounders(self, pairs: Pairs, means: Floats, log_p: Floats) -> Confounding:
        """Add the customer, week and store tests to the results of `test_sizes`."""
        if not self._confounders:
            return Confounding(log_p, np.full(len(log_p), UNPROVEN, np.uint8), pairs.counts)
        keys = pairs.rarer.astype(np.int64) << 32 | pairs.commoner
        distinct, firsts = np.unique(keys, return_index=True)
        is_new = (
            np.append(self._tested_keys, -1)[np.searchsorted(self._tested_keys, distinct)]
            != distinct
        )
        for span in spans(int(is_new.sum()), _TESTED_AT_ONCE):
            rows = firsts[is_new][span]
            rules = self.as_rules(take_pairs(pairs, rows), means[rows])
            found = self._confounders.test(
                rules, None, log_p[rows], self.log_level, self._log_mildest
            )
            places = np.searchsorted(self._tested_keys, keys[rows])
            self._tested_keys = np.insert(self._tested_keys, places, keys[rows])
            self._tested = Confounding._make(
                np.insert(self._tested[field], places, found[field]) for field in range(len(found))
            )
        places = np.searchsorted(self._tested_keys, keys)
        return Confounding._make(column[places] for column in self._tested)

    def log_cutoff(self, job: Job) -> float:
        """Return the log of the largest p that is `likely`."""
        return self._common_pairs(job)[2]

    def find_believed(self, min_count: int, job: Job) -> Pairs:
        """Return every confirmed or likely pair that is in `min_count` baskets or more."""
        common, log_p, log_cutoff = self._common_pairs(job)
        log_level, census = max(log_cutoff, self.log_level), self._chance.margins
        # The search for the cutoff has already found those of the commonest items.
        n_known = CUTOFF_ITEMS if min_count >= CUTOFF_COUNT else 0
        is_known = (log_p <= log_level) & (common.counts >= min_count) & (common.rarer < n_known)
        found = [take_pairs(common, np.flatnonzero(is_known))]
        if others := range(n_known, np.count_nonzero(census.item_counts >= min_count)):
            pairs = census.find_pairs(self._sieve(log_level, min_count), others)
            means, _, log_p = self.test_sizes(pairs, job)
            log_p = self.test_confounders(pairs, means, log_p).log_p
            found.append(take_pairs(pairs, np.flatnonzero(log_p <= log_level)))
        return Pairs(*map(np.concatenate, zip(*found, strict=True)))

    def _common_pairs(self, job: Job) -> tuple[Pairs, Floats, float]:
        """Return the pairs that might count towards the cutoff, their log p, and its log."""
        if self._common is None:
            pairs, means, log_p = self._sift_common_pairs(job)
            # Further tests only raise a p, so the cutoff without them bounds the true one.
            bound = discovery_cutoff(log_p, self._alpha, self._n_pairs)
            rows = np.flatnonzero(log_p <= max(bound, self.log_level))
            pairs = take_pairs(pairs, rows)
            log_p = self.test_confounders(pairs, means[rows], log_p[rows]).log_p
            self._common = pairs, log_p, discovery_cutoff(log_p, self._alpha, self._n_pairs)
        return self._common

    def _sift_common_pairs(self, job: Job) -> tuple[Pairs, Floats, Floats]:
        """Return the pairs of the commonest items whose log p is below 0, with their E and that."""
        census, sieve = self._chance.margins, self._sieve(self._log_mildest)
        counts = census.count_pairs(min(len(census.item_counts), CUTOFF_ITEMS))

        def sift(rows: slice) -> tuple[np.ndarray, ...]:
            block = counts[rows, : rows.stop]
            cells = np.flatnonzero(block >= CUTOFF_COUNT).astype(np.uint32)
            rarer, commoner = np.divmod(cells, np.uint32(max(1, rows.stop)))
            pairs = Pairs(
                rarer + np.uint32(rows.start), commoner, block.take(cells).astype(np.int64)
            )
            means, _, log_p = _weigh(sieve, pairs)
            kept = np.flatnonzero(log_p < 0)
            return *take_pairs(pairs, kept), means[kept], log_p[kept]

        parts = job.map(sift, spans(len(counts), _ITEMS_PER_TASK) or [slice(0, 0)], STAGE)
        *pairs, means, log_p = map(np.concatenate, zip(*parts, strict=True))
        return Pairs(*pairs), means, log_p

    @property
    def _log_mildest(self) -> float:
        """The largest log p that can be `likely`, as far as is known yet."""
        return max(self._common[2], self.log_level) if self._common else self.log_highest_cutoff

    def _sieve(self, log_level: float, min_count: int = 1) -> Sieve:
        census, z = self._chance.margins, NormalDist().inv_cdf(min(0.5, math.exp(log_level)))
        return Sieve(
            self._chance.bands,
            census.item_counts,
            census.n_baskets,
            self._chance.is_sized,
            min_count,
            log_level,
            z * z,
            self.log_level,
        )
