"""What to try when a search finds nothing."""

from basketry.errors import TooManyResultsError
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Longs
from basketry.kernels.tree import COUNT, N_CHILDREN, Lattice
from basketry.mining.guard import Guard
from basketry.mining.search import search_tree
from basketry.mining.sources import Source
from basketry.model.settings import Settings

# Each try searches the pairs again, at this fraction of the count before.
_STEP_DOWN = 4
_PLENTY = 1_000_000


def why_no_itemsets(item_counts: Longs, settings: Settings) -> str:
    """Say why no itemset was found, and what would find one."""
    most = int(item_counts.max(initial=0))
    if most == 0:
        return "The baskets hold no items."
    if most < settings.min_count:
        return (
            f"No item is in {settings.min_count:,} baskets: the commonest is in {most:,}. "
            f"Try min_count={most}."
        )
    return (
        f"No itemset of that kind and size is in {settings.min_count:,} baskets or more. "
        "Try a lower min_count or min_size, or a higher max_size."
    )


def why_no_rules(
    source: Source, lattice: Lattice, settings: Settings, job: Job, targets: Ids | None
) -> str:
    """Say why no rule was found, and what would find one."""
    among = "" if targets is None else " with the items named"
    if lattice.offsets[-1] < len(lattice.nodes):
        fact = f"No pair{among} is in {settings.min_count:,} baskets or more"
        if most := _count_with_pairs(source, settings, job, targets):
            return f"{fact}. Try min_count={most}."
        return f"No basket holds a pair{among}, so there can be no rule."
    limits = {
        "min_confidence": settings.min_confidence,
        "min_lift": settings.min_lift,
        "min_size": settings.min_size > 2 and settings.min_size,
        "max_antecedent": settings.min_size > 2 and settings.max_antecedent,
        "antecedent": list(settings.antecedent),
        "consequent": list(settings.consequent),
    }
    asked = " and ".join(f"{name}={value}" for name, value in limits.items() if value)
    return (
        f"Some itemsets{among} are in {settings.min_count:,} baskets or more, but none gives a "
        f"rule with {asked}. Loosen that, or try a lower min_count."
    )


def _count_with_pairs(source: Source, settings: Settings, job: Job, targets: Ids | None) -> int:
    """Return the count of the commonest pair, or else one that many pairs reach, or else 0."""
    min_count = min(settings.min_count, int(source.item_counts.max(initial=0)) + 1)
    guard = Guard(len(source.labels) + _PLENTY)
    while min_count > 1:
        min_count = max(1, min_count // _STEP_DOWN)
        pairs = Settings(min_count=min_count, max_size=2)
        try:
            nodes, _ = search_tree(source.rows, pairs, guard, job, targets)
        except TooManyResultsError:
            return min_count
        if (counts := nodes[1 + nodes[0, N_CHILDREN] :, COUNT]).size:
            return int(counts.max())
    return 0
