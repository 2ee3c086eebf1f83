"""The other libraries: the mlxtend layer, and each library from the file to rules."""

from benchmarks.inputs import BASKET_FILES, SMALL_SHOP, Case
from benchmarks.plan import Contender, Job, Table, contender
from benchmarks.suites.mining import BARE, rule_job, rule_options

# Thresholds at which the slowest library takes seconds rather than minutes.
_DENSE = BASKET_FILES[1]._replace(min_count=3 * BASKET_FILES[1].min_count)
_CASES = (SMALL_SHOP._replace(min_count=10), SMALL_SHOP._replace(min_count=5), _DENSE)
# mlxtend's `apriori` needs gigabytes at these thresholds.
_MINERS = {"basketry": ("fpgrowth",), "mlxtend": ("fpgrowth",), "rusket": ("fpgrowth", "eclat")}


def _frames(library: str, function: str, **job: object) -> Contender:
    needs = "pandas" if library == "basketry" else library
    return contender(library, f"frames.{function}", needs, library=library, **job)


def _layer_jobs(case: Case, peer: str) -> list[Job]:
    job = {"data": case.data, "min_count": case.min_count}
    ours, *rivals = (
        _frames(library, "itemsets", miner=miner, **job)
        for library in ("basketry", peer)
        for miner in _MINERS[library]
    )
    our_rules, their_rules = (_frames(x, "rules", **rule_options(case)) for x in ("basketry", peer))
    return [
        Job(f"Itemsets, {case.name}", ours, rivals),
        Job(f"Rules, {case.name}", our_rules, [their_rules]),
    ]


def mlxtend() -> list[Table]:
    return [
        Table(
            f"The mlxtend layer against {peer}",
            [job for case in _CASES for job in _layer_jobs(case, peer)],
            each=least,
            threads=(2,),
        )
        for peer, least in (("mlxtend", 10), ("rusket", 1))
    ]


def peers() -> list[Table]:
    single, several = [], []
    for case in (SMALL_SHOP, BASKET_FILES[0], BASKET_FILES[-1]):
        job = rule_job(case, **BARE)
        arules = contender("arules", "others.arules", "arules", **rule_options(case))
        single.append(Job(job.name, job.ours, [*job.rivals, arules]))
    for case in (_CASES[0], _DENSE):
        options = rule_options(case)
        rivals = [
            _frames(library, "file_to_rules", miner=miner, **options)
            for library in ("rusket", "mlxtend")
            for miner in _MINERS[library]
        ]
        name = "efficient_apriori"
        rivals.append(contender("Efficient-Apriori", f"others.{name}", name, **options))
        several.append(Job(case.name, rule_job(case, **BARE, max_consequent=None).ours, rivals))
    return [
        Table("Rules with one item on the right", single, threads=(2,)),
        Table("Rules with any number on the right", several, threads=(2,)),
    ]
