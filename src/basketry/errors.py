"""The errors that a user can cause."""


class BasketryError(ValueError):
    """A mistake in the input or the options: the fact, then on a new line what to do about it."""

    def __init__(self, fact: str, hint: str = "") -> None:
        super().__init__(f"{fact}\n{hint}" if hint else fact)


class TooManyResultsError(BasketryError):
    """The job was stopped because its result would pass `max_results` or the free memory."""
