"""Questions about money and categories that the data, as it was read, cannot answer."""

from tests.remedies.case import Case

_LINES = "".join(
    f"{order},{item},{order % 7},{shelf},2.5,2.5\n"
    for order in range(60)
    for item, shelf in (
        [("post", "fees"), (f"tea {order % 6}", "tea")] if order < 36 else [("jam", "jam")]
    )
)
_FILES = {
    "sales.csv": f"order,product,card,shelf,each,paid\n{_LINES}",
    "products.csv": "product,category\npost,fees\njam,jam\n",
}
_READ = "sales.csv --basket order --item product"
_CATEGORIES = {"category": "shelf", "catalog": "products.csv"}

CASES = [
    Case(f"pairs {_READ} --sort value", _FILES, {"revenue": "paid", "price": "each"}),
    Case(f"pairs {_READ} --sort value --revenue paid", _FILES),
    Case(f"pairs {_READ} --across category", _FILES, _CATEGORIES),
    Case(f"impact {_READ} --of post", _FILES, {"customer": "card", **_CATEGORIES}),
]
