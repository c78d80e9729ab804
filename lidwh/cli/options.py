"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"
    LATEX = "latex"


class Matching(StrEnum):
    ALIGNED = "aligned"
    EXACT = "exact"
    MACROLANGUAGE = "macrolanguage"


class Scenario(StrEnum):
    ALL = "all"
    SUPPORTED = "supported"
    SHARED = "shared"


WarehouseOption = Annotated[
    Path | None,
    Option(
        "--warehouse",
        "-w",
        metavar="DIR",
        help="The warehouse folder.  [default: $LIDWH_WAREHOUSE, else ./lidwh-data]",
    ),
]
FormatOption = Annotated[
    Format, Option("--format", case_sensitive=False, help="How to print the table.")
]
MatchingOption = Annotated[
    Matching, Option(case_sensitive=False, help="How predictions meet the dataset's labels.")
]
ScenarioOption = Annotated[
    Scenario,
    Option(case_sensitive=False, help="Every gold language, each model's own, or those all share."),
]
Languages = Annotated[
    list[str] | None, Option(metavar="LIST", help="Average over these languages only: en,de,fr.")
]
MinSupport = Annotated[
    int, Option(min=0, help="Average over languages with at least this many samples.")
]
MaxLength = Annotated[int | None, Option(min=1, help="Only texts of up to this many characters.")]
OtherRows = Annotated[
    bool,
    Option(
        "--other-rows/--no-other-rows",
        help="Whether rows of the other languages count as false positives.",
    ),
]
BootstrapSeed = Annotated[int, Option(min=0, help="The seed of the bootstrap.")]
Limit = Annotated[int, Option(min=0, help="Rows to show; 0 for all.")]
OneModel = Annotated[
    str | None,
    Option("--model", "-m", help="A stored model or a run id, unless there is only one."),
]
OneDataset = Annotated[
    str | None, Option("--dataset", "-d", help="A stored dataset, unless there is only one.")
]
SomeModels = Annotated[
    list[str] | None, Option("--model", "-m", help="Only this model or run id. Repeatable.")
]
SomeDatasets = Annotated[
    list[str] | None, Option("--dataset", "-d", help="Only this dataset. Repeatable.")
]
Preprocess = Annotated[
    str | None,
    Option(
        metavar="STEPS",
        help="Replace the model's own preprocessing: none, openlid, or a list such as "
        "nfc,lowercase,strip-links.",
    ),
]
TopK = Annotated[int, Option(min=1, max=10_000, help="Keep this many guesses for each text.")]
TextColumn = Annotated[str | None, Option(help="A file's text column, by name or number.")]
LabelColumn = Annotated[str | None, Option(help="A file's label column, by name or number.")]
Encoding = Annotated[str, Option(help="A file's encoding, unless it has a byte-order mark.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook.")]
Quotes = Annotated[
    bool | None,
    Option("--quotes/--no-quotes", help="Whether double quotes wrap fields in a CSV or TSV file."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")]


def split_commas(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or [] for part in value.split(",") if part.strip()]
