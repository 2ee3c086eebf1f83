"""Writing a result in the format that the file's extension names."""

from pathlib import Path

from basketry.analysis.recommending.recommender import Recommender
from basketry.errors import BasketryError
from basketry.jobs import Job, start_job
from basketry.model import saved
from basketry.model.results import Result
from basketry.options.calls import takes
from basketry.options.output import WriteOptions
from basketry.present.destination import (
    DATABASE_SUFFIXES,
    TABLE_SUFFIXES,
    check_destination,
    replacing,
)
from basketry.present.lines import write_csv, write_json_lines


@takes(WriteOptions)
def write(result: Result | Recommender, options: WriteOptions) -> Path:
    """Write the whole of `result` as `.csv`, `.jsonl`, `.parquet` or `.xlsx`, and return the path.

    The write is atomic, and it never overwrites a file that `result` was read from.
    In a `.sqlite` or `.duckdb` file, only the table that is named for the result is replaced.
    A `Recommender` is written as `.parquet`.
    """
    if isinstance(result, Recommender):
        target = check_destination(options.path, (".parquet",), result.paths)
        with replacing(target) as draft:
            draft.write_bytes(result.to_parquet_bytes())
        return target
    if not isinstance(result, Result):
        raise BasketryError(
            f"write takes a result, such as Rules or Itemsets, got {type(result).__name__}.",
            "Pass the result itself, then the path: bk.write(rules, 'rules.csv').",
        )
    target = check_destination(options.path, TABLE_SUFFIXES, result.paths)
    with start_job(options.threads, options.progress) as job:
        if target.suffix.lower() in DATABASE_SUFFIXES:
            from basketry.present.database import write_table

            write_table(result, target, job)
        else:
            with replacing(target) as draft:
                _write_as(target.suffix.lower(), result, options.baskets, draft, job)
    return target


def _write_as(suffix: str, result: Result, baskets: object, draft: Path, job: Job) -> None:
    with draft.open("wb") as file:
        if suffix == ".csv":
            write_csv(result.table, file, job)
        elif suffix == ".parquet":
            file.write(job.run(lambda: saved.to_parquet(result), "Writing"))
        elif suffix == ".xlsx":
            from basketry.present.workbook import write_workbook

            write_workbook(result, baskets, file, job)
        else:
            write_json_lines(result.table, file, job)
