"""Values, themes and the impact of an item, each beside the search that it builds on."""

from dataclasses import replace
from typing import Any

from benchmarks.inputs import ORDER_COLUMNS, PUBLIC, orders
from benchmarks.plan import Call, Contender, Data, Job, Table


def _sources() -> list[tuple[Data, dict[str, Any], dict[str, Any]]]:
    """Return each input, the options that give its money, and items to ask about."""
    shape = {"n_products": 5_000, "n_themes": 20, "switching": True, "totals": True}
    shop = orders("generated shop", 100_000, bare=False, seed=8, **shape)
    shop = replace(shop, options=ORDER_COLUMNS | {"category": "category"})
    generated = shop, {"revenue": "line_total"}, {"a brand": "house pods"}
    if not PUBLIC:
        return [generated]
    catalog = {
        "catalog": str(PUBLIC / "files/journey_products.parquet"),
        "category": "product_type",
    }
    journey = Data("Complete Journey", PUBLIC / "files/journey.parquet", catalog)
    items = {"the best-seller": 1082185, "a milk": 1029743, "a slow seller": 9553404}
    return [(journey, {"revenue": "sales_value"}, items), generated]


def _call(label: str, name: str, data: Data, **options: Any) -> Contender:
    job = {"name": name, "takes": ("baskets",), "data": data, **options}
    return Contender(label, Call("contenders.features.call", job))


def money() -> list[Table]:
    searches, impacts = [], []
    for plain, revenue, items in _sources():
        paid = replace(plain, options={**plain.options, **revenue})
        pairs = _call("`mine_pairs` without revenue", "mine_pairs", plain)
        calls = {
            "Pairs by value": _call("basketry", "mine_pairs", paid, sort="value"),
            "Themes": _call("basketry", "themes", paid),
        }
        searches += [Job(f"{title}, {plain.name}", ours, [pairs]) for title, ours in calls.items()]
        impacts += [
            Job(f"{plain.name}, {kind}", _call("basketry", "impact", paid, of=item))
            for kind, item in items.items()
        ]
    return [
        Table("Values and themes, once the data is read", searches, each=1 / 1.5, threads=(2,)),
        Table(
            "The impact of one item, once the data is read", impacts, max_seconds=0.3, threads=(2,)
        ),
    ]
