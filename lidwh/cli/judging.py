"""The commands under `lidwh corpus` that give sheets to readers, and take their verdicts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.corpus import Corpus, Drop, Languages, Precision
from lidwh.cli.options import Format
from lidwh.cli.terminal import note
from lidwh.cli.verifying import show_proofs
from lidwh.errors import LidwhError
from lidwh.results.selection import split_commas


def sample(
    corpus: Corpus,
    out: Annotated[Path, Option(metavar="FILE", help="The sheet to write, as .csv or .xlsx.")],
    model: options.OneModel = None,
    languages: Languages = None,
    second_opinion: Annotated[
        list[str] | None,
        Option(
            metavar="MODEL",
            help="Also rank the documents by this model's scores. Give none to remove a "
            "plan's second opinions. Repeatable.",
        ),
    ] = None,
    precision: Precision = None,
    drop: Drop = None,
    policy: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw a fresh sample of what this policy keeps, to audit it."),
    ] = None,
    only: Annotated[
        str | None,
        Option(
            metavar="noes|disputed|unread",
            help="Write a sheet of documents that were drawn before: those that their only "
            "reader did not accept (noes), those on which readers tie (disputed), or "
            "those with no verdict (unread).",
        ),
    ] = None,
    rows: Annotated[int, Option(min=1, help="How many documents to draw of each class.")] = 100,
    seed: Annotated[
        int, Option(help="The random seed. A class that was sampled before keeps its seed.")
    ] = 0,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Draw a sample of documents for people to read and judge.

    It writes a sheet with an empty column, verdict. Fill that in, and store the sheet with `lidwh
    corpus judge`.

    \b
    Example:
      lidwh corpus sample crawl --model lid.176 --languages cy --out sheet.csv
    """
    sheet = lidwh.Warehouse(warehouse).corpus_sample(
        corpus,
        model,
        languages=split_commas(languages),
        second_opinion=second_opinion or None,
        precision=precision,
        drop=drop or None,
        policy=policy,
        only=only,
        rows=rows,
        seed=seed,
        out=out,
    )
    if not len(sheet):
        note(f"Nothing is left to read, so {out} has no rows and does not need to be judged.")
        return
    note(
        f"Wrote {len(sheet):,} documents to {out}. As the verdict, write 1 if the text is in that "
        "language, 0 if it is not, and ? if you cannot tell."
    )


def judge(
    corpus: Corpus,
    file: Annotated[Path, Argument(metavar="SHEET", help="A sheet with verdicts.")],
    reader: Annotated[
        str | None, Option(metavar="NAME", help="The name of the person who gave the verdicts.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace the verdicts that the same reader gave before.")
    ] = False,
    earlier: Annotated[
        bool,
        Option(
            "--earlier",
            help="Accept a sheet that lidwh did not draw. Its rows are matched by text or id.",
        ),
    ] = False,
    random: Annotated[
        bool,
        Option(
            "--random",
            help="Like --earlier, for a sheet that is a random sample. Its verdicts count "
            "toward purity.",
        ),
    ] = False,
    model: Annotated[
        str | None,
        Option(
            "--model", "-m", help="With --earlier or --random: the model whose labels were judged."
        ),
    ] = None,
    language: Annotated[
        str | None,
        Option(help="With --earlier or --random: the language that the readers checked for."),
    ] = None,
    verdict_column: Annotated[
        str | None, Option(help="The name of the sheet's column of verdicts.")
    ] = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = "utf-8",
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Store the verdicts of a sheet, and show what they prove.

    \b
    Example:
      lidwh corpus judge crawl sheet.csv --reader first
    """
    (target := lidwh.Warehouse(warehouse)).corpus_judge(
        corpus,
        file,
        reader=reader,
        replace=replace,
        earlier=earlier,
        random=random,
        model=model,
        language=language,
        verdict_column=verdict_column,
        worksheet=sheet,
        encoding=encoding,
    )
    try:
        if len(table := target.corpus_progress(corpus)):
            show_proofs(table, output)
    except LidwhError as error:  # The verdicts are stored, so the command has not failed.
        note(f"Warning: {error}")


def disputes(
    corpus: Corpus,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """List the documents on which readers disagree.

    \b
    Example:
      lidwh corpus disputes crawl
    """
    from lidwh.cli.output import say, show

    table = lidwh.Warehouse(warehouse).corpus_disputes(corpus)
    show(table, output, ["language", "id", "said_right", "said_wrong", "is_right"])
    say("The majority decides. A tie counts as wrong until another reader breaks it.", output)
