"""mlxtend's `association_rules`."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real

import numpy as np
import pandas as pd

from basketry.compat.mlxtend.errors import MissingArgumentError
from basketry.compat.mlxtend.family import Family
from basketry.compat.mlxtend.frozensets import Objects
from basketry.compat.mlxtend.metrics import METRICS, Known, Shares, compute
from basketry.compat.mlxtend.nulls import NullCounter
from basketry.compat.mlxtend.onehot import read_onehot
from basketry.errors import BasketryError
from basketry.evidence.subrules import take_rules
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Floats, Longs
from basketry.kernels.tree import RuleNodes
from basketry.mining.database import rising
from basketry.mining.guard import check_memory
from basketry.mining.tables import ROWS_PER_TASK
from basketry.options.checks import as_tuple

# Supports come as floats, so a rule that lies exactly on the threshold may score this far below.
_ROUNDING = 1e-12
_BYTES_PER_RULE = 160


def association_rules(
    df: pd.DataFrame,
    num_itemsets: int | None = 1,
    df_orig: pd.DataFrame | None = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = METRICS,
) -> pd.DataFrame:
    """Return the rules of the itemsets in `df` whose `metric` reaches `min_threshold`.

    With `support_only` the metric is the support, the others are NaN, and `df` need not hold the
    subsets of its sets. `null_values` needs the one-hot frame, as `df_orig`.

    >>> itemsets = pd.DataFrame({"support": [0.8, 0.6, 0.6], "itemsets": [{1}, {2}, {1, 2}]})
    >>> association_rules(itemsets, min_threshold=0.75)["confidence"].round(2).tolist()
    [1.0, 0.75]
    """
    metric, returned = "support" if support_only else metric, list(as_tuple(return_metrics))
    _check(df, num_itemsets, [metric, *returned], min_threshold)
    if null_values and df_orig is None:
        raise MissingArgumentError("null_values=True needs the one-hot frame, as df_orig.")
    least = float(min_threshold)
    least -= _ROUNDING * max(1, abs(least)) if math.isfinite(least) else 0

    job = Job()
    family = Family(df, job, add_subsets=support_only)
    scorer = _Scorer(family, df_orig if null_values and not support_only else None, job)
    if support_only:
        batches = family.given_splits()
    else:
        can_prune = metric == "confidence" and not scorer.has_nulls
        batches = family.confident_splits(least if can_prune else 0)
    rules = _keep_reaching(batches, scorer, metric, least)
    if not len(rules.whole):
        # mlxtend's columns are then all of type object.
        return pd.DataFrame(columns=["antecedents", "consequents", *returned])
    consequent_sizes = family.sizes(rules.consequent)
    rules = take_rules(rules, np.lexsort([consequent_sizes, family.rows[rules.whole]]))

    if support_only:
        scores = {name: np.full(len(rules.whole), np.nan) for name in returned}
        scores["support"] = family.supports[rules.whole]
    else:
        scores = scorer.scores(rules, returned)
    antecedents, consequents = family.frozensets(rules.antecedent, rules.consequent)
    sides = {"antecedents": antecedents, "consequents": consequents}
    # Given the type, pandas does not search the sets for dates or text.
    columns = {name: pd.Series(sets, dtype=object, copy=False) for name, sets in sides.items()}
    return pd.DataFrame({**columns, **scores}, copy=False)


def _check(frame: object, num_itemsets: object, metrics: list[str], threshold: object) -> None:
    if not (isinstance(frame, pd.DataFrame) and {"support", "itemsets"} <= set(frame.columns)):
        raise BasketryError(
            "df must be a pandas DataFrame with the columns 'support' and 'itemsets'.",
            "Pass what apriori or fpgrowth returned.",
        )
    if not isinstance(num_itemsets, Real | None):
        raise BasketryError(
            f"num_itemsets is the number of baskets, got {num_itemsets!r}.",
            'Name the other arguments, as in metric="lift", min_threshold=1.',
        )
    if unknown := [name for name in metrics if name not in METRICS]:
        raise BasketryError(f"Metric must be one of {', '.join(METRICS)}; got {unknown[0]!r}.")
    if not isinstance(threshold, Real) or math.isnan(threshold):
        raise BasketryError(f"min_threshold must be a number, got {threshold!r}.")


class _Scorer:
    """Works out metrics. If `onehot` has nulls, each rule is counted over its non-null rows."""

    def __init__(self, family: Family, onehot: pd.DataFrame | None, job: Job) -> None:
        self._family, self._job, self.has_nulls = family, job, False
        if onehot is None:
            return
        ones, nulls = read_onehot(onehot, null_values=True)
        if nulls is not None:
            self.has_nulls, self._n_rows = True, len(onehot)
            self._counter = NullCounter(ones.toarray(), nulls, job)
            self._columns = _columns_of(family.labels, onehot.columns)

    def scores(self, rules: RuleNodes, metrics: list[str]) -> dict[str, Floats]:
        scores = {name: np.empty(len(rules.whole)) for name in metrics}

        def score_some(rows: slice) -> None:
            some = take_rules(rules, rows)
            whole, antecedent, consequent = (self._family.supports.take(nodes) for nodes in some)
            shares = Shares(antecedent, consequent, whole)
            known = self._known(some) if self.has_nulls else None
            for name, values in scores.items():
                values[rows] = compute(name, shares, known)

        self._job.map(score_some, spans(len(rules.whole), ROWS_PER_TASK))
        return scores

    def _known(self, rules: RuleNodes) -> Known:
        whole, antecedent, consequent = (
            rising(sets.offsets, self._columns[sets.item_ids])
            for sets in map(self._family.sets, rules)
        )
        counter = self._counter
        count = counter.holding(whole)
        with np.errstate(invalid="ignore"):
            return Known(
                count / counter.holding(antecedent, knowing=consequent),
                count / counter.holding(consequent, knowing=antecedent),
                counter.knowing(whole) / self._n_rows,
            )


def _columns_of(labels: Objects, columns: pd.Index) -> Longs:
    """Return each item's column. Without `use_colnames`, the items are those positions already."""
    if all(isinstance(label, Integral) and 0 <= int(label) < len(columns) for label in labels):
        return labels.astype(np.int64)
    position = {name: place for place, name in enumerate(columns)}
    if unknown := [label for label in labels if label not in position]:
        raise BasketryError(f"df_orig has no column for the item {unknown[0]!r}.")
    return np.array([position[label] for label in labels], np.int64)


def _keep_reaching(
    batches: Iterable[RuleNodes], scorer: _Scorer, metric: str, least: float
) -> RuleNodes:
    kept: list[RuleNodes] = []
    for rules in batches:
        scores = scorer.scores(rules, [metric])[metric]
        kept.append(take_rules(rules, np.flatnonzero(scores >= least)))
        check_memory(_BYTES_PER_RULE * sum(len(part.whole) for part in kept), "rules")
    return RuleNodes(*map(np.concatenate, zip(*kept, strict=True)))
