"""How often verdicts raise a false alarm, and how often they find a link that was planted.

    python -m benchmarks.calibration [--runs 100]

Prints the tables of docs/verdicts.md. The rows for public data need BASKETRY_DATA.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import basketry as bk
from basketry.reading.building import build_baskets

PUBLIC = {"groceries.csv": 10, "store_data.csv": 8}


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
    return bk.read(shop.lines.select("order", "product"), basket="order", item="product")


def plain_shop(n_baskets: int, seed: int) -> bk.Baskets:
    """Return a shop in which only basket size and popularity link two products."""
    return read_shop(bk.datasets.shop(n_baskets, n_bundles=0, n_substitutes=0, seed=seed))


def independent(n_baskets: int, seed: int, n_items: int = 60) -> bk.Baskets:
    """Return baskets in which each item is there or not by its own toss of a coin."""
    holds = (
        np.random.default_rng(seed).random((n_baskets, n_items))
        < 0.4 / np.arange(1, n_items + 1) ** 0.6
    )
    offsets = np.append(0, holds.sum(axis=1).cumsum())
    return build_baskets(offsets, np.nonzero(holds)[1], pl.Series(range(n_items)))


def alarms(baskets: bk.Baskets, min_count: int) -> dict[str, float]:
    """Count what would be believed of data that holds no real link."""
    rules = bk.mine_rules(
        baskets, min_count=min_count, max_size=4, sort=None, measures=["fisher_p"]
    )
    return {
        "rules": len(rules),
        "significant": (rules.table["fisher_p"] < 0.05).sum(),
        "confirmed": rules.funnel["confirmed"],
        "apart": len(bk.mine_pairs(baskets, apart=True)),
    }


def finds(shop: "bk.datasets.Shop") -> dict[str, float]:
    """Return the shares of a shop's planted pairs that are found."""
    baskets = read_shop(shop)

    def share(planted: list[set[str]], pairs: bk.Pairs) -> float:
        found = [set(pair) for pair in pairs.table.select("a", "b").rows()]
        return sum(pair in found for pair in planted) / len(planted)

    bundled = [{leader, other} for leader, *others in shop.bundles for other in others]
    substitutes = [set(pair) for pair in shop.substitutes]
    return {
        "bundles": share(bundled, bk.mine_pairs(baskets, min_count=2, verdict="confirmed")),
        "substitutes": share(substitutes, bk.mine_pairs(baskets, apart=True)),
    }


def print_false_alarms(runs: int) -> None:
    planted = read_shop(bk.datasets.shop(10_000))
    sources: dict[str, tuple[Callable[[int], bk.Baskets], int]] = {
        "Independent items, 10,000 baskets": (lambda seed: independent(10_000, seed), 10),
        "Shop with nothing planted, 2,000 baskets": (lambda seed: plain_shop(2_000, seed), 5),
        "Shop with nothing planted, 20,000 baskets": (lambda seed: plain_shop(20_000, seed), 20),
        "Shop, shuffled, 10,000 baskets": (lambda seed: shuffle(planted, seed), 10),
    }
    if folder := os.environ.get("BASKETRY_DATA"):
        for name, min_count in PUBLIC.items():
            real = bk.read(Path(folder, "files", name))
            sources[f"{name}, shuffled"] = (lambda seed, real=real: shuffle(real, seed), min_count)
    print(
        "| Data | Rules a run | With Fisher's p < 0.05 | Runs with any confirmed | With any apart |"
    )
    print("|---|--:|--:|--:|--:|")
    for name, (make, min_count) in sources.items():
        seen = pl.DataFrame(alarms(make(seed), min_count) for seed in range(runs))
        means = [f"{seen[column].mean():,.0f}" for column in ("rules", "significant")]
        raised = [f"{(seen[column] > 0).sum()} of {runs}" for column in ("confirmed", "apart")]
        print(f"| {' | '.join([name, *means, *raised])} |", flush=True)


def print_power(runs: int) -> None:
    strengths = (0.05, 0.1, 0.4)
    print(f"| Baskets | {' | '.join(f'Bundles at {s:.0%}' for s in strengths)} | Substitutes |")
    print("|--:|--:|--:|--:|--:|")
    for n_baskets in (500, 2_000, 5_000, 20_000, 100_000):
        found = [
            pl.DataFrame(
                finds(bk.datasets.shop(n_baskets, strength=strength, seed=seed))
                for seed in range(runs)
            )
            for strength in strengths
        ]
        shares = [*(each["bundles"].mean() for each in found), found[-1]["substitutes"].mean()]
        print(f"| {n_baskets:,} | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=100, help="for false alarms; power takes a fifth"
    )
    n_runs = parser.parse_args().runs
    print_false_alarms(n_runs)
    print()
    print_power(max(1, n_runs // 5))
