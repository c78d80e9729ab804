"""Commands that run models."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format, Matching
from lidwh.cli.scores import show_leaderboard
from lidwh.cli.terminal import progress_bar
from lidwh.errors import LidwhError

_MODEL_HELP = "A name from `lidwh models` or a fastText file, as [NAME=]MODEL[+OPTION[=VALUE]]."


def ingest(
    model: Annotated[list[str], Option("--model", "-m", help=f"{_MODEL_HELP} Repeatable.")],
    dataset: Annotated[
        list[str] | None,
        Option(
            "--dataset",
            "-d",
            help="A name from `lidwh datasets` or a file, as [NAME=]DATASET. Repeatable.  "
            "[default: udhr_excerpts]",
        ),
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, help="Use a stratified sample, stored as a dataset of its own.")
    ] = None,
    seed: Annotated[int, Option(help="The seed of that sample.")] = 0,
    preprocess: options.Preprocess = None,
    top_k: options.TopK = 1,
    workers: Annotated[
        int | None, Option(min=1, max=1024, help="Worker processes.  [default: every core]")
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
    quotes: options.Quotes = None,
    matching: options.MatchingOption = Matching.ALIGNED,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Run models on datasets, store what they said, and rank them."""
    from lidwh.ingest.job import IngestError

    target, failure = lidwh.Warehouse(warehouse), None
    try:
        with progress_bar() as progress:
            finished = target.ingest(
                model,
                dataset,
                limit=limit,
                seed=seed,
                preprocess=preprocess,
                top_k=top_k,
                workers=workers,
                progress=progress,
                text_column=text_column,
                label_column=label_column,
                encoding=encoding,
                sheet=sheet,
                quotes=quotes,
            )
    except IngestError as error:
        finished, failure = error.finished, error
    if finished:
        datasets = [outcome.dataset for outcome in finished]
        show_leaderboard(target.leaderboard(datasets, matching=matching), matching, output)
    if failure:
        raise failure


def predict(
    texts: Annotated[
        list[str] | None, Argument(help="Texts to label. Without any, each line of stdin.")
    ] = None,
    model: Annotated[str, Option("--model", "-m", help=_MODEL_HELP)] = "cld2",
    file: Annotated[Path | None, Option(help="Label each line of this file.")] = None,
    preprocess: options.Preprocess = None,
    top_k: options.TopK = 1,
    encoding: options.Encoding = "utf-8",
    output: options.FormatOption = Format.TABLE,
) -> None:
    """Label some text. Nothing is stored."""
    from lidwh.api.predict import predict, read_texts
    from lidwh.cli.output import show
    from lidwh.predictors.model import choose_model

    if texts and file:
        raise LidwhError("Give either texts or --file, not both.")
    if not texts and not file and sys.stdin.isatty():
        raise LidwhError('Give a text, as in `lidwh predict "Bonjour à tous"`, or --file.')
    chosen = choose_model(model, preprocess)
    show(predict(chosen, texts or read_texts(file, encoding), top_k), output)
