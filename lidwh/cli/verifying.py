"""The commands under `lidwh corpus` that go from a sample to a policy."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.corpus import Corpus, Languages, filled_columns
from lidwh.cli.options import Format
from lidwh.cli.terminal import note
from lidwh.errors import LidwhError, listing
from lidwh.results.selection import split_commas

if TYPE_CHECKING:
    import pyarrow as pa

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

_MOST_ADVISED = 12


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
            _show_proofs(table, output)
    except LidwhError as error:  # The verdicts are stored, so the command has not failed.
        note(f"Warning: {error}")


def _show_proofs(table: "pa.Table", output: Format) -> None:
    from lidwh.cli.output import say, show
    from lidwh.report.wording import next_step

    brief = ["language", "status", "threshold", "documents", "kept_share", "low", "sampled"]
    brief += [
        x for x in ("model", "rule") if x in table.column_names and len(table[x].unique()) > 1
    ]
    show(table, output, [x for x in brief if x in filled_columns(table) or x == "threshold"])
    rows = table.to_pylist()
    steps = [f"{row['language']}: {step}" for row in rows if (step := next_step(row))]
    if any(row["status"] == "verified" for row in rows):
        steps.insert(
            0,
            "With 95% confidence, the kept part of a verified class has a purity of at least "
            "`low`.",
        )
    if len(steps) > _MOST_ADVISED:
        steps[_MOST_ADVISED:] = ["--format csv has the forecasts of the other classes."]
    if steps:
        say("\n".join(steps), output)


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


def purity(
    corpus: Corpus,
    model: options.OneModel = None,
    languages: Languages = None,
    policy: Annotated[
        Path | None,
        Option(metavar="FILE", help="Estimate only for the documents that this policy keeps."),
    ] = None,
    by: Annotated[
        str | None,
        Option(
            metavar="FIELD",
            help="Estimate for each shard, host, or value of a field of the documents.",
        ),
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Estimate how much of each class is in the right language.

    The estimate comes from the verdicts that `lidwh corpus judge` has stored.

    \b
    Example:
      lidwh corpus purity crawl --model lid.176
    """
    import pyarrow.compute as pc

    from lidwh.cli.output import say, show

    table = lidwh.Warehouse(warehouse).corpus_purity(
        corpus, model, languages=split_commas(languages), policy=policy, by=by
    )
    judged = table.filter(pc.greater(table["judged"], 0))
    rows, is_whole = judged.to_pylist(), output in (Format.CSV, Format.JSON) or bool(languages)
    if is_whole or rows:
        hidden = {"corpus", "model", "sampled", "coverage", "threshold"}
        hidden |= {x for x in ("unread", "proved") if not any(row.get(x) for row in rows)}
        show(
            table if is_whole else judged,
            output,
            [x for x in table.column_names if x not in hidden],
        )
        say("low and high bound a 95% interval. Text in no language counts as wrong.", output)
    if blank := list(dict.fromkeys(row["language"] for row in rows if row["unread"])):
        note(
            f"Readers of {listing(blank)} left documents blank. Those count as wrong in purity and "
            "low, and as right in high."
        )
    if partial := list(dict.fromkeys(x["language"] for x in rows if _is_partial(x))):
        note(
            f"No fresh sample covers all that is kept of {listing(partial)}. The verdicts that "
            "chose a threshold would overestimate its purity, so draw a new sample with `lidwh "
            "corpus sample --policy`."
            if policy
            else f"Part of {listing(partial)} has no judged sample from this model, which widens "
            "the interval. Sample again, and the verdicts that you have will count."
        )
    if not is_whole and len(judged) < len(table):
        note(f"{len(table) - len(judged):,} classes have no verdict.")
    if not len(table):
        note("None of these documents has a verdict.")


def _is_partial(row: dict[str, float]) -> bool:
    return row["coverage"] < 0.99 and row["low"] < row["high"]


def policy(
    corpus: Corpus,
    model: options.OneModel = None,
    languages: Languages = None,
    precision: Precision = None,
    otherwise: Annotated[
        str | None,
        Option(
            metavar="RULE",
            help="What to do with the classes that the verdicts do not decide: drop, "
            "keep, fineweb2, or a score threshold.",
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        Option(help="Use this score threshold for every class, and ignore the verdicts."),
    ] = None,
    rule: Annotated[
        str | None,
        Option(
            metavar="fineweb2", help="Use FineWeb2's rule for every class, and ignore the verdicts."
        ),
    ] = None,
    drop: Drop = None,
    use: Annotated[
        list[str] | None,
        Option(metavar="LANGUAGE=MODEL", help="Take this class from another model. Repeatable."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The policy file to write.")] = None,
    overwrite: options.Overwrite = False,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Write a policy that says which documents to keep.

    Of each class, it keeps the largest part that the verdicts prove pure enough. Apply it with
    `lidwh corpus filter`.

    \b
    Example:
      lidwh corpus policy crawl -m lid.176 --otherwise keep --out policy.json
    """
    from lidwh.cli.output import say

    table = lidwh.Warehouse(warehouse).corpus_policy(
        corpus,
        model,
        languages=split_commas(languages),
        precision=precision,
        otherwise=otherwise,
        threshold=threshold,
        rule=rule,
        drop=drop,
        use=_models_to_use(use or []),
        out=out,
        overwrite=overwrite,
    )
    _show_proofs(table, output)
    statuses = set(table["status"].to_pylist())
    if "unverified" in statuses:
        say("The purity of an unverified class is unknown.", output)
    if statuses - {"verified", "unverified", "dropped"} or not (
        otherwise or "unverified" in statuses
    ):
        say("Nothing is kept of any other class.", output)
    elif not languages and (otherwise or "").lower() != "drop":
        say(
            "If later shards bring a new label, the policy's `other_labels` key decides on it.",
            output,
        )


def _models_to_use(given: list[str]) -> dict[str, str]:
    pairs = [each.partition("=") for each in given]
    found = {language.strip(): model.strip() for language, _, model in pairs if language and model}
    if len(found) < len(pairs):
        raise LidwhError("Write --use as LANGUAGE=MODEL, such as fao=pyfranc, once a language.")
    return found
