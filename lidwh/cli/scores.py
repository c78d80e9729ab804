"""Commands that show scores."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import note

if TYPE_CHECKING:
    import pyarrow as pa


def show_leaderboard(table: "pa.Table", output: Format) -> None:
    """Print a ranking with its legend and its signature."""
    from lidwh.cli.output import say, show

    notes = {key.decode(): value.decode() for key, value in table.schema.metadata.items()}
    if len(table) == 0:
        show(table, output, ["dataset", "rank", "model", "macro_f1"])
        note("There is no run to rank. Make one with `lidwh ingest --model cld2`.")
    elif output in (Format.CSV, Format.JSON):
        show(table, output)
        say(f"{notes['description']}\n{notes['signature']}", output)
    else:
        brief, legend = _for_people(table)
        show(brief, output)
        say("\n".join([notes["description"], *legend, notes["signature"]]), output)


def _for_people(table: "pa.Table") -> "tuple[pa.Table, list[str]]":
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
    return pa.table({name: [row.get(name) for row in rows] for name in used}), legend


@options.scoring()
def leaderboard(
    dataset: options.SomeDatasets = None,
    model: options.SomeModels = None,
    intervals: Annotated[bool, Option(help="Whether to add 95% intervals and ties.")] = True,
    seed: options.BootstrapSeed = 0,
    pivot: Annotated[
        bool, Option("--pivot", help="Show macro F1 in one table of models by datasets.")
    ] = False,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Rank the models on each dataset."""
    table = lidwh.Warehouse(warehouse).leaderboard(
        dataset,
        model=model,
        intervals=intervals,
        seed=seed,
        **scoring,
    )
    (_show_pivot if pivot and len(table) else show_leaderboard)(table, output)


def _show_pivot(table: "pa.Table", output: Format) -> None:
    from lidwh.cli.output import say, show_pivot
    from lidwh.results.pivot import LEGEND, pivot

    show_pivot(pivot(table.to_pylist()), output)
    description, signature = (
        table.schema.metadata[x].decode() for x in (b"description", b"signature")
    )
    legend = LEGEND.replace("is in bold", "has a *") if output == Format.TABLE else LEGEND
    marks = [] if output in (Format.CSV, Format.JSON) else [legend]
    say("\n".join([description, *marks, signature]), output)


@options.scoring()
def breakdown(
    by: Annotated[
        str, Option(help="bucket, length, words, top-k, script, family, region, or any column.")
    ] = "bucket",
    dataset: options.SomeDatasets = None,
    model: options.SomeModels = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Show scores by text length, top-k, script, family, region or any column."""
    from lidwh.cli.output import show

    source = lidwh.Warehouse(warehouse)
    table = source.breakdown(by, dataset, model=model, **scoring)
    hidden = ("run_id", "min_chars", "follows_gold")
    show(table, output, [name for name in table.column_names if name not in hidden])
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
            help="The hardest languages or samples; against-gold for rows where the models agree "
            "on another language; conflicts for equal texts with different gold labels."
        ),
    ] = "languages",
    dataset: options.OneDataset = None,
    model: options.SomeModels = None,
    limit: options.Limit = 25,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Show what all the models find hard, and doubtful gold labels."""
    from lidwh.cli.output import show_first

    table = lidwh.Warehouse(warehouse).agreement(
        show, dataset, model=model, limit=limit + 1 if limit else None, **scoring
    )
    show_first(table, limit, output)


@options.scoring()
def languages(
    model: options.OneModel = None,
    dataset: options.OneDataset = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Show one model's score in each language, worst first."""
    from lidwh.cli.output import show

    brief = ["language", "name", "support", "predictions", "precision", "recall", "f1", "fpr"]
    show(lidwh.Warehouse(warehouse).languages(model, dataset, **scoring), output, brief)


@options.scoring()
def errors(
    model: options.OneModel = None,
    dataset: options.OneDataset = None,
    language: Annotated[str | None, Option(help="Only rows of this gold language.")] = None,
    predicted: Annotated[
        str | None, Option(help="Only rows taken for this language; und for abstentions.")
    ] = None,
    texts: Annotated[bool, Option("--texts", help="List the texts, most confident first.")] = False,
    limit: options.Limit = 25,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Show what one model confuses, and the texts that it got wrong."""
    from lidwh.cli.output import show_first

    table = lidwh.Warehouse(warehouse).errors(
        model,
        dataset,
        language=language,
        predicted=predicted,
        texts=texts,
        limit=limit + 1 if limit else None,
        **scoring,
    )
    show_first(table, limit, output)
