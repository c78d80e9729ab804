"""What a question is about, declared once. Importing this loads nothing heavy.

The command line's options, the API's keywords, the dashboard's controls, the arguments of the SQL
macros and the signature are all made from the fields of `Selection`.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from lidwh.errors import LidwhError, listing
from lidwh.support.paths import Names, as_list


class Option(NamedTuple):
    """How a field is offered. `kind` is list, str (one of `choices`), int or bool."""

    kind: type
    label: str
    help: str
    choices: tuple[str, ...] = ()
    least: int = 0
    sql_name: str | None = None
    name: str = ""
    default: Any = None

    def checked(self, value: Any) -> Any:
        """A given value in the field's own type, or an error that says what it takes."""
        if value is None:
            return self.default
        if self.kind is list:
            return tuple(as_list(value))
        if self.kind is str and str(value).lower() in self.choices:
            return str(value).lower()
        if self.kind is bool and value in (True, False):
            return bool(value)
        if self.kind is int and hasattr(value, "__index__") and value >= self.least:
            return int(value)
        expected = {
            str: f"one of {listing(self.choices)}",
            bool: "True or False",
            int: f"a whole number, {self.least} or more",
        }
        raise LidwhError(f"The {self.name} must be {expected[self.kind]}, not {value!r}.")


def _option(default: Any, *facts: Any, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(*facts, **more)})


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which runs, and which of their rows and languages."""

    dataset: Names | None = _option((), list, "Dataset", "Use only this dataset. Repeatable.")
    model: Names | None = _option((), list, "Model", "Use only this model or run id. Repeatable.")
    matching: str = _option(
        "aligned",
        str,
        "Matching",
        "How answers are compared with gold labels. 'aligned' counts a macrolanguage as its main "
        "member, so that an answer of Chinese (zho) is right for Mandarin (cmn). 'exact' needs "
        "equal codes. 'macrolanguage' compares the macrolanguages of both.",
        choices=("aligned", "exact", "macrolanguage"),
    )
    classes: str = _option(
        "auto",
        str,
        "Classes",
        "What an answer must get right: the language, its script too, or its variety too. 'auto' "
        "scores languages. If the dataset has only one language, it scores scripts or varieties.",
        choices=("auto", "language", "script", "variety"),
    )
    sets: str = _option(
        "loose",
        str,
        "Sets",
        "How to score a row that has several gold labels. 'loose' accepts any of them, and "
        "'strict' needs them all.",
        choices=("loose", "strict"),
    )
    scenario: str = _option(
        "all",
        str,
        "Scenario",
        "Which gold languages to score: all of them, those that each model supports, or those "
        "that all the chosen models share.",
        choices=("all", "supported", "shared"),
    )
    languages: Names | None = _option(
        (),
        list,
        "Languages",
        "Score only these languages, such as en,de,fr.",
        sql_name="only_languages",
    )
    min_support: int = _option(
        0, int, "Fewest rows", "Score only the languages that have at least this many rows."
    )
    max_length: int | None = _option(
        None, int, "Longest text", "Score only the texts of up to this many characters.", least=1
    )
    other_rows: bool = _option(
        True,
        bool,
        "Other rows",
        "Whether rows outside the chosen languages, including non-language, can count as false "
        "positives.",
    )

    def __post_init__(self) -> None:
        for option in OPTIONS:
            object.__setattr__(self, option.name, option.checked(getattr(self, option.name)))

    def changed(self) -> list[str]:
        """The scoring options that differ from their defaults."""
        return [each.name for each in SCORING if getattr(self, each.name) != each.default]

    def sql_arguments(self) -> dict[str, Any]:
        """The scoring options, as the SQL macros name them."""
        return {each.sql_name or each.name: getattr(self, each.name) for each in SCORING}

    def settings(self) -> dict[str, str]:
        """What a signature says: each choice, and any other option that is not at its default."""
        shown = {
            each.name: getattr(self, each.name)
            for each in SCORING
            if each.choices or each.name in self.changed()
        }
        return {
            name: ",".join(value) if isinstance(value, tuple) else str(value).lower()
            for name, value in shown.items()
        }

    def describe(self, classes: Collection[str]) -> str:
        """Say in words what is scored. `classes` are those that the datasets are scored by."""
        chosen = {
            "all": "the gold languages",
            "supported": "the gold languages that each model supports",
            "shared": "the gold languages that all these models support",
        }[self.scenario]
        words = f"Macro F1 over {chosen}"
        words += f" among {', '.join(as_list(self.languages))}" if self.languages else ""
        words += f" with at least {self.min_support:,} samples" if self.min_support > 1 else ""
        words += f", on texts of up to {self.max_length:,} characters" if self.max_length else ""
        words += f", with {self.matching} matching" + (
            " and strict sets" if self.sets == "strict" else ""
        )
        words += "."
        if finer := " or ".join(sorted(set(classes) - {"language"})):
            where = " where the gold has one language" if len(set(classes)) > 1 else ""
            words += f" Each {finer} of a language is a class of its own{where}."
        if self.scenario != "all" or self.languages or self.min_support > 1:
            others = "still count as false positives" if self.other_rows else "are left out"
            words += f" Rows of other languages {others}."
        return words


OPTIONS: tuple[Option, ...] = tuple(
    each.metadata["option"]._replace(name=each.name, default=each.default)
    for each in fields(Selection)
)
# Those that say how the runs are scored, rather than which.
SCORING = tuple(option for option in OPTIONS if option.name not in ("dataset", "model"))


def split_commas(values: list[str] | None) -> list[str]:
    """Flatten a repeatable option whose values may be lists, such as en,de."""
    return [part.strip() for value in values or [] for part in value.split(",") if part.strip()]


def parse_shares(values: list[str] | None) -> dict[str, float]:
    """Read shares that are written as en=0.45,is=0.001."""
    pairs = split_commas(values)
    try:
        shares = {name: float(share) for name, share in (pair.split("=") for pair in pairs)}
    except ValueError:
        raise LidwhError("Write shares as LANGUAGE=FRACTION, such as en=0.45,is=0.001.") from None
    if len(shares) < len(pairs):
        raise LidwhError("The shares name one language twice.")
    return shares
