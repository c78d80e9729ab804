"""Is B better than A, and what did it break?"""

from dataclasses import dataclass

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.results.bootstrap import Z_95, describe_draws
from lidwh.results.resampling import deviations
from lidwh.results.scope import Scope
from lidwh.results.significance import f1_drop_p_value, normal_p_value
from lidwh.warehouse.schemas import Record
from lidwh.warehouse.sql_files import macro_call

_LEVEL = 0.05


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`difference` is B's macro F1 less A's; `low` and `high` are its 95% interval."""

    dataset: str
    model_a: str
    model_b: str
    macro_f1_a: float
    macro_f1_b: float
    difference: float
    low: float
    high: float
    p_value: float
    fixed: int
    broken: int
    regressed: list[str]  # The languages that got worse beyond chance.
    is_regression: bool
    languages: pa.Table
    signature: str

    @property
    def verdict(self) -> str:
        return "better than" if self.low > 0 else "worse than" if self.high < 0 else "level with"

    def moved_most(self, limit: int, *, regressed: bool = True) -> pa.Table:
        """The largest drops and rises, and with `regressed` every language that did."""
        rows = self.languages.to_pylist()
        drops = [
            n
            for n, row in enumerate(rows)
            if row["change"] < 0 and (n < limit or (regressed and row["regressed"]))
        ]
        rises = [n for n, row in enumerate(rows) if row["change"] > 0][-limit:]
        return self.languages.take(pa.array(drops + rises, pa.int64()))

    def summary(self) -> str:
        chance = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        worse = ", ".join(self.regressed[:30]) or "none"
        worse += f" and {len(self.regressed) - 30} more" if len(self.regressed) > 30 else ""
        return (
            f"On {self.dataset}, {self.model_b} is {self.verdict} {self.model_a}: macro F1 "
            f"{self.macro_f1_a:.4f} to {self.macro_f1_b:.4f}, a change of {self.difference:+.4f} "
            f"(95% interval {self.low:+.4f} to {self.high:+.4f}, {chance}).\n"
            f"It fixes {self.fixed:,} rows and breaks {self.broken:,}. "
            f"Languages that got worse beyond chance: {worse}."
        )


def compare(
    scope: Scope, a: Record, b: Record, seed: int = 0, tolerance: float = 0.0
) -> Comparison:
    """`a` and `b` are runs of the scope."""
    if a["dataset_id"] != b["dataset_id"]:
        raise LidwhError("The two runs are not on the same rows. Name one dataset with --dataset.")
    if scope.selection.scenario == "supported":
        raise LidwhError("A comparison needs the same languages on both sides. Use shared.")
    runs, ids = [a, b], (a["run_id"], b["run_id"])
    scope = scope.only(runs if a is not b else [a])
    scores = {row["run_id"]: row["macro_f1"] for row in scope.rows("overview")}
    if None in map(scores.get, ids):
        raise LidwhError("No labelled row is left to compare.")
    query = macro_call("language_changes", ["run_a", "run_b", *scope.arguments])
    changes = scope.table(query, run_a=ids[0], run_b=ids[1])
    rows = changes.to_pylist()
    # Among hundreds of languages some always drop by chance, so the level is shared out.
    level = _LEVEL / len(rows)
    flags = [
        row["change"] < -tolerance
        and f1_drop_p_value(
            (row["f1_a"] + row["f1_b"]) / 2, row["fixed"], row["broken"], row["gained"], row["shed"]
        )
        < level
        for row in rows
    ]
    difference = scores[ids[1]] - scores[ids[0]]
    deviation = deviations(scope, [ids], seed)[ids]
    high = difference + Z_95 * deviation
    names = [run["model"] for run in runs]
    if names[0] == names[1]:
        names = [f"{run['model']} ({run['run_id']})" for run in runs]
    return Comparison(
        dataset=a["dataset"],
        model_a=names[0],
        model_b=names[1],
        macro_f1_a=scores[ids[0]],
        macro_f1_b=scores[ids[1]],
        difference=difference,
        low=difference - Z_95 * deviation,
        high=high,
        p_value=normal_p_value(difference, deviation),
        fixed=sum(row["fixed"] for row in rows),
        broken=sum(row["broken"] for row in rows),
        regressed=[row["language"] for row, flag in zip(rows, flags, strict=True) if flag],
        is_regression=any(flags) or (high < 0 and difference < -tolerance),
        languages=changes.append_column("regressed", pa.array(flags, pa.bool_())),
        signature=scope.signature(describe_draws(seed)),
    )
