"""The command that builds a benchmark, and the summary of a dataset."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.errors import LidwhError


class Part(StrEnum):
    """The tables of a dataset's summary."""

    LANGUAGES = "languages"
    SCRIPTS = "scripts"
    SOURCES = "sources"
    LENGTHS = "lengths"
    DUPLICATES = "duplicates"
    FUNNEL = "funnel"


def build(
    name: Annotated[str, Argument(help="The name of the new dataset.")],
    source: Annotated[
        list[str] | None,
        Option("--source", "-s", help="A dataset or a file, as [NAME=]DATASET. Repeatable."),
    ] = None,
    recipe: Annotated[
        Path | None, Option(help="A TOML file of build options. The command line takes precedence.")
    ] = None,
    sentences: Annotated[
        bool | None, Option("--sentences/--no-sentences", help="Split texts into sentences.")
    ] = None,
    edition: Annotated[
        list[str] | None,
        Option(
            help="How to cut the texts: whole, words, word-pairs, or first-N characters. "
            "Repeatable.  [default: whole]"
        ),
    ] = None,
    clean: Annotated[
        bool | None,
        Option(
            "--clean/--no-clean",
            help="Strip markup and links, and drop rows of junk.  [default: on]",
        ),
    ] = None,
    deduplicate: Annotated[
        bool | None,
        Option(
            "--deduplicate/--no-deduplicate",
            help="Drop repeated texts and conflicting labels.  [default: on]",
        ),
    ] = None,
    training: Annotated[
        list[str] | None, Option(help="Drop the texts that occur in this training set. Repeatable.")
    ] = None,
    semhash: Annotated[
        bool | None,
        Option("--semhash/--no-semhash", help="Drop near-duplicates. Needs the semhash extra."),
    ] = None,
    audit: Annotated[
        bool | None,
        Option(
            "--audit/--no-audit", help="Drop rows whose label looks wrong. Needs the audit extra."
        ),
    ] = None,
    min_per_language: Annotated[
        int | None, Option(min=1, help="Drop the languages that have fewer rows than this.")
    ] = None,
    max_per_language: Annotated[
        int | None,
        Option(min=1, help="Keep a random sample of at most this many rows of each language."),
    ] = None,
    seed: Annotated[int | None, Option(help="The seed of the sample and the audit.")] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    group_column: options.GroupColumn = None,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
    quotes: options.Quotes = None,
    memory_mb: Annotated[
        int, Option(help="The memory that DuckDB may use before it spills to disk.")
    ] = 1000,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a dataset that was not built from these sources.")
    ] = False,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Build a clean benchmark dataset from raw sources.

    It merges, cleans and deduplicates the sources, and prints what each step dropped.

    \b
    Example:
      lidwh build mixed --source a.csv --source b.csv --max-per-language 1000
    """
    reading = _given(
        text_column=text_column,
        label_column=label_column,
        group_column=group_column,
        encoding=None if encoding == "utf-8" else encoding,
        sheet=sheet,
        quotes=quotes,
    )
    if reading and not (source or training):
        raise LidwhError(
            "Options for reading a file apply to --source and --training. "
            "A recipe gives them with each of its sources."
        )

    def inputs(datasets: list[str] | None) -> list[dict[str, Any]]:
        return [{"dataset": dataset, **reading} for dataset in datasets or []]

    steps = _given(
        seed=seed,
        split=_given(sentences=sentences, editions=edition),
        clean=_given(enabled=clean),
        deduplicate=_given(enabled=deduplicate, training=inputs(training)),
        semhash=_given(enabled=semhash),
        audit=_given(enabled=audit),
        sample=_given(min_per_language=min_per_language, max_per_language=max_per_language),
    )
    funnel = lidwh.Warehouse(warehouse).build(
        name, inputs(source), recipe=recipe, overwrite=overwrite, memory_mb=memory_mb, **steps
    )
    _show_part(funnel, output)


def show_summary(target: "lidwh.Warehouse", name: str, part: Part | None, output: Format) -> None:
    """Print a dataset's summary, or one part of it.

    People get every part. A format that holds one table gets the languages.
    """
    if part or output != Format.TABLE:
        _show_part(target.dataset_summary(name, part or Part.LANGUAGES), output)
        return
    for each in Part:
        if table := target.dataset_summary(name, each):
            print(f"{each.title()}\n")
            _show_part(table, output)
            print()


def _show_part(table: Any, output: Format) -> None:
    from lidwh.cli.output import show

    hidden = ("dataset", "position", "min_chars")
    show(table, output, [column for column in table.column_names if column not in hidden])


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, [], {})}
