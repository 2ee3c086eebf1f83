"""The other libraries: the mlxtend layer, and each library from the file to rules."""

from benchmarks.inputs import BASKET_FILES, SMALL_SHOP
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


def _layer_job(title: str, function: str, peer: str, **job: object) -> Job:
    ours, *rivals = (
        _frames(library, function, miner=miner, **job)
        for library in ("basketry", peer)
        for miner in _MINERS[library][: 1 if function == "rules" else None]
    )
    return Job(title, ours, rivals)


def _layer_table(peer: str, least: float) -> Table:
    jobs = []
    for case in _CASES:
        search, options = {"data": case.data, "min_count": case.min_count}, rule_options(case)
        jobs.append(_layer_job(f"Itemsets, {case.name}", "itemsets", peer, **search))
        jobs.append(_layer_job(f"Rules, {case.name}", "rules", peer, **options))
        # rusket's itemsets are Arrow lists, so it first makes Python objects in its rules.
        if peer == "rusket":
            jobs.append(_layer_job(f"Both, {case.name}", "both", peer, **options))
    return Table(f"The mlxtend layer against {peer}", jobs, each=least, threads=(2,))


def mlxtend() -> list[Table]:
    return [_layer_table("mlxtend", 10), _layer_table("rusket", 1)]


def peers() -> list[Table]:
    single, several = [], []
    for case in (SMALL_SHOP, BASKET_FILES[0], BASKET_FILES[-1]):
        job = rule_job(case, **BARE)
        arules = contender("arules", "others.arules", "arules", **rule_options(case))
        single.append(Job(job.name, job.ours, [*job.rivals, arules]))
    for case in (_CASES[0], _DENSE):
        options = rule_options(case)
        rivals = [
            _frames(library, "both", miner=miner, from_file=True, **options)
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
