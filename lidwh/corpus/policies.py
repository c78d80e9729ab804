"""How pure is each language, and which thresholds do the verdicts support?"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from lidwh.corpus.scope import CorpusScope
from lidwh.errors import LidwhError
from lidwh.exchange.policies import policy_of_corpus_run, write_policy
from lidwh.predictors.policy.file import Member, Policy, read_policy
from lidwh.predictors.spec import parse_spec
from lidwh.predictors.weights import content_hash
from lidwh.results.thresholds import check_threshold
from lidwh.support.paths import as_typed
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.corrections import corrected_labels
from lidwh.warehouse.database.sql_files import macro_call, read_sql
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row

RULES = ("fineweb2",)

# FineWeb2's rule is never stricter. It stands in for a language that has no documents yet.
_STRICTEST_BY_RULE = 0.9
_CUTS = pa.schema({"run_id": pa.string(), "language": pa.string(), "threshold": pa.float32()})


class Thresholds(NamedTuple):
    """A row for each language, and the threshold of any other. Without one, those are dropped."""

    table: pa.Table
    otherwise: float | None


def purity(
    corpus: CorpusScope, model: str | None, names: Sequence[str], file: Path | None
) -> pa.Table:
    """Estimate each language's purity, or with a policy's file that of what the policy keeps."""
    if file is None:
        run = corpus.run(model)
        cuts = dict.fromkeys(corpus.languages_of(run))
    else:
        run, cuts = _cuts_of(corpus, file)
        if model and corpus.run(model).run_id != run.run_id:
            raise LidwhError(f"{file} is about {run.model}, and not {model}.")
    languages = corpus.languages_named([run], names) or cuts
    rows = [
        {"run_id": run.run_id, "language": language, "threshold": threshold}
        for language, threshold in cuts.items()
        if language in languages
    ]
    with corpus.database([run]) as database:
        database.load("chosen_cuts", pa.Table.from_pylist(rows, _CUTS))
        table = database.table(macro_call("purity", ["cuts"]), cuts="chosen_cuts")
    return table if file else table.drop_columns("threshold")


def _cuts_of(corpus: CorpusScope, file: Path) -> tuple[CorpusRun, dict[str, float | None]]:
    policy = read_policy(file)
    if policy.combine is None and (run := _run_of(corpus, policy.models[0])):
        _require_corrections(corpus, run, policy.models[0], file)
        meanings = {raw: label.language for raw, label in corpus.meanings(run).items()}
        least = {(x, policy.least_score(raw)) for raw, x in meanings.items() if x}
        is_read_alike = all(policy.meaning(raw).language == x for raw, x in meanings.items())
        if is_read_alike and len(dict(least)) == len(
            least
        ):  # A language's labels share a threshold.
            kept = {language: score for language, score in least if score < math.inf}
            return run, {x: None if score == -math.inf else score for x, score in kept.items()}
    if (run := _own_run(corpus, file)) is None:
        raise LidwhError(
            f"{corpus.name} has no run that tells what {file} keeps. Make one with "
            f"`lidwh ingest --model {file} --corpus {corpus.name}`, and sample that."
        )
    return run, dict.fromkeys(corpus.languages_of(run))


def runs_to_filter_by(corpus: CorpusScope, file: Path) -> tuple[Policy, list[CorpusRun]]:
    """Return the rules for stored answers that give a policy's decisions, and whose answers."""
    policy = read_policy(file)
    runs = [_run_of(corpus, member) for member in policy.models]
    if not all(runs) and (own := _own_run(corpus, file)):  # Its thresholds are applied already.
        return replace(policy_of_corpus_run(corpus.record, own), verified=policy.verified), [own]
    for member, run in zip(policy.models, runs, strict=True):
        if run is None:
            raise LidwhError(
                f"{corpus.name} has no answers of {member.model} with the policy's weights "
                f"({member.weights}) and settings. Ingest the corpus with that model first."
            )
        _require_corrections(corpus, run, member, file)
    return policy, list(filter(None, runs))


def _require_corrections(corpus: CorpusScope, run: CorpusRun, member: Member, file: Path) -> None:
    for label in corrected_labels(corpus.record, run):
        if (read := member.meaning(label["raw_label"]).language) != label["language"]:
            raise LidwhError(
                f"On {corpus.name} the label {label['raw_label']!r} is corrected to "
                f"{label['language'] or 'und'}, but {file} reads it as {read or 'und'}. "
                "Make the policy again."
            )


def _usable_runs(corpus: CorpusScope) -> list[CorpusRun]:
    """A policy names its weights, so it also finds a run that newer weights have superseded."""
    others = (x for x in corpus.runs if corpus.statuses[x.run_id] in ("superseded", "unfinished"))
    return [*corpus.current_runs, *others]


def _own_run(corpus: CorpusScope, file: Path) -> CorpusRun | None:
    """The run of the policy itself, as a model."""
    plain = (content_hash(file), "{}", "none")
    runs = _usable_runs(corpus)
    return next((x for x in runs if (x.weights, x.options, x.preprocessing) == plain), None)


def _run_of(corpus: CorpusScope, member: Member) -> CorpusRun | None:
    def settings(spec: str) -> dict[str, str]:
        options = parse_spec(spec).options
        return {name: options[name] for name in options.keys() - {"licence", "preprocess"}}

    alike = (
        run
        for run in _usable_runs(corpus)
        if (run.weights, run.preprocessing) == (member.weights, member.preprocess)
        and settings(as_typed(run.spec or "")) == settings(member.model)
    )
    return next(alike, None)


def choose_thresholds(
    corpus: CorpusScope,
    run: CorpusRun,
    names: Sequence[str],
    precision: float,
    threshold: float | None,
    rule: str | None,
) -> Thresholds:
    """Find thresholds for the named languages, or else for all that the method can speak for."""
    if not 0 < precision < 1:
        raise LidwhError("The target precision must be above 0 and below 1, such as 0.9.")
    if rule not in (None, *RULES) or (rule and threshold is not None):
        raise LidwhError("Give either --threshold, or --rule fineweb2.")
    languages = corpus.languages_named([run], names) or corpus.languages_of(run)
    if rule or threshold is not None:
        return _unverified(corpus, run, languages, threshold, is_named=bool(names))
    with corpus.database([run]) as database:
        query = read_sql("questions/corpus_verified")
        table = database.table(query, languages=languages, target=precision)
    if not pc.sum(table["sampled"]).as_py():
        raise LidwhError(
            f"No sample of {run.model} on {corpus.name} has been judged for these languages. "
            "Draw one with `lidwh corpus sample`, or take a policy that is not verified, with "
            "--threshold 0.5 or --rule fineweb2."
        )
    return Thresholds(table if names else table.filter(pc.greater(table["sampled"], 0)), None)


def _unverified(
    corpus: CorpusScope,
    run: CorpusRun,
    languages: list[str],
    threshold: float | None,
    *,
    is_named: bool,
) -> Thresholds:
    if not run.has_confidence:
        raise LidwhError(f"The score of {run.model} carries no confidence to set a threshold on.")
    otherwise = _STRICTEST_BY_RULE if threshold is None else float(threshold)
    with corpus.database([run]) as database:
        if not 0 <= otherwise <= 1:
            check_threshold(otherwise, *database.rows(read_sql("questions/corpus_score_range")))
        table = database.table(
            read_sql("questions/corpus_unverified"),
            languages=languages,
            is_named=is_named,
            threshold=threshold,
            otherwise=otherwise,
        )
    return Thresholds(table, None if is_named else otherwise)


def save_policy(
    corpus: CorpusScope,
    run: CorpusRun,
    found: Thresholds,
    precision: float,
    path: Path,
    overwrite: bool,
) -> None:
    """Write the policy that keeps what these thresholds let through."""
    rows = {row.pop("language"): row for row in found.table.to_pylist()}
    is_verified = found.otherwise is None and all(
        x["status"] != "unverified" for x in rows.values()
    )

    def least_score(row: Row) -> float | str | None:
        if row["status"] not in ("verified", "unverified"):
            return None
        return "any" if row["threshold"] is None else float(row["threshold"])

    meanings = {raw: label.language for raw, label in corpus.meanings(run).items()}
    evidence = {"corpus": corpus.name} | ({"precision": precision} if is_verified else {})
    policy = replace(
        policy_of_corpus_run(corpus.record, run),
        thresholds={raw: least_score(rows[x]) for raw, x in meanings.items() if x in rows},
        other_labels="drop" if found.otherwise is None else found.otherwise,
        verified=is_verified,
        evidence=evidence | {"languages": rows},
    )
    write_policy(Catalog.open(corpus.folder.store), policy, path, overwrite)
