"""Searches that find nothing, or too much."""

from tests.remedies.case import SHOP, Case

_FEW = {"few.csv": "tea,jam,bun\ntea,jam\ntea\noat,fig\n"}

CASES = [
    Case("itemsets few.csv --min-count 9", _FEW),
    Case("itemsets few.csv --min-support 1", _FEW),
    Case("itemsets few.csv --min-count 2 --min-size 3", _FEW, {"min_count": 1, "min_size": 2}),
    Case(
        "itemsets few.csv --min-count 1 --kind maximal --max-size 1",
        _FEW,
        {"max_size": 2},
    ),
    Case("itemsets shop.csv --min-support 0.002 --max-results 5000", SHOP),
    Case("rules shop.csv --max-results 5000", SHOP),
    Case("rules few.csv --min-count 3", _FEW),
    Case("pairs few.csv --min-support 0.7", _FEW),
    Case("rules few.csv --min-count 2 --min-lift 3", _FEW, {"min_count": 1}),
    Case(
        "rules shop.csv --min-count 9 -o rules.xlsx",
        SHOP,
        patches={"basketry.present.workbook.MAX_ROWS": 100},
    ),
]

# It takes a billion entries.
NEVER_PRINTED = ["mining/search/depth_first.py:planted_rows"]
