"""How often verdicts raise a false alarm, and how often they find a link that was planted.

    python -m benchmarks.calibration [--runs 100] [TABLE ...]

Prints the tables of docs/verdicts.md. The rows for public data need BASKETRY_DATA.
"""

import argparse
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import basketry as bk
from basketry.options.mining import BELIEVED
from basketry.reading.building import build_baskets, take_baskets

Rows = Iterator[list[str]]


PUBLIC = Path(folder, "files") if (folder := os.environ.get("BASKETRY_DATA")) else None
#: What makes the products of a loyalty shop look linked when they are not.
CONFOUNDERS: dict[str, dict[str, int]] = {
    "Tastes": {"tastes": 20},
    "Seasons": {"n_seasonal": 180},
    "Stores": {"n_local": 180},
    "Tastes, seasons and stores": {"tastes": 20, "n_seasonal": 180, "n_local": 180},
}


def shuffle(baskets: bk.Baskets, seed: int, trades_per_basket: int = 30) -> bk.Baskets:
    """Return baskets with the same sizes and item totals, and no affinity.

    In a curveball trade two baskets deal out again the items that only one of them holds. Each
    round pairs up all the baskets and makes those trades at once.
    """
    random = np.random.default_rng(seed)
    n_baskets, n_items = baskets.rows.n_sets, len(baskets.items)
    owners = np.repeat(np.arange(n_baskets), baskets.rows.sizes)
    items = baskets.rows.item_ids
    for _ in range(2 * trades_per_basket):
        trades = random.permutation(n_baskets)[owners] // 2
        keys = trades * n_items + items
        order = np.argsort(keys)
        repeats = np.diff(keys[order]) == 0
        dealt = order[~(np.append(repeats, False) | np.append(False, repeats))]
        owners[dealt] = owners[dealt[np.argsort(trades[dealt] + random.random(len(dealt)))]]
    return build_baskets(baskets.rows.offsets, items[np.argsort(owners)], baskets.labels.names)


def read_shop(shop: "bk.datasets.Shop") -> bk.Baskets:
    """Read the orders and the products alone."""
    return bk.read(shop.lines.select("order", "product"), basket="order", item="product")


def read_loyalty(shop: "bk.datasets.Shop") -> bk.Baskets:
    """Read the customers, dates and stores too."""
    lines = shop.lines.select("order", "product", "customer", "date", "store")
    return bk.read(lines, basket="order", item="product")


def without_columns(baskets: bk.Baskets) -> bk.Baskets:
    return replace(baskets, customers=None, times=None, stores=None)


def plain_shop(n_baskets: int, seed: int) -> bk.Baskets:
    """Return a shop in which only basket size and popularity link two products."""
    return read_shop(bk.datasets.shop(n_baskets, n_bundles=0, n_substitutes=0, seed=seed))


def loyalty_shop(seed: int, n_baskets: int = 20_000, **options: Any) -> "bk.datasets.Shop":
    """Return a shop with 1,500 customers and 600 products, and no link unless one is asked for."""
    shape = {"n_products": 600, "n_customers": 1500, "n_bundles": 0, "n_substitutes": 0}
    return bk.datasets.shop(n_baskets, seed=seed, **shape | options)


def independent(n_baskets: int, seed: int, n_items: int = 60) -> bk.Baskets:
    """Return baskets in which each item is there or not by its own toss of a coin."""
    holds = (
        np.random.default_rng(seed).random((n_baskets, n_items))
        < 0.4 / np.arange(1, n_items + 1) ** 0.6
    )
    offsets = np.append(0, holds.sum(axis=1).cumsum())
    return build_baskets(offsets, np.nonzero(holds)[1], pl.Series(range(n_items)))


def alarms(baskets: bk.Baskets, min_count: int, max_size: int = 4) -> dict[str, float]:
    """Count what would be believed of data that holds no real link."""
    rules = bk.mine_rules(
        baskets, min_count=min_count, max_size=max_size, sort=None, measures=["fisher_p"]
    )
    return {
        "rules": len(rules),
        "significant": (rules.table["fisher_p"] < 0.05).sum(),
        "confirmed": rules.funnel["confirmed"],
        "findings": rules.funnel["confirmed"] + rules.funnel["likely"],
        "apart": len(bk.mine_pairs(baskets, apart=True)),
    }


def finds(
    shop: "bk.datasets.Shop", read: Callable[..., bk.Baskets] = read_shop
) -> dict[str, float]:
    """Return the shares of a shop's planted pairs that are found."""
    baskets = read(shop)

    def share(planted: list[set[str]], pairs: pl.DataFrame) -> float:
        found = [set(pair) for pair in pairs.select("a", "b").rows()]
        return sum(pair in found for pair in planted) / len(planted)

    bundled = [{leader, other} for leader, *others in shop.bundles for other in others]
    substitutes = [set(pair) for pair in shop.substitutes]
    findings = bk.mine_pairs(baskets, min_count=2, verdict=BELIEVED).table
    return {
        "confirmed": share(bundled, findings.filter(verdict="confirmed")),
        "findings": share(bundled, findings),
        "substitutes": share(substitutes, bk.mine_pairs(baskets, apart=True).table),
    }


def deal_customers(baskets: bk.Baskets, n_groups: int, seed: int) -> np.ndarray:
    """Return a group for each basket, with each customer's baskets in one group, at random."""
    assert baskets.customers is not None
    groups = np.random.default_rng(seed).permutation(baskets.customers.max() + 1) % n_groups
    return groups[baskets.customers]


def differences(baskets: bk.Baskets, groups: np.ndarray, **options: Any) -> int:
    """Return the number of rules that `compare` flags."""
    grouped = replace(baskets, context=pl.DataFrame({"group": groups}))
    return int((bk.compare(grouped, "group", **options).table["finding"] != "no_difference").sum())


def replications(found_in: bk.Baskets, others: bk.Baskets) -> pl.DataFrame:
    """Return the verdict of each pair found in some baskets, and whether it `holds` in others."""
    rules = bk.mine_rules(found_in, min_count=5, max_size=2, verdict=BELIEVED)
    counted = bk.recount(rules, others).table
    return counted.select(verdict="old_verdict", holds=pl.col("adjusted_lift") > 1)


def _runs_with(counts: Iterable[float]) -> str:
    raised = [count > 0 for count in counts]
    return f"{sum(raised)} of {len(raised)}"


def false_alarms(runs: int) -> Rows:
    planted = read_shop(bk.datasets.shop(10_000))
    sources: dict[str, tuple[Callable[[int], bk.Baskets], int]] = {
        "Independent items, 10,000 baskets": (partial(independent, 10_000), 10),
        "Shop with nothing planted, 2,000 baskets": (partial(plain_shop, 2_000), 5),
        "Shop with nothing planted, 20,000 baskets": (partial(plain_shop, 20_000), 20),
        "Shop, shuffled, 10,000 baskets": (partial(shuffle, planted), 10),
    }
    for name, min_count in {"groceries.csv": 10, "store_data.csv": 8}.items() if PUBLIC else ():
        sources[f"{name}, shuffled"] = (partial(shuffle, bk.read(f"{PUBLIC}/{name}")), min_count)
    yield [
        "Data",
        "Rules a run",
        "With Fisher's p < 0.05",
        "Runs with any confirmed",
        "Or likely",
        "With any apart",
    ]
    for name, (make, min_count) in sources.items():
        seen = pl.DataFrame(alarms(make(seed), min_count) for seed in range(runs))
        means = [f"{seen[column].mean():,.0f}" for column in ("rules", "significant")]
        yield [name, *means, *(_runs_with(seen[c]) for c in ("confirmed", "findings", "apart"))]


def confounded(runs: int) -> Rows:
    yield [
        "No link, but",
        "Pairs confirmed a run, without the columns",
        "With them, runs with any confirmed",
        "Or likely",
        "With any apart",
    ]
    anonymous = "Seasons and stores, with no customer column"
    for name, options in (CONFOUNDERS | {anonymous: {"n_seasonal": 180, "n_local": 180}}).items():
        seen = []
        for seed in range(runs):
            baskets = read_loyalty(loyalty_shop(seed, **options))
            baskets = replace(baskets, customers=None) if name == anonymous else baskets
            funnel = bk.mine_rules(baskets, min_count=5, max_size=3, sort=None).funnel
            naive = bk.mine_pairs(without_columns(baskets), min_count=5).funnel["confirmed"]
            n_findings = funnel["confirmed"] + funnel["likely"]
            n_apart = len(bk.mine_pairs(baskets, apart=True))
            seen.append((naive, funnel["confirmed"], n_findings, n_apart))
        naive, *counts = zip(*seen, strict=True)
        yield [name, f"{np.mean(naive):,.0f}", *map(_runs_with, counts)]


def power(runs: int) -> Rows:
    strengths, everything = (0.05, 0.1, 0.4), CONFOUNDERS["Tastes, seasons and stores"]
    shops: dict[str, Callable[..., bk.datasets.Shop]] = {
        f"{n_baskets:,} baskets": partial(bk.datasets.shop, n_baskets)
        for n_baskets in (500, 2_000, 5_000, 20_000, 100_000)
    }
    shops["20,000, with tastes, seasons and stores"] = partial(
        loyalty_shop, n_bundles=None, n_substitutes=None, **everything
    )
    yield ["Shop", *(f"Bundles at {strength:.0%}" for strength in strengths), "Substitutes"]
    for name, make in shops.items():
        found = [
            pl.DataFrame(
                finds(make(strength=strength, seed=seed), read_loyalty)
                for seed in range(max(1, runs // 5))
            )
            .mean()
            .row(0, named=True)
            for strength in strengths
        ]
        bundles = (f"{each['confirmed']:.0%} ({each['findings']:.0%})" for each in found)
        yield [name, *bundles, f"{found[-1]['substitutes']:.0%}"]


def other_households(runs: int) -> Rows:
    yield ["Verdict in one half", "Pairs", "With an adjusted lift above 1 in the other"]
    if not PUBLIC:
        return
    baskets, seen = bk.read(PUBLIC / "journey.parquet"), []
    n_splits = max(1, runs // 10)
    for seed in range(n_splits):
        groups = deal_customers(baskets, 2, seed)
        first, second = (take_baskets(baskets, groups == group) for group in range(2))
        for found_in, others in (first, second), (second, first):
            seen.append(replications(found_in, others).cast({"verdict": pl.String}))
            naive = replications(without_columns(found_in), others).filter(verdict="confirmed")
            seen.append(naive.with_columns(verdict=pl.lit("confirmed without the columns")))
    for (verdict,), pairs in (
        pl.concat(seen).sort("verdict").group_by("verdict", maintain_order=True)
    ):
        # Each pair is there as two rules. One whose item the other half lacks does not hold.
        n_pairs, holds = pairs.height / (4 * n_splits), pairs["holds"].fill_null(False)
        yield [verdict, f"{n_pairs:,.0f}", f"{holds.mean():.1%}"]


def random_groups(runs: int) -> Rows:
    sources = {"Shop with tastes": read_loyalty(loyalty_shop(0, n_bundles=None, tastes=20))}
    if PUBLIC:
        sources["journey.parquet"] = bk.read(PUBLIC / "journey.parquet")
    yield [
        "Data",
        "Groups",
        "Rules flagged a run, basket as the unit",
        "Runs with any, customer as the unit",
    ]
    for name, baskets in sources.items():
        for n_groups in (2, 12):
            dealt = [deal_customers(baskets, n_groups, seed) for seed in range(runs)]
            naive = [
                differences(without_columns(baskets), groups) for groups in dealt[: 1 + runs // 10]
            ]
            flagged = (differences(baskets, groups) for groups in dealt)
            yield [name, str(n_groups), f"{np.mean(naive):,.0f}", _runs_with(flagged)]


TABLES = {
    table.__name__: table
    for table in (false_alarms, confounded, power, other_households, random_groups)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--runs", type=int, default=100, help="the slower tables take a part")
    arguments = parser.parse_args()
    for table_name in arguments.tables or TABLES:
        for number, row in enumerate(TABLES[table_name](arguments.runs)):
            print(f"| {' | '.join(row)} |", flush=True)
            if not number:
                print("|---|" + "--:|" * (len(row) - 1))
        print()
