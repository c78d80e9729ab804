"""What the verdicts prove of each planned class, and what more reading would probably add."""

from collections.abc import Sequence

import pyarrow as pa

from lidwh.corpus.classes import labels_for
from lidwh.corpus.scanning import Applied
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.verifying.plans import Plan, Planner, PlanOptions
from lidwh.corpus.verifying.survey import Survey
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row

FORECAST_VERDICTS = 200
LOOKAHEAD = 2 * FORECAST_VERDICTS

PROOF = pa.schema(
    {"language": pa.string(), "status": pa.string(), "threshold": pa.float64()}
    | {"documents": pa.int64(), "bytes": pa.int64()}
    | dict.fromkeys(["kept_share", "purity", "low", "high"], pa.float64())
    | dict.fromkeys(["sampled", "more_verdicts", "unread"], pa.int64())
    | dict.fromkeys(["would_keep", "ceiling"], pa.float64())
    | {"second_opinion": pa.string(), "second_would_keep": pa.float64()}
    | {"rule": pa.string(), "model": pa.string(), "target": pa.float64()}
)

_OPINIONS = pa.schema(
    dict.fromkeys(["language", "run_id", "model"], pa.string()) | {"labels": pa.list_(pa.string())}
)
_WORTH_A_NEW_PLAN = 0.1  # Of a class's documents.


def load_survey(database: Database, found: Survey) -> None:
    """Give a database the tables `bands`, `heads` and `ranked`, with the verdicts that it has."""
    database.load("bands", found.bands)
    database.load("heads", found.heads)
    database.load("ranked", database.table(read_sql("questions/corpus_ranked")))


def prove(database: Database, found: Survey) -> list[Row]:
    """A row of corpus_proof.sql for each surveyed class."""
    load_survey(database, found)
    return database.rows(read_sql("questions/corpus_proof"), budget=FORECAST_VERDICTS)


def proofs(planner: Planner, plans: Sequence[Plan], rival: Applied | None = None) -> list[Row]:
    """The same for some plans, with the second opinion that would add most. The planner's database
    must have every current run."""
    if not plans:
        return []
    rows = prove(planner.database, planner.survey(plans, LOOKAHEAD, rival=rival))
    short = {
        x["language"]: x for x in rows if x["sampled"] and x["would_keep"] < 1 - _WORTH_A_NEW_PLAN
    }
    ranked = {(x.language, y.run_id) for x in plans for y in x.ranking}
    opinions = [
        {"language": name, "run_id": other.run_id, "model": other.model, "labels": labels}
        for other in planner.corpus.current_runs
        if short and other.run_id != planner.run.run_id
        for name, labels in labels_for(planner.corpus, other, short).items()
        if labels and (name, other.run_id) not in ranked
    ]
    if opinions:
        planner.database.load("opinions", pa.Table.from_pylist(opinions, _OPINIONS))
        for best in planner.database.rows(read_sql("questions/corpus_second_opinions")):
            if best["share"] >= (row := short[best["language"]])["would_keep"] + _WORTH_A_NEW_PLAN:
                row |= {"second_opinion": best["model"], "second_would_keep": best["share"]}
    return [row | {"rule": "verdicts", "model": planner.run.model} for row in rows]


def progress(corpus: CorpusScope, runs: Sequence[CorpusRun]) -> pa.Table:
    """Where each sampled class of some runs stands."""
    rows = []
    with corpus.database([*runs, *corpus.current_runs]) as database:
        for run in runs:
            planner = Planner(corpus, database, run)
            rows += proofs(planner, planner.plans(planner.sampled_classes(), PlanOptions()))
    return pa.Table.from_pylist(rows, PROOF).drop_columns(["bytes", "rule"])
