"""Recommendations that cannot be made as they were asked for."""

import basketry as bk
from tests.remedies.case import SHOP, SHOP_AND_RULES, Case

_FEW = {"few.csv": "tea,jam,bun\ntea,jam\ntea\noat,fig\n" * 20}
_BASKET = [["tea", "jam"]] * 3 + [["oat"]]
_MODEL = {"model.parquet": lambda path: bk.write(bk.Recommender(_BASKET), path)}
_UNJUDGED = {"rules.parquet": lambda path: bk.write(bk.mine_rules(_BASKET, evidence=False), path)}

CASES = [
    Case("recommend few.csv", _FEW, {"have": "tea", "baskets": "few.csv"}),
    Case("recommend few.csv --have tea --each-item", _FEW),
    Case("recommend few.csv --have tea --backtest", _FEW),
    Case("recommend few.csv --seed 3", _FEW),
    Case("recommend shop.csv --baskets shop.csv --basket customer --basket date", SHOP),
    Case("recommend few.csv --have tea --score fisher_p", _FEW),
    Case("recommend few.csv --have tea --min-confidence 0.2", _FEW),
    Case("recommend few.csv --have tea --min-confidence 0.2 --score fitted", _FEW),
    Case("recommend few.csv --each-item --score fitted", _FEW),
    Case("recommend few.csv --each-item --min-count 30", _FEW),
    Case("recommend few.csv --backtest --save model.parquet", _FEW),
    Case("recommend few.csv --backtest --split latest", _FEW),
    Case("recommend few.csv --backtest --holdout 0.99999", _FEW, {"holdout": 0.5}),
    Case("recommend shop.csv --backtest --split latest --holdout 0.004", SHOP, {"holdout": 0.2}),
    Case("recommend rules.parquet --backtest", SHOP_AND_RULES, {"baskets": "shop.csv"}),
    Case("recommend rules.parquet --have tea --score fitted", _UNJUDGED),
    Case("recommend rules.parquet --have tea --score adjusted_lift", _UNJUDGED),
    Case("recommend model.parquet --have tea --score lift", _MODEL),
    Case("recommend model.parquet --have tea --exclude jam", _MODEL),
]

NEVER_PRINTED = [
    "options/recommending.py:__post_init__",
    "wording/recommendations.py:have_is_a_path",
]
