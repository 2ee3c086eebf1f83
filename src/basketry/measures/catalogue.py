"""The list of measures. It loads without NumPy, so that the help can show it at once.

In a formula N baskets are split into c with both sides, e with the antecedent only, f with the
consequent only and d with neither; a = c + e and b = c + f. H is the count that chance would put
in place of c, given N, a and b: it is hypergeometric.
"""

import re
from dataclasses import KW_ONLY, dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Literal

from basketry.errors import BasketryError

if TYPE_CHECKING:
    from basketry.kernels.arrays import Floats
    from basketry.measures.cells import Cells

# fmt: off
MeasureName = Literal[
    "support", "confidence", "baseline", "expected", "lift", "added_value", "all_confidence",
    "causal_confidence", "causal_support", "certainty", "chi_squared", "collective_strength",
    "confidence_difference", "confirmed_confidence", "conviction", "cosine", "counterexample",
    "coverage", "fisher_p", "gini", "goodman_kruskal", "hyper_confidence", "hyper_lift",
    "imbalance", "implication_index", "importance", "improvement", "j_measure", "jaccard", "kappa",
    "klosgen", "kulczynski", "laplace", "least_contradiction", "lerman", "leverage", "linkage",
    "max_confidence", "mutual_information", "odds_ratio", "phi", "ralambondrainy", "relative_risk",
    "representativity", "rule_power_factor", "sebag", "standardized_lift", "varying_liaison",
    "yule_q", "yule_y", "zhang",
]
# fmt: on


@dataclass(frozen=True)
class Measure:
    """A number that scores a rule."""

    name: MeasureName
    formula: str
    range: str
    #: The paper that Hahsler's survey of measures credits, or else the library followed.
    source: str
    _: KW_ONLY
    aliases: tuple[str, ...] = ()
    #: Whether X → Y and Y → X score the same.
    symmetric: bool = False
    lower_is_better: bool = False
    #: Whether the 2x2 table is enough. If not, `compute` and `sort_key` cannot be used.
    from_cells: bool = True

    def compute(self, cells: "Cells") -> "Floats":
        """Return the measure of each rule: infinite for x/0, and NaN for 0/0."""
        return _evaluate(self.name, cells)

    def sort_key(self, cells: "Cells") -> "Floats":
        """Return a number for each rule that is higher for a better one, or NaN."""
        # Far out these two round to 0 and 1, where the logarithm still tells rules apart.
        if self.name in ("fisher_p", "hyper_confidence"):
            return 0 - _evaluate("log_fisher_p", cells)
        values = self.compute(cells)
        return 0 - values if self.lower_is_better else values


def _evaluate(name: str, cells: "Cells") -> "Floats":
    import numpy as np

    from basketry.measures import formulas

    with np.errstate(divide="ignore", invalid="ignore"):
        values: Floats = getattr(formulas, name)(cells)
    return values


_UNIT, _SIGNED, _RATIO, _ANY = "0 to 1", "-1 to 1", "0 to ∞", "-∞ to ∞"
_TAN = "Tan et al. 2004"

# fmt: off
_CATALOGUE = (
    Measure("support", "c / N", _UNIT, "Agrawal et al. 1993", symmetric=True, aliases=("count",)),
    Measure("confidence", "c / a", _UNIT, "Agrawal et al. 1993"),
    Measure("baseline", "b / N", _UNIT, "arules", aliases=("consequent_support", "rhs_support")),
    Measure("expected", "a·b / N", "0 to N", "Hahsler and Hornik 2007", symmetric=True),
    Measure("lift", "N·c / (a·b)", _RATIO, "Brin et al. 1997", symmetric=True,
            aliases=("interest_factor",)),
    Measure("added_value", "c/a - b/N", _SIGNED, _TAN, aliases=("centered_confidence",)),
    Measure("all_confidence", "c / max(a, b)", _UNIT, "Omiecinski 2003", symmetric=True),
    Measure("causal_confidence", "(c/a + d/(N - a)) / 2", _UNIT, "Kodratoff 2001",
            aliases=("casual_confidence",)),
    Measure("causal_support", "(c + d) / N", _UNIT, "Kodratoff 2001", symmetric=True,
            aliases=("casual_support",)),
    Measure("certainty", "(c/a - b/N) / (1 - b/N)", "-∞ to 1", "Galiano et al. 2002",
            aliases=("certainty_factor", "loevinger")),
    Measure("chi_squared", "N·(c·d - e·f)² / (a·b·(N - a)·(N - b))", "0 to N", "Brin et al. 1997",
            symmetric=True, aliases=("chi2", "chi_square")),
    Measure("collective_strength",
            "(c + d)·(a·(N - b) + b·(N - a)) / ((e + f)·(a·b + (N - a)·(N - b)))", _RATIO,
            "Aggarwal and Yu 1998", symmetric=True),
    Measure("confidence_difference", "c/a - f/(N - a)", _SIGNED, "Hofmann and Wilhelm 2001",
            aliases=("doc", "difference_of_confidence")),
    Measure("confirmed_confidence", "(c - e) / a", _SIGNED, _TAN),
    Measure("conviction", "a·(N - b) / (N·e)", _RATIO, "Brin et al. 1997"),
    Measure("cosine", "c / sqrt(a·b)", _UNIT, _TAN, symmetric=True),
    Measure("counterexample", "(c - e) / c", "-∞ to 1", "arules"),
    Measure("coverage", "a / N", _UNIT, "arules", aliases=("antecedent_support", "lhs_support")),
    Measure("fisher_p", "P[H ≥ c]", _UNIT, "Hahsler and Hornik 2007", symmetric=True,
            lower_is_better=True, aliases=("fisher", "fishers_p", "fishers_exact_test", "p_value")),
    Measure("gini", "2·(c·d - e·f)² / (N²·a·(N - a))", "0 to 0.5", _TAN),
    Measure("goodman_kruskal", "(max(c, e) + max(f, d) - max(b, N - b)) / min(b, N - b)", _UNIT,
            _TAN, aliases=("lambda",)),
    Measure("hyper_confidence", "P[H < c]", _UNIT, "Hahsler and Hornik 2007", symmetric=True),
    Measure("hyper_lift", "c / (the 99% quantile of H)", _RATIO, "Hahsler and Hornik 2007",
            symmetric=True),
    Measure("imbalance", "abs(a - b) / (a + b - c)", _UNIT, "Wu et al. 2010", symmetric=True,
            lower_is_better=True, aliases=("imbalance_ratio",)),
    Measure("implication_index", "(e - a·(N - b)/N) / sqrt(a·(N - b)/N)", _ANY, "Gras 1996",
            lower_is_better=True),
    Measure("importance", "log10((c + 1)·(N - a + 2) / ((f + 1)·(a + 2)))", _ANY, "arules"),
    Measure("improvement", "c/a less the best confidence of a shorter rule, or the baseline",
            _SIGNED, "Bayardo et al. 2000", from_cells=False),
    Measure("j_measure", "c/N·log(N·c / (a·b)) + e/N·log(N·e / (a·(N - b)))", _UNIT,
            "Smyth and Goodman 1991"),
    Measure("jaccard", "c / (a + b - c)", _UNIT, _TAN, symmetric=True, aliases=("coherence",)),
    Measure("kappa", "2·(c·d - e·f) / (a·(N - b) + b·(N - a))", _SIGNED, _TAN, symmetric=True),
    Measure("klosgen", "sqrt(c/N)·(c/a - b/N)", _SIGNED, _TAN),
    Measure("kulczynski", "(c/a + c/b) / 2", _UNIT, "Wu et al. 2010", symmetric=True,
            aliases=("kulc",)),
    Measure("laplace", "(c + 1) / (a + 2)", _UNIT, _TAN),
    Measure("least_contradiction", "(c - e) / b", "-∞ to 1", "Azé and Kodratoff 2004"),
    Measure("lerman", "(c - a·b/N) / sqrt(a·b/N)", _ANY, "Lerman 1981", symmetric=True),
    Measure("leverage", "c/N - a·b/N²", "-0.25 to 0.25", "Piatetsky-Shapiro 1991", symmetric=True,
            aliases=("piatetsky_shapiro",)),
    Measure("linkage", "abs(c·d - e·f) / its most for these a, b and sign", _UNIT,
            "Kenett and Salini 2008", symmetric=True, aliases=("rld",)),
    Measure("max_confidence", "c / min(a, b)", _UNIT, _TAN, symmetric=True),
    Measure("mutual_information", "I(X; Y) / the lesser entropy of X and Y", _UNIT, _TAN,
            symmetric=True),
    Measure("odds_ratio", "c·d / (e·f)", _RATIO, _TAN, symmetric=True),
    Measure("phi", "(c·d - e·f) / sqrt(a·b·(N - a)·(N - b))", _SIGNED, _TAN, symmetric=True,
            aliases=("correlation",)),
    Measure("ralambondrainy", "e / N", _UNIT, "Diatta et al. 2007", lower_is_better=True),
    Measure("relative_risk", "(c/a) / (f/(N - a))", _RATIO, "Sistrom and Garvan 2004",
            aliases=("risk_ratio",)),
    Measure("representativity", "1", "1 to 1", "mlxtend", symmetric=True),
    Measure("rule_power_factor", "c² / (a·N)", _UNIT, "Ochin and Kumar 2016"),
    Measure("sebag", "c / e", _RATIO, "Sebag and Schoenauer 1988"),
    Measure("standardized_lift", "(c - max(a + b - N, 1)) / (min(a, b) - max(a + b - N, 1))",
            _UNIT, "McNicholas et al. 2008", symmetric=True, aliases=("std_lift",)),
    Measure("varying_liaison", "N·c / (a·b) - 1", "-1 to ∞", "Bernard and Charron 1996",
            symmetric=True),
    Measure("yule_q", "(c·d - e·f) / (c·d + e·f)", _SIGNED, _TAN, symmetric=True),
    Measure("yule_y", "(sqrt(c·d) - sqrt(e·f)) / (sqrt(c·d) + sqrt(e·f))", _SIGNED, _TAN,
            symmetric=True),
    Measure("zhang", "(c·d - e·f) / max(c·(N - a), a·f)", _SIGNED, "mlxtend",
            aliases=("zhangs_metric",)),
)
# fmt: on

MEASURES: dict[str, Measure] = {measure.name: measure for measure in _CATALOGUE}


def _fold(name: str) -> str:
    return re.sub(r"[\s_'-]", "", name).lower()


_SPELLINGS = {
    _fold(name): measure for measure in _CATALOGUE for name in (measure.name, *measure.aliases)
}


def find_measure(name: str) -> Measure:
    """Return the measure with this name or alias, whatever its letter case and word breaks.

    >>> find_measure("oddsRatio").name, find_measure("interest-factor").name
    ('odds_ratio', 'lift')
    """
    folded = _fold(str(name))
    if folded in _SPELLINGS:
        return _SPELLINGS[folded]
    if folded == "interest":
        raise BasketryError(
            "'interest' is ambiguous: some books mean lift by it and others added value, "
            "and the two order rules differently.",
            "Ask for lift (confidence / baseline) or added_value (confidence - baseline).",
        )
    nearest = dict.fromkeys(_SPELLINGS[near].name for near in get_close_matches(folded, _SPELLINGS))
    raise BasketryError(
        f"There is no measure called {name!r}.",
        f"Did you mean {' or '.join(nearest)}?"
        if nearest
        else f"The measures are {', '.join(MEASURES)}.",
    )
