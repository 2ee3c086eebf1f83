"""The searches, from the file to the finished table, against pyfim and LCM."""

from dataclasses import replace
from typing import Any

from benchmarks.inputs import (
    BASKET_FILES,
    GENERATED,
    RULE_JOBS,
    SMALL_SHOP,
    Case,
    shop_lines,
    unpacked,
)
from benchmarks.plan import FLOOR, Contender, Job, Table, contender

BARE = {"evidence": False, "sort": None}
_ALGORITHMS = ("eclat", "fpgrowth", "apriori")


def pyfim(function: str, algorithms: Any = ("eclat", "fpgrowth"), **job: Any) -> list[Contender]:
    return [contender("pyfim", f"pyfim.{function}", "fim", algorithm=a, **job) for a in algorithms]


def with_floor(job: Job) -> Job:
    return replace(job, others=[*job.others, contender(FLOOR, "ours.floor", job=job.ours.call)])


def rule_options(case: Case) -> dict[str, Any]:
    return {"data": case.data, "min_count": case.min_count, "min_confidence": case.min_confidence}


def rule_job(case: Case, **ours: Any) -> Job:
    job = rule_options(case)
    return Job(case.name, contender("basketry", "ours.rules", **job, **ours), pyfim("rules", **job))


def _our_itemsets(case: Case, algorithm: str = "auto", **options: Any) -> Contender:
    job = {"data": case.data, "min_count": case.min_count, "algorithm": algorithm, **options}
    return contender(algorithm, "ours.itemsets", **job)


def _itemset_job(case: Case, algorithm: str = "auto", **options: Any) -> Job:
    theirs = ("eclat", "fpgrowth") if algorithm == "auto" else (algorithm,)
    rivals = pyfim("itemsets", theirs, data=case.data, min_count=case.min_count, **options)
    return Job(case.name, _our_itemsets(case, algorithm, **options), rivals)


def rules() -> list[Table]:
    return [
        Table("Rules", [with_floor(rule_job(case, **BARE)) for case in RULE_JOBS], mean=20, each=5)
    ]


def verdicts() -> list[Table]:
    jobs = [with_floor(rule_job(case)) for case in RULE_JOBS]
    return [Table("Rules with verdicts and ranking, against bare rules", jobs, mean=10)]


def itemsets() -> list[Table]:
    return [Table("Itemsets", [_itemset_job(case) for case in RULE_JOBS], mean=8, each=2)]


def lcm() -> list[Table]:
    jobs = []
    for kind in ("all", "closed"):
        for case in BASKET_FILES:
            min_count = case.min_count if kind == "all" else case.condensed_count
            case = case._replace(data=unpacked(case.data), min_count=min_count)
            rival = contender(
                "LCM", "lcm.itemsets", "lcm", data=case.data, min_count=min_count, kind=kind
            )
            jobs.append(
                with_floor(Job(f"{case.name}, {kind}", _our_itemsets(case, kind=kind), [rival]))
            )
    # LCM takes only numbers as items.
    jobs = [job for job in jobs if not job.name.startswith("generated table")]
    return [Table("Itemsets and closed sets on one thread", jobs, mean=3, each=1.5, threads=(1,))]


def algorithms() -> list[Table]:
    tables = [
        Table(
            f"`{name}`", [_itemset_job(case, name) for case in BASKET_FILES], mean=2, threads=(2,)
        )
        for name in _ALGORITHMS
    ]
    cases = [*RULE_JOBS, *(case for case in GENERATED if case not in RULE_JOBS)]
    jobs = [
        Job(case.name, _our_itemsets(case), [_our_itemsets(case, name) for name in _ALGORITHMS])
        for case in cases
    ]
    return [*tables, Table("`auto` against our best", jobs, each=1 / 1.25, threads=(2,))]


def condensed() -> list[Table]:
    cases = [case._replace(min_count=case.condensed_count) for case in BASKET_FILES]
    return [
        Table(
            f"{kind.title()} itemsets", [_itemset_job(c, kind=kind) for c in cases], each=1, mean=2
        )
        for kind in ("closed", "maximal")
    ]


def targeted() -> list[Table]:
    jobs = []
    for case in (*BASKET_FILES, SMALL_SHOP):
        job = rule_options(case) | {"consequent": case.item}
        ours = contender("basketry", "ours.rules", **job, **BARE)
        jobs.append(Job(f"{case.name}, then {case.item}", ours, pyfim("rules", **job)))
    return [Table("One consequent", jobs, each=2, threads=(2,))]


def pairs() -> list[Table]:
    def pair_job(case: Case) -> Job:
        job = {"data": case.data, "min_count": case.min_count}
        rivals = pyfim("itemsets", _ALGORITHMS, **job, zmin=2, zmax=2)
        return Job(case.name, contender("basketry", "ours.pairs", **job), rivals)

    catalogue = shop_lines("200,000 baskets", 200_000, n_products=100_000, mean_size=10, skew=0.8)
    # A count for every pair of that catalogue would take 20 GB.
    return [
        Table(
            "Pairs, with verdicts",
            [with_floor(pair_job(case)) for case in RULE_JOBS],
            mean=6,
            each=2,
            threads=(2,),
        ),
        Table(
            "Pairs of 100,000 items", [pair_job(Case(catalogue, 3, 0))], each=2, max_megabytes=1_000
        ),
    ]
