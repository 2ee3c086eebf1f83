"""The searches for frequent itemsets. Each gives the same tree, in the standard order."""

from typing import NamedTuple

from basketry.jobs import Job
from basketry.mining.guard import Guard

STAGE = "Searching"


class Search(NamedTuple):
    """What to look for."""

    min_count: int
    max_size: int
    guard: Guard
    job: Job
    #: Whether branches that hold no generator may be left out.
    generators: bool = False
    algorithm: str = "eclat"
