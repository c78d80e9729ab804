"""Commands that show scores."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import note
from lidwh.errors import LidwhError

if TYPE_CHECKING:
    import pyarrow as pa

_SHOWN_ERRORS = 25
_FURTHER_SCORES = (
    *("macro_f1_script", "macro_f1_variety", "macro_f1_supported"),
    *("mean_fpr", "abstention_rate", "samples_per_second"),
)

Metrics = Annotated[
    list[str] | None, Option(metavar="LIST", help="With --pivot, the scores to show.")
]


def _refuse(reason: str, **given: object) -> None:
    """Fail if any of these options was given."""
    if names := [f"--{name}" for name, value in given.items() if value]:
        raise LidwhError(f"{names[0]} {reason}.")


def show_leaderboard(
    table: "pa.Table", output: Format, columns: list[str] | None = None, *, is_short: bool = False
) -> None:
    """Print a ranking with its legend and its signature. A short one fits a narrow terminal."""
    from lidwh.cli.output import say, show

    notes = {key.decode(): value.decode() for key, value in table.schema.metadata.items()}
    if len(table) == 0:
        show(table, output, ["dataset", "rank", "model", "macro_f1"])
    elif output in (Format.CSV, Format.JSON):
        show(table, output, chosen=columns)
        say(f"{notes['description']}\n{notes['signature']}", output)
    else:
        marked, brief, legend = _for_people(table)
        if is_short and output == Format.TABLE:
            brief = [name for name in brief if name not in _FURTHER_SCORES]
            legend.append("`lidwh leaderboard` shows more scores.")
        show(marked, output, brief, columns)
        say("\n".join([notes["description"], *legend, notes["signature"]]), output)


def _for_people(table: "pa.Table") -> "tuple[pa.Table, list[str], list[str]]":
    """The table with its marks, the columns that are worth showing, and the marks' legend."""
    import pyarrow as pa

    from lidwh.report.wording import finer_columns

    rows = table.to_pylist()
    level = Counter(row["dataset"] for row in rows if row.get("tied_with_best"))
    for row in rows:
        is_level = row.get("tied_with_best") and level[row["dataset"]] > 1
        row["rank"] = f"{row['rank']}{'=' if is_level else ''}"
        row["model"] += " †" if row["trained_on_dataset"] else ""
        if row.get("macro_f1_low") is not None:
            row["interval"] = f"{row['macro_f1_low']:.3f}-{row['macro_f1_high']:.3f}"
    always = ["dataset", "rank", "model", "samples", "languages", "macro_f1"]
    finer = finer_columns(rows)
    names = [
        *always,
        "interval",
        *finer,
        "macro_f1_supported",
        "accuracy",
        "mean_fpr",
        "abstention_rate",
    ]
    names += ["unlabelled", "non_language", "false_alarm_rate", "samples_per_second"]
    used = [name for name in names if name in always + finer or any(row.get(name) for row in rows)]
    legend = []
    if any(row["rank"].endswith("=") for row in rows):
        legend.append("= Not told apart from the best by a paired test at 5%.")
    if any(row["trained_on_dataset"] for row in rows):
        legend.append("† Trained on this dataset or its source, so the score flatters it.")
    if blind := {
        r["model"] for r in rows if r["classes"] == "variety" and r["macro_f1_variety"] is None
    }:
        legend.append(
            f"These models name no variety: {', '.join(sorted(blind))}. "
            "--classes language scores their languages."
        )
    every = [*table.column_names, "interval"]
    return pa.table({name: [row.get(name) for row in rows] for name in every}), used, legend


@options.scoring()
def leaderboard(
    dataset: options.SomeDatasets = None,
    model: options.SomeModels = None,
    intervals: Annotated[bool, Option(help="Whether to add 95% intervals and ties.")] = True,
    seed: options.BootstrapSeed = 0,
    pivot: Annotated[
        bool, Option("--pivot", help="Show macro F1 in one table of models by datasets.")
    ] = False,
    metric: Metrics = None,
    mean: Annotated[
        bool,
        Option("--mean", help="With --pivot, add the mean over the datasets that all models have."),
    ] = False,
    columns: options.Columns = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Rank the models on each dataset.

    \b
    Example:
      lidwh leaderboard --languages en,de,fr --max-length 99
    """
    from lidwh.cli.output import show_wide

    source = lidwh.Warehouse(warehouse)
    given = {"model": model, "intervals": intervals, "seed": seed, **scoring}
    if pivot:
        _refuse("does not go with --pivot. Use --metric", columns=columns)
        show_wide(source.leaderboard_pivot(dataset, metric=metric, mean=mean, **given), output)
    else:
        _refuse("goes with --pivot", metric=metric, mean=mean)
        show_leaderboard(source.leaderboard(dataset, **given), output, columns)


@options.scoring()
def breakdown(
    by: Annotated[
        str,
        Option(
            help="What to split by: bucket (a range of lengths), length, words, top-k, script, "
            "family, region, or any column of the dataset."
        ),
    ] = "bucket",
    dataset: options.SomeDatasets = None,
    model: options.SomeModels = None,
    columns: options.Columns = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Split the scores by length, script or any column.

    \b
    Example:
      lidwh breakdown --by script --model cld2
    """
    from lidwh.cli.output import show

    source = lidwh.Warehouse(warehouse)
    table = source.breakdown(by, dataset, model=model, **scoring)
    hidden = ("run_id", "min_chars", "follows_gold")
    show(table, output, [name for name in table.column_names if name not in hidden], columns)
    if following := {row["dataset"] for row in table.to_pylist() if row.get("follows_gold")}:
        note(
            f"In {', '.join(sorted(following))}, {by} follows from the gold label, so macro F1 "
            "counts the false positives in every slice."
        )
    if by == "top-k" and set(table["k"].to_pylist()) == {1}:
        note("These runs stored one guess a text. Ingest them with --top-k 3 for more.")


@options.scoring()
def agreement(
    show: Annotated[
        str,
        Option(
            help="What to list. languages and samples are those that the models find hardest. "
            "against-gold is the rows where the models agree on another language than the gold. "
            "conflicts is equal texts with different gold labels."
        ),
    ] = "languages",
    dataset: options.OneDataset = None,
    model: options.SomeModels = None,
    limit: options.Limit = 25,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Find hard texts and doubtful gold labels.

    \b
    Example:
      lidwh agreement --show against-gold
    """
    from lidwh.cli.output import show_first

    table = lidwh.Warehouse(warehouse).agreement(
        show, dataset, model=model, limit=limit + 1 if limit else None, **scoring
    )
    show_first(table, limit, output)


@options.scoring()
def languages(
    model: Annotated[
        list[str] | None,
        Option("--model", "-m", help="A stored model or a run id. Repeatable with --pivot."),
    ] = None,
    dataset: options.OneDataset = None,
    pivot: Annotated[bool, Option("--pivot", help="Show the models' F1 side by side.")] = False,
    metric: Metrics = None,
    columns: options.Columns = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Show a model's score in each language, worst first.

    \b
    Example:
      lidwh languages --model cld2
    """
    from lidwh.cli.output import brief_columns, show, show_wide

    source = lidwh.Warehouse(warehouse)
    if pivot:
        _refuse("does not go with --pivot. Use --metric", columns=columns)
        show_wide(source.languages_pivot(dataset, model=model, metric=metric, **scoring), output)
        return
    _refuse("goes with --pivot", metric=metric)
    _refuse("was given twice, which needs --pivot", model=len(set(model or ())) > 1)
    table = source.languages(model[0] if model else None, dataset, **scoring)
    brief = ["language", "name", "support", "predictions", "precision", "recall", "f1", "fpr"]
    show(table, output, brief_columns(table, brief), columns)


@options.scoring()
def errors(
    model: options.OneModel = None,
    dataset: options.OneDataset = None,
    language: Annotated[str | None, Option(help="Only rows of this gold language.")] = None,
    predicted: Annotated[
        str | None, Option(help="Only rows taken for this language; und for abstentions.")
    ] = None,
    texts: Annotated[bool, Option("--texts", help="List the texts, most confident first.")] = False,
    matrix: Annotated[bool, Option("--matrix", help="Show the whole confusion matrix.")] = False,
    figure: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw the matrix, as .svg, .pdf or .png.")
    ] = None,
    overwrite: options.Overwrite = False,
    limit: options.Limit = _SHOWN_ERRORS,
    columns: options.Columns = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Show a model's confusions, and the texts behind them.

    \b
    Example:
      lidwh errors --model cld2 --language bs --texts
    """
    from lidwh.cli.output import brief_columns, show, show_first

    source = lidwh.Warehouse(warehouse)
    if not figure:
        _refuse("goes with --figure", overwrite=overwrite)
    if matrix or figure:
        listed = {"language": language, "predicted": predicted, "limit": limit != _SHOWN_ERRORS}
        _refuse(
            "does not go with a matrix. Choose its rows with --languages", texts=texts, **listed
        )
        table = source.confusion_matrix(
            model, dataset, figure=figure, overwrite=overwrite, **scoring
        )
        show(table, output, brief_columns(table), columns)
        return
    table = source.errors(
        model,
        dataset,
        language=language,
        predicted=predicted,
        texts=texts,
        limit=limit + 1 if limit else None,
        **scoring,
    )
    show_first(table, limit, output, columns)
