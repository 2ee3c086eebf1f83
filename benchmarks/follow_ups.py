"""How often `mine_later` raises a false alarm, and how often it finds what was planted.

    python -m benchmarks.follow_ups [--runs 100]

Prints the table of docs/sequences.md.
"""

import argparse

import basketry as bk

SHOP = {"n_products": 600, "n_customers": 1_500, "n_bundles": 0, "n_substitutes": 0}
CALENDAR = {"n_seasonal": 180, "n_launches": 60}
SHOPS = {
    "Popularity and basket size only": {},
    "Mild tastes, seasons and launches": {"tastes": 1, **CALENDAR},
    "Strong tastes, seasons and launches": {"tastes": 20, **CALENDAR},
    "Seasons, launches and products of one store": {"n_local": 60, **CALENDAR},
}
N_PLANTED = 5


def confirmed(shop: "bk.datasets.Shop") -> set[tuple[str, str]]:
    table = bk.mine_later(shop.lines, verdict="confirmed").table
    return {(x, y) for [x], [y] in table.select("antecedent", "consequent").iter_rows()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=100)
    seeds = range(parser.parse_args().runs)
    print("| Shop | Runs that confirm anything, with no link | Planted follow-ups confirmed |")
    print("|---|--:|--:|")
    for name, options in SHOPS.items():
        alarms = sum(bool(confirmed(bk.datasets.shop(seed=s, **SHOP, **options))) for s in seeds)
        shops = [
            bk.datasets.shop(seed=seed, n_follow_ups=N_PLANTED, **SHOP, **options)
            for seed in seeds[::5]
        ]
        found = sum(len(confirmed(shop) & set(shop.follow_ups)) for shop in shops)
        print(f"| {name} | {alarms} of {len(seeds)} | {found} of {N_PLANTED * len(shops)} |")


if __name__ == "__main__":
    main()
