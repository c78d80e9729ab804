"""Commands that run models or store results."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.scores import show_leaderboard
from lidwh.cli.terminal import note, progress_bar
from lidwh.errors import LidwhError

if TYPE_CHECKING:
    from lidwh.api import Warehouse
    from lidwh.ingest.storing import Outcome

_MODEL_HELP = (
    "A name from `lidwh models`, or a model of your own, such as model.bin. "
    "The full form is [NAME=]MODEL[+OPTION[=VALUE]]."
)


@options.scoring("matching", "classes", "sets")
def ingest(
    model: Annotated[list[str], Option("--model", "-m", help=f"{_MODEL_HELP} Repeatable.")],
    dataset: Annotated[
        list[str] | None,
        Option(
            "--dataset",
            "-d",
            help="A name from `lidwh datasets`, a file, a folder, a glob or hf:owner/name. Put "
            "NAME= before it to name it. Repeatable.  [default: udhr_excerpts]",
        ),
    ] = None,
    corpus: Annotated[
        list[str] | None,
        Option(
            help="Label a corpus, such as a crawl, instead of a dataset. Give a folder, a glob, a "
            "URL, a file that lists the shards, or a stored corpus. Put NAME= before it to name "
            "it. Repeatable."
        ),
    ] = None,
    base: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="The folder or URL that the listed shards are under."),
    ] = None,
    shards: Annotated[
        int | None,
        Option(
            min=0, help="Label only this many of a corpus's shards, drawn at random. 0 means all."
        ),
    ] = None,
    id_column: Annotated[
        str | None, Option(help="The corpus field that holds each document's id, or none.")
    ] = None,
    url_column: Annotated[
        str | None, Option(help="The corpus field that holds each document's URL, or none.")
    ] = None,
    score_column: Annotated[
        str | None,
        Option(help="The corpus field that holds the score of its existing label, or none."),
    ] = None,
    limit: Annotated[
        int | None,
        Option(
            min=1,
            help="Use a sample of this many rows, stratified by language. It is stored as a "
            "dataset of its own.",
        ),
    ] = None,
    seed: Annotated[int, Option(help="The random seed for --limit and --shards.")] = 0,
    preprocess: options.Preprocess = None,
    top_k: options.TopK = 1,
    rerun: Annotated[
        bool, Option("--rerun", help="Run the models again, even if their answers are stored.")
    ] = False,
    drawn_from: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Record that the texts come from this source, such as udhr, so that the "
            "leaderboard marks the models that were trained on it.",
        ),
    ] = None,
    workers: Annotated[
        int | None,
        Option(
            min=1, max=1024, help="The number of worker processes, or of concurrent LLM requests."
        ),
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler address."),
    ] = None,
    labels: Annotated[
        str | None,
        Option(
            metavar="FILE", help="A file with one gold label for each line of the --dataset file."
        ),
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    group_column: options.GroupColumn = None,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
    quotes: options.Quotes = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Run models on datasets, store the answers, and rank them.

    A run that is already stored is reused, and an interrupted one is resumed.

    \b
    Example:
      lidwh ingest --model cld2 --model pyfranc --dataset texts.csv
    """
    target = lidwh.Warehouse(warehouse)

    def work() -> list[Any]:
        with progress_bar() as progress:
            return target.ingest(
                model,
                dataset,
                corpus=corpus,
                base=base,
                shards=shards,
                id_column=id_column,
                url_column=url_column,
                score_column=score_column,
                limit=limit,
                seed=seed,
                preprocess=preprocess,
                top_k=top_k,
                rerun=rerun,
                drawn_from=drawn_from,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
                labels=labels,
                text_column=text_column,
                label_column=label_column,
                group_column=group_column,
                encoding=encoding,
                sheet=sheet,
                quotes=quotes,
            )

    if corpus:
        from lidwh.cli.output import show
        from lidwh.warehouse.catalog import where

        names = [outcome.corpus for outcome in work()]
        show(where(target.corpora(), "corpus", names), output)
    else:
        _store_and_rank(target, work, scoring, output)


@options.scoring("matching", "classes", "sets")
def import_results(
    source: Annotated[
        str,
        Argument(
            help="A table of predictions, a bundle, another warehouse, a commonlid results "
            "folder, or hf:owner/name."
        ),
    ],
    model: Annotated[
        str | None,
        Option(
            "--model",
            "-m",
            help="For a table, the name to give its model. Otherwise, import only this model.",
        ),
    ] = None,
    dataset: Annotated[
        str | None,
        Option(
            "--dataset",
            "-d",
            help="For a table, the name of its dataset. Otherwise, import only this dataset.",
        ),
    ] = None,
    label_column: options.LabelColumn = None,
    prediction_column: Annotated[
        str | None, Option(help="The column that holds the predicted labels.")
    ] = None,
    score_column: Annotated[
        str | None, Option(help="The column that holds the model's scores.")
    ] = None,
    text_column: options.TextColumn = None,
    group_column: options.GroupColumn = None,
    encoding: options.Encoding = "utf-8",
    sheet: options.Sheet = None,
    quotes: options.Quotes = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Store and rank predictions that were made elsewhere.

    \b
    Example:
      lidwh import predictions.csv --model my-pipeline
    """
    target = lidwh.Warehouse(warehouse)
    work = partial(
        target.import_results,
        source,
        model=model,
        dataset=dataset,
        label_column=label_column,
        prediction_column=prediction_column,
        score_column=score_column,
        text_column=text_column,
        group_column=group_column,
        encoding=encoding,
        sheet=sheet,
        quotes=quotes,
    )
    _store_and_rank(target, work, scoring, output)


def _store_and_rank(
    target: "Warehouse",
    work: "Callable[[], list[Outcome]]",
    scoring: dict[str, Any],
    output: Format,
) -> None:
    """Show the runs that finished, even if others failed."""
    from lidwh.ingest.job import IngestError
    from lidwh.results.scope import NoGoldError

    try:
        finished, failure = work(), None
    except IngestError as error:
        finished, failure = error.finished, error
    if finished:
        datasets = list(dict.fromkeys(outcome.dataset_id for outcome in finished))
        try:
            show_leaderboard(target.leaderboard(datasets, **scoring), output, is_short=True)
        except NoGoldError as unscored:
            note(str(unscored))
    if failure:
        raise failure


def predict(
    texts: Annotated[
        list[str] | None, Argument(help="The texts to label. By default, each line of stdin.")
    ] = None,
    model: Annotated[str, Option("--model", "-m", help=_MODEL_HELP)] = "cld2",
    file: Annotated[
        Path | None,
        Option(help="Label each line of a text file, or each row of a JSON or Parquet file."),
    ] = None,
    text_column: options.TextColumn = None,
    preprocess: options.Preprocess = None,
    top_k: options.TopK = 1,
    encoding: options.Encoding = "utf-8",
    output: options.FormatOption = Format.TABLE,
) -> None:
    """Identify the language of some texts, and store nothing.

    \b
    Example:
      lidwh predict "Wir haben gestern lange im Garten gesessen." --model cld2
    """
    from lidwh.cli.output import show
    from lidwh.ingest.predict import predict, read_texts
    from lidwh.predictors.choose import choose_model

    if texts and file:
        raise LidwhError("Give either texts or --file, not both.")
    if not texts and not file and sys.stdin.isatty():
        raise LidwhError('Give a text, as in `lidwh predict "Bonjour à tous"`, or --file.')
    chosen = choose_model(model, preprocess)
    show(predict(chosen, texts or read_texts(file, encoding, text_column), top_k), output)
