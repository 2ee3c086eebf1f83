"""The errors that a user can cause."""

from collections.abc import Mapping, Sequence

from basketry.messages import Choice, Dialect, Message, Part, worded


class BasketryError(ValueError):
    """A mistake in the input or the options: the fact, then on a new line what to do about it."""

    def __init__(self, fact: str, *hint: Part) -> None:
        self.fact, self.hint = fact, Message(*hint)
        self.message = Message(fact, "\n", self.hint) if self.hint else Message(fact)
        self.address(Dialect())

    def address(self, dialect: Dialect) -> None:
        """Word the error for a caller, with only the remedies that it can take."""
        self.args = (worded(self.message, dialect),)
        #: For each remedy, the options to make the call with.
        self.remedies = self.message.remedies_in(dialect)


class TooManyResultsError(BasketryError):
    """The job was stopped because its result would pass `max_results` or the free memory."""

    def __init__(self, fact: str, *hint: Part, what: str = "", limit: int | None = None) -> None:
        super().__init__(fact, *hint)
        #: What there was too much of, and the `max_results` that it passed, if it did.
        self.what, self.limit = what, limit


class UnknownColumnError(BasketryError):
    """The column `name` is not among the `names` that the input has."""

    def __init__(self, fact: str, *hint: Part, name: str = "", names: Sequence[str] = ()) -> None:
        super().__init__(fact, *hint)
        self.name, self.names = name, names


class AmbiguousInputError(BasketryError):
    """The input can be read in several ways. Each of `choices` holds the `read` options for one."""

    def __init__(self, fact: str, choices: Sequence[Mapping[str, object]] = ()) -> None:
        lines = [Message("\n  ", Choice(choice)) for choice in choices]
        super().__init__(fact, *(["Say which you mean:", *lines] if choices else []))
        self.choices = choices


def cause_of(error: BaseException) -> str:
    """Return the first line of another library's error, without a full stop."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
