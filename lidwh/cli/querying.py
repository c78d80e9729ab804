"""Commands for SQL and for export."""

import signal
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import note
from lidwh.errors import LidwhError


def sql(
    query: Annotated[str, Argument(help="A DuckDB query, or - to read it from stdin.")],
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Run a SQL query on the warehouse.

    The query "show tables" lists the views.

    \b
    Example:
      lidwh sql "select model, macro_f1 from leaderboard"
    """
    from lidwh.cli.output import show

    with lidwh.Warehouse(warehouse).stream(sys.stdin.read() if query == "-" else query) as rows:
        show(rows, output)


def shell(warehouse: options.WarehouseOption = None) -> None:
    """Open the DuckDB shell on the warehouse.

    \b
    Example:
      lidwh shell
    """
    command = lidwh.Warehouse(warehouse).shell_command()
    # The shell takes Ctrl-C. This process waits for it, to delete any temporary files afterwards.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


@options.scoring()
def export(
    out: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="The file to write: .csv, .xlsx, .parquet, .json or .jsonl. With --bundle it is a "
            ".zip file, and with --commonlid a folder.",
        ),
    ],
    view: Annotated[
        str,
        Option(
            help="The view to export: predictions, samples, leaderboard, language_scores, "
            "confusions or length_scores."
        ),
    ] = "predictions",
    query: Annotated[
        str | None, Option(help="Export the result of this SQL query instead of a view.")
    ] = None,
    commonlid: Annotated[
        bool, Option("--commonlid", help="Write a folder of results in commonlid's layout instead.")
    ] = False,
    bundle: Annotated[
        bool, Option("--bundle", help="Write whole runs as a .zip file that `lidwh import` reads.")
    ] = False,
    texts: Annotated[bool, Option("--texts", help="Put the texts into the bundle too.")] = False,
    model: options.SomeModels = None,
    dataset: options.SomeDatasets = None,
    overwrite: options.Overwrite = False,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Write predictions, scores or a bundle of runs to a file.

    \b
    Example:
      lidwh export --view leaderboard --out leaderboard.csv
    """
    source = lidwh.Warehouse(warehouse)
    if sum([bundle, commonlid, bool(query) or view != "predictions"]) > 1:
        raise LidwhError("Choose one of --bundle, --commonlid, and --view or --query.")
    if texts and not bundle:
        raise LidwhError("--texts goes with --bundle.")
    if bundle:
        source.export_bundle(
            out, texts=texts, overwrite=overwrite, model=model, dataset=dataset, **scoring
        )
    elif commonlid:
        source.export_commonlid(out, model=model, dataset=dataset, **scoring)
    else:
        source.export(
            out,
            view,
            model=model,
            dataset=dataset,
            query=query,
            overwrite=overwrite,
            **scoring,
        )
    note(f"Wrote {out}.")
