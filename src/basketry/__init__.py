"""Association rules: what is bought together, and whether the link is real."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from basketry.errors import BasketryError as BasketryError

if TYPE_CHECKING:
    from basketry import datasets as datasets
    from basketry.analysis.backtest import backtest as backtest
    from basketry.analysis.compare import compare as compare
    from basketry.analysis.explain import explain as explain
    from basketry.analysis.impact import impact as impact
    from basketry.analysis.pairs import mine_pairs as mine_pairs
    from basketry.analysis.recommend import recommend as recommend
    from basketry.analysis.recommender import Recommender as Recommender
    from basketry.analysis.recount import recount as recount
    from basketry.mining.itemsets import mine_itemsets as mine_itemsets
    from basketry.mining.rules import mine_rules as mine_rules
    from basketry.model.baskets import Baskets as Baskets
    from basketry.model.results import Itemsets as Itemsets
    from basketry.model.results import Pairs as Pairs
    from basketry.model.results import Rules as Rules
    from basketry.model.saved import read_rules as read_rules
    from basketry.present import plot as plot
    from basketry.present.export import write as write
    from basketry.present.report import report as report
    from basketry.reading import read as read

__version__ = "0.1.0"

# Names load on first use, so that `import basketry` and `--help` need neither Numba nor Polars.
_MODULES = {"datasets": "datasets", "plot": "present.plot"}
_HOMES = {
    "Baskets": "model.baskets",
    "Itemsets": "model.results",
    "Pairs": "model.results",
    "Recommender": "analysis.recommender",
    "Rules": "model.results",
    "backtest": "analysis.backtest",
    "compare": "analysis.compare",
    "explain": "analysis.explain",
    "impact": "analysis.impact",
    "mine_itemsets": "mining.itemsets",
    "mine_pairs": "analysis.pairs",
    "mine_rules": "mining.rules",
    "read": "reading",
    "read_rules": "model.saved",
    "recommend": "analysis.recommend",
    "recount": "analysis.recount",
    "report": "present.report",
    "write": "present.export",
}

__all__ = ["BasketryError", *_MODULES, *_HOMES]


def __dir__() -> list[str]:
    return sorted(__all__)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"basketry.{_MODULES[name]}")
    if name in _HOMES:
        return getattr(import_module(f"basketry.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'basketry' has no attribute {name!r}")
