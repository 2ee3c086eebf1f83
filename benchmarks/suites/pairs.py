"""Pairs with their verdicts, from the file, against pyfim's bare itemsets of two."""

from benchmarks.inputs import RULE_JOBS
from benchmarks.plan import Job, Table, contender
from benchmarks.suites.mining import pyfim


def pairs() -> list[Table]:
    jobs = []
    for case in RULE_JOBS:
        job = {"data": case.data, "min_count": case.min_count}
        rivals = pyfim("itemsets", ("eclat", "fpgrowth", "apriori"), **job, zmin=2, zmax=2)
        jobs.append(Job(case.name, contender("basketry", "pairs.ours", **job), rivals))
    return [Table("Pairs", jobs, mean=2)]
