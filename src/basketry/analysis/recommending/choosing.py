"""The index that suits what a call was given: sales, rules or a saved recommender."""

from collections.abc import Callable
from typing import cast

from basketry.analysis.given_rules import rules_of
from basketry.analysis.recommending.best_rule import BestRuleIndex
from basketry.analysis.recommending.fitted import FittedIndex
from basketry.analysis.recommending.index import OfferIndex
from basketry.analysis.recommending.pair_rules import rule_filters
from basketry.analysis.recommending.saving import holds_recommender, load_index
from basketry.jobs import Job
from basketry.kernels.arrays import Ids
from basketry.model.labels import Labels
from basketry.model.saved import is_rules
from basketry.options.declaring import Options
from basketry.options.inputs import BasketsLike, FilePath, RulesLike
from basketry.options.recommending import FITTED, SURE_CONFIDENCE, Offering, ScoreOptions
from basketry.options.running import RunOptions
from basketry.reading import as_baskets
from basketry.wording.recommendations import already_fitted, cannot_fit, describe_best_rule


def make_index(
    source: BasketsLike | RulesLike,
    options: ScoreOptions,
    job: Job,
    needed: Callable[[Labels], Ids] | None = None,
) -> tuple[OfferIndex, tuple[str, ...]]:
    """Return the index, with notes on it.

    If `needed` is given, only the links of the items that it returns get verdicts.
    """
    if holds_recommender(source):
        refuse_changes(options)
        return load_index(cast(FilePath, source)), ()
    score, notes = choose_score(source, options, options.score)
    if score != FITTED:
        rules = rules_of(source, options, job, top=None)
        return BestRuleIndex(rules, score, fallback=options.fallback is not False), notes
    baskets = as_baskets(source, job, options.purpose)
    index = FittedIndex.fit(baskets, options, job)
    if options.evidence:
        index.judge(baskets, job, needed(baskets.labels) if needed else None)
    return index, notes


def choose_score(
    source: object, options: Offering, asked: str | None
) -> tuple[str, tuple[str, ...]]:
    """Return the score to use, with a note if an option keeps sales from the fitted score."""
    is_mined = is_rules(source)
    filters = [] if is_mined else rule_filters(source, options)
    if not (is_mined or filters):
        return asked or FITTED, ()
    if asked == FITTED:
        raise cannot_fit(filters)
    return asked or SURE_CONFIDENCE, (describe_best_rule(filters),) if filters and not asked else ()


def refuse_changes(options: Options) -> None:
    """Refuse the options that were settled when a recommender was made."""
    settled = ScoreOptions.declared().keys() - {"top", *RunOptions.declared()}
    if given := {name: value for name, value in options.given().items() if name in settled}:
        raise already_fitted(given)
