"""The features beyond the search, through Python and through the command line."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.inputs import ORDER_COLUMNS, ORDER_FILE, PUBLIC, SMALL_SHOP, generated, orders
from benchmarks.plan import Call, Contender, Data, Job, Table, contender

_SIZES = (20_000, 200_000)
_ITEM, _OTHER = "tortilla chips", "salsa"
_COLUMNS = ORDER_COLUMNS | {"price": "price", "category": "category", "context": "store"}
_SCRIPT = Path(__file__).parent.parent / "contenders" / "mlxtend_script.py"

# The title, the function, its positional arguments and its options.
_CALLS: list[tuple[str, str, tuple[str, ...], dict[str, Any]]] = [
    ("Rules, no options", "mine_rules", ("baskets",), {}),
    ("Top 100 by lift", "mine_rules", ("baskets",), {"top": 100, "sort": "lift"}),
    ("Generators", "mine_itemsets", ("baskets",), {"kind": "generators"}),
    ("Pairs apart", "mine_pairs", ("baskets",), {"apart": True}),
    ("Explain", "explain", ("baskets",), {"antecedent": _ITEM, "consequent": _OTHER}),
    ("Impact", "impact", ("baskets",), {"of": _ITEM}),
    ("Compare", "compare", ("baskets",), {"by": "store"}),
    ("Recount", "recount", ("rules", "baskets"), {}),
    ("Backtest", "recommend", ("baskets",), {"backtest": True}),
    ("Report", "report", ("baskets", "out.html"), {}),
    ("Write CSV", "write", ("rules", "out.csv"), {}),
    ("Write Parquet", "write", ("rules", "out.parquet"), {}),
    ("Write a workbook", "write", ("rules", "out.xlsx"), {}),
    ("Read saved rules", "read_rules", ("saved",), {}),
]
_COMMANDS = [
    "inspect FILE",
    "rules FILE",
    "itemsets FILE",
    "pairs FILE",
    f"explain FILE --if '{_ITEM}' --then {_OTHER}",
    f"impact FILE --of '{_ITEM}'",
    "compare FILE --by store",
    "recount RULES FILE",
    f"recommend RULES --have {_OTHER}",
    "report FILE -o out.html",
]


def _shop(n_baskets: int) -> tuple[Data, Data]:
    """Return order lines, and rules saved from another shop of that size."""
    shape = {"n_baskets": n_baskets, "n_products": n_baskets // 100}
    lines = replace(orders("shop", bare=False, seed=5, **shape), options=_COLUMNS)
    return lines, generated("rules", "saved_rules", ".parquet", min_count=40, seed=6, **shape)


def _command(line: str, name: str = "basketry", **options: Any) -> Contender:
    return contender(
        name, "processes.python", words=["-m", "basketry", *shlex.split(line)], **options
    )


def features() -> list[Table]:
    calls, commands = [], []
    for size in _SIZES:
        data, saved = _shop(size)
        for title, name, takes, options in _CALLS:
            job = {"name": name, "takes": takes, "data": data, "saved": saved, **options}
            ours = Contender("basketry", Call("contenders.features.call", job))
            calls.append(Job(f"{title}, {size:,} baskets", ours))
        for line in _COMMANDS:
            ours = _command(line, FILE=data, RULES=saved)
            commands.append(Job(f"`{line.split()[0]}`, {size:,} baskets", ours))
    return [
        Table("Features in Python, once the data is read", calls, threads=(2,)),
        Table("Features on the command line", commands, threads=(2,)),
    ]


def decisions() -> list[Table]:
    shop = {"data": orders("shop", 100_000, n_products=1_000, seed=7), "min_count": 25}
    many = Job(
        "100,000 baskets, 100,000 rules",
        contender("basketry", "recommending.many_baskets", **shop),
        [contender("SciPy, scaled from 1,000 baskets", "recommending.subset_test", **shop)],
    )
    one = Job("100,000 rules", contender("basketry", "recommending.one_basket", **shop))
    stores = orders("shop", 200_000, bare=False, n_products=1_000, n_stores=50, seed=7)
    stores = replace(stores, options=ORDER_COLUMNS | {"context": "store"})

    def on_stores(label: str, name: str, **options: Any) -> Contender:
        job = {"name": name, "takes": ("baskets",), "data": stores, **options}
        return Contender(label, Call("contenders.features.call", job))

    comparisons = [
        Job(
            f"200,000 baskets at {min_count}",
            on_stores("basketry", "compare", by="store", min_count=min_count),
            [on_stores("`mine_rules`", "mine_rules", min_count=min_count)],
        )
        for min_count in (200, 40)
    ]
    return [
        Table("Recommending for many baskets", [many], each=10),
        Table("Recommending for one basket", [one], max_seconds=0.001, threads=(1,)),
        Table("Comparing 50 groups, mining included", comparisons, each=1 / 3, threads=(2,)),
    ]


def processes() -> list[Table]:
    shop, thresholds = SMALL_SHOP.data, "--min-support 0.001 --min-confidence 0.5"
    words = [str(_SCRIPT), "FILE", shop.separator or " ", "0.001", "0.5", "rules.csv"]
    to_csv = Job(
        shop.name,
        _command(f"rules FILE {thresholds} -o rules.csv", FILE=shop),
        [contender("mlxtend", "processes.python", "mlxtend", words=words, FILE=shop)],
    )
    journey = [Data("Complete Journey", PUBLIC / "files/journey.parquet")] if PUBLIC else []
    catalogue = orders("A catalogue of a million", 500_000, n_products=1_000_000, seed=7)
    reports = []
    for data in (ORDER_FILE.data, *journey, catalogue):
        columns = " ".join(f"--{option} {column}" for option, column in data.options.items())
        report = _command(f"report FILE {columns} -o out.html", FILE=data)
        rules = _command(f"rules FILE {columns}", "`basketry rules`", FILE=data)
        reports.append(Job(data.name, report, [rules]))
    starts = {"import basketry": ["-c", "import basketry"], "--help": ["-m", "basketry", "--help"]}
    start_up = [
        Job(f"`{name}`", contender("basketry", "processes.start_up", words=words))
        for name, words in starts.items()
    ]
    return [
        Table("The whole `basketry rules` process, to CSV", [to_csv], each=1.5, threads=(2,)),
        Table("The whole `basketry report` process", reports, each=0.5, threads=(2,)),
        Table("Start-up", start_up, threads=(2,)),
    ]


def compiling() -> list[Table]:
    demos = [Job("First run", _command("demo", cold=True)), Job("Later runs", _command("demo"))]
    search = Job("Compiling `mine_itemsets`", Contender("basketry", Call("machine.popcount", {})))
    firsts = [
        Job(case.data.name, _command("rules FILE", cold=True, FILE=case.data))
        for case in (SMALL_SHOP, ORDER_FILE)
    ]
    return [
        Table("The first `basketry rules` after installing", firsts, max_seconds=6, threads=(2,)),
        Table("`basketry demo`", demos, max_seconds=20, threads=(2,)),
        Table("The machine code", [search], threads=(2,)),
    ]
