"""Commands that answer a question."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import note
from lidwh.results.selection import parse_shares, split_commas

if TYPE_CHECKING:
    from lidwh.results.comparison import Comparison

REGRESSION_STATUS = 3


@options.scoring()
def compare(
    a: Annotated[str, Argument(help="The baseline: a model, a file, a run id, or MODEL~1.")],
    b: Annotated[str, Argument(help="The candidate, named in the same way.")],
    dataset: Annotated[
        list[str] | None,
        Option("--dataset", "-d", help="A dataset, unless there is only one. Repeatable."),
    ] = None,
    fail_on_regression: Annotated[
        bool,
        Option("--fail-on-regression", help="Exit with 3 if B is worse, overall or in a language."),
    ] = False,
    tolerance: Annotated[float, Option(min=0, help="A drop in F1 up to this is allowed.")] = 0.0,
    min_f1: Annotated[
        float | None, Option(min=0, max=1, help="Exit with 3 if B's F1 is lower in any language.")
    ] = None,
    limit: Annotated[int, Option(min=0, help="How many drops and rises to show; 0 for all.")] = 10,
    seed: options.BootstrapSeed = 0,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Test whether B is better than A, and what it broke.

    \b
    Example:
      lidwh compare old.bin new.bin --dataset texts.csv --fail-on-regression
    """
    found = lidwh.Warehouse(warehouse).compare(
        a, b, dataset, seed=seed, tolerance=tolerance, min_f1=min_f1, **scoring
    )
    results = found if isinstance(found, list) else [found]
    _show_comparisons(results, limit, output)
    if any(each.below_floor or (fail_on_regression and each.is_regression) for each in results):
        raise Exit(REGRESSION_STATUS)


def _show_comparisons(results: "list[Comparison]", limit: int, output: Format) -> None:
    import pyarrow as pa

    from lidwh.cli.output import say, show
    from lidwh.results.comparison import moved_most

    if output == Format.JSON:
        whole = [asdict(replace(each, languages=each.languages.to_pylist())) for each in results]
        print(json.dumps(whole, ensure_ascii=False))
    elif output == Format.CSV:
        say("\n".join(f"{each.summary()}\n{each.signature}" for each in results), output)
        tables = (
            each.languages.append_column("dataset", pa.repeat(each.dataset, len(each.languages)))
            for each in results
        )
        show(pa.concat_tables(tables), output)
    else:
        brief = ["language", "name", "support", "f1_a", "f1_b", "change", "fixed", "broken"]
        for each in results:
            say(("\n" if each is not results[0] else "") + each.summary(), output)
            table = moved_most(each.languages, limit) if limit else each.languages
            show(table, output, [*brief, "went_to", "came_from", "gained_from", "regressed"])
            say(each.signature, output)


@options.scoring()
def thresholds(
    model: options.OneModel = None,
    dataset: options.OneDataset = None,
    precision: Annotated[float, Option(help="The precision to reach.")] = 0.95,
    shares: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="The languages' shares in your corpus: en=0.45,is=0.001."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write each label's threshold, as .json, .yaml or .csv."),
    ] = None,
    policy: options.PolicyOut = None,
    overwrite: options.Overwrite = False,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Find each label's threshold for a target precision.

    \b
    Example:
      lidwh thresholds --model lid.176 --precision 0.95 --policy policy.json
    """
    from lidwh.cli.output import show

    table = lidwh.Warehouse(warehouse).thresholds(
        model,
        dataset,
        precision=precision,
        shares=parse_shares(shares),
        out=out,
        policy=policy,
        overwrite=overwrite,
        **scoring,
    )
    brief = ["language", "name", "raw_label", "status", "threshold", "precision", "recall"]
    show(table, output, [*brief, "recall_lost", "precision_before", "contaminants"])
    note("Half of the rows chose each threshold. The figures are from the other half.")


def profile(
    model: Annotated[
        list[str] | None,
        Option(
            "--model",
            "-m",
            help="A model to measure. Repeatable.  [default: those that ran on the dataset]",
        ),
    ] = None,
    dataset: options.OneDataset = None,
    samples: Annotated[int, Option(min=1, help="How many of the dataset's texts to use.")] = 2000,
    seconds: Annotated[
        float, Option(help="The most seconds for each step: warming up, latency and throughput.")
    ] = 10.0,
    threads: Annotated[int, Option(min=1, help="The threads that a library may use.")] = 1,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Measure load time, memory, throughput and latency.

    \b
    Example:
      lidwh profile --model cld2 --dataset texts.csv
    """
    from lidwh.cli.output import show

    source = lidwh.Warehouse(warehouse)
    table = source.profile(model, dataset, samples=samples, seconds=seconds, threads=threads)
    brief = ["model", "samples_per_second", "p50_ms", "p99_ms", "peak_memory_mb", "load_seconds"]
    has_gpu = table["peak_gpu_memory_mb"].null_count < len(table)
    show(table, output, brief + (["peak_gpu_memory_mb"] if has_gpu else []))
    note(f"Measured on {max(table['hardware'].to_pylist(), key=len)}; threads: {threads}.")


@options.scoring()
def recommend(
    dataset: options.OneDataset = None,
    model: options.SomeModels = None,
    max_latency_ms: Annotated[
        float | None, Option(min=0, help="The limit on one text's p99 time.")
    ] = None,
    max_memory_mb: Annotated[float | None, Option(min=0, help="The limit on peak memory.")] = None,
    commercial: Annotated[
        bool, Option("--commercial", help="Exclude non-commercial and unknown licences.")
    ] = False,
    exclude_licence: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="Exclude licences with this name, such as GPL."),
    ] = None,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Choose a model for your languages and your budget.

    \b
    Example:
      lidwh recommend --languages en,de,fr --max-latency-ms 1
    """
    from lidwh.cli.output import say, show

    table = lidwh.Warehouse(warehouse).recommend(
        dataset,
        max_latency_ms=max_latency_ms,
        max_memory_mb=max_memory_mb,
        commercial=commercial,
        exclude_licences=split_commas(exclude_licence),
        model=model,
        **scoring,
    )
    say(table.schema.metadata[b"advice"].decode(), output)
    brief = ["model", "verdict", "macro_f1", "samples", "p99_ms", "peak_memory_mb", "licence"]
    show(table, output, [*brief, "why_out"])
    say(table.schema.metadata[b"description"].decode(), output)


def ensemble(
    models: Annotated[list[str], Argument(help="Stored models, in order of preference.")],
    dataset: options.OneDataset = None,
    cascade: Annotated[
        float | None,
        Option(
            metavar="THRESHOLD", help="Instead of a vote, ask the next model only below this score."
        ),
    ] = None,
    agree: Annotated[
        bool, Option("--agree", help="Abstain unless every model gives the same language.")
    ] = False,
    name: Annotated[str | None, Option(help="The ensemble's name.")] = None,
    policy: options.PolicyOut = None,
    overwrite: options.Overwrite = False,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Combine models' stored answers, and rank the result.

    \b
    Example:
      lidwh ensemble lid.176 cld2 --cascade 0.6
    """
    from lidwh.cli.scores import show_leaderboard

    source = lidwh.Warehouse(warehouse)
    outcome = source.ensemble(
        models, dataset, cascade=cascade, agree=agree, name=name, policy=policy, overwrite=overwrite
    )
    show_leaderboard(source.leaderboard(outcome.dataset_id), output, is_short=True)
