"""How pure is each language, and which thresholds do the verdicts support?"""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.corpus.runs import Corpus, languages_named, languages_of
from lidwh.errors import LidwhError
from lidwh.exchange.policies import policy_of, write_policy
from lidwh.predictors.policy.file import Member, Policy, read_policy
from lidwh.predictors.spec import parse_spec
from lidwh.predictors.weights import content_hash
from lidwh.support.paths import as_typed
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.sql_files import macro_call, read_sql
from lidwh.warehouse.schemas import Record

RULES = ("fineweb2",)

_CUTS = pa.schema({"run_id": pa.string(), "language": pa.string(), "threshold": pa.float32()})


def purity(corpus: Corpus, model: str | None, names: Sequence[str], file: Path | None) -> pa.Table:
    """With the file of a policy, of what that keeps."""
    if file is None:
        run = corpus.run(model)
        cuts = dict.fromkeys(languages_of(run))
    else:
        run, cuts = _cuts_of(corpus, file)
        if model and corpus.run(model)["run_id"] != run["run_id"]:
            raise LidwhError(f"{file} is about {run['model']}, and not {model}.")
    languages = languages_named([run], names) or cuts
    rows = [
        {"run_id": run["run_id"], "language": language, "threshold": threshold}
        for language, threshold in cuts.items()
        if language in languages
    ]
    with corpus.database([run]) as database:
        database.load("chosen_cuts", pa.Table.from_pylist(rows, _CUTS))
        table = database.table(macro_call("purity", ["cuts"]), cuts="chosen_cuts")
    return table if file else table.drop_columns("threshold")


def _cuts_of(corpus: Corpus, file: Path) -> tuple[Record, dict[str, float | None]]:
    policy = read_policy(file)
    if policy.combine is None and (run := _run_of(corpus, policy.models[0])):
        labels = [label for label in run["labels"] if label["language"]]
        least = {(x["language"], policy.least_score(x["raw_label"])) for x in labels}
        if len(dict(least)) == len(least):  # The labels of a language share their threshold.
            kept = {language: score for language, score in least if score < float("inf")}
            return run, {x: None if score == float("-inf") else score for x, score in kept.items()}
    if (run := own_run(corpus, file)) is None:
        raise LidwhError(
            f"{corpus.name} has no run that tells what {file} keeps. Make one with "
            f"`lidwh ingest --model {file} --corpus {corpus.name}`, and sample that."
        )
    return run, dict.fromkeys(languages_of(run))


def own_run(corpus: Corpus, file: Path) -> Record | None:
    """The run of the policy itself, as a model."""
    weights = content_hash(file)
    plain = (run for run in corpus.runs if (run["options"], run["preprocessing"]) == ("{}", "none"))
    return next((run for run in plain if run["weights"] == weights), None)


def member_runs(corpus: Corpus, policy: Policy) -> list[Record]:
    runs = []
    for member in policy.models:
        if (run := _run_of(corpus, member)) is None:
            raise LidwhError(
                f"{corpus.name} has no answers of {member.model} with the policy's weights "
                f"({member.weights}) and settings. Ingest the corpus with that model first."
            )
        runs.append(run)
    return runs


def _run_of(corpus: Corpus, member: Member) -> Record | None:
    def settings(spec: str) -> dict[str, str]:
        options = parse_spec(spec).options
        return {name: options[name] for name in options.keys() - {"licence", "preprocess"}}

    alike = (
        run
        for run in corpus.runs
        if (run["weights"], run["preprocessing"]) == (member.weights, member.preprocess)
        and settings(as_typed(run["spec"] or "")) == settings(member.model)
    )
    return next(alike, None)


def choose_thresholds(
    corpus: Corpus,
    run: Record,
    names: Sequence[str],
    precision: float,
    threshold: float | None,
    rule: str | None,
) -> pa.Table:
    """Without names, for the languages that were sampled, or for all if none need be."""
    if not 0 < precision < 1:
        raise LidwhError("The target precision must be above 0 and below 1, such as 0.9.")
    if rule not in (None, *RULES) or (rule and threshold is not None):
        raise LidwhError("Give either --threshold, or --rule fineweb2.")
    is_unverified = rule is not None or threshold is not None
    if is_unverified and run["has_confidence"] is False:
        raise LidwhError(
            f"The score of {run['model']} carries no confidence to set a threshold on."
        )
    given = {"languages": languages_named([run], names) or languages_of(run), "target": precision}
    query = read_sql(f"questions/corpus_{'unverified' if is_unverified else 'verified'}")
    with corpus.database([run]) as database:
        table = database.table(query, threshold=threshold, **given)
    if is_unverified:
        return table
    if not pc.sum(table["sampled"]).as_py():
        raise LidwhError(
            f"No sample of {run['model']} on {corpus.name} has been judged for these languages. "
            "Draw one with `lidwh corpus sample`, or take a policy that is not verified, with "
            "--threshold 0.5 or --rule fineweb2."
        )
    return table if names else table.filter(pc.greater(table["sampled"], 0))


def save_policy(
    corpus: Corpus, run: Record, table: pa.Table, precision: float, path: Path, overwrite: bool
) -> None:
    rows = {row.pop("language"): row for row in table.to_pylist()}
    is_verified = all(row["status"] != "unverified" for row in rows.values())

    def least_score(row: Record) -> float | str | None:
        if row["status"] not in ("verified", "unverified"):
            return None
        return "any" if row["threshold"] is None else float(row["threshold"])

    labels = (label for label in run["labels"] if label["language"] in rows)
    evidence = {"corpus": corpus.name} | ({"precision": precision} if is_verified else {})
    policy = policy_of(
        catalog := Catalog.open(corpus.stored.store),
        run,
        thresholds={label["raw_label"]: least_score(rows[label["language"]]) for label in labels},
        other_labels="drop",
        verified=is_verified,
        evidence=evidence | {"languages": rows},
    )
    write_policy(catalog, policy, path, overwrite)
