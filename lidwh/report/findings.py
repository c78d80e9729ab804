"""The report's findings: plain sentences, each read off a view."""

from collections.abc import Iterator

from lidwh.report.style import Rows
from lidwh.results.pivot import Pivot


def advice(wide: Pivot) -> Iterator[str]:
    """Which model to take. A score on what a model was trained on is no evidence."""
    good: dict[str, list[str]] = {}
    for dataset in wide.datasets:
        rows = filter(None, (wide.cell(model, dataset) for model in wide.models))
        fair = sorted((x for x in rows if not x["trained_on_dataset"]), key=lambda x: x["rank"])
        if len(fair) > 1:
            level = (row for row in fair[1:] if row["tied_with_best"] and fair[0]["rank"] == 1)
            good[dataset] = [row["model"] for row in (fair[0], *level)]
    everywhere = [model for model in wide.models if all(model in each for each in good.values())]
    if not good:
        yield "No dataset has two models that can be compared fairly, so there is no advice."
    elif everywhere:
        yield (
            f"By macro F1 alone, take {' or '.join(everywhere)}: no other model is clearly better "
            f"on {_joined(list(good))}."
        )
    else:
        yield "No model is best on every dataset, so go by the one that is most like your text."
        yield from (
            f"On {dataset}, take {' or '.join(models)}." for dataset, models in good.items()
        )
    if any(row["trained_on_dataset"] for row in wide.cells.values()):
        yield "This leaves aside the scores marked †."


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
    if tied := [row["model"] for row in others if row["tied_with_best"]]:
        yield f"These texts do not tell it apart from {_joined(tied)}."
    elif others:
        yield f"It is clearly ahead of {others[0]['model']}, at {others[0]['macro_f1']:.3f}."
    if trained := [row["model"] for row in board if row["trained_on_dataset"]]:
        yield f"Trained on this data or its source, and flattered by it: {_joined(trained)}."
    if best["languages_supported"] and best["languages_supported"] < best["languages"]:
        yield (
            f"{best['model']} can emit {best['languages_supported']:,} of the languages, and "
            f"scores {best['macro_f1_supported']:.3f} on those."
        )
    own = [row for row in languages if row["run_id"] == best["run_id"] and row["is_supported"]]
    if weakest := [row for row in sorted(own, key=lambda row: row["f1"])[:3] if row["f1"] < 0.9]:
        scores = [f"{row['name']} ({row['f1']:.2f})" for row in weakest]
        yield f"Among the languages that it supports, its F1 is lowest in {_joined(scores)}."
    if mistaken := next((row for row in confusions if row["predicted"]), None):
        yield (
            f"Its largest confusion is {mistaken['gold_name']} taken for "
            f"{mistaken['predicted_name']}; rows: {mistaken['samples']:,}."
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
            f"{fastest['samples_per_second']:,.0f} texts a second and a macro F1 of "
            f"{fastest['macro_f1']:.3f}."
        )


def _joined(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
