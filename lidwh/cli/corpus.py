"""The commands under `lidwh corpus`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import note, progress_bar
from lidwh.errors import listing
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
    show(table, output, _brief(table))


def _brief(table: "pa.Table") -> list[str]:
    hidden = {"corpus", "run_id", "score_mean", "score_deviation"}
    is_empty = {name: table[name].null_count == len(table) for name in table.column_names}
    return [
        name for name in is_empty if name not in hidden and not (name == "mixed" and is_empty[name])
    ]


def sample(
    corpus: Corpus,
    out: Annotated[Path, Option(metavar="FILE", help="The sheet to write, as .csv or .xlsx.")],
    model: options.OneModel = None,
    languages: Languages = None,
    rows: Annotated[int, Option(min=1, help="How many documents to draw of each language.")] = 100,
    seed: Annotated[int, Option(help="The seed of the draw.")] = 0,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Draw documents across the range of scores, for people to read."""
    sheet = lidwh.Warehouse(warehouse).corpus_sample(
        corpus, model, languages=split_commas(languages), rows=rows, seed=seed, out=out
    )
    note(
        f"Wrote {len(sheet):,} documents to {out}. As the verdict, write 1 if the text is in that "
        "language and 0 if it is not."
    )


def judge(
    corpus: Corpus,
    sheet: Annotated[Path, Argument(help="A sheet from `corpus sample`, with verdicts.")],
    replace: Annotated[
        bool, Option("--replace", help="Let its verdicts overrule stored ones that differ.")
    ] = False,
    encoding: options.Encoding = "utf-8",
    warehouse: options.WarehouseOption = None,
) -> None:
    """Store the verdicts of a sheet."""
    lidwh.Warehouse(warehouse).corpus_judge(corpus, sheet, replace=replace, encoding=encoding)


def purity(
    corpus: Corpus,
    model: options.OneModel = None,
    languages: Languages = None,
    policy: Annotated[
        Path | None, Option(metavar="FILE", help="Speak only of what this policy keeps.")
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Estimate how much of each language is truly that language."""
    import pyarrow.compute as pc

    from lidwh.cli.output import say, show

    table = lidwh.Warehouse(warehouse).corpus_purity(
        corpus, model, languages=split_commas(languages), policy=policy
    )
    judged = table.filter(pc.greater(table["judged"], 0))
    is_whole = output in (Format.CSV, Format.JSON) or languages or policy
    if is_whole or len(judged):
        brief = ["language", "name", "documents", "judged", "purity", "low", "high"]
        show(table if is_whole else judged, output, brief)
        say("low and high bound a 95% interval. Text in no language counts as wrong.", output)
    if partial := [row["language"] for row in judged.to_pylist() if row["coverage"] < 0.99]:
        note(
            f"Part of {listing(partial)} has no judged sample from this model, which widens the "
            "interval. Sample again, and the verdicts that you have will count."
        )
    if not is_whole and len(judged) < len(table):
        note(f"{len(table) - len(judged):,} languages have no verdict.")


def policy(
    corpus: Corpus,
    model: options.OneModel = None,
    languages: Languages = None,
    precision: Annotated[float, Option(help="The purity that the verdicts must support.")] = 0.9,
    threshold: Annotated[
        float | None, Option(help="Take this threshold instead, with no verdicts.")
    ] = None,
    rule: Annotated[
        str | None,
        Option(metavar="fineweb2", help="Take FineWeb2's rule instead, with no verdicts."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The policy to write.")] = None,
    overwrite: options.Overwrite = False,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Find each language's laxest threshold that reaches a purity."""
    from lidwh.cli.output import say, show

    table = lidwh.Warehouse(warehouse).corpus_policy(
        corpus,
        model,
        languages=split_commas(languages),
        precision=precision,
        threshold=threshold,
        rule=rule,
        out=out,
        overwrite=overwrite,
    )
    show(table, output, [name for name in table.column_names if name not in ("high", "bytes")])
    if "purity" in table.column_names:
        say(
            "A verified language with no threshold keeps everything. The others keep nothing.",
            output,
        )
    else:
        say("No verdicts support these thresholds, so the purity is unknown.", output)
        if not languages:
            later = "this threshold too" if rule is None else "the rule's strictest, 0.9"
            say(f"A language that arrives later gets {later}.", output)


def filter_corpus(
    corpus: Corpus,
    policy: Annotated[Path, Option(metavar="FILE", help="The policy that says what to keep.")],
    out: Annotated[Path, Option(metavar="DIR", help="It gets a folder for each language.")],
    removed: Annotated[
        Path | None, Option(metavar="DIR", help="Keep what the policy drops, in this folder.")
    ] = None,
    workers: Annotated[int | None, Option(min=1, max=1024, help="Worker processes.")] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Write the documents that a policy keeps, in the corpus's own format."""
    import pyarrow.compute as pc

    from lidwh.cli.output import show

    with progress_bar() as progress:
        table = lidwh.Warehouse(warehouse).corpus_filter(
            corpus, policy, out, removed=removed, workers=workers, progress=progress
        )
    is_whole = output in (Format.CSV, Format.JSON)
    show(table if is_whole else table.filter(pc.greater(table["kept"], 0)), output)
    kept, dropped = (pc.sum(table[name]).as_py() or 0 for name in ("kept", "removed"))
    note(f"Kept {kept:,} of {kept + dropped:,} documents, in {out}.")


COMMANDS: dict[str, options.Command] = {
    "list": list_corpora,
    "summary": summary,
    "sample": sample,
    "judge": judge,
    "purity": purity,
    "policy": policy,
    "filter": filter_corpus,
}
