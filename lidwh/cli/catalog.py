"""Commands that list what exists and what is stored."""

from typing import Annotated

from typer import Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import note


def models(
    output: options.FormatOption = Format.TABLE, warehouse: options.WarehouseOption = None
) -> None:
    """List the models that lidwh can run."""
    from lidwh.cli.output import show

    show(lidwh.Warehouse(warehouse).models(), output)


def datasets(
    remove: Annotated[
        str | None, Option(metavar="NAME", help="Delete a stored dataset, with all its runs.")
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """List the named datasets and the stored ones."""
    from lidwh.cli.output import show

    target = lidwh.Warehouse(warehouse)
    if remove is not None:
        target.remove_dataset(remove)
        note(f"Removed the dataset {remove} and its runs.")
        return
    brief = ["dataset", "stored", "samples", "languages", "licence", "origin", "description"]
    show(target.datasets(), output, brief)


def runs(
    remove: Annotated[str | None, Option(metavar="RUN_ID", help="Delete this run.")] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """List the stored runs, with their provenance."""
    from lidwh.cli.output import show

    target = lidwh.Warehouse(warehouse)
    if remove is not None:
        target.remove_run(remove)
        note(f"Removed run {remove}.")
        return
    brief = ["run_id", "model", "dataset", "status", "samples", "library", "finished_at"]
    show(target.runs(), output, brief)
