"""Which rows and languages a score covers, and how that is said."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from lidwh.errors import LidwhError, listing
from lidwh.languages import iso
from lidwh.languages.labels import parse_label
from lidwh.queries.names import Names, as_list
from lidwh.queries.reader import Reader, check_matching

SCENARIOS = ("all", "supported", "shared")

# Written after a macro's name, it passes on a scope's `parameters`.
ARGUMENTS = """(
    matching := $matching, only_runs := $runs, max_length := $max_length, scenario := $scenario,
    only_languages := $languages, min_support := $min_support, other_rows := $other_rows
)"""


@dataclass(frozen=True, kw_only=True)
class Scope:
    matching: str = "aligned"
    scenario: str = "all"
    languages: Names | None = None
    min_support: int = 0
    max_length: int | None = None
    other_rows: bool = True

    def resolve(self, reader: Reader, runs: list[dict[str, Any]]) -> Self:
        """Check the settings, and turn the user's language names into the datasets' own codes."""
        if self.scenario not in SCENARIOS:
            raise LidwhError(f"The scenario must be one of {listing(SCENARIOS)}.")
        matching = check_matching(self.matching)
        codes = gold_codes(reader, as_list(self.languages), runs, matching)
        languages = sorted(set(codes)) or None
        return replace(self, matching=matching, scenario=str(self.scenario), languages=languages)

    def parameters(self, runs: list[dict[str, Any]]) -> dict[str, Any]:
        return asdict(self) | {"runs": [run["run_id"] for run in runs]}

    def describe(self) -> str:
        chosen = {
            "all": "the gold languages",
            "supported": "the gold languages that each model supports",
            "shared": "the gold languages that all these models support",
        }[self.scenario]
        words = f"Macro F1 over {chosen}"
        words += f" among {', '.join(as_list(self.languages))}" if self.languages else ""
        words += f" with at least {self.min_support:,} samples" if self.min_support > 1 else ""
        words += f", on texts of up to {self.max_length:,} characters" if self.max_length else ""
        words += f", with {self.matching} matching."
        if self.scenario != "all" or self.languages or self.min_support > 1:
            others = "still count as false positives" if self.other_rows else "are left out"
            words += f" Rows of other languages {others}."
        return words


def gold_codes(
    reader: Reader, names: list[str], runs: list[dict[str, Any]], matching: str
) -> list[str]:
    """The gold language that each name means in each of the runs' datasets: zh may be cmn."""
    if not names:
        return []
    query = (
        "select list(gold) as golds from gold_labels(?) where dataset_id in ? group by dataset_id"
    )
    datasets = reader.rows(query, [matching, [run["dataset_id"] for run in runs] or [""]])
    codes = []
    for name in names:
        code, _, is_iso = parse_label(name)
        related = (
            [iso.macrolanguage_of(code), *iso.dominant_members_of(code)] if code and is_iso else []
        )
        found = {
            next((each for each in [code, *related] if each and each in row["golds"]), None)
            for row in datasets
        } - {None}
        if not found:
            where = listing(sorted({run["dataset"] for run in runs}))
            raise LidwhError(f"{name!r} is not a gold language of {where}.")
        codes += sorted(map(str, found))
    return codes
