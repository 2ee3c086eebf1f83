"""Who comes to the generated shop, where and when."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from basketry.randomness import Numbers, draw_below, stream

FIRST_DAY = date(2025, 1, 1)
_FIRST_ORDER = 100_001
_STORES = ("High Street", "Station", "Riverside", "Old Town", "Retail Park", "Harbour")
_SEGMENTS = pl.Series(["couple", "family", "single"])
_OPENING_HOUR, _CLOSING_HOUR = 7, 21


@dataclass(frozen=True)
class Trips:
    """One trip for each basket, in the order of time. Customers and stores are numbered from 0."""

    customer: Numbers
    store: Numbers
    day: Numbers
    #: Seconds since midnight.
    second: Numbers
    n_customers: int
    store_names: list[str]

    def __len__(self) -> int:
        return len(self.day)

    def as_orders(self, with_times: bool) -> pl.DataFrame:
        """Return `order`, `store`, `date` and `customer`."""
        when = np.datetime64(FIRST_DAY) + self.day
        if with_times:
            when = when.astype("datetime64[us]") + self.second.astype("timedelta64[s]")
        stores = pl.Series(self.store_names, dtype=pl.Enum(sorted(self.store_names)))
        return pl.DataFrame(
            {
                "order": np.arange(_FIRST_ORDER, _FIRST_ORDER + len(self), dtype=np.int32),
                "store": stores.gather(self.store),
                "date": when,
                "customer": self.customer.astype(np.int32) + 1,
            }
        )


def make_trips(n_baskets: int, n_customers: int, n_stores: int, n_days: int, seed: int) -> Trips:
    """Send customers, some far more often than others, each to a store of their own."""
    random = stream(seed, "trips")
    keenness = random.gamma(1.5, size=n_customers)
    n_trips = random.multinomial(n_baskets, keenness / keenness.sum())
    customer = random.permutation(np.repeat(np.arange(n_customers), n_trips))
    open_seconds = 3600 * (_CLOSING_HOUR - _OPENING_HOUR)
    moments = np.sort(draw_below(random, n_days * open_seconds, n_baskets))
    day, since_opening = np.divmod(moments, open_seconds)
    names = [*_STORES, *(f"Store {n + 1}" for n in range(len(_STORES), n_stores))][:n_stores]
    return Trips(
        customer=customer,
        store=draw_below(random, n_stores, n_customers)[customer],
        day=day,
        second=since_opening + 3600 * _OPENING_HOUR,
        n_customers=n_customers,
        store_names=names,
    )


def make_customers(n_customers: int, seed: int) -> pl.DataFrame:
    """Return `customer` and a `segment` that has no effect on what they buy."""
    segment = draw_below(stream(seed, "segments"), len(_SEGMENTS), n_customers)
    customer = np.arange(1, n_customers + 1, dtype=np.int32)
    return pl.DataFrame({"customer": customer, "segment": _SEGMENTS.gather(segment)})
