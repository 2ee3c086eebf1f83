"""The links of the fitted score: for each item, the few rules that say most about it."""

from typing import NamedTuple

import numpy as np

from basketry.jobs import Job
from basketry.kernels.arrays import Floats, Ids, Longs, Sets, offsets_of
from basketry.kernels.recommending.boosts import (
    MAX_BOOSTS,
    BoostChoice,
    Boosts,
    BoostSpace,
    find_boosts,
)
from basketry.kernels.recommending.links import (
    MAX_LINKS,
    WEIGHT_BITS,
    WEIGHT_MASK,
    Found,
    LinkChoice,
    LinkSpace,
    Regression,
    Sales,
    find_links,
    regress_on_links,
    tally_items,
)
from basketry.kernels.recommending.scoring import N_STRENGTHS, Links
from basketry.kernels.recommending.shortlist import Shortlist, Singles
from basketry.mining.counting import rows_by_item
from basketry.mining.database import Database
from basketry.model.baskets import MAX_BASKETS, Baskets
from basketry.model.entries import sets_of_pairs
from basketry.model.provenance import Provenance

STAGE = "Fitting the score"
#: The regressions allow for the overlap among this many of the commonest items, which takes 32 MB.
_N_OVERLAPPING = 4096
#: Ridge penalties, in baskets, a factor of ten apart. The fitted weights blend the two.
_PENALTIES = (50, 5)
#: Baskets that are added to a denominator, which shrinks a share that rests on few baskets.
_PRIOR_BASKETS = 4
#: A confidence, or a regression coefficient, below which a link says little.
_WEAK_CONFIDENCE, _WEAK_COEFFICIENT = 0.01, 0.03
#: This brings a coefficient and a share of sales to the scale of a squared confidence.
_SHORTLIST_FACTOR = 300
_LEAST_BOOST_COUNT = 3
_FINEST_WEIGHT = 4096
_TASK_ENTRIES = 1 << 15
#: Two of this many commonest items rule each other out if they never meet, although chance would
#: put them in this many baskets. Luck does that to about one pair in 500 million.
_N_EXCLUSIVE, _LEAST_EXPECTED = 1024, 20


class CountedLinks(NamedTuple):
    """The links of each item. The last five fields are those of `Links`."""

    targets: Sets
    #: The baskets that hold both items of each link.
    counts: Longs
    strengths: Singles
    boosts: Boosts
    traits: Singles
    head_starts: Singles
    never_with: Sets

    @property
    def sources(self) -> Ids:
        """The antecedent of each link."""
        return np.repeat(np.arange(self.targets.n_sets, dtype=np.uint32), self.targets.sizes)

    def for_scoring(self, provenance: Provenance) -> Links:
        """Return the links as the kernels take them."""
        sold, (offsets, targets) = provenance.item_counts, self.targets
        is_reason = self.counts * provenance.n_baskets > sold.take(self.sources) * sold.take(
            targets
        )
        best_sellers = np.argsort(-self.head_starts, kind="stable").astype(np.uint32)
        return Links(
            offsets,
            targets,
            self.strengths,
            self.boosts,
            is_reason,
            self.traits,
            self.head_starts,
            best_sellers,
            self.never_with,
        )


class LinkFinder:
    """Finds links in some baskets, or in any part of them."""

    def __init__(self, baskets: Baskets, min_count: int, job: Job) -> None:
        self._baskets, self._min_count, self._job = baskets, min(min_count, MAX_BASKETS), job
        rows, self._sizes = baskets.rows, baskets.rows.sizes
        self._n_items = len(baskets.labels)
        every_item = np.arange(self._n_items, dtype=np.uint32)
        self._holders = rows_by_item(Database.of(baskets), every_item)
        offsets = self._holders.offsets
        #: Items from this id on are too rare to have a link.
        self._n_linked = int(np.count_nonzero(baskets.item_counts >= min_count))
        is_mostly_rare = 2 * offsets[self._n_linked] < offsets[-1]
        self._rows = rows.keep(rows.item_ids < self._n_linked) if is_mostly_rare else rows
        n_overlapping = min(self._n_linked, _N_OVERLAPPING)
        self._pair_weights = np.empty(n_overlapping * (n_overlapping - 1) // 2, np.float32)
        n_tasks = max(1, min(self._n_linked, len(rows.item_ids) // _TASK_ENTRIES))
        # Each task has common items and rare ones, so that all take about as long.
        self._tasks = [
            np.arange(first, self._n_linked, n_tasks, dtype=np.uint32) for first in range(n_tasks)
        ]

    def find(self, copies: Longs) -> CountedLinks:
        """Return the links among `copies[row]` baskets of each row."""
        copies = copies * (self._sizes > 1)
        n_baskets = max(1, int(copies.sum()))
        # Two items of a large basket have less to do with each other than those of a small one.
        row_weights = self._whole_numbers(np.maximum(1, self._sizes - 1) ** -0.5)
        sales = Sales(self._rows, self._holders, copies * (row_weights + (1 << WEIGHT_BITS)))
        # Weights are stated in baskets of the mean weight.
        unit = max(1, int((copies * row_weights).sum())) / n_baskets
        tallies = self._sum_by_item(sales.tallies)
        item_counts, item_weights = tallies >> WEIGHT_BITS, (tallies & WEIGHT_MASK) / unit
        found = self._search(sales, item_weights)
        places = np.flatnonzero(found.tallies)
        sources, targets = places // MAX_LINKS, found.targets.take(places)
        tallies = found.tallies.take(places)
        counts = tallies >> WEIGHT_BITS
        coefficients = self._regress(found, item_weights * unit, unit, places, targets)

        trials = (item_counts + _PRIOR_BASKETS).astype(np.float32).take(sources)
        shares = (item_counts / n_baskets).astype(np.float32).take(targets)
        wholes = ((item_weights + _PRIOR_BASKETS) * unit).astype(np.float32).take(sources)
        weights = (tallies & WEIGHT_MASK).astype(np.float32)
        confidences = counts.astype(np.float32) / trials
        strengths = _strengths(
            confidence=confidences,
            weighted=weights / wholes,
            mean_weight=(weights / counts / unit).astype(np.float32),
            baseline=shares + np.reciprocal(trials),
            coefficients=coefficients,
        )
        linked = np.bincount(sources, weights / wholes, self._n_items) / _WEAK_CONFIDENCE
        traits = np.stack([*self._sales_traits(copies), np.log1p(linked)], axis=1, dtype=np.float32)
        links = Sets(offsets_of(np.bincount(sources, minlength=self._n_items)), targets)
        return CountedLinks(
            targets=links,
            counts=counts,
            strengths=strengths,
            boosts=self._boosts(sales, links, confidences),
            traits=traits,
            head_starts=np.exp(traits[:, 0]) * np.float32(3 * _SHORTLIST_FACTOR),
            never_with=self._never_together(item_counts, n_baskets),
        )

    def _never_together(self, item_counts: Longs, n_baskets: int) -> Sets:
        """Return for each item the common items that the last search never found beside it."""
        row_starts = offsets_of(np.arange(min(self._n_linked, _N_EXCLUSIVE)))
        cells = np.flatnonzero(self._pair_weights[: row_starts[-1]] == 0)
        rarer = np.searchsorted(row_starts, cells, side="right") - 1
        commoner = cells - row_starts[rarer]
        is_sure = item_counts[rarer] * item_counts[commoner] >= _LEAST_EXPECTED * n_baskets
        rarer, commoner = rarer[is_sure], commoner[is_sure]
        return sets_of_pairs(np.append(rarer, commoner), np.append(commoner, rarer), self._n_items)

    def _whole_numbers(self, shares: Floats) -> Longs:
        """Scale fractions up to integers, whose sum over all the baskets still fits in a tally."""
        scale = min(_FINEST_WEIGHT, WEIGHT_MASK // max(1, len(self._baskets)))
        return np.ceil(shares * scale).astype(np.int64)

    def _sum_by_item(self, by_row: Longs) -> Longs:
        sums = np.empty(self._n_items, np.int64)
        tally_items(Sales(self._rows, self._holders, by_row), sums)
        return sums

    def _search(self, sales: Sales, item_weights: Floats) -> Found:
        shape = (self._n_linked, MAX_LINKS)
        found = Found(np.zeros(shape, np.uint32), np.zeros(shape, np.int64), self._pair_weights)
        # Without a discount, the links of every item would be the same best-sellers.
        discounts = ((item_weights + _PRIOR_BASKETS) ** -0.25).astype(np.float32)
        choice = LinkChoice(self._min_count << WEIGHT_BITS, discounts)

        def search_some(sources: Ids) -> None:
            totals, met = np.zeros(self._n_items, np.int64), np.empty(self._n_items + 1, np.uint32)
            space = LinkSpace(
                totals, met, np.empty(self._n_items, np.float32), Shortlist.of_length(MAX_LINKS)
            )
            find_links(sales, sources, choice, space, found)

        self._job.map(search_some, self._tasks, STAGE)
        return found

    def _regress(
        self, found: Found, item_weights: Floats, unit: float, places: Longs, targets: Ids
    ) -> list[Singles]:
        """Return, for each penalty, each link's coefficient in a regression for its target."""
        penalties = np.array(_PENALTIES)[:, None] * unit
        diagonals = (item_weights[: self._n_linked] + penalties).astype(np.float32)
        inverses = 1 / diagonals
        solved = np.zeros((len(penalties), self._n_linked, MAX_LINKS + 1), np.float32)

        def regress_some(sources: Ids) -> None:
            shapes = ((MAX_LINKS, MAX_LINKS), MAX_LINKS, MAX_LINKS)
            space = Regression(*(np.zeros(shape, np.float32) for shape in shapes))
            regress_on_links(found, sources, inverses, space, solved)

        self._job.map(regress_some, self._tasks, STAGE)
        # The regression is of the source on its targets. The coefficient for the other direction
        # differs by the ratio of what the two items' regressions leave unexplained.
        unexplained = np.maximum(diagonals - solved[:, :, -1], penalties.astype(np.float32))
        return [
            (each[:, :-1] / left[:, None]).take(places) * left.take(targets)
            for each, left in zip(solved, unexplained, strict=True)
        ]

    def _boosts(self, sales: Sales, links: Sets, confidences: Singles) -> Boosts:
        shape = (len(confidences), MAX_BOOSTS)
        boosts = Boosts(np.zeros(shape, np.uint8), np.zeros(shape, np.float32))
        choice = BoostChoice(confidences, max(self._min_count, _LEAST_BOOST_COUNT), _PRIOR_BASKETS)

        def find_some(sources: Ids) -> None:
            space = BoostSpace(
                places=np.zeros(self._n_items, np.uint8),
                present=np.empty(MAX_LINKS + 1, np.uint32),
                counts=np.empty((MAX_LINKS + 1, MAX_LINKS + 1), np.int64),
                best=Shortlist.of_length(MAX_BOOSTS),
            )
            find_boosts(sales, links, sources, choice, space, boosts)

        self._job.map(find_some, self._tasks, STAGE)
        return boosts

    def _sales_traits(self, copies: Longs) -> tuple[Floats, Floats]:
        """Return for each item the log of its chance of being the hidden one, and its log size.

        The second is the mean log size of the baskets that it would be hidden from.
        """
        fractions = 1 / np.maximum(1, self._sizes)
        log_sizes = -np.log(fractions)
        whole = float(self._whole_numbers(np.ones(1))[0])
        sold = self._sum_by_item(copies * self._whole_numbers(fractions)) / whole
        sized = self._sum_by_item(copies * self._whole_numbers(fractions * log_sizes)) / whole
        usual = sized.sum() / max(1, sold.sum())
        # Smoothing gives both traits to an item that is only in held-out baskets.
        shares = (sold + 0.1) / (sold + 0.1).sum()
        return np.log(shares), (sized + 0.5 * usual) / (sold + 0.5)


def _strengths(
    confidence: Singles,
    weighted: Singles,
    baseline: Singles,
    mean_weight: Singles,
    coefficients: list[Singles],
) -> Singles:
    """Describe each link in several ways, among which the fitted weights choose.

    Summed over a basket, a low power of the confidence counts every link, and a high power counts
    little but the strongest.
    """
    cautious, bold = (each / _WEAK_COEFFICIENT for each in coefficients)
    plain, weighted = confidence / _WEAK_CONFIDENCE, weighted / _WEAK_CONFIDENCE
    squared = weighted * weighted
    out = np.empty((len(confidence), N_STRENGTHS), np.float32)
    out[:, 0] = squared + _SHORTLIST_FACTOR * bold
    out[:, 1] = plain * weighted
    out[:, 2] = cautious
    out[:, 3] = bold
    out[:, 4] = mean_weight
    out[:, 5] = plain * np.log1p(confidence / (3 * baseline))
    out[:, 6] = plain * plain * plain
    out[:, 7] = (squared / 10) ** 2
    return out
