"""Answering baskets, from sales, rules or a saved file."""

from collections.abc import Iterable
from functools import reduce
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from basketry.analysis.recommending.choosing import make_index
from basketry.analysis.recommending.index import OfferIndex, known_items
from basketry.analysis.recommending.saving import holds_recommender, load_index, pack_index
from basketry.errors import BasketryError
from basketry.jobs import start_job
from basketry.kernels.arrays import Sets
from basketry.kernels.recommending.best_rule import NO_OFFER
from basketry.model.provenance import Provenance
from basketry.model.recommendations import Recommendations
from basketry.options.calls import takes
from basketry.options.checks import as_tuple, whole_number
from basketry.options.inputs import BasketsLike, Label
from basketry.options.recommending import (
    DEFAULT_TOP,
    RecommenderOptions,
    ScoreOptions,
)
from basketry.progress import Progress
from basketry.reading import as_baskets
from basketry.reading.privacy import without_customer_ids
from basketry.wording.recommendations import IDS_HIDDEN, describe_unknown
from basketry.wording.text import format_count


class Recommender:
    """Offers for baskets. Make it once, then ask it from any number of threads.

    Given sales, it fits a score that combines all the rules that apply. Given rules, it
    scores an item by the best rule that leads to it. It also loads a file that `write` saved.

    >>> sales = [["gin", "tonic"]] * 3 + [["gin"]] + [["map"]] * 2
    >>> Recommender(sales).for_basket(["gin"]).table.select("item", "source", "confidence").rows()
    [('tonic', 'rule', 0.75), ('map', 'best_seller', None)]
    """

    @takes(RecommenderOptions)
    def __init__(self, options: RecommenderOptions) -> None:
        """Make a recommender."""
        with start_job(options.threads, options.progress) as job:
            self._adopt(*make_index(options.rules, ScoreOptions.sharing(options), job))

    @classmethod
    def of_index(cls, index: OfferIndex, notes: tuple[str, ...] = ()) -> Self:
        """Return the recommender that answers from `index`."""
        recommender = cls.__new__(cls)
        recommender._adopt(index, notes)
        return recommender

    def _adopt(self, index: OfferIndex, notes: tuple[str, ...]) -> None:
        self._index, self._notes, self.labels = index, notes, index.labels
        self._offers = index.describe_offers().rechunk()
        names = self.labels.names.cast(pl.String)
        self._id_of = dict(zip(names.to_list(), range(len(names)), strict=True))
        if self.labels.codes is not None:
            codes = zip(self.labels.codes.cast(pl.String).to_list(), range(len(names)), strict=True)
            self._id_of = dict(codes) | self._id_of

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that were read. The recommender is never written over them."""
        return self._index.provenance.paths

    def __repr__(self) -> str:
        index = self._index
        return f"A recommender of {format_count(index.n_rules, 'rule')}, scored by {index.score}"

    def __contains__(self, item: object) -> bool:
        return self._find(item) is not None

    def for_basket(self, have: Label | Iterable[Label], top: int = DEFAULT_TOP) -> Recommendations:
        """Return the `top` items to offer to a basket that has these."""
        found = {name: self._find(name) for name in as_tuple(have)}
        item_ids = np.array(
            sorted({each for each in found.values() if each is not None}), np.uint32
        )
        basket = Sets(np.array([0, len(item_ids)]), item_ids)
        (offers,), (scores,) = self._index.search(basket, whole_number("top", top))
        # Slices, unlike a gather, wake no other thread, which is slow on a busy machine.
        rows = [self._offers.slice(offer, 1) for offer in offers[offers != NO_OFFER].tolist()]
        table = reduce(pl.DataFrame.vstack, rows) if rows else self._offers.clear()
        table.insert_column(0, pl.Series("rank", np.arange(1, len(rows) + 1)))
        table.insert_column(2, pl.Series("score", scores[: len(rows)], nan_to_null=True))
        unknown = [str(name) for name, item_id in found.items() if item_id is None]
        notes = describe_unknown(pl.Series(unknown), self._index.provenance) if unknown else ()
        return self._result(table, notes, self._index.provenance)

    def for_baskets(
        self,
        baskets: BasketsLike,
        top: int = DEFAULT_TOP,
        *,
        customer_ids: bool = False,
        threads: int | None = None,
        progress: Progress | bool | None = None,
    ) -> Recommendations:
        """Return the `top` items for each basket, which is named by its id or its number from 1.

        An id that identifies a customer is shown only with `customer_ids`.
        """
        with start_job(threads, progress) as job:
            baskets = as_baskets(baskets, job, "items")
            id_of = self.labels.match(baskets.labels)
            rows = known_items(baskets.rows, id_of, len(self.labels))
            offers, scores = self._index.search(rows, whole_number("top", top), job)
            row, place = np.nonzero(offers != NO_OFFER)
            ids = (baskets if customer_ids else without_customer_ids(baskets)).ids
            names = pl.Series(row + 1) if ids is None else ids.gather(row)
            picks = offers[row, place].astype(np.uint32)
            table = job.run(lambda: self._offers[picks], "Building the table")
        provenance = self._index.provenance
        table.insert_column(1, pl.Series("score", scores[row, place], nan_to_null=True))
        notes = describe_unknown(baskets.labels.names.filter(id_of == len(self.labels)), provenance)
        return self._result(
            pl.DataFrame({"basket": names, "rank": place + 1}).hstack(table),
            notes if ids is baskets.ids else (IDS_HIDDEN, *notes),
            provenance.also_from(baskets.provenance),
        )

    def to_parquet_bytes(self) -> bytes:
        """Return the Parquet file that `write` saves."""
        return bytes(pack_index(self._index))

    def _result(
        self, table: pl.DataFrame, notes: tuple[str, ...], provenance: Provenance
    ) -> Recommendations:
        return Recommendations(
            table=table,
            notes=(*self._notes, *notes),
            provenance=provenance,
            settings=self._index.settings,
            score=self._index.score,
            n_rules=self._index.n_rules,
        )

    def _find(self, name: object) -> int | None:
        if not isinstance(name, str | Integral):
            raise BasketryError(f"An item must be text or a whole number, got {name!r}.")
        if (item_id := self._id_of.get(str(name))) is not None:
            return item_id
        found = self.labels.index.candidates(str(name), patterns=False)
        return found[0] if len(found) == 1 else None


def finished_index(source: Any) -> OfferIndex | None:
    """Return the index of a recommender or of its file, or None for sales and rules."""
    if isinstance(source, Recommender):
        return source._index
    return load_index(source) if holds_recommender(source) else None
