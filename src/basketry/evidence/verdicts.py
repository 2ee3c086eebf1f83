"""The verdict on each rule."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from basketry.errors import BasketryError
from basketry.evidence.census import Census
from basketry.evidence.levels import layered_levels
from basketry.evidence.size_test import STAGE, SizeTest, log_p_of_pairs, why_skipped
from basketry.evidence.subrules import parts, take_rules
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Bytes, Floats, Longs
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.kernels.verdicts import BASKET_SIZE, CONFIRMED, LONG, PAIR, SEVERAL, Levels, screen
from basketry.options.mining import VERDICTS as VERDICTS

_CHUNK = 1 << 16
# Each batch of long rules costs one pass over the baskets, and memory for its counts by band.
_SIZE_BATCH = 1 << 18
_TABLED_FACTORIALS = 1 << 17


class Judgement(NamedTuple):
    """The verdict on each rule, as a position in VERDICTS."""

    codes: Bytes
    #: The count that basket sizes alone predict, or NaN where the verdict did not need it.
    size_expected: Floats


def check_alpha(alpha: object) -> None:
    """Refuse a risk that is not a fraction between 0 and 1."""
    if not (isinstance(alpha, float | np.floating) and 0 < alpha < 1):
        raise BasketryError(
            f"alpha must be above 0 and below 1, got {alpha!r}.",
            "It is the accepted risk of confirming any false rule. For 5% write 0.05.",
        )


class Judge:
    """Gives verdicts that depend on the data, the rule and `alpha`, and on no threshold."""

    def __init__(self, census: Census, alpha: float = 0.05) -> None:
        check_alpha(alpha)
        self.census = census
        self.alpha = float(alpha)
        skipped = why_skipped(census)
        #: What a reader of the verdicts should know.
        self.notes: tuple[str, ...] = (skipped,) if skipped else ()
        self._factorials = _log_factorials(min(census.n_baskets, _TABLED_FACTORIALS))

    @cached_property
    def size_test(self) -> SizeTest | None:
        """The size test, or None on data where it is skipped."""
        return None if why_skipped(self.census) else SizeTest(self.census)

    def levels(self, longest: int) -> Levels:
        """Return the levels for rules with up to `longest` items a side."""
        return layered_levels(self.census.n_items, self.alpha, longest)

    def verdicts(self, lattice: Lattice, rules: RuleNodes, job: Job) -> Judgement:
        """Judge each rule. The lattice must hold the shorter rules and the parts of each."""
        n_rules = len(rules.whole)
        judgement = Judgement(np.empty(n_rules, np.uint8), np.empty(n_rules))
        if not n_rules:
            return judgement
        codes, size_expected = judgement
        todo = np.empty(n_rules, np.uint8)
        offsets = lattice.offsets[rules.whole.min() : rules.whole.max() + 2]
        levels = self.levels(int(np.diff(offsets).max()))

        def screen_some(rows: slice) -> None:
            some = take_rules(rules, rows)
            screen(lattice, some, levels, self._factorials, codes[rows], todo[rows])
            size_expected[rows] = np.nan

        job.map(screen_some, spans(n_rules, _CHUNK), "Weighing the evidence")
        pairs, long, several = (np.flatnonzero(todo == kind) for kind in (PAIR, LONG, SEVERAL))

        if len(pairs) + len(long) and (size_test := self.size_test):

            def test_pairs(rows: Longs) -> None:
                size_expected[rows] = size_test.expect_pairs(lattice, take_rules(rules, rows))
                rows = rows[codes[rows] == CONFIRMED]
                log_p = log_p_of_pairs(lattice, take_rules(rules, rows), size_expected[rows])
                codes[rows[log_p > levels.by_k[1]]] = BASKET_SIZE

            job.map(test_pairs, _batches(pairs, _CHUNK // 2), STAGE)
            for rows in _batches(long, _SIZE_BATCH):
                some = take_rules(rules, rows)
                size_expected[rows], log_p = size_test.test_long(lattice, some, job)
                k = lattice.offsets[some.antecedent + 1] - lattice.offsets[some.antecedent]
                codes[rows[log_p > levels.by_k[k]]] = BASKET_SIZE
        for rows in _batches(several, _SIZE_BATCH):
            codes[rows] = self._weakest_parts(lattice, take_rules(rules, rows), job)
        return judgement

    def _weakest_parts(self, lattice: Lattice, rules: RuleNodes, job: Job) -> Bytes:
        singles, offsets = job.run(lambda: parts(lattice, rules), "Weighing the evidence")
        return np.maximum.reduceat(self.verdicts(lattice, singles, job).codes, offsets[:-1])


def _batches(rows: Longs, size: int) -> list[Longs]:
    return [rows[span] for span in spans(len(rows), size)]


def _log_factorials(most: int) -> Floats:
    """Return log(n!) for n from 0 to `most`, each within 1e-9."""
    few = np.cumsum(np.log(np.arange(1, 256)))
    n = np.arange(256, most + 1, dtype=np.float64)
    many = (n + 0.5) * np.log(n) - n + (0.5 * np.log(2 * np.pi) + 1 / (12 * n))
    return np.concatenate([[0.0], few, many])
