"""The rows behind a count, in the order in which to read them. Texts are added last."""

import pyarrow as pa
import pyarrow.compute as pc

from lidwh.results.scope import Scope
from lidwh.results.texts import with_texts
from lidwh.warehouse.records import Run
from lidwh.warehouse.schemas import Row


def mistakes(scope: Scope, run: Run, side: str, language: str, other: str | None) -> pa.Table:
    """A language's `misses` or false positives. `other` keeps those of one confusion."""
    rows = scope.only([run]).table("counted_errors", language=language, misses=side == "misses")
    if other is None:
        return rows
    opposite = rows["predicted" if side == "misses" else "gold"].fill_null("und")
    return rows.filter(pc.equal(opposite, other))


def changes(scope: Scope, a: Run, b: Run, kind: str, language: str | None) -> pa.Table:
    """The rows that B has `fixed` or `broken`, or the false positives it has `gained` or `shed`."""
    given = {"run_a": a.run_id, "run_b": b.run_id, "kind": kind, "language": language}
    return scope.only([a, b]).table("changed_texts", **given)


def let_through(scope: Scope, run: Run, label: str, threshold: float | None) -> pa.Table:
    """The rows that pass a threshold, wrong ones first, in the half that its figures are from."""
    return scope.only([run]).table("passing_texts", label=label, threshold=threshold)


def dropped(scope: Scope, step: str | None) -> pa.Table:
    """The rows that a build left out, by their place among all such."""
    return scope.table("dropped_places", step=step)


def with_their_texts(scope: Scope, rows: pa.Table) -> pa.Table:
    """Add the text to each of some rows."""
    if "sample_id" in rows.column_names:
        return with_texts(scope, rows)
    return scope.table("dropped_texts", places=rows["place"].to_pylist())


def with_answers(scope: Scope, rows: pa.Table) -> list[Row]:
    """Add the text to each of some rows, and to a sample the answer of every run."""
    found: list[Row] = with_their_texts(scope, rows).to_pylist()
    if "sample_id" not in rows.column_names:
        return found
    answers = scope.rows("answers", samples=rows["sample_id"].to_pylist())
    by_sample = {row["sample_id"]: row for row in answers}
    return [row | by_sample[row["sample_id"]] for row in found]
