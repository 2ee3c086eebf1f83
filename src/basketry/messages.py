"""Sentences that hold the options they speak of as data.

The same message is worded with keywords in Python and with flags on the command line.

>>> advice = Message("For five baskets use ", use(min_count=5), ".")
>>> advice, advice.remedies
('For five baskets use min_count=5.', [{'min_count': 5}])
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Self


class Placeholder(str):
    """Stands for a value that only the user can supply."""

    def __repr__(self) -> str:
        return str(self)


COLUMN, DATE, FILE, ITEM = map(Placeholder, ("COLUMN", "DATE", "FILE", "ITEM"))
#: In place of a value: the option is only named, or is to be left out.
UNSTATED, OMITTED = Placeholder("UNSTATED"), Placeholder("OMITTED")


@dataclass(frozen=True)
class Mention:
    """Options that a sentence speaks of, each with its value."""

    options: Mapping[str, object]


class Remedy(Mention):
    """Options that get past a problem when the call is made again with them."""


class Choice(Remedy):
    """One answer to a question about the input, which is shown as a whole call."""


@dataclass(frozen=True)
class Alternatives:
    """Several ways out, listed as "a, b or c" without those that the caller cannot take."""

    ways: tuple["Message", ...]


Part = str | Mention | Alternatives


def mention(*names: str, **values: object) -> Mention:
    """Speak of options by name alone, or with the values that they were given."""
    return Mention(dict.fromkeys(names, UNSTATED) | values)


def use(**values: object) -> Remedy:
    """Advise these options. Give a value that works, and a placeholder only if none is known.

    >>> Message(use(min_count=5, min_support=OMITTED))
    'min_count=5 in place of min_support'
    """
    return Remedy(values)


def omit(*names: str) -> Remedy:
    """Advise leaving these options out. They are shown by name."""
    return Remedy(dict.fromkeys(names, OMITTED))


def change(name: str) -> Remedy:
    """Advise another value for an option, which is shown by name. The sentence says which way."""
    return Remedy({name: UNSTATED})


def one_of(ways: Iterable[Part]) -> Alternatives:
    """List ways out."""
    return Alternatives(tuple(Message(way) for way in ways))


class Dialect:
    """How a caller writes options. This one is Python, with every option at hand."""

    def has(self, name: str) -> bool:
        """Say whether the caller can give this option."""
        return True

    def spell(self, options: Mapping[str, object]) -> str:
        """Write options as the caller would type them."""
        return ", ".join(
            f"{name}={value!r}" if is_stated(value) else name for name, value in options.items()
        )

    def spell_call(self, options: Mapping[str, object]) -> str:
        """Write the whole call that reads the input with these options."""
        return f"bk.read(..., {Dialect().spell(options)})"


def is_stated(value: object) -> bool:
    """Say whether a value is shown beside the name of its option."""
    return not (isinstance(value, Placeholder) and value in (UNSTATED, OMITTED))


class Message(str):
    """Text in Python's wording, which remembers the parts that it was made of.

    Build it from parts, since formatting it into another string would lose them.
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        """Join `parts`, of which any may be a message itself."""
        message = super().__new__(cls, _word(parts, Dialect()))
        message.parts = parts
        return message

    @property
    def remedies(self) -> list[Mapping[str, object]]:
        """The options of each remedy."""
        return self.remedies_in(Dialect())

    def remedies_in(self, dialect: Dialect) -> list[Mapping[str, object]]:
        """Return the options of each remedy that is shown in `dialect`."""
        return [remedy.options for remedy in find_remedies([self], dialect)]


def worded(text: str, dialect: Dialect) -> str:
    """Return `text` in a dialect. A message whose remedy the caller cannot take is left out."""
    return _word([text], dialect).strip()


def _word(parts: Iterable[Part], dialect: Dialect) -> str:
    return "".join(_word_part(part, dialect) for part in parts)


def _word_part(part: Part, dialect: Dialect) -> str:
    match part:
        case Message():
            return _word(part.parts, dialect) if _is_open(part, dialect) else ""
        case Choice():
            return dialect.spell_call(part.options)
        case Remedy() if any(value is OMITTED for value in part.options.values()):
            given = {name: value for name, value in part.options.items() if value is not OMITTED}
            replaced = {name: OMITTED for name in part.options if name not in given}
            return " in place of ".join(dialect.spell(each) for each in (given, replaced) if each)
        case Mention():
            return dialect.spell(part.options)
        case Alternatives():
            ways = [_word([way], dialect) for way in part.ways if _is_open(way, dialect)]
            return " or ".join(filter(None, [", ".join(ways[:-1]), *ways[-1:]]))
    return part


def _is_open(message: Message, dialect: Dialect) -> bool:
    """Say whether the caller can act on the message's own parts."""
    return all(
        all(map(dialect.has, part.options))
        if isinstance(part, Remedy)
        else not isinstance(part, Alternatives) or any(_is_open(w, dialect) for w in part.ways)
        for part in message.parts
    )


def find_remedies(parts: Iterable[Part], dialect: Dialect) -> Iterator[Remedy]:
    """Yield the remedies that are shown when `parts` are worded in `dialect`."""
    for part in parts:
        if isinstance(part, Remedy):
            yield part
        elif isinstance(part, Alternatives):
            yield from find_remedies(part.ways, dialect)
        elif isinstance(part, Message) and _is_open(part, dialect):
            yield from find_remedies(part.parts, dialect)
