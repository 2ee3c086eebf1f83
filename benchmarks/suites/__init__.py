"""The suites, each a function that returns its tables of jobs."""

from benchmarks.suites import mining, pairs

SUITES = {
    "rules": mining.rules,
    "verdicts": mining.verdicts,
    "pairs": pairs.pairs,
    "itemsets": mining.itemsets,
    "algorithms": mining.algorithms,
    "condensed": mining.condensed,
    "targeted": mining.targeted,
}
