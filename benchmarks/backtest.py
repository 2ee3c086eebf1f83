"""How often each score offers the item that was hidden from a held-out basket.

    python -m benchmarks.backtest [--seeds 5]

Prints the tables of docs/decisions.md. It needs BASKETRY_DATA.
"""

import argparse
import os
from pathlib import Path

import numpy as np

import basketry as bk

FILES = {
    "Groceries": ("files/groceries.csv", {}),
    "Store data": ("files/store_data.csv", {}),
    "Bakery": ("files/bakery.csv", {"exclude": "NONE"}),
    "Online Retail": ("files/online_retail.csv.gz", {"basket": "InvoiceNo", "item": "StockCode"}),
    "FIMI retail": ("fimi/retail.*", {}),
    "BMS2": ("fimi/BMS2.*", {}),
}
SCORES = ("sure_confidence", "confidence", "added_value", "lift")


def hit_rates(baskets: bk.Baskets, max_size: int | None, n_seeds: int) -> np.ndarray:
    """Return the mean hit rate of each score, then that of best-sellers."""
    runs = (
        bk.backtest(baskets, score=SCORES, max_size=max_size, evidence=False, seed=seed)
        for seed in range(n_seeds)
    )
    return np.mean([run.table["hit_rate"].to_numpy() for run in runs], axis=0)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    n_seeds = parser.parse_args().seeds
    folder = Path(os.environ["BASKETRY_DATA"])
    data = {
        name: bk.read(next(folder.glob(pattern)), **options)
        for name, (pattern, options) in FILES.items()
    }
    for max_size in (3, 2, None):
        print(f"\nmax_size={max_size}\n")
        print_row("Data", *(f"`{score}`" for score in SCORES), "Best-sellers")
        print_row("---", *["---:"] * (len(SCORES) + 1))
        rates = {name: hit_rates(baskets, max_size, n_seeds) for name, baskets in data.items()}
        for name, row in (rates | {"Mean": np.mean(list(rates.values()), axis=0)}).items():
            print_row(name, *(f"{rate:.1%}" for rate in row))


if __name__ == "__main__":
    main()
