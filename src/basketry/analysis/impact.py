"""The rules about one item, sorted into the questions that a buyer asks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from basketry.jobs import start_job
from basketry.mining.backend import LocalBackend
from basketry.mining.rules.mine import find_pairs, find_rules
from basketry.model.baskets import Baskets
from basketry.model.impact import BOUGHT_APART, IT_SELLS, ROLES, SELLS_IT, SUBSTITUTE, Impact
from basketry.model.results import Pairs, Rules
from basketry.options.analysis import ImpactOptions
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike, Label
from basketry.options.mining import APART, VALUE, VERDICTS, PairOptions, RuleOptions
from basketry.reading import as_baskets
from basketry.wording.impact import NO_CATEGORIES, NO_CAUSE

_ROLE, _VERDICT = pl.Enum(ROLES), pl.Enum([*VERDICTS, APART])
_EXCESS = (pl.col("count") - pl.col("expected")).alias("excess")


@takes(ImpactOptions)
def impact(baskets: BasketsLike, options: ImpactOptions) -> Impact:
    """Say what sells an item, what it sells, and what is bought in its place.

    The table has every other item with a lift above 1, the confirmed rules from up to
    `max_antecedent` items, and the items bought apart.

    >>> baskets = [["gin", "tonic"]] * 30 + [["tonic"]] * 10 + [["map"]] * 60
    >>> impact(baskets, "gin").it_sells.select("consequent", "excess", "verdict").rows()
    [(['tonic'], 18.0, 'confirmed')]
    """
    with start_job(options.threads, options.progress) as job:
        backend = LocalBackend(as_baskets(baskets, job))
        labels = backend.provenance.labels
        item = labels.names[int(labels.index.find([options.of], patterns=False)[0])]
        mining = RuleOptions.sharing(options, top=None)
        inward = find_rules(backend, mining.but(consequent=item), job)
        settings = replace(inward.settings, consequent=(), top=options.top)
        mining = mining.but(min_support=None, min_count=settings.min_count, max_size=2)
        outward = find_rules(backend, mining.but(antecedent=item), job)
        apart = find_pairs(
            backend, PairOptions(apart=True, alpha=options.alpha, sort=options.sort), job
        )
    rules = replace(inward, table=pl.concat([inward.table, outward.table]), settings=settings)
    return impacts(rules, [item], baskets=backend.baskets, apart=apart, top=options.top)[item]


def impacts(
    rules: Rules,
    items: Iterable[Label],
    *,
    baskets: Baskets | None = None,
    apart: Pairs | None = None,
    top: int | None = None,
) -> dict[Label, Impact]:
    """Return the impact of many items, given by their exact labels, from rules with verdicts.

    The pairs that are `apart` must come with their `baskets`. `top` keeps that many of each role.
    """
    counts = dict(rules.item_counts.iter_rows())
    wanted = list(dict.fromkeys(items))
    links = _links_together(rules.table, wanted)
    notes = [*rules.notes, NO_CAUSE]
    if apart is not None and baskets is not None:
        links = pl.concat([links, _links_apart(apart.table, wanted, baskets)], how="diagonal")
    links = links.sort("role", maintain_order=True)
    if rules.settings.sort == VALUE:
        # A pair is ranked by the price of both its items, and here only the other one counts.
        links = links.sort("role", pl.col(VALUE).abs().neg(), nulls_last=True, maintain_order=True)
    if top is not None:
        links = links.filter(pl.int_range(pl.len()).over("item", "role") < top)
    is_unsorted = baskets is not None and baskets.categories is None
    in_doubt = set(links.filter(role=BOUGHT_APART)["item"]) if is_unsorted else set()
    parts = links.partition_by("item", as_dict=True)
    return {
        item: Impact(
            table=parts.get((item,), links.clear()),
            item=item,
            count=counts[item],
            has_apart=apart is not None,
            provenance=rules.provenance,
            settings=rules.settings,
            notes=(*notes, *([NO_CATEGORIES] if item in in_doubt else [])),
        )
        for item in wanted
    }


def _links_together(rules: pl.DataFrame, items: Sequence[Label]) -> pl.DataFrame:
    left, right = pl.col("antecedent").list, pl.col("consequent").list
    is_pair = left.len() == 1
    rules = rules.filter(
        right.len() == 1, pl.col("lift") > 1, is_pair | (pl.col("verdict") == "confirmed")
    ).with_columns(pl.col("verdict").cast(pl.String).cast(_VERDICT))

    def as_role(table: pl.DataFrame, item: pl.Expr, role: str) -> pl.DataFrame:
        head = [item.alias("item"), pl.lit(role, _ROLE).alias("role")]
        return table.filter(item.is_in(items)).select(*head, pl.exclude("support"))

    roles = [
        as_role(rules, right.first(), SELLS_IT),
        as_role(rules.filter(is_pair), left.first(), IT_SELLS),
    ]
    links = pl.concat(roles)
    return links.insert_column(links.get_column_index("expected") + 1, _EXCESS)


def _links_apart(pairs: pl.DataFrame, items: Sequence[Label], baskets: Baskets) -> pl.DataFrame:
    """Write each pair as a rule from the item that is asked about."""
    both_ways = [pairs.with_row_index("row").rename(names) for names in ({}, {"a": "b", "b": "a"})]
    links = pl.concat(both_ways, how="diagonal").filter(pl.col("a").is_in(items)).sort("row")
    labels = baskets.labels.names.cast(baskets.labels.dtype)

    def look_up(side: str, values: Any) -> pl.Expr:
        return pl.col(side).replace_strict(labels, pl.Series(values))

    is_substitute = pl.col("likely_substitutes") if baskets.categories is not None else False
    role = pl.when(is_substitute).then(pl.lit(SUBSTITUTE)).otherwise(pl.lit(BOUGHT_APART))
    a, b = (look_up(side, baskets.item_counts) for side in "ab")
    value = {} if baskets.prices is None else {VALUE: _EXCESS * look_up("b", baskets.prices)}
    return links.select(
        *("count", "expected", _EXCESS, "lift", "adjusted_lift", "verdict"),
        item="a",
        role=role.cast(_ROLE),
        antecedent=pl.concat_list("a"),
        consequent=pl.concat_list("b"),
        antecedent_count=a,
        consequent_count=b,
        confidence=pl.col("count") / a,
        baseline=look_up("b", baskets.item_counts / len(baskets)),
        **value,
    )
