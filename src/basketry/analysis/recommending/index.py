"""What every score provides: numbered offers, and a search for the best of them."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.jobs import Job, spans
from basketry.kernels.arrays import Floats, Ids, Ints, Sets
from basketry.kernels.recommending.best_rule import NO_OFFER
from basketry.mining.database import rising
from basketry.mining.guard import check_memory
from basketry.model.categories import number_categories
from basketry.model.entries import entry_keys, sets_of_keys
from basketry.model.labels import Labels
from basketry.model.provenance import Provenance
from basketry.model.recommendations import BEST_SELLER, RULE
from basketry.model.settings import Settings

STAGE = "Recommending"
#: What an offer shows of its rule, where the rule has it.
REASON_COLUMNS = ("count", "confidence", "baseline", "lift", "customers", "verdict")
_BASKETS_PER_TASK = 1 << 12
_BYTES_PER_OFFER = 120


class Ranking(NamedTuple):
    """A row for each basket: the numbers of its offers, best first, then NO_OFFER."""

    offers: Ints
    scores: Floats

    @classmethod
    def blank(cls, n_baskets: int, places: int) -> "Ranking":
        """Return a ranking with no offer in it."""
        shape = (n_baskets, places)
        return cls(np.full(shape, NO_OFFER, np.int32), np.zeros(shape))


class OfferIndex(ABC):
    """Every offer that can be made. An *offer* is an item with the rule behind it, or with none."""

    score: str
    #: Whether an item may be offered just for being a best-seller.
    fallback: bool
    labels: Labels
    provenance: Provenance
    settings: Settings
    n_rules: int
    #: The item id of each offer.
    offered: Ids

    @abstractmethod
    def describe_offers(self) -> pl.DataFrame:
        """Return a row for each offer: its `item`, its `source` and its rule."""

    @abstractmethod
    def _search(self, baskets: Sets, places: int) -> Ranking: ...

    def search(self, baskets: Sets, top: int, job: Job | None = None) -> Ranking:
        """Rank the offers for each basket, on the job's threads or else on the calling thread."""
        places, baskets = min(top, max(1, len(self.labels))), self._with_categories(baskets)
        if job is None:
            return self._search(baskets, places)
        check_memory(_BYTES_PER_OFFER * places * baskets.n_sets, "recommendations")

        def search_some(part: slice) -> Ranking:
            offsets = baskets.offsets[part.start : part.stop + 1]
            return self._search(Sets(offsets, baskets.item_ids), places)

        parts = spans(baskets.n_sets, max(1, _BASKETS_PER_TASK // (1 + places // 32) ** 2))
        found = job.map(search_some, parts or [slice(0, 0)], STAGE)
        return Ranking(*map(np.concatenate, zip(*found, strict=True)))

    @cached_property
    def _categories_above(self) -> Sets | None:
        levels = self.provenance.levels
        return None if levels is None else levels.categories_above(self.provenance.item_counts)

    def _with_categories(self, baskets: Sets) -> Sets:
        """Add each item's categories to its basket, if the rules were mined at several levels.

        The rules of those categories then apply, and the categories themselves are not offered.
        """
        if self._categories_above is None:
            return baskets
        added = self._categories_above.take(baskets.item_ids)
        keys = np.union1d(
            entry_keys(*baskets), entry_keys(added.offsets[baskets.offsets], added.item_ids)
        )
        return sets_of_keys(keys, baskets.n_sets)


def exclusive_groups(labels: Labels, provenance: Provenance, across: str | None = None) -> Ids:
    """Give each item a group. Nothing is offered from the group of an item that is already held.

    The groups are the categories with `across`, and the columns in a table of attributes, where a
    row has one value in each. Otherwise each item is a group of its own.
    """
    if across:
        return np.unique(provenance.require_categories(), return_inverse=True)[1].astype(np.uint32)
    if provenance.audit.is_table:
        return number_categories(labels.attributes).astype(np.uint32)
    return np.arange(len(labels), dtype=np.uint32)


def known_items(baskets: Sets, id_of: Ids, n_items: int) -> Sets:
    """Translate each item id by `id_of`, and drop the unknown items, whose new id is `n_items`."""
    known = Sets(baskets.offsets, id_of.take(baskets.item_ids))
    return rising(*known.keep(known.item_ids < n_items))


def with_best_sellers(rules: pl.DataFrame, baselines: Floats) -> pl.DataFrame:
    """Return the `source` and the reason of each rule, then of each best-seller."""
    by_rule, by_sales = (pl.lit(name, pl.Enum([RULE, BEST_SELLER])) for name in (RULE, BEST_SELLER))
    from_rules = rules.with_columns(source=by_rule).select("source", *rules.columns)
    from_sales = pl.DataFrame({"baseline": baselines}).with_columns(source=by_sales)
    return pl.concat([from_rules, from_sales], how="diagonal")
