"""The errors that a user can cause."""

from collections.abc import Mapping, Sequence


class BasketryError(ValueError):
    """A mistake in the input or the options: the fact, then on a new line what to do about it."""

    def __init__(self, fact: str, hint: str = "") -> None:
        super().__init__(f"{fact}\n{hint}" if hint else fact)


class TooManyResultsError(BasketryError):
    """The job was stopped because its result would pass `max_results` or the free memory."""


class UnknownColumnError(BasketryError):
    """The column `name` is not among the `names` that the input has."""

    def __init__(
        self, fact: str, hint: str = "", name: str = "", names: Sequence[str] = ()
    ) -> None:
        super().__init__(fact, hint)
        self.name, self.names = name, names


class AmbiguousInputError(BasketryError):
    """The input can be read in several ways. Each of `choices` holds the `read` options for one."""

    def __init__(self, fact: str, choices: Sequence[Mapping[str, object]] = ()) -> None:
        calls = [", ".join(f"{name}={value!r}" for name, value in c.items()) for c in choices]
        lines = ["Say which you mean:", *(f"  bk.read(..., {call})" for call in calls)]
        super().__init__(fact, "\n".join(lines) if choices else "")
        self.fact = fact
        self.choices = choices
