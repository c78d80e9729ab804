"""The report's findings: plain sentences, each read off a view."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from lidwh.errors import joined
from lidwh.report.style import Rows


def advice(recommended: Mapping[str, pa.Table]) -> Iterator[str]:
    """Which model to use, from the table of `recommend` on each dataset."""
    datasets: dict[str, list[str]] = {}
    advised = []
    for dataset, table in recommended.items():
        datasets.setdefault(table.schema.metadata[b"advice"].decode(), []).append(dataset)
        if good := {row["model"] for row in table.to_pylist() if row["tied_with_best"]}:
            advised.append(good)
    if len(advised) > 1 and len(datasets) > 1:
        yield (
            f"No model is clearly better than {joined(sorted(everywhere))} on any dataset."
            if (everywhere := set.intersection(*advised))
            else "The advice depends on the dataset, so go by the one that is most like your text."
        )
    for sentences, names in datasets.items():
        yield f"On {joined(names)}: {sentences}"


def findings(
    board: Rows, languages: Rows, confusions: Rows, buckets: Rows, costs: Rows
) -> Iterator[str]:
    """Say in sentences what one dataset's results show.

    `board` is one dataset's scored runs, best first. `confusions` are the best run's.
    """
    best, *others = board
    yield (
        f"{best['model']} {'leads, with' if others else 'scores'} a macro F1 of "
        f"{best['macro_f1']:.3f} (95% interval {best['macro_f1_low']:.3f} to "
        f"{best['macro_f1_high']:.3f}) over {best['languages']:,} languages and "
        f"{best['samples']:,} texts."
    )
    if trained := [row["model"] for row in board if row["trained_on_dataset"]]:
        yield f"Trained on this data or its source, and flattered by it: {joined(trained)}."
    if tied := [row["model"] for row in others if row["tied_with_best"]]:
        yield f"These texts do not tell {best['model']} apart from {joined(tied)}."
    elif others and not best["trained_on_dataset"]:
        second = others[0]
        yield f"{best['model']} is clearly ahead of {second['model']}, at {second['macro_f1']:.3f}."
    if best["languages_supported"] and best["languages_supported"] < best["languages"]:
        yield (
            f"{best['model']} can emit {best['languages_supported']:,} of the languages, and "
            f"scores {best['macro_f1_supported']:.3f} on those."
        )
    own = [row for row in languages if row["run_id"] == best["run_id"] and row["is_supported"]]
    if weakest := [row for row in sorted(own, key=lambda row: row["f1"])[:3] if row["f1"] < 0.9]:
        scores = [f"{row['name']} ({row['f1']:.2f})" for row in weakest]
        yield f"Among the languages that it supports, its F1 is lowest in {joined(scores)}."
    if mistaken := next((row for row in confusions if row["predicted"]), None):
        yield (
            f"Its largest confusion is {mistaken['gold_name']} taken for "
            f"{mistaken['predicted_name']}, in {mistaken['samples']:,} of the rows."
        )
    lengths = [row for row in buckets if row["run_id"] == best["run_id"] and row["samples"] >= 30]
    if len(lengths) > 1:
        short, long = lengths[0], lengths[-1]
        yield (
            f"It gets {short['accuracy']:.0%} of texts of {short['bucket']} characters right, and "
            f"{long['accuracy']:.0%} of those of {long['bucket']}."
        )
    if len(costs) > 1:
        fastest = max(costs, key=lambda row: row["samples_per_second"])
        yield (
            f"The fastest model measured is {fastest['model']}, at "
            f"{fastest['samples_per_second']:,.0f} texts of {fastest['profiled_on']} a "
            f"second. Its macro F1 is {fastest['macro_f1']:.3f}."
        )
