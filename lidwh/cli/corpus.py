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
Languages = Annotated[
    list[str] | None, Option(metavar="LIST", help="Only these languages, such as cy,so.")
]
Drop = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD=VALUE",
        help="Leave out the documents with this value, such as host=spam.example. Repeatable.",
    ),
]
Precision = Annotated[
    float | None,
    Option(
        help="The purity to prove: the share of the kept documents that must be in the right "
        "language.  [default: the class's last target, else 0.9]"
    ),
]


def list_corpora(
    remove: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Delete the stored predictions for this corpus. Its files and verdicts stay.",
        ),
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """List the corpora and the models that have labelled them.

    \b
    Example:
      lidwh corpus list
    """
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
        str | None,
        Option(
            metavar="FIELD",
            help="Break the counts down by shard, host, or a field of the documents.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="MODEL", help="Count the documents on which this second model disagrees."),
    ] = None,
    languages: Languages = None,
    limit: options.Limit = 0,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Show each language's documents, bytes and scores.

    \b
    Example:
      lidwh corpus summary crawl --model lid.176 --by host --languages cy
    """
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
    """Find the languages that are probably mislabelled.

    Triage estimates how much of each class (a language, or a language in one script) is really
    another language. Nobody has to read anything.

    \b
    Example:
      lidwh corpus triage crawl --model lid.176 --limit 10
    """
    from lidwh.cli.output import say, show

    table = lidwh.Warehouse(warehouse).corpus_triage(
        corpus, model, languages=split_commas(languages)
    )
    brief = ["language", "documents", "suspect_share", "intruder", "hosts"]
    show(table.slice(0, limit or None), output, brief)
    say(
        "These are rough estimates from a sample. `lidwh corpus show --suspects` prints the texts.",
        output,
    )


def show_texts(
    corpus: Corpus,
    model: options.OneModel = None,
    languages: Languages = None,
    where: Annotated[
        str | None,
        Option(
            metavar="FIELD=VALUE",
            help="Only the documents with this value, such as host=example.org.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="MODEL", help="Only the documents on which this second model disagrees."),
    ] = None,
    suspects: Annotated[
        bool, Option("--suspects", help="Only the documents that triage suspects.")
    ] = False,
    taken_for: Annotated[
        str | None,
        Option(
            metavar="LANGUAGE",
            help="Only the documents that triage, or the --against model, takes for this language.",
        ),
    ] = None,
    rows: Annotated[int, Option(min=1, help="How many documents to show of each class.")] = 10,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Print the texts behind a row of `summary` or `triage`.

    This is only for looking. To draw a sample for verdicts, use `lidwh corpus sample`.

    \b
    Example:
      lidwh corpus show crawl --model lid.176 --languages cy --suspects
    """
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
        Option(
            metavar="DIR", help="The output folder, or a bucket's URL. Each class gets a subfolder."
        ),
    ],
    removed: Annotated[
        str | None,
        Option(
            metavar="DIR", help="Also write the documents that the policy drops, to this folder."
        ),
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, max=1024, help="The number of worker processes.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Write out the documents that a policy keeps.

    The output has the corpus's own format, a folder for each class, and a data card.

    \b
    Example:
      lidwh corpus filter crawl --policy policy.json --out kept/
    """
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
