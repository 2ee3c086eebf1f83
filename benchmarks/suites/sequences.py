"""The order of purchases: frequent sequences, and what is bought later."""

from dataclasses import replace

from benchmarks.inputs import ORDER_FILE, PUBLIC, orders
from benchmarks.plan import Call, Contender, Data, Job, Table, contender

_SHOP = orders("generated shop", 100_000, bare=False, n_products=2_000, n_customers=10_000, seed=3)


def sequences() -> list[Table]:
    shop = replace(_SHOP, options={"item": "product"})
    cases, histories = [(shop, 400)], [shop]
    if PUBLIC:
        columns = {"basket": ["Member_number", "Date"], "customer": "Member_number", "time": "Date"}
        members = Data("Members' groceries", PUBLIC / "files/member_and_date.csv", columns)
        retail = replace(ORDER_FILE.data, options={"item": "StockCode"})
        cases = [(members, 4), (retail, 87), (retail, 53)]
        histories = [Data("Complete Journey", PUBLIC / "files/journey.parquet"), retail, shop]
    searches = [
        Job(
            f"{data.name} at {min_count}",
            contender("basketry", "sequences.ours", data=data, min_count=min_count),
            [contender("effspm", "sequences.effspm", "effspm", data=data, min_count=min_count)],
        )
        for data, min_count in cases
    ]
    follow_ups = [
        Job(
            data.name,
            _call("basketry", "mine_later", data),
            [_call("`mine_rules`", "mine_rules", data)],
        )
        for data in histories
    ]
    return [
        Table("Frequent sequences, from the file to the table", searches, each=3, mean=5),
        Table("What is bought later, once the data is read", follow_ups, each=1 / 3),
    ]


def _call(label: str, name: str, data: Data) -> Contender:
    job = {"name": name, "takes": ("baskets",), "data": data}
    return Contender(label, Call("contenders.features.call", job))
