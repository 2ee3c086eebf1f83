"""Groups of items that are linked to each other, such as baking or barbecue."""

from dataclasses import replace

import networkx as nx
import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from basketry.analysis.given_rules import is_pair, number_sides
from basketry.jobs import Job, start_job
from basketry.kernels.arrays import Ids, Longs
from basketry.mining.backend import LocalBackend
from basketry.mining.rules.selection import select_rules
from basketry.mining.rules.table import rule_table
from basketry.model.baskets import Baskets
from basketry.model.entries import all_owners
from basketry.model.excess import excess, size_expected
from basketry.model.results import Pairs, Rules
from basketry.model.saved import as_rules
from basketry.model.themes import Themes
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.options.mining import RuleOptions
from basketry.options.themes import ThemeOptions
from basketry.reading import as_baskets
from basketry.wording.themes import describe_themes

_STAGE = "Finding themes"
_NO_THEME = -1
# Whole weights add up exactly, so rounding cannot decide a tie.
_WEIGHT_STEPS = 100


@takes(ThemeOptions)
def themes(baskets: BasketsLike, options: ThemeOptions) -> Themes:
    """Cluster the items of the confirmed pairs into themes, such as baking or barbecue.

    The same data always gives the same themes. An item with no confirmed link is in no theme.

    >>> sales = [["flour", "yeast", "salt"]] * 40 + [["gin", "tonic"]] * 30 + [["map"]] * 90
    >>> themes(sales).groups.select("theme", "items", "baskets").rows()
    [(1, ['flour', 'salt', 'yeast'], 40), (2, ['gin', 'tonic'], 30)]
    """
    with start_job(options.threads, options.progress) as job:
        backend = LocalBackend(as_baskets(baskets, job))
        search = RuleOptions.sharing(options, max_size=2, verdict="confirmed", top=None, sort=None)
        pairs, settings, _, _ = select_rules(backend, search, job, as_pairs=True)
        table = rule_table(pairs, backend.provenance.labels, job)
        rules = Rules(table=table, settings=settings, provenance=backend.provenance)
        return find_themes(backend.baskets, rules, job, top=options.top)


def find_themes(baskets: Baskets, rules: Rules | Pairs, job: Job, top: int | None = None) -> Themes:
    """Do what `themes` does, with the confirmed pairs among rules that were mined already."""
    rules, labels = as_rules(rules), baskets.labels
    links = _confirmed_links(rules.table, baskets)
    n_pairs = links.height
    theme_of = job.run(lambda: _cluster(links, len(labels)), _STAGE)
    sales = job.run(lambda: _count_baskets(baskets, theme_of), _STAGE)

    links = links.filter(theme_of[links["a"].to_numpy()] == theme_of[links["b"].to_numpy()])
    ends = pl.concat(links.select("excess", id=end) for end in "ab")
    members = ends.group_by("id").agg(links=pl.len().cast(pl.Int64), excess=pl.sum("excess"))
    item_ids = members["id"].to_numpy()
    known = {"item": labels.column(item_ids), "count": pl.Series(baskets.item_counts[item_ids])}
    if baskets.item_revenue is not None:
        known["revenue"] = pl.Series(baskets.item_revenue[item_ids], nan_to_null=True)
    if baskets.categories is not None:
        known["item_category"] = baskets.categories.gather(item_ids)
    table = (
        members.with_columns(**known, theme=theme_of[item_ids])
        .join(sales, "theme")
        .sort(-pl.col("theme_together"), "theme", -pl.col("excess").round(6), "id")
        .with_columns(theme=pl.col("theme").rle_id().cast(pl.Int64) + 1)
        .select("theme", *known, "links", "theme_baskets", "theme_together")
    )
    if baskets.item_revenue is not None:
        total = pl.when(pl.col("revenue").count() > 0).then(pl.sum("revenue"))
        table = table.with_columns(theme_revenue=total.over("theme"))
    return Themes(
        table=table if top is None else table.filter(pl.col("theme") <= top),
        n_pairs=n_pairs,
        settings=replace(rules.settings, top=top, max_size=None),
        provenance=baskets.provenance,
        notes=describe_themes(baskets, is_empty=table.is_empty()),
    )


def _confirmed_links(rules: pl.DataFrame, baskets: Baskets) -> pl.DataFrame:
    """Return each confirmed pair once, by item id, with its `weight` and its `excess`."""
    pairs = rules.filter(is_pair(rules), verdict="confirmed")
    left, right, _ = number_sides(pairs, baskets.labels)
    a, b = np.minimum(left.item_ids, right.item_ids), np.maximum(left.item_ids, right.item_ids)
    # Basket sizes can predict a count of 0, so a floor keeps the lift finite.
    lift = pl.col("count") / size_expected(pairs).clip(1 / len(baskets))
    weight = (lift.log() * _WEIGHT_STEPS).ceil().clip(1).cast(pl.Int64)
    links = pairs.with_columns(excess(pairs), weight=weight, a=a, b=b)
    if baskets.levels is not None:
        links = links.filter(~baskets.levels.is_added[a] & ~baskets.levels.is_added[b])
    return links.select("a", "b", "weight", "excess").unique(["a", "b"]).sort("a", "b")


def _cluster(links: pl.DataFrame, n_items: int) -> Longs:
    """Give each item a group by the Louvain method, numbered in the order of their item ids."""
    a, b, weights = (links[name].to_numpy() for name in ("a", "b", "weight"))
    theme_of = _components(a, b, n_items)
    # Splitting a component raises modularity only if its weight squared exceeds twice the total
    # weight times the weight of the links cut. Most components are too light to need a search.
    component_weights = np.bincount(theme_of[a], weights, n_items)
    weakest = np.full(n_items, np.inf)
    np.minimum.at(weakest, theme_of[a], weights)
    may_split = (component_weights**2 > 2 * max(1, weights.sum()) * weakest)[theme_of[a]]
    if may_split.any():
        graph = nx.Graph()
        graph.add_weighted_edges_from(links.filter(may_split).select("a", "b", "weight").rows())
        share = weights[may_split].sum() / weights.sum()
        for community in nx.community.louvain_communities(graph, resolution=share, seed=0):
            theme_of[list(community)] = n_items + min(community)
    # The Louvain method can return a group that is not connected, so split any such group.
    is_inner = theme_of[a] == theme_of[b]
    theme_of = _components(a[is_inner], b[is_inner], n_items)
    return np.where(np.bincount(theme_of)[theme_of] > 1, theme_of, _NO_THEME)


def _components(a: Ids, b: Ids, n_items: int) -> Longs:
    graph = csr_array((np.ones(len(a)), (a, b)), shape=(n_items, n_items))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _count_baskets(baskets: Baskets, theme_of: Longs) -> pl.DataFrame:
    """Count for each theme the baskets with any of its items, and those with two or more."""
    of_entries = theme_of.take(baskets.rows.item_ids)
    places = np.flatnonzero(of_entries != _NO_THEME)
    rows = all_owners(baskets.rows).take(places)
    keys, n_held = np.unique(rows << 32 | of_entries.take(places), return_counts=True)
    of_keys = keys & 0xFFFFFFFF
    weights = baskets.copies[keys >> 32]
    counts = {
        "theme_baskets": np.bincount(of_keys, weights),
        "theme_together": np.bincount(of_keys, weights * (n_held > 1)),
    }
    return pl.DataFrame(counts).with_row_index("theme").cast(pl.Int64)
