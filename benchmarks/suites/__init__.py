"""The suites, each a function that returns its tables of jobs."""

from benchmarks.suites import features, libraries, mining, money, reading, sequences, shapes

SUITES = {
    "rules": mining.rules,
    "verdicts": mining.verdicts,
    "itemsets": mining.itemsets,
    "lcm": mining.lcm,
    "algorithms": mining.algorithms,
    "condensed": mining.condensed,
    "targeted": mining.targeted,
    "pairs": mining.pairs,
    "sequences": sequences.sequences,
    "shapes": shapes.shapes,
    "reading": reading.reading,
    "large": reading.large,
    "mlxtend": libraries.mlxtend,
    "peers": libraries.peers,
    "decisions": features.decisions,
    "money": money.money,
    "features": features.features,
    "processes": features.processes,
    "compiling": features.compiling,
}
