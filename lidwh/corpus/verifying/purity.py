"""How much of each class is truly that class, or of what a policy keeps of it?"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.corpus.classes import LanguageClass, class_table, classes_by_run, classes_named
from lidwh.corpus.conditions import field_values
from lidwh.corpus.policy_files import Choice, policy_to_audit, rules_digest, stored_texts_digest
from lidwh.corpus.scanning import Applied, decisions
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.verifying.plans import Planner
from lidwh.errors import LidwhError
from lidwh.predictors.policy.file import Threshold, least_of
from lidwh.predictors.policy.sorting import Sorter
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import CorpusRun

_OF_SIZES = ["run_id", "shard", "host", "position", "content", "score"]
_OF_JUDGED = [*_OF_SIZES, "corpus", "id", "checksum", "bytes"]


def purity(
    corpus: CorpusScope, run: CorpusRun, names: Sequence[str], by: str | None = None
) -> pa.Table:
    """Estimate each class's purity, or that of each of its slices `by` a field."""
    with corpus.database([run]) as database:
        among = Planner(corpus, database, run).classes_in_use(with_rest=True)
        classes = classes_named(corpus, run, names, among) if names else among
        return _sliced(class_purity(corpus, database, run, classes, by), by)


def class_purity(
    corpus: CorpusScope,
    database: Database,
    run: CorpusRun,
    classes: Sequence[LanguageClass],
    by: str | None = None,
) -> pa.Table:
    """The rows of corpus_purity.sql for some of a run's classes."""
    database.load("classes", class_table({run.run_id: classes}))
    with field_values(corpus, database, by):
        for name in ("judged", "sizes"):
            query = read_sql(f"questions/corpus_{name}")
            database.load(name, database.table(query, source="labelled", by=by))
    return database.table(read_sql("questions/corpus_purity"), audited=None, chosen=[])


def policy_purity(
    corpus: CorpusScope, file: Path, model: str | None, names: Sequence[str], by: str | None
) -> pa.Table:
    """The same for what a policy keeps. Verdicts that chose a threshold cannot also measure it."""
    policy, runs = applied = policy_to_audit(corpus, file, model)
    kept = {each.own.name: each for each in kept_classes(corpus, applied, names)}
    evidence, is_same = (
        policy.evidence,
        policy.evidence.get("shards") == stored_texts_digest(corpus),
    )
    is_known = is_same or evidence.get("corpus") == corpus.name
    claims: dict[str, Any] = evidence.get("languages", {}) if is_known else {}
    proved = {name: row for name, row in claims.items() if row.get("status") == "verified"}
    chosen = [x for x in proved if x in kept and (kept[x].threshold != "any" or kept[x].drop)]
    with corpus.database(runs) as database:
        database.load("classes", class_table({}))
        with field_values(corpus, database, by):
            known = database.table(read_sql("questions/corpus_checksums"))[0].combine_chunks()
            streams = {
                "judged": decisions(corpus, applied, _OF_JUDGED, known),
                "sizes": decisions(corpus, applied, _OF_SIZES),
            }
            for name, stream in streams.items():
                query = read_sql(f"questions/corpus_{name}")
                database.load(name, database.table_over(query, *stream, source="streamed", by=by))
        query = read_sql("questions/corpus_purity")
        table = database.table(query, audited=rules_digest(*applied), chosen=chosen)
    rows = [row for row in table.to_pylist() if row["language"] in kept]
    for row in rows:
        threshold, claim = kept[row["language"]].threshold, proved.get(row["language"], {})
        row["threshold"] = threshold if isinstance(threshold, float) else None
        if is_same and by is None and claim.get("documents") == row["documents"]:
            row["proved"] = claim["low"]
            if row["purity"] is None:
                row["low"] = min(max(row["low"], claim["low"]), row["high"])
    more = [pa.field(name, pa.float64()) for name in ("threshold", "proved")]
    return _sliced(pa.Table.from_pylist(rows, pa.schema([*table.schema, *more])), by)


def _sliced(table: pa.Table, by: str | None) -> pa.Table:
    if by is None:
        return table.drop_columns("slice")
    table = table.filter(pc.greater(table["judged"], 0))
    return table.rename_columns({"slice": f"source_{by}" if by in table.column_names else by})


def kept_classes(corpus: CorpusScope, applied: Applied, names: Sequence[str]) -> list[Choice]:
    """The classes of which a policy keeps anything: those that are named, or all."""
    (policy, runs), sorter = applied, Sorter(applied.policy)
    plain: dict[str, tuple[list[str], Threshold]] = {}
    for label in corpus.meanings(runs[0]):
        kind = sorter.kind(0, label)
        if kind.name and kind.rule is None and kind.least < least_of(None):
            threshold: Threshold = "any" if kind.least == least_of("any") else kind.least
            plain.setdefault(kind.name, ([], threshold))[0].append(label)
    kept = [Choice(runs[0], LanguageClass(x, tuple(y)), z) for x, (y, z) in plain.items()]
    kept += [
        Choice(runs[x.model], LanguageClass(name, x.labels, x.script), x.threshold, drop=x.drop)
        for name, x in policy.classes.items()
        if x.threshold is not None
    ]
    if not names:
        return kept
    labellers = list({each.run.run_id: each.run for each in kept}.values()) or runs[:1]
    named = classes_by_run(corpus, labellers, names)
    wanted = [each for each in kept if any(map(each.own.overlaps, named[each.run.run_id]))]
    if not wanted:
        raise LidwhError("The policy keeps nothing of these languages.")
    return wanted
