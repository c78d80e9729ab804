"""Commands that show scores."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format, Matching
from lidwh.cli.terminal import note

if TYPE_CHECKING:
    import pyarrow as pa


def show_leaderboard(table: "pa.Table", matching: Matching, output: Format) -> None:
    from lidwh.cli.output import show

    brief = ["dataset", "rank", "model", "samples", "languages", "macro_f1"]
    brief += ["macro_f1_supported", "accuracy", "mean_fpr", "abstention_rate"]
    brief += [name for name in ("unlabelled", "non_language") if any(table[name].to_pylist())]
    brief += ["false_alarm_rate"] if "non_language" in brief else []
    overlap = table["trained_on_dataset"].to_pylist()
    if any(overlap) and output not in (Format.CSV, Format.JSON):
        names = zip(table["model"].to_pylist(), overlap, strict=True)
        marked = [f"{name} †" if is_trained else name for name, is_trained in names]
        table = table.drop_columns("model").append_column("model", [marked])
    show(table, output, brief)
    if any(overlap):
        note("† Trained on this dataset or its source, so the score flatters it.")
    if len(table) == 0:
        note("There is no run to rank. Make one with `lidwh ingest --model cld2`.")
    elif output == Format.TABLE:
        note(f"Ranked by macro F1 over the gold languages, with {matching} matching.")


def leaderboard(
    dataset: options.SomeDatasets = None,
    model: options.SomeModels = None,
    matching: options.MatchingOption = Matching.ALIGNED,
    languages: Annotated[
        list[str] | None, Option(metavar="LIST", help="Average over these languages only.")
    ] = None,
    min_support: Annotated[
        int, Option(min=0, help="Average over languages with at least this many samples.")
    ] = 0,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Rank the models on each dataset."""
    table = lidwh.Warehouse(warehouse).leaderboard(
        dataset,
        model=model,
        matching=matching,
        languages=options.split_commas(languages),
        min_support=min_support,
    )
    show_leaderboard(table, matching, output)


def languages(
    model: options.OneModel = None,
    dataset: options.OneDataset = None,
    matching: options.MatchingOption = Matching.ALIGNED,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Show one model's score in each language, worst first."""
    from lidwh.cli.output import show

    brief = ["language", "name", "support", "predictions", "precision", "recall", "f1", "fpr"]
    show(lidwh.Warehouse(warehouse).languages(model, dataset, matching=matching), output, brief)


def errors(
    model: options.OneModel = None,
    dataset: options.OneDataset = None,
    language: Annotated[str | None, Option(help="Only rows of this gold language.")] = None,
    predicted: Annotated[
        str | None, Option(help="Only rows taken for this language; und for abstentions.")
    ] = None,
    texts: Annotated[bool, Option("--texts", help="List the texts, most confident first.")] = False,
    limit: Annotated[int, Option(min=0, help="Rows to show; 0 for all.")] = 25,
    matching: options.MatchingOption = Matching.ALIGNED,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Show what one model confuses, and the texts that it got wrong."""
    from lidwh.cli.output import show

    table = lidwh.Warehouse(warehouse).errors(
        model,
        dataset,
        language=language,
        predicted=predicted,
        texts=texts,
        matching=matching,
        limit=limit + 1 if limit else None,
    )
    show(table.slice(0, limit or None), output)
    if 0 < limit < len(table):
        note(f"These are the first {limit:,} rows. --limit 0 shows them all.")
