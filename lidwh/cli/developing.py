"""Commands for a model's developer."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import progress_bar

if TYPE_CHECKING:
    import pyarrow as pa


@options.scoring()
def robustness(
    model: Annotated[
        list[str] | None,
        Option(
            "--model",
            "-m",
            help="A model to test. Repeatable.  [default: those that ran on the dataset]",
        ),
    ] = None,
    dataset: Annotated[
        str | None,
        Option("--dataset", "-d", help="The dataset. Optional if the warehouse has only one."),
    ] = None,
    change: Annotated[
        list[str] | None,
        Option(
            metavar="LIST",
            help="The changes to make: any of upper, lower, no-accents, words=N, typos, "
            "links, boilerplate and romanised.  [default: all, with words=3]",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, help="The seed of the changes and of the bootstrap.")] = 0,
    workers: Annotated[
        int | None, Option(min=1, max=1024, help="The number of worker processes.")
    ] = None,
    columns: options.Columns = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Measure how capitals, typos and other changes hurt a model.

    \b
    Example:
      lidwh robustness --model cld2 --dataset texts.csv --change upper,typos
    """
    with progress_bar() as progress:
        table = lidwh.Warehouse(warehouse).robustness(
            model, dataset, change=change, seed=seed, workers=workers, progress=progress, **scoring
        )
    brief = ["model", "change", "altered", "macro_f1", "difference", "low", "high"]
    legend = "altered counts the texts that changed. low and high are a paired 95% interval."
    _show_signed(table, output, [*brief, "worst_languages"], columns, legend)


@options.scoring()
def overlap(
    training: Annotated[
        str, Argument(help="The training set: a file, a folder, a glob or a stored dataset.")
    ],
    dataset: options.SomeDatasets = None,
    model: options.SomeModels = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Score models without the test rows that they trained on.

    \b
    Example:
      lidwh overlap train.txt --dataset texts
    """
    table = lidwh.Warehouse(warehouse).overlap(
        training, dataset, model=model, text_column=text_column, encoding=encoding, **scoring
    )
    brief = ["dataset", "samples", "seen", "model", "macro_f1", "macro_f1_unseen"]
    if table["languages"] != table["languages_unseen"]:
        brief += ["languages", "languages_unseen"]
    legend = "A row is seen if a training text has the same letters, in any case."
    _show_signed(table, output, brief, columns, legend)


def _show_signed(
    table: "pa.Table", output: Format, brief: list[str], columns: list[str] | None, legend: str
) -> None:
    from lidwh.cli.output import say, show

    notes = {key.decode(): value.decode() for key, value in table.schema.metadata.items()}
    show(table, output, brief, columns)
    say("\n".join([notes["description"], legend, notes["signature"]]), output)
