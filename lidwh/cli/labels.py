"""The command that shows and corrects how labels are read."""

from typing import Annotated

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import note
from lidwh.errors import LidwhError


def labels(
    dataset: Annotated[
        str | None, Argument(help="A stored dataset or corpus. Optional if there is only one.")
    ] = None,
    corrections: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="LABEL=LANGUAGE",
            help="Read this label as this language. Use und to leave its rows unscored. "
            "Repeatable.",
        ),
    ] = None,
    unset: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Undo this label's correction. Repeatable.")
    ] = None,
    model: Annotated[
        str | None, Option("--model", "-m", help="Show, or correct, only this model's labels.")
    ] = None,
    corpus: Annotated[
        str | None,
        Option(metavar="NAME", help="Choose this corpus, if a dataset has the same name."),
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Show which language each label is read as, or correct it.

    A correction changes the scores without running any model again.

    \b
    Example:
      lidwh labels reviews --set se=sv
    """
    import pyarrow as pa

    from lidwh.cli.output import show

    pairs = [each.rpartition("=") for each in corrections or []]
    if not all(label.strip() and meaning.strip() for label, _, meaning in pairs):
        raise LidwhError("Write --set as LABEL=LANGUAGE, such as my=msa.")
    meanings = {label: meaning for label, _, meaning in pairs}
    if len(meanings) < len(set(pairs)):
        raise LidwhError("--set gives one label two meanings.")
    table = lidwh.Warehouse(warehouse).labels(
        dataset, corpus=corpus, model=model, set=meanings, unset=unset
    )
    if model or "corpus" in table.column_names or output in (Format.CSV, Format.JSON):
        shown = table
    else:
        rows = table.select(["side", "status"]).to_pylist()
        shown = table.filter(
            pa.array([row["side"] == "gold" or bool(row["status"]) for row in rows])
        )
    show(shown, output, ["side", "model", "raw_label", "read_as", "name", "samples", "status"])
    if len(shown) < len(table):
        note("A model's labels are shown only if unknown or corrected. --model NAME shows all.")
