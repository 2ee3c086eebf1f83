"""Inputs and thresholds that nothing was tuned to."""

from benchmarks.inputs import RULE_JOBS, Case, shop_lines, table_lines
from benchmarks.plan import Table
from benchmarks.suites.mining import BARE, rule_job


def _shapes(scale: int) -> list[Case]:
    def shop(name: str, n_baskets: int, min_count: int, **shape: float) -> Case:
        n_baskets *= scale
        data = shop_lines(f"{name}, {n_baskets:,} baskets", n_baskets, seed=4, **shape)
        return Case(data, min_count * scale, 0.3)

    n_rows = 20_000 * scale
    table = table_lines(f"Dense table, {n_rows:,} rows", n_rows, n_columns=30, noise=0.4, seed=4)
    return [
        shop("Long baskets", 5_000, 30, n_products=2_000, mean_size=40, skew=0.7),
        shop("100,000 items", 50_000, 8, n_products=100_000, mean_size=10),
        Case(table, n_rows // 4, 0.9),
        shop("Heavy skew", 50_000, 25, n_products=5_000, mean_size=8, skew=1.8),
    ]


def _raised(case: Case) -> Case:
    """Return the case with a tenth as many results or so. In dense data a small step does that."""
    is_dense = case.min_count > 1_000
    return case._replace(min_count=round(case.min_count * (1.08 if is_dense else 3)))


def shapes() -> list[Table]:
    generated = [rule_job(case, **BARE) for scale in (1, 10) for case in _shapes(scale)]
    raised = [rule_job(_raised(case), **BARE) for case in RULE_JOBS]
    return [
        Table("Rules on other shapes", generated),
        Table("Rules at other thresholds", raised, threads=(2,)),
    ]
