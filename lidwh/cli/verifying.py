"""The commands under `lidwh corpus` that turn verdicts into a purity and a policy."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import lidwh
from lidwh.cli import options
from lidwh.cli.corpus import Corpus, Drop, Languages, Precision, filled_columns
from lidwh.cli.options import Format
from lidwh.cli.terminal import note
from lidwh.errors import LidwhError, listing
from lidwh.results.selection import split_commas

if TYPE_CHECKING:
    import pyarrow as pa

_MOST_ADVISED = 12


def show_proofs(table: "pa.Table", output: Format) -> None:
    """Print what is proved of each class, and what more reading would add."""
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
    show_proofs(table, output)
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
