"""An index as the contents of a file, and back."""

from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from basketry.analysis.recommending.best_rule import BestRuleIndex
from basketry.analysis.recommending.fitted import FittedIndex
from basketry.analysis.recommending.index import OfferIndex
from basketry.analysis.recommending.links import CountedLinks
from basketry.kernels.arrays import Sets, offsets_of
from basketry.kernels.recommending.boosts import MAX_BOOSTS, Boosts
from basketry.kernels.recommending.links import MAX_LINKS
from basketry.kernels.recommending.scoring import N_FEATURES, N_STRENGTHS, N_TRAITS
from basketry.model import saved, sealed
from basketry.model.entries import entries_of
from basketry.model.labels import list_column
from basketry.model.provenance import Provenance
from basketry.model.results import Rules
from basketry.model.settings import Settings
from basketry.options.inputs import FilePath
from basketry.options.recommending import FITTED

_HOLDS = "recommender"
_NUMBERS = [f"number_{place}" for place in range(N_STRENGTHS)]
_BOOSTED = [f"boosted_{place}" for place in range(MAX_BOOSTS)]
_GAINS = [f"gain_{place}" for place in range(MAX_BOOSTS)]
_OWN_COLUMNS = ("source_id", "target_id", "count", *_NUMBERS, *_BOOSTED, *_GAINS, "never_with")


def pack_index(index: OfferIndex) -> bytearray:
    """Return the file that `load_index` reads.

    The fitted score's table has a row for each link, whose numbers are its strengths. A row with no
    `source_id` follows for each item, whose numbers are its traits and its head start, and which
    lists the items that it is `never_with`.
    """
    if isinstance(index, BestRuleIndex):
        table, weights = index.rules.table, []
    else:
        assert isinstance(index, FittedIndex)
        links, weights = index.links, index.weights.tolist()
        ids = {"source_id": links.sources, "target_id": links.targets.item_ids}
        of_links = pl.DataFrame(ids | {"count": links.counts}).hstack(
            [
                *pl.from_numpy(links.strengths, _NUMBERS, orient="row"),
                *pl.from_numpy(links.boosts.places, _BOOSTED, orient="row"),
                *pl.from_numpy(links.boosts.gains, _GAINS, orient="row"),
                *index.verdicts,
            ]
        )
        numbers = np.column_stack([links.traits, links.head_starts])
        of_items = pl.from_numpy(numbers, _NUMBERS[: N_TRAITS + 1], orient="row")
        of_items = of_items.with_columns(
            target_id=np.arange(len(numbers), dtype=np.uint32),
            never_with=list_column(*links.never_with),
        )
        table = pl.concat([of_links, of_items], how="diagonal")
    facts = {
        "holds": _HOLDS,
        "settings": asdict(index.settings),
        "score": index.score,
        "fallback": index.fallback,
        "weights": weights,
    }
    return saved.pack(table, facts, index.provenance)


def holds_recommender(source: object) -> bool:
    """Say whether `source` names the file of a recommender."""
    return saved.holds(source) == _HOLDS


def load_index(path: FilePath) -> OfferIndex:
    """Return the index that was saved."""
    table, facts, provenance = saved.unpack(path, _HOLDS)
    try:
        settings = saved.settings_of(facts)
        if facts["score"] == FITTED:
            return _fitted_index(table, facts, provenance, settings)
        rules = Rules(table=table, settings=settings, provenance=provenance)
        return BestRuleIndex(rules, facts["score"], fallback=facts["fallback"])
    except sealed.DAMAGE as error:
        raise sealed.foreign(path) from error


def _fitted_index(
    table: pl.DataFrame, facts: dict[str, Any], provenance: Provenance, settings: Settings
) -> FittedIndex:
    """Raise ValueError for anything that the kernels, which check no bounds, could not use."""
    n_items = len(provenance.labels)
    of_links, of_items = table.head(table.height - n_items), table.tail(n_items)

    def array(rows: pl.DataFrame, names: list[str], dtype: type, *shape: int) -> np.ndarray:
        return np.array(rows.select(names).to_numpy(), dtype, order="C").reshape(shape)

    sources, targets = (array(of_links, [name], np.uint32, -1) for name in _OWN_COLUMNS[:2])
    lists = of_items["never_with"]
    never_with = Sets(
        offsets_of(lists.list.len().fill_null(0).to_numpy()),
        np.array(entries_of(lists), np.uint32),
    )
    if any(np.any(item_ids >= n_items) for item_ids in (sources, targets, never_with.item_ids)):
        raise ValueError("a link has an unknown item")
    sizes = np.bincount(sources, minlength=n_items)
    if np.any(sizes > MAX_LINKS):
        raise ValueError("an item has too many links")
    boosted = array(of_links, _BOOSTED, np.uint8, -1, MAX_BOOSTS)
    if np.any(boosted >= np.repeat(sizes, sizes)[:, None]):
        raise ValueError("a boost has an unknown link")
    links = CountedLinks(
        targets=Sets(offsets_of(sizes), targets),
        counts=array(of_links, ["count"], np.int64, -1),
        strengths=array(of_links, _NUMBERS, np.float32, -1, N_STRENGTHS),
        boosts=Boosts(boosted, array(of_links, _GAINS, np.float32, -1, MAX_BOOSTS)),
        traits=array(of_items, _NUMBERS[:N_TRAITS], np.float32, n_items, N_TRAITS),
        head_starts=array(of_items, [_NUMBERS[N_TRAITS]], np.float32, n_items),
        never_with=never_with,
    )
    weights = np.array(facts["weights"], np.float64).reshape(2, N_FEATURES)
    index = FittedIndex(links, weights, provenance, settings, fallback=bool(facts["fallback"]))
    index.verdicts = of_links.drop(_OWN_COLUMNS)
    return index
