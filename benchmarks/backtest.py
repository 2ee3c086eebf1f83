"""How often the fitted score, and EASE, offer the item that was hidden from a held-out basket.

    python -m benchmarks.backtest [--split random] [--ease-items 4000] [--seeds 3] [--others]
    python -m benchmarks.backtest --speed

Prints the tables of docs/recommendations.md. It needs BASKETRY_DATA.
"""

import argparse
import os
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

import basketry as bk
from basketry.analysis.recommending.backtest import split_baskets
from basketry.analysis.recommending.holdout import hide_items, part_of
from basketry.analysis.recommending.index import known_items
from basketry.kernels.arrays import Sets
from basketry.options.recommending import BacktestOptions
from basketry.randomness import Random, stream
from benchmarks.contenders import ease

DATA = Path(os.environ.get("BASKETRY_DATA", "."))
FILES = {
    "Groceries": ("files/groceries.csv", {}),
    "Store data": ("files/store_data.csv", {}),
    "Bakery": ("files/bakery.csv", {"exclude": "NONE"}),
    "Online Retail": ("files/online_retail.csv.gz", {"basket": "InvoiceNo", "item": "StockCode"}),
    "FIMI retail": ("fimi/retail.*", {}),
    "BMS2": ("fimi/BMS2.*", {}),
    "Complete Journey": ("files/journey.parquet", {}),
}
#: Of these, only T10I4D100K played a part in the design of the score.
OTHERS = {
    "Member and date": ("files/member_and_date.csv", {"basket": ["Member_number", "Date"]}),
    "Bike shop": ("files/bike_shop.tsv", {}),
    "T10I4D100K": ("fimi/T10I4D100K.*", {}),
    "Journey by product type": (
        "files/journey.parquet",
        {"catalog": DATA / "files/journey_products.parquet", "level": "product_type"},
    ),
    "Mushroom": ("fimi/mushroom.*", {}),
    "Cosmetics": ("files/cosmetics.csv.gz", {}),
    "True or false": ("files/true_false.csv", {}),
}
TOP, N_CASES = 5, 10_000


class Trial(NamedTuple):
    """A training part, and held-out baskets in its item ids with one item hidden."""

    learned: bk.Baskets
    shown: Sets
    hidden: np.ndarray


def read(pattern: str, options: dict) -> bk.Baskets:
    return bk.read(next(DATA.glob(pattern)), **options)


def hold_out(baskets: bk.Baskets, split: str | None, random: Random) -> Trial:
    """Split as a backtest does. A small file gives each basket often, with new items hidden."""
    held = split_baskets(baskets, BacktestOptions(split=split), random).held
    learned = part_of(baskets, baskets.copies - held)
    rows = random.permutation(np.flatnonzero((held > 0) & (baskets.rows.sizes > 1)))
    shown, hidden, _ = hide_items(baskets, np.resize(rows, N_CASES), random)
    id_of = learned.labels.match(baskets.labels)
    return Trial(learned, known_items(shown, id_of, len(learned.labels)), id_of[hidden])


def tuned_ease(learned: bk.Baskets, split: str | None, most_items: int) -> np.ndarray:
    """Choose the penalty on baskets held out of the training part, then fit the whole part."""
    inner = hold_out(learned, split, stream(0, "tuning"))
    counts = ease.gram(inner.learned.rows, min(most_items, len(inner.learned.labels)))
    penalty = max(
        ease.PENALTIES,
        key=lambda each: ease.hits(ease.fit(counts, each), inner.shown, inner.hidden, TOP).sum(),
    )
    return ease.fit(ease.gram(learned.rows, min(most_items, len(learned.labels))), penalty)


def our_hit_rate(trial: Trial, **options: object) -> float:
    labels = trial.learned.labels
    recommender = bk.Recommender(trial.learned, evidence=False, **options)
    offers = recommender.for_baskets(labels.lists(trial.shown).to_list(), TOP).table
    item_ids = labels.ids_of(offers["item"])
    return (item_ids == trial.hidden[offers["basket"].to_numpy() - 1]).sum() / N_CASES


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def compare_hits(arguments: argparse.Namespace) -> None:
    print_row("Data", "`fitted`", "EASE", "Ratio", "`sure_confidence`", "Best-sellers")
    print_row("---", *["---:"] * 5)
    ratios = []
    for name, source in (OTHERS if arguments.others else FILES).items():
        if arguments.only and name not in arguments.only:
            continue
        baskets, runs = read(*source), []
        for seed in range(arguments.seeds):
            trial = hold_out(baskets, arguments.split, stream(seed, "backtest"))
            weights = tuned_ease(trial.learned, arguments.split, arguments.ease_items)
            by_ease, by_sales = (
                ease.hits(each, trial.shown, trial.hidden, TOP).mean()
                for each in (weights, np.zeros_like(weights[:200, :200]))
            )
            by_rule = our_hit_rate(trial, score="sure_confidence")
            runs.append((our_hit_rate(trial), by_ease, by_rule, by_sales))
        ours, theirs, *others = np.mean(runs, axis=0)
        ratios.append(ours / theirs)
        rates = (f"{rate:.1%}" for rate in others)
        print_row(name, f"{ours:.1%}", f"{theirs:.1%}", f"{ratios[-1]:.3f}", *rates)
    print_row("Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.3f}", "", "")


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """Return the median time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare_speed() -> None:
    # First, so that the peak is this job's and not EASE's.
    journey = read(*FILES["Complete Journey"])
    recommender = bk.Recommender(journey)
    print_row(
        "Complete Journey, fit and verdicts", f"{seconds(lambda: bk.Recommender(journey), 3):.2f} s"
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print_row("Peak memory of the process, with reading", f"{peak / 1024:.0f} MB")
    carts = journey.labels.lists(journey.rows.take(np.arange(4000))).to_list()
    for threads in (1, 8):
        with ThreadPoolExecutor(threads) as pool:
            taken = seconds(lambda: list(pool.map(recommender.for_basket, carts)), 3)
        print_row(f"One basket, {threads} thread(s)", f"{1e3 * taken / len(carts):.3f} ms")

    retail = read(*FILES["Online Retail"])
    n_items = len(retail.labels)
    jobs = {
        "fit": (lambda: bk.Recommender(retail, evidence=False), 7),
        "fit and one basket's offers with verdicts": (lambda: bk.recommend(retail, "22697"), 7),
        "fit and every verdict": (lambda: bk.Recommender(retail), 7),
        "EASE, one penalty, by numpy.linalg.inv": (
            lambda: ease.fit_plainly(retail.rows, n_items, 30),
            1,
        ),
        "EASE, one penalty, in single precision": (
            lambda: ease.fit(ease.gram(retail.rows, n_items), 30),
            3,
        ),
        "EASE, tuned": (lambda: tuned_ease(retail, "random", n_items), 1),
    }
    for name, (work, repeats) in jobs.items():
        print_row(f"Online Retail, {name}", f"{seconds(work, repeats):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=["random"], help="even where there are dates")
    parser.add_argument("--ease-items", type=int, default=4000, help="the commonest that it fits")
    parser.add_argument("--others", action="store_true", help="further files")
    parser.add_argument("--only", action="append", metavar="DATA")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    if arguments.speed:
        compare_speed()
    else:
        compare_hits(arguments)


if __name__ == "__main__":
    main()
