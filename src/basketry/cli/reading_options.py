"""The flags that say how to read the baskets."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from glob import glob
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import basketry as bk
from basketry.cli import console
from basketry.cli.flags import Flags, flag
from basketry.cli.running_options import Running
from basketry.errors import AmbiguousInputError, BasketryError

if TYPE_CHECKING:
    from basketry.model.baskets import Baskets


_flag = partial(flag, "Reading")
_table_flag = partial(flag, "Tables of attributes")
_file_flag = partial(flag, "File format")


class Source(Flags):
    """The files of a command, with the options of `bk.read`."""

    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="The sales data; - is standard input."),
    ]
    layout: Annotated[
        str | None,
        _flag("long, lines, lists, onehot or table. Default: told from the data.", "NAME"),
    ] = None
    basket: Annotated[
        list[str] | None, _flag("The column that names the basket. Repeat for several.", "COLUMN")
    ] = None
    item: Annotated[str | None, _flag("The column that holds the items.", "COLUMN")] = None
    quantity: Annotated[
        str | None,
        _flag("The column of quantities, where 0 or less is no purchase; or none.", "COLUMN"),
    ] = None
    weight: Annotated[
        str | None, _flag("The column that says how many baskets a row stands for.", "COLUMN")
    ] = None
    exclude: Annotated[
        list[str] | None,
        _flag("Leave out an item, or a pattern such as `gift*`. Repeatable.", "ITEM"),
    ] = None
    where: Annotated[
        list[str] | None, _flag("Keep only the rows that meet a condition. Repeatable.", "SQL")
    ] = None
    price: Annotated[str | None, _flag("The column of unit prices.", "COLUMN")] = None
    category: Annotated[str | None, _flag("The column of categories.", "COLUMN")] = None
    catalog: Annotated[
        str | None, _flag("A file with the name and the categories of each item.", "FILE")
    ] = None
    level: Annotated[
        str | None, _flag("Mine this column of categories in place of the items.", "COLUMN")
    ] = None
    context: Annotated[
        list[str] | None, _flag("A column to keep with each basket. Repeatable.", "COLUMN")
    ] = None
    derive: Annotated[
        list[str] | None,
        _table_flag("Add an item, as in `busy: hires >= 300`. Repeatable.", "NAME:SQL"),
    ] = None
    columns: Annotated[
        list[str] | None, _table_flag("The columns to use, parted by commas.", "COLUMNS")
    ] = None
    bins: Annotated[
        list[str] | None,
        _table_flag(
            "How many ranges numbers get (4), or cuts, as in `age=30,50`. Repeatable.", "BINS"
        ),
    ] = None
    keep_case: Annotated[
        bool | None, _file_flag("Tell items apart by letter case.", None, "--keep-case")
    ] = None
    separator: Annotated[
        str | None, _file_flag("What parts the cells: a character, tab or space.", "CHAR")
    ] = None
    item_separator: Annotated[
        str | None, _file_flag("What parts the items in one cell.", "CHAR")
    ] = None
    header: Annotated[
        bool | None,
        _file_flag("Whether the first line names the columns.", None, "--header/--no-header"),
    ] = None
    skip_rows: Annotated[int | None, _file_flag("How many lines come before the table.", "N")] = (
        None
    )
    encoding: Annotated[str | None, _file_flag("The encoding, if not UTF-8.", "NAME")] = None
    sheet: Annotated[
        str | None, _file_flag("A workbook's sheet, by name or number; or all.", "NAME")
    ] = None

    @property
    def paths(self) -> list[str]:
        """Every file that will be read, so that no output replaces one."""
        named = [*self.files, *([self.catalog] if self.catalog else [])]
        matched = [match for name in self.files for match in glob(name, recursive=True)]  # noqa: PTH207
        return ["/dev/stdin" if name == "-" else name for name in named] + matched

    def read(self, running: Running, **overrides: Any) -> "Baskets":
        """Read the baskets, and say what was picked. `overrides` are keywords of `bk.read`."""
        baskets = self.read_quietly(running, **overrides)
        for line in (baskets.audit.statement, *baskets.audit.notes):
            console.note(line)
        return baskets

    def read_quietly(self, running: Running, **overrides: Any) -> "Baskets":
        """Read the baskets. An open question comes back as commands that answer it."""
        options = self.keywords() | running.keywords() | overrides
        files = options.pop("files")
        with choices_as_commands():
            return bk.read([Path(name) for name in files], **options)


@contextmanager
def choices_as_commands() -> Iterator[None]:
    """Put the ways to read an ambiguous input as commands to type."""
    try:
        yield
    except AmbiguousInputError as error:
        commands = "".join(f"\n  {_command(choice)}" for choice in error.choices)
        raise BasketryError(error.fact, f"Say which you mean:{commands}") from None


def _command(choice: Mapping[str, object]) -> str:
    """Return the command that was typed, with the flags that settle a question."""
    words = ["basketry", *console.typed_arguments()]
    for keyword, given in choice.items():
        name = keyword.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, bool):
                words.append(f"--{name}" if value else f"--no-{name}")
            elif (f"--{name}", str(value)) not in pairwise(words):
                words += [f"--{name}", str(value)]
    return shlex.join(words)
