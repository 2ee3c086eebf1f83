"""The flags that say how to read the baskets."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

import basketry as bk
from basketry.cli.flags import Flags, flag
from basketry.cli.running_options import Running

if TYPE_CHECKING:
    from basketry.model.baskets import Baskets


_flag = partial(flag, "Reading")


class Source(Flags):
    """The files of a command, with the options of `bk.read`."""

    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="The sales data; - is standard input."),
    ]
    layout: Annotated[
        str | None, _flag("The shape of the file, if the guess is wrong.", "NAME")
    ] = None
    basket: Annotated[
        list[str] | None, _flag("The column that names the basket. Repeat for several.", "COLUMN")
    ] = None
    item: Annotated[str | None, _flag("The column that names the item.", "COLUMN")] = None
    quantity: Annotated[
        str | None, _flag("The column of quantities; 0 or less is no purchase.", "COLUMN")
    ] = None
    weight: Annotated[
        str | None, _flag("The column that says how many baskets a row stands for.", "COLUMN")
    ] = None
    exclude: Annotated[
        list[str] | None, _flag("Leave out an item. Repeat for several.", "ITEM")
    ] = None
    where: Annotated[str | None, _flag("Keep only the rows that meet a condition.", "SQL")] = None
    derive: Annotated[list[str] | None, _flag("Add a column. Repeat for several.", "NAME=SQL")] = (
        None
    )
    columns: Annotated[
        list[str] | None, _flag("A column of a table to use. Repeat for several.", "COLUMN")
    ] = None
    bins: Annotated[int | None, _flag("How many ranges to cut a numeric column into.", "N")] = None
    price: Annotated[str | None, _flag("The column of unit prices.", "COLUMN")] = None
    category: Annotated[str | None, _flag("The column of categories.", "COLUMN")] = None
    catalog: Annotated[str | None, _flag("A file with a row for each item.", "FILE")] = None
    level: Annotated[
        str | None, _flag("Mine this level of the catalogue in place of the items.", "COLUMN")
    ] = None
    context: Annotated[
        list[str] | None, _flag("A column to keep with each basket. Repeat for several.", "COLUMN")
    ] = None
    keep_case: Annotated[
        bool | None, _flag("Tell items apart by letter case.", None, "--keep-case")
    ] = None
    separator: Annotated[
        str | None, _flag("What stands between the cells of a line.", "CHARACTER")
    ] = None
    encoding: Annotated[str | None, _flag("The encoding of a text file, if not UTF-8.", "NAME")] = (
        None
    )
    sheet: Annotated[str | None, _flag("The sheet of a workbook.", "NAME")] = None

    @property
    def paths(self) -> list[str]:
        """Every file that will be read, so that no output replaces one."""
        named = [*self.files, *([self.catalog] if self.catalog else [])]
        return ["/dev/stdin" if name == "-" else name for name in named]

    def read(self, running: Running, **overrides: Any) -> "Baskets":
        """Read the baskets. `overrides` are keywords of `bk.read` that the command itself sets."""
        options = self.keywords() | running.keywords() | overrides
        files = options.pop("files")
        return bk.read(files[0] if len(files) == 1 else files, **options)
