"""The commands under `lidwh corpus` that look at a corpus, and the one that filters it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import note, progress_bar
from lidwh.results.selection import split_commas

if TYPE_CHECKING:
    import pyarrow as pa

Corpus = Annotated[str, Argument(help="A corpus that `lidwh ingest --corpus` has labelled.")]
Languages = Annotated[list[str] | None, Option(metavar="LIST", help="Only these languages: cy,so.")]


def list_corpora(
    remove: Annotated[
        str | None, Option(metavar="NAME", help="Delete this corpus's answers. Its verdicts stay.")
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """List the corpora, and the models that have labelled them."""
    from lidwh.cli.output import show

    if remove is None:
        show(lidwh.Warehouse(warehouse).corpora(), output)
    else:
        lidwh.Warehouse(warehouse).remove_corpus(remove)
        note(f"Removed {remove}.")


def summary(
    corpus: Corpus,
    model: options.SomeModels = None,
    by: Annotated[
        str | None, Option(metavar="FIELD", help="Divide it by shard, host, or any of its fields.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="MODEL", help="Show where this model disagrees instead.")
    ] = None,
    languages: Languages = None,
    limit: options.Limit = 0,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Count each language's documents and bytes, with the spread of their scores."""
    from lidwh.cli.output import show

    table = lidwh.Warehouse(warehouse).corpus_summary(
        corpus,
        model,
        by=by,
        against=against,
        languages=split_commas(languages),
        limit=limit or None,
    )
    hidden = {"corpus", "run_id", "score_mean", "score_deviation"}
    hidden |= set() if "mixed" in filled_columns(table) else {"mixed"}
    show(table, output, [name for name in table.column_names if name not in hidden])


def filled_columns(table: "pa.Table") -> list[str]:
    """The columns that have a value in any row."""
    return [name for name in table.column_names if table[name].null_count < len(table)]


def triage(
    corpus: Corpus,
    model: options.OneModel = None,
    languages: Languages = None,
    limit: options.Limit = 0,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Rank the classes by how much of each is probably another language. It needs no reader."""
    from lidwh.cli.output import say, show

    table = lidwh.Warehouse(warehouse).corpus_triage(
        corpus, model, languages=split_commas(languages)
    )
    brief = ["language", "documents", "suspect_share", "intruder", "hosts"]
    show(table.slice(0, limit or None), output, brief)
    say(
        "These are suspicions, from a sample. `lidwh corpus show --suspects` prints the texts.",
        output,
    )


def show_texts(
    corpus: Corpus,
    model: options.OneModel = None,
    languages: Languages = None,
    where: Annotated[
        str | None, Option(metavar="FIELD=VALUE", help="Only one row of `summary --by FIELD`.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="MODEL", help="Only those on which this model disagrees.")
    ] = None,
    suspects: Annotated[
        bool, Option("--suspects", help="Only those that triage suspects.")
    ] = False,
    taken_for: Annotated[
        str | None,
        Option(metavar="LANGUAGE", help="Only those that triage or --against takes for this."),
    ] = None,
    rows: Annotated[int, Option(min=1, help="How many to show of each class.")] = 10,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Print the texts behind a row of `summary` or `triage`. Nothing is drawn."""
    from lidwh.cli.output import show

    table = lidwh.Warehouse(warehouse).corpus_show(
        corpus,
        model,
        languages=split_commas(languages),
        where=where,
        against=against,
        suspects=suspects,
        taken_for=taken_for,
        rows=rows,
    )
    show(table, output, filled_columns(table))


def filter_corpus(
    corpus: Corpus,
    policy: Annotated[Path, Option(metavar="FILE", help="The policy that says what to keep.")],
    out: Annotated[
        str,
        Option(metavar="DIR", help="A folder or a bucket's URL. It gets a folder for each class."),
    ],
    removed: Annotated[
        str | None, Option(metavar="DIR", help="Keep what the policy drops, in this folder.")
    ] = None,
    workers: Annotated[int | None, Option(min=1, max=1024, help="Worker processes.")] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Write the documents that a policy keeps, in the corpus's own format."""
    import pyarrow.compute as pc

    from lidwh.cli.output import show

    with progress_bar() as progress:
        table = lidwh.Warehouse(warehouse).corpus_filter(
            corpus,
            policy,
            out,
            removed=removed,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    is_whole = output in (Format.CSV, Format.JSON)
    show(table if is_whole else table.filter(pc.greater(table["kept"], 0)), output)
    kept, dropped = (pc.sum(table[name]).as_py() or 0 for name in ("kept", "removed"))
    note(f"Kept {kept:,} of {kept + dropped:,} documents, in {out.rstrip('/') or out}.")
