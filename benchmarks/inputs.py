"""The public and generated inputs, with the thresholds that each is mined at."""

import os
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.plan import CACHE, Call, Data

PUBLIC = Path(os.environ["BASKETRY_DATA"]).resolve() if os.environ.get("BASKETRY_DATA") else None
ORDER_COLUMNS = {"basket": "order", "item": "product"}


class Case(NamedTuple):
    data: Data
    min_count: int
    min_confidence: float
    #: A count at which only the closed and maximal sets are few enough to list.
    condensed_count: int = 0
    #: An item that some of the rules lead to.
    item: str = ""

    @property
    def name(self) -> str:
        return f"{self.data.name} at {self.min_count:,}"


def generated(name: str, writer: str, suffix: str, read: Any = None, /, **shape: Any) -> Data:
    """Return the file that `writer`, of `benchmarks.generating`, makes."""
    recipe = Call(f"generating.{writer}", shape)
    path = CACHE / f"{writer}-{zlib.crc32(repr(recipe).encode()):08x}{suffix}"
    return Data(name, path, read or {}, recipe=recipe)


def unpacked(data: Data) -> Data:
    """Return the same file without its gzip, for a peer that cannot read that."""
    is_packed = data.path.suffix == ".gz"
    return generated(data.name, "unpacked", ".dat", source=data.path) if is_packed else data


def shop_lines(name: str, n_baskets: int, **shape: Any) -> Data:
    return generated(name, "shop_lines", ".dat", n_baskets=n_baskets, **shape)


def table_lines(name: str, n_rows: int, **shape: Any) -> Data:
    return generated(name, "table_lines", ".dat", n_rows=n_rows, **shape)


def orders(name: str, n_baskets: int, **shape: Any) -> Data:
    return generated(name, "orders", ".csv", ORDER_COLUMNS, n_baskets=n_baskets, **shape)


GENERATED = [
    Case(shop_lines("generated shop", 100_000, n_products=2_000, seed=1), 10, 0.5, 4, "7"),
    Case(table_lines("generated table", 20_000, n_columns=24, seed=1), 4_000, 0.9, 2_000, "14v2"),
]

if PUBLIC:

    def _fimi(name: str) -> Data:
        return Data(name, PUBLIC / "fimi" / f"{name}.dat.gz")

    BASKET_FILES = [
        Case(_fimi("chess"), 1_918, 0.9, 1_278, "7"),
        Case(_fimi("mushroom"), 813, 0.9, 9, "1"),
        Case(_fimi("connect"), 57_424, 0.95, 20_267, "19"),
        Case(_fimi("retail"), 9, 0.5, 3, "41"),
        Case(_fimi("T10I4D100K"), 20, 0.5, 5, "368"),
        Case(_fimi("BMS2"), 24, 0.5, 5, "55267"),
    ]
    _groceries = Data("Groceries", PUBLIC / "files/groceries.csv", separator=",")
    _retail = Data(
        "Online Retail",
        PUBLIC / "files/online_retail.csv.gz",
        {"basket": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"},
        mixed_case=True,
    )
    SMALL_SHOP, ORDER_FILE = Case(_groceries, 3, 0.5, item="yogurt"), Case(_retail, 100, 0.5)
else:
    BASKET_FILES = GENERATED
    SMALL_SHOP = Case(shop_lines("generated small shop", 10_000, mean_size=4), 3, 0.5, item="7")
    ORDER_FILE = Case(orders("generated orders", 50_000, n_products=4_000), 8, 0.5)

RULE_JOBS = [*BASKET_FILES, SMALL_SHOP, ORDER_FILE]
