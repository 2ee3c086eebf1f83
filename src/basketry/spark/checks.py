"""The checks that the local reader makes on all the rows, made from the executors' counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.reading.filtering import may_fill_down
from basketry.reading.gathering import check_weights
from basketry.reading.grouping import are_often_blank
from basketry.reading.recipe import Recipe
from basketry.reading.verification import SPLIT_RUN, SPLIT_SHARE, ask_about_scopes, has_split_run
from basketry.spark.gathering import Gatherer, GatherReport
from basketry.spark.parcels import Parcels
from basketry.spark.scanning import ScanReport
from basketry.spark.worker import Parcel

_STAGE = "Checking the basket numbers"


def check_gathered(
    gatherer: Gatherer, scanned: ScanReport, gathered: GatherReport, dealt: Parcels, n_parts: int
) -> None:
    """Raise the errors that one machine would, and drop the picked columns that it would drop."""
    recipe, n_baskets = gatherer.recipe, gathered.n_baskets
    _refuse_merged_cells(recipe, scanned, gathered)

    def starts_again(scope: str) -> bool:
        n_split = n_baskets["split", scope]
        if n_split and n_split >= SPLIT_SHARE * n_baskets["scoped", scope]:
            return True
        are_numbers = not n_baskets["named in text", ""]
        return n_split >= SPLIT_RUN and _has_run(gatherer, dealt, n_parts, scope, are_numbers)

    restarting = list(filter(starts_again, recipe.plan.scopes))
    ask_about_scopes(restarting, recipe.plan, recipe.origin.name)
    visits = recipe.visits
    for role in list(visits.columns) if gathered.counted.n_rows else []:
        with visits.passing_over(role):
            if role in gathered.faults:
                raise gathered.faults[role]
            visits.check(role, n_baskets["known", role], n_baskets["mixed", role])
    if recipe.options.weight:
        check_weights(recipe.options.weight, n_baskets["mixed", "weight"])


def _refuse_merged_cells(recipe: Recipe, scanned: ScanReport, gathered: GatherReport) -> None:
    """Refuse lines with a blank basket that one machine would fill in from the line above."""
    n_blank, n_lines = scanned.dropped["without_basket"], gathered.counted.n_entries
    is_once_each = gathered.n_baskets["named", ""] == n_lines
    may_fill = may_fill_down(recipe.plan, recipe.origin.is_text)
    if may_fill and is_once_each and are_often_blank(n_blank, n_blank + n_lines):
        raise BasketryError(
            f"In {recipe.origin.name} only the first line of a basket has its "
            f"{recipe.plan.basket[0]}, and Spark does not keep the lines in order.",
            "Fill that column in on every line, or mine on one machine.",
        )


def _has_run(
    gatherer: Gatherer, dealt: Parcels, n_parts: int, scope: str, as_numbers: bool
) -> bool:
    """Say whether consecutive basket numbers each occur in several scopes, such as stores."""
    dtype = pl.Int64 if as_numbers else pl.String

    def list_keys(pieces: Iterator[Any], _: Job) -> Iterator[Parcel]:
        yield 0, gatherer.list_split_keys(scope, pieces).cast({"key": dtype})

    schema = f"key {'long' if as_numbers else 'string'}, is_split boolean"
    keys = dealt.map_keys(n_parts, list_keys).as_rows(schema).orderBy("key").select("is_split")
    shortened = Parcels.of(dealt.cluster, keys, _shorten_flags).collect(_STAGE)
    return has_split_run(np.concatenate(shortened))


def _shorten_flags(batches: Iterator[Any], _: Job) -> Iterator[Parcel]:
    """Shorten a partition's flags to the few that decide whether there is a run.

    Both ends are kept, because a run may continue in the neighbouring partitions.
    """
    flags = np.empty(0, np.bool_)
    for batch in batches:
        flags = np.append(flags, batch["is_split"].to_numpy(zero_copy_only=False))
        if has_split_run(flags):
            flags = np.ones(SPLIT_RUN, np.bool_)
        elif len(flags) > 2 * SPLIT_RUN:
            flags = np.concatenate([flags[:SPLIT_RUN], [False], flags[-SPLIT_RUN:]])
    yield 0, flags
