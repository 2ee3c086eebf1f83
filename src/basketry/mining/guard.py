"""The limit on the size of a job."""

from dataclasses import dataclass

from basketry.errors import TooManyResultsError
from basketry.host.resources import free_memory
from basketry.messages import Message, mention
from basketry.options.mining import MAX_RESULTS, Limits

#: Nodes are numbered in 32 bits.
HIGHEST_MAX_RESULTS = 2_000_000_000
# Room is left for sorting, for export and for other programs.
_SHARE_OF_FREE_MEMORY = 0.6
_NEVER_SHORT = 1 << 24


@dataclass(frozen=True)
class Guard:
    """Refuses a result that passes `max_results`, or that the free memory could not hold."""

    max_results: int = MAX_RESULTS

    @classmethod
    def of(cls, options: Limits) -> "Guard":
        """Return the guard that a user asked for."""
        return cls(min(options.max_results, HIGHEST_MAX_RESULTS))

    def limit(self, bytes_each: int) -> int:
        """Return how many results of that size are allowed now."""
        return min(self.max_results, usable_memory() // bytes_each)

    def check(self, n_results: int, what: str, *, n_bytes: int) -> None:
        """Refuse that many `what`, if they are too many or need too much more memory."""
        if n_results > self.max_results:
            raise self.refusal(self.max_results, what)
        check_memory(n_bytes, what)

    def refusal(self, limit: int, what: str) -> TooManyResultsError:
        """Return the error for passing a `limit` that this guard gave."""
        fact = f"Stopped: there are more than {limit:,} {what}, "
        if limit < self.max_results:
            return TooManyResultsError(f"{fact}all that the free memory can hold.", what=what)
        fact = Message(fact, "the limit set by ", mention("max_results"), ".")
        return TooManyResultsError(fact, what=what, limit=limit)


MEMORY_ONLY = Guard(HIGHEST_MAX_RESULTS)


def check_memory(n_bytes: int, what: str) -> None:
    """Refuse to go on if `what` needs more bytes than can safely be had."""
    if n_bytes > _NEVER_SHORT and n_bytes > usable_memory():
        raise TooManyResultsError(
            f"Stopped: the {what} would need about {n_bytes / 1e9:,.2f} GB of memory, "
            f"and {free_memory() / 1e9:,.2f} GB is free.",
            what=what,
        )


def usable_memory() -> int:
    """Return the bytes that one step of a job may take."""
    return int(free_memory() * _SHARE_OF_FREE_MEMORY)
