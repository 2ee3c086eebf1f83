"""Searches through time that find nothing, or too much."""

from tests.remedies.case import SHOP, Case

_FEW = {"few.txt": "1 -1 2 -1 -2\n1 -1 3 -1 -2\n1 2 -1 -2\n"}
_SLOW = {"slow.txt": "<1> 1 -1 <90> 2 -1 -2\n" * 2}
_SAME = {"same.txt": ("1 2 3 4 5 6 7 8 -1 " * 3 + "-2\n") * 3}

CASES = [
    Case("sequences few.txt --min-count 9", _FEW),
    Case("sequences few.txt --min-count 2 --min-size 2", _FEW, {"min_count": 1, "min_size": 1}),
    Case("sequences same.txt --max-results 200", _SAME),
    Case("sequences same.txt --min-count 2 --max-results 200", _SAME),
    Case(
        "sequences same.txt --min-count 2 --max-size 2 --max-results 9", _SAME, {"max_results": 999}
    ),
    Case("sequences shop.csv --min-support 0.01 --max-results 500", SHOP),
    Case("later slow.txt", _SLOW, {"within": 100}),
    Case("later slow.txt --within 99 --min-count 3", _SLOW, {"min_count": 2}),
    Case("later shop.csv --min-count 1 --max-results 100", SHOP),
]
# Commands read the files themselves, and so ask for these columns before the baskets are made.
NEVER_PRINTED = ["mining/sequences/histories.py:_customers_and_times"]
