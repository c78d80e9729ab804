"""Commands that list what exists and what is stored."""

from typing import Annotated

from typer import Argument, Exit, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.building import Part, show_summary
from lidwh.cli.options import Format
from lidwh.cli.terminal import note


def models(
    matrix: Annotated[
        bool, Option("--matrix", help="Show which languages each model supports instead.")
    ] = False,
    model: Annotated[
        list[str] | None,
        Option(
            "--model",
            "-m",
            help="Show the languages of this model. Repeatable.  [default: every ready model]",
        ),
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """List the named models, and how to get each one.

    \b
    Example:
      lidwh models
    """
    from lidwh.cli.output import show

    source = lidwh.Warehouse(warehouse)
    if matrix or model:
        show(source.support_matrix(model), output)
        return
    brief = ["model", "ready", "how_to_get", "licence", "megabytes", "score", "trained_on"]
    show(source.models(), output, brief)


def datasets(
    name: Annotated[str | None, Argument(help="Summarise this stored dataset.")] = None,
    part: Annotated[Part | None, Option(help="Show only this part of the summary.")] = None,
    remove: Annotated[
        str | None, Option(metavar="NAME", help="Delete a stored dataset, with all its runs.")
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """List the datasets, or summarise or delete one.

    \b
    Example:
      lidwh datasets udhr_excerpts --part lengths
    """
    from lidwh.cli.output import show

    target = lidwh.Warehouse(warehouse)
    if remove is not None:
        target.remove_dataset(remove)
        note(f"Removed the dataset {remove} and its runs.")
        return
    if name is not None:
        show_summary(target, name, part, output)
        return
    brief = ["dataset", "stored", "samples", "languages", "access", "licence", "description"]
    show(target.datasets(), output, brief)


def runs(
    remove: Annotated[str | None, Option(metavar="RUN_ID", help="Delete this run.")] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """List the stored runs, or delete one.

    A run is one model's answers on one dataset or corpus. CSV and JSON output also has its
    weights, options and preprocessing.

    \b
    Example:
      lidwh runs --format csv
    """
    from lidwh.cli.output import show

    target = lidwh.Warehouse(warehouse)
    if remove is not None:
        target.remove_run(remove)
        note(f"Removed run {remove}.")
        return
    table = target.runs()
    places = [name for name in ("dataset", "corpus") if table[name].null_count < len(table)]
    show(table, output, ["run_id", "model", *places, "status", "samples", "library", "finished_at"])


def check(
    output: options.FormatOption = Format.TABLE, warehouse: options.WarehouseOption = None
) -> None:
    """Find damaged or missing files, and say how to repair them.

    The exit status is 1 if there are any.

    \b
    Example:
      lidwh check
    """
    from lidwh.cli.output import show

    problems = lidwh.Warehouse(warehouse).check()
    if len(problems) or output != Format.TABLE:
        show(problems, output)
    if len(problems):
        raise Exit(1)
    note("Every file is as it was written.")
