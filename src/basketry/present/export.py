"""Any result, to a file whose name picks the format."""

from functools import partial
from pathlib import Path

import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job, start_job
from basketry.model import saved
from basketry.model.results import Result
from basketry.present.destination import TABLE_SUFFIXES, PathLike, check_destination, replacing
from basketry.present.lines import write_csv, write_json_lines
from basketry.progress import Progress

_GROUP_ROWS = 1 << 17


def write(
    result: Result,
    path: PathLike,
    *,
    baskets: object = None,
    threads: int | None = None,
    progress: Progress | bool | None = None,
) -> Path:
    """Write the whole of `result` as `.csv`, `.jsonl`, `.parquet` or `.xlsx`, and return the path.

    The file appears complete or not at all, and a file that `result` was read from is refused.
    With the `baskets` that rules came from, their workbook also says what is bought apart.
    """
    if not isinstance(getattr(result, "table", None), pl.DataFrame):
        raise BasketryError(
            f"write takes a result, such as Rules or Itemsets, got {type(result).__name__}.",
            "Pass the result itself, then the path: bk.write(rules, 'rules.csv').",
        )
    target = check_destination(path, TABLE_SUFFIXES, result.paths)
    with start_job(threads, progress) as job, replacing(target) as draft:
        _write_as(target.suffix.lower(), result, baskets, draft, job)
    return target


def _write_as(suffix: str, result: Result, baskets: object, draft: Path, job: Job) -> None:
    with draft.open("wb") as file:
        if suffix == ".csv":
            write_csv(result.table, file, job)
        elif suffix == ".parquet":
            # Statistics on the lists of items would take most of the time.
            save = partial(result.table.write_parquet, statistics=False, row_group_size=_GROUP_ROWS)
            job.run(lambda: save(file, metadata=saved.describe(result)), "Writing")
        elif suffix == ".xlsx":
            from basketry.present.workbook import write_workbook

            write_workbook(result, baskets, file, job)
        else:
            write_json_lines(result.table, file, job)
