"""Options that several commands share."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

from lidwh.results import selection
from lidwh.results.selection import SCORING, split_commas

Command = Callable[..., None]


class Format(StrEnum):
    """The ways to print a table."""

    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"
    LATEX = "latex"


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
Columns = Annotated[
    list[str] | None,
    Option(
        metavar="LIST",
        help="Show only these columns, in this order. To see every column, use --format csv.",
    ),
]
BootstrapSeed = Annotated[int, Option(min=0, help="The random seed for intervals and tests.")]
Limit = Annotated[int, Option(min=0, help="The number of rows to show. 0 means all.")]
OneModel = Annotated[
    str | None,
    Option("--model", "-m", help="A stored model or a run id. Optional if there is only one."),
]
OneDataset = Annotated[
    str | None, Option("--dataset", "-d", help="A stored dataset. Optional if there is only one.")
]
SomeModels = Annotated[
    list[str] | None, Option("--model", "-m", help="Use only this model or run id. Repeatable.")
]
SomeDatasets = Annotated[
    list[str] | None, Option("--dataset", "-d", help="Use only this dataset. Repeatable.")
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
TextColumn = Annotated[
    str | None, Option(help="The column that holds the texts, by name or number.")
]
LabelColumn = Annotated[
    str | None, Option(help="The column that holds the labels, by name or number.")
]
GroupColumn = Annotated[
    str | None,
    Option(
        help="The column that groups related rows, such as a document id, or none. Intervals "
        "and tests resample whole groups."
    ),
]
Encoding = Annotated[str, Option(help="The file's encoding. A byte-order mark overrides it.")]
Sheet = Annotated[str | None, Option(help="The sheet to read, if the file is a workbook.")]
Quotes = Annotated[
    bool | None,
    Option(
        "--quotes/--no-quotes",
        help="Whether double quotes wrap the fields of a CSV or TSV file, or are plain text.",
    ),
]
PolicyOut = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Also write a policy: a JSON file that you can deploy, or use as --model.",
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")]


def scoring(*only: str) -> Callable[[Command], Command]:
    """Offer the options of `Selection` in place of a command's `**scoring`: all, or `only` some."""
    offered = [option for option in SCORING if option.name in only or not only]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            lists = [option.name for option in offered if option.kind is list]
            command(**given | {name: split_commas(given[name]) for name in lists})

        *own, _ = inspect.signature(command).parameters.values()
        parameters = [*own, *map(_parameter, offered)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _parameter(option: selection.Option) -> inspect.Parameter:
    kind: Any = option.kind
    default, settings = option.default, dict[str, Any]()
    if option.choices:
        choices = cast(Any, StrEnum)(option.name, option.choices)
        kind, default, settings = choices, choices(default), {"case_sensitive": False}
    elif kind is list:
        kind, default, settings = list[str] | None, None, {"metavar": "LIST"}
    elif kind is int:
        kind, settings = int | None, {"min": option.least}
    annotation = Annotated[kind, Option(help=option.help, **settings)]
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
