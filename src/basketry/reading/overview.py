"""What some baskets look like, before any mining."""

from typing import Any

import numpy as np

from basketry.model.baskets import Baskets
from basketry.reading.privacy import without_customer_ids
from basketry.reading.vocabulary import role_of

_QUANTILES = {"least": 0, "25%": 0.25, "median": 0.5, "75%": 0.75, "99%": 0.99, "most": 1}
_GIANT_SIZE, _GIANT_RATIO = 30, 10
_OPTION_FOR_ROLE = {"price": "price", "category": "category", "date": "context"}


def overview(baskets: Baskets, top: int = 10) -> dict[str, Any]:
    """Sum up the baskets and their audit in plain values that JSON can hold.

    A basket is giant from 30 items, if it also has ten times as many as the median one.
    """
    audit, sizes, names = baskets.audit, baskets.sizes, baskets.labels.names
    reached = np.cumsum(np.bincount(sizes, baskets.weights))
    spread = {
        name: int(np.searchsorted(reached, max(1, share * len(baskets))))
        for name, share in _QUANTILES.items()
    }
    giant_from = max(_GIANT_SIZE, _GIANT_RATIO * spread["median"])
    giants = np.flatnonzero(sizes >= giant_from)
    largest = giants[np.argsort(-sizes[giants], kind="stable")[:top]]
    shown = without_customer_ids(baskets).ids
    ids = (largest + 1).tolist() if shown is None else shown[largest].to_list()
    return {
        "baskets": len(baskets),
        "items": len(names),
        "entries": baskets.n_entries,
        "source": audit.source,
        "layout": audit.layout,
        "separator": audit.separator,
        "columns": dict(audit.columns),
        "left_out": dict(audit.left_out),
        "rows": {"total": audit.n_rows, **audit.rows},
        "items_in_rows": dict(audit.entries),
        "spellings": dict(audit.spellings),
        "notes": list(audit.notes),
        "commonest": [
            {"item": item, "count": count, "support": count / len(baskets)}
            for item, count in zip(names[:top], baskets.item_counts[:top].tolist(), strict=True)
        ],
        "sizes": {**spread, "mean": float(np.average(sizes, weights=baskets.weights))},
        "giants": {
            "from_size": giant_from,
            "count": len(giants),
            "largest": [
                {"basket": name, "size": int(size)}
                for name, size in zip(ids, sizes[largest], strict=True)
            ],
        },
        "could_use": {
            name: option
            for name in audit.unused
            if (option := _OPTION_FOR_ROLE.get(role_of(name) or ""))
            and (option == "context" or audit.layout == "long")
        },
    }
