"""Groups that cannot be formed."""

from tests.remedies.case import SHOP, Case

_LINES = [
    f"{n},{item},2025-01-0{1 + n % 5},2025-02-0{1 + n % 3}" for n in range(30) for item in "ab"
]
_TWO_DATES = {"sales.csv": "\n".join(["order,item,ship date,due date", *_LINES])}

# Python alone prints the first. The second needs a stream, so tests/analysis follows its advice.
NEVER_PRINTED = [
    "analysis/comparing/groups.py:form_groups",
    "analysis/comparing/groups.py:read_for",
]

CASES = [
    Case("compare sales.csv --by weekday", _TWO_DATES, {"by": "ship date"}),
    Case(
        "compare shop.csv --by date --min-count 50",
        SHOP,
        {"split": "2025-07-01"},
        patches={"basketry.analysis.comparing.groups.MAX_GROUPS": 20},
    ),
]
