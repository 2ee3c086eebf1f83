"""Options that are out of range, or that contradict each other."""

from tests.remedies.case import SHOP, SHOP_AND_RULES, Case

CASES = [
    Case("rules shop.csv --min-support 5", SHOP),
    Case("rules shop.csv --min-count 0.1", SHOP),
    Case("rules shop.csv --min-confidence 80 --min-count 9", SHOP),
    Case("explain shop.csv --if beer --then diapers --alpha 5", SHOP),
    Case("rules shop.csv --verdict confirmed --no-evidence", SHOP),
    Case("pairs shop.csv --apart --min-lift 2 --min-confidence 0.1", SHOP),
    Case("compare shop.csv --by date --period month --split 2025-06-01 --max-size 2", SHOP),
    Case("report rules.parquet --min-count 9", SHOP_AND_RULES),
]
