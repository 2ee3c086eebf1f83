"""A few rows of a table, laid out as text or as HTML."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import zip_longest
from typing import Self

import polars as pl

from basketry.wording.columns import STANDARD_FORMATS, Formats, format_cell
from basketry.wording.text import escape_controls

#: Adds colour or weight to a cell, given its column. For a heading, the column is None.
Paint = Callable[[str | None, str], str]

_GAP = "  "
_ROOMY_TEXT = 30
_NARROWEST_TEXT = 12


@dataclass(frozen=True)
class Grid:
    """Cells that are ready to show."""

    columns: Mapping[str, Sequence[str]]
    #: The columns that are aligned to the right.
    numeric: frozenset[str] = frozenset()
    #: The columns that may be left out when the text is too wide, in the order in which they go.
    optional: tuple[str, ...] = ()
    #: Whether the headings are users' text, and so keep their underscores.
    verbatim: bool = False

    @classmethod
    def of(
        cls,
        table: pl.DataFrame,
        formats: Formats = STANDARD_FORMATS,
        *,
        optional: tuple[str, ...] = (),
    ) -> Self:
        """Format every cell of `table`."""
        return cls(
            {c.name: [format_cell(v, formats.get(c.name)) for v in c.to_list()] for c in table},
            frozenset(name for name, dtype in table.schema.items() if dtype.is_numeric()),
            tuple(name for name in optional if name in table.columns),
        )

    def text(self, width: int | None = None, paint: Paint = lambda _, cell: cell) -> str:
        """Return aligned lines. Within a `width`, long text wraps: it is never cut.

        >>> print(Grid.of(pl.DataFrame({"items": [["茶", "milk"]], "count": [1200]})).text())
        items     count
        茶, milk  1,200
        """
        from rich.cells import cell_len

        widths = {
            name: max(map(cell_len, [self._heading(name), *cells]))
            for name, cells in self.columns.items()
        }
        if width is not None:
            widths = self._fit(widths, width)

        def lay_out(cells: Sequence[str], is_heading: bool = False) -> Iterator[str]:
            wrapped = map(_wrap, cells, widths.values())
            for parts in zip_longest(*wrapped, fillvalue=""):
                padded = []
                for name, part in zip(widths, parts, strict=True):
                    space = " " * (widths[name] - cell_len(part))
                    shown = paint(None if is_heading else name, part) if part else ""
                    padded.append(space + shown if name in self.numeric else shown + space)
                yield _GAP.join(padded).rstrip()

        lines = list(lay_out([self._heading(name) for name in widths], is_heading=True))
        for row in zip(*(self.columns[name] for name in widths), strict=True):
            lines += lay_out(row)
        return "\n".join(lines)

    def html(self) -> str:
        """Return a `<table>`, with every cell escaped."""

        def lay_out(tag: str, cells: Sequence[str]) -> str:
            styles = (
                "text-align:right"
                if name in self.numeric
                else "text-align:left;overflow-wrap:break-word;max-width:36em"
                for name in self.columns
            )
            row = zip(styles, map(escape, cells), strict=True)
            return f"<tr>{''.join(f'<{tag} style={s!r}>{cell}</{tag}>' for s, cell in row)}</tr>"

        head = lay_out("th", [self._heading(name) for name in self.columns])
        body = "".join(lay_out("td", row) for row in zip(*self.columns.values(), strict=True))
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"

    def _heading(self, column: str) -> str:
        return escape_controls(column if self.verbatim else column.replace("_", " "))

    def _fit(self, widths: dict[str, int], width: int) -> dict[str, int]:
        """Drop optional columns until the text has room, then narrow the widest text."""
        texts = [name for name in widths if name not in self.numeric]

        def total(cap: int) -> int:
            capped = (min(w, cap) if name in texts else w for name, w in widths.items())
            return sum(capped) + len(_GAP) * (len(widths) - 1)

        if self.optional and total(_ROOMY_TEXT) > width:
            rest = {name: w for name, w in widths.items() if name != self.optional[0]}
            return replace(self, optional=self.optional[1:])._fit(rest, width)
        # If the numbers alone overflow the line, wrapping the text would only make it worse.
        caps = (cap for cap in range(width, _NARROWEST_TEXT - 1, -1) if total(cap) <= width)
        cap = next(caps, width)
        return {name: min(w, cap) if name in texts else w for name, w in widths.items()}


def html_block(*parts: str | Grid) -> str:
    """Return sentences and grids as escaped HTML for a notebook."""
    inner = "".join(p.html() if isinstance(p, Grid) else f"<p>{escape(p)}</p>" for p in parts if p)
    # These classes keep a notebook from reading the text between two dollar signs as TeX.
    return f'<div class="tex2jax_ignore mathjax_ignore">{inner}</div>'


def _wrap(cell: str, width: int) -> list[str]:
    from rich.cells import cell_len

    if cell_len(cell) <= width:
        return [cell]
    from rich.console import Console
    from rich.text import Text

    lines = Text(cell).wrap(Console(), width - len(_GAP), overflow="fold")
    return [(_GAP if n else "") + line.plain.rstrip() for n, line in enumerate(lines)]
