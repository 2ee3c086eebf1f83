"""A command line that prints advice."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import basketry as bk


@dataclass(frozen=True)
class Case:
    #: What is typed after `basketry`.
    command: str
    #: The files to write first: text, bytes, or a function that takes the path.
    files: Mapping[str, object] = field(default_factory=dict)
    #: What the user would choose for each option whose value the advice leaves to them.
    values: Mapping[str, object] = field(default_factory=dict)
    #: Limits to lower, by their dotted names, so that a small file passes them.
    patches: Mapping[str, object] = field(default_factory=dict)


def _write_shop(path):
    bk.datasets.shop(1_500, n_products=40).lines.write_csv(path)


def _write_rules(path):
    bk.write(bk.mine_rules(bk.datasets.shop(1_500, n_products=40).lines, max_size=2), path)


SHOP = {"shop.csv": _write_shop}
SHOP_AND_RULES = SHOP | {"rules.parquet": _write_rules}
