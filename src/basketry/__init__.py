"""Association rules: what is bought together, and whether the link is real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from basketry import datasets as datasets
    from basketry.analysis.comparing.compare import compare as compare
    from basketry.analysis.explain import explain as explain
    from basketry.analysis.impact import impact as impact
    from basketry.analysis.recommending.backtest import backtest as backtest
    from basketry.analysis.recommending.recommend import recommend as recommend
    from basketry.analysis.recommending.recommender import Recommender as Recommender
    from basketry.analysis.recount import recount as recount
    from basketry.analysis.themes import themes as themes
    from basketry.errors import AmbiguousInputError as AmbiguousInputError
    from basketry.errors import BasketryError as BasketryError
    from basketry.errors import TooManyResultsError as TooManyResultsError
    from basketry.errors import UnknownColumnError as UnknownColumnError
    from basketry.mining.itemsets import mine_itemsets as mine_itemsets
    from basketry.mining.rules.mine import mine_pairs as mine_pairs
    from basketry.mining.rules.mine import mine_rules as mine_rules
    from basketry.mining.sequences.later import mine_later as mine_later
    from basketry.mining.sequences.mine import mine_sequences as mine_sequences
    from basketry.model.audit import Audit as Audit
    from basketry.model.baskets import Baskets as Baskets
    from basketry.model.comparison import Comparison as Comparison
    from basketry.model.comparison import GroupCounts as GroupCounts
    from basketry.model.explanation import Explanation as Explanation
    from basketry.model.impact import Impact as Impact
    from basketry.model.recommendations import Backtest as Backtest
    from basketry.model.recommendations import ProductPages as ProductPages
    from basketry.model.recommendations import Recommendations as Recommendations
    from basketry.model.recount import Recount as Recount
    from basketry.model.results import Itemsets as Itemsets
    from basketry.model.results import Pairs as Pairs
    from basketry.model.results import Result as Result
    from basketry.model.results import Rules as Rules
    from basketry.model.saved import read_rules as read_rules
    from basketry.model.sequences import FollowUp as FollowUp
    from basketry.model.sequences import FollowUps as FollowUps
    from basketry.model.sequences import Repeats as Repeats
    from basketry.model.sequences import Sequences as Sequences
    from basketry.model.settings import Settings as Settings
    from basketry.model.themes import Themes as Themes
    from basketry.options.inputs import BasketsLike as BasketsLike
    from basketry.options.inputs import RulesLike as RulesLike
    from basketry.present import plot as plot
    from basketry.present.export import write as write
    from basketry.present.report import report as report
    from basketry.reading import read as read

__version__ = "0.1.0"

# Names load on first use, so that `import basketry` and `--help` need neither Numba nor Polars.
_MODULES = {"datasets": "datasets", "plot": "present.plot"}
_HOMES = {
    "AmbiguousInputError": "errors",
    "Audit": "model.audit",
    "Backtest": "model.recommendations",
    "BasketryError": "errors",
    "Baskets": "model.baskets",
    "BasketsLike": "options.inputs",
    "Comparison": "model.comparison",
    "Explanation": "model.explanation",
    "FollowUp": "model.sequences",
    "FollowUps": "model.sequences",
    "GroupCounts": "model.comparison",
    "Impact": "model.impact",
    "Itemsets": "model.results",
    "Pairs": "model.results",
    "ProductPages": "model.recommendations",
    "Recommendations": "model.recommendations",
    "Recommender": "analysis.recommending.recommender",
    "Recount": "model.recount",
    "Repeats": "model.sequences",
    "Result": "model.results",
    "Rules": "model.results",
    "RulesLike": "options.inputs",
    "Sequences": "model.sequences",
    "Settings": "model.settings",
    "Themes": "model.themes",
    "TooManyResultsError": "errors",
    "UnknownColumnError": "errors",
    "backtest": "analysis.recommending.backtest",
    "compare": "analysis.comparing.compare",
    "explain": "analysis.explain",
    "impact": "analysis.impact",
    "mine_itemsets": "mining.itemsets",
    "mine_later": "mining.sequences.later",
    "mine_pairs": "mining.rules.mine",
    "mine_rules": "mining.rules.mine",
    "mine_sequences": "mining.sequences.mine",
    "read": "reading",
    "read_rules": "model.saved",
    "recommend": "analysis.recommending.recommend",
    "recount": "analysis.recount",
    "report": "present.report",
    "themes": "analysis.themes",
    "write": "present.export",
}

__all__ = [*_MODULES, *_HOMES]


def __dir__() -> list[str]:
    return sorted(__all__)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"basketry.{_MODULES[name]}")
    if name in _HOMES:
        return getattr(import_module(f"basketry.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'basketry' has no attribute {name!r}")
