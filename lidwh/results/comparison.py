"""What `compare` finds, and how it is put into words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow as pa

LEVEL = 0.05


@dataclass(frozen=True, kw_only=True)
class FinerChange:
    """Macro F1 over the scripts or the varieties that the gold labels tell apart."""

    classes: str
    macro_f1_a: float
    macro_f1_b: float
    p_value: float


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """How run B differs from run A on one dataset.

    `difference` is B's macro F1 less A's; `low` and `high` are its 95% interval.
    """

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
    finer: list[FinerChange]
    regressed: list[str]  # The languages, scripts and varieties that got worse beyond chance.
    untested: list[str]  # The languages with too few rows or groups to show that.
    below_floor: list[str]  # Those in which B's F1 is under min_f1.
    flattered: list[str]  # Those of the two that were trained on the dataset or its source.
    is_regression: bool
    languages: pa.Table
    signature: str

    @property
    def verdict(self) -> str:
        """How B stands to A, in words."""
        if self.p_value >= LEVEL:
            return "level with"
        return "better than" if self.difference > 0 else "worse than"

    def summary(self, name: Callable[[str], str] = str) -> str:
        """Put the result into sentences. `name` may spell out the languages' codes."""
        lines = [
            f"On {self.dataset}, {self.model_b} is {self.verdict} {self.model_a}: macro F1 "
            f"{self.macro_f1_a:.4f} to {self.macro_f1_b:.4f}, a change of {self.difference:+.4f} "
            f"(95% interval {self.low:+.4f} to {self.high:+.4f}, {_chance(self.p_value)}).",
            *(
                f"By {each.classes}, macro F1 goes from {each.macro_f1_a:.4f} to "
                f"{each.macro_f1_b:.4f} ({_chance(each.p_value)})."
                for each in self.finer
            ),
            f"It fixes {self.fixed:,} rows and breaks {self.broken:,}. "
            f"Languages that got worse beyond chance: {name(_some(self.regressed, 30))}.",
        ]
        lines += [
            f"{model} was trained on this dataset or its source, so its score flatters it."
            for model in self.flattered
        ]
        if self.untested:
            lines.append(f"Too few rows to be tested: {name(_some(self.untested, 12))}.")
        if self.below_floor:
            lines.append(f"F1 is below the floor in: {name(_some(self.below_floor, 30))}.")
        return "\n".join(lines)


class Comparisons(list[Comparison]):
    """One for each dataset, judged together."""

    @property
    def is_regression(self) -> bool:
        """Whether B fails the gate on any dataset."""
        return any(each.is_regression for each in self)


def moved_most(languages: pa.Table, limit: int) -> pa.Table:
    """The largest drops and rises, and every language that has regressed."""
    rows = languages.to_pylist()
    drops = [
        n for n, row in enumerate(rows) if row["change"] < 0 and (n < limit or row.get("regressed"))
    ]
    rises = [n for n, row in enumerate(rows) if row["change"] > 0][-limit:]
    return languages.take(pa.array(drops + rises, pa.int64()))


def _chance(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def _some(names: Sequence[str], most: int) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return (", ".join(names[:most]) or "none") + rest
