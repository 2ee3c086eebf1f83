"""`basketry rules` as a user of mlxtend would write it: FILE SEPARATOR SUPPORT CONFIDENCE OUT."""

import sys
from pathlib import Path

import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

path, separator, min_support, min_confidence, out = sys.argv[1:]
baskets = [line.split(separator) for line in Path(path).read_text().splitlines()]
encoder = TransactionEncoder()
frame = pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)
itemsets = fpgrowth(frame, min_support=float(min_support), use_colnames=True)
rules = association_rules(itemsets, min_threshold=float(min_confidence) - 1e-10)
rules[rules["consequents"].map(len) == 1].to_csv(out, index=False)
