"""What each column is called for people, and what it means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lidwh.languages import iso


class Column(NamedTuple):
    """How a column is shown to people."""

    title: str
    meaning: str
    format: str = ""  # A printf format, for a fraction or a measurement.


_SCORE = "%.3f"

COLUMNS = {
    "rank": Column("Rank", "By macro F1."),
    "model": Column("Model", "The model, with any options that differ from its defaults."),
    "dataset": Column("Dataset", "The stored dataset."),
    "macro_f1": Column("Macro F1", "The mean of F1 over languages; each counts equally.", _SCORE),
    "macro_f1_low": Column("95% from", "The low end of macro F1's bootstrap interval.", _SCORE),
    "macro_f1_high": Column("95% to", "The high end of macro F1's bootstrap interval.", _SCORE),
    "macro_f1_script": Column("By script", "Macro F1 where the script must be right too.", _SCORE),
    "macro_f1_variety": Column(
        "By variety", "Macro F1 where the variety must be right too.", _SCORE
    ),
    "tied_with_best": Column("Level with best", "A paired test does not tell it from the best."),
    "macro_f1_supported": Column("Supported F1", "Macro F1 over languages it can emit.", _SCORE),
    "accuracy": Column("Accuracy", "Right rows over scored rows. An abstention is wrong.", _SCORE),
    "mean_fpr": Column("Mean FPR", "The mean false positive rate over languages.", "%.5f"),
    "abstention_rate": Column("Abstains", "The share of rows with no answer.", _SCORE),
    "trained_on_dataset": Column("Trained on it", "It was trained on this data or its source."),
    "samples": Column("Rows", "How many texts."),
    "languages": Column("Languages", "How many gold languages."),
    "language": Column("Code", "The language's ISO 639-3 code."),
    "name": Column("Language", "The language's English name."),
    "script": Column("Script", "The ISO 15924 code, where the dataset gives one."),
    "support": Column("Rows", "The rows whose gold label is this language."),
    "precision": Column("Precision", "Of the rows taken for it, the share that are it.", _SCORE),
    "recall": Column("Recall", "Of its rows, the share that are found.", _SCORE),
    "f1": Column("F1", "The harmonic mean of precision and recall.", _SCORE),
    "fpr": Column("FPR", "The share of other languages' rows that are taken for it.", "%.5f"),
    "is_supported": Column("Supported", "Whether the model can emit this language."),
    "gold_name": Column("Language", "The gold language."),
    "predicted_name": Column("Taken for", "What the model answered."),
    "bucket": Column("Length", "In characters."),
    "samples_per_second": Column("Texts/s", "Throughput, through its own library.", "%.0f"),
    "p50_ms": Column("p50 ms", "The median time for one text.", "%.3g"),
    "p99_ms": Column("p99 ms", "99% of texts take no longer than this.", "%.3g"),
    "peak_memory_mb": Column("Memory MB", "The peak of a process that runs it.", "%.0f"),
    "load_seconds": Column("Load s", "Importing the library and loading the weights.", "%.2f"),
    "on_speed_frontier": Column("Best at its speed", "No other is both faster and better."),
    "on_memory_frontier": Column("Best at its size", "No other is both smaller and better."),
    "f1_a": Column("F1 of A", "The baseline's F1.", _SCORE),
    "f1_b": Column("F1 of B", "The candidate's F1.", _SCORE),
    "change": Column("Change", "B's F1 less A's.", "%+.3f"),
    "fixed": Column("Fixed", "Its rows that only B gets right."),
    "broken": Column("Broken", "Its rows that only A gets right."),
    "went_to": Column("Went to", "What B takes the broken rows for."),
    "gained_from": Column("Gained from", "Other languages' rows that only B takes for it."),
    "raw_label": Column("Label", "As the model spells it."),
    "status": Column("Status", "Whether rows that did not choose the threshold confirm it."),
    "threshold": Column("Threshold", "Keep a text if its score is at least this.", "plain"),
    "recall_lost": Column("Recall lost", "The recall that the threshold costs.", _SCORE),
    "precision_before": Column("Precision before", "Precision with no threshold.", _SCORE),
    "contaminants": Column("Contaminants", "The languages that still get through, with rows."),
    "mean_chars": Column("Mean length", "In characters.", "%.0f"),
    "too_few": Column("Too few", "It has under 30 rows, so its score is rough."),
    "source": Column("Source", "Where the rows came from."),
    "distinct_texts": Column("Distinct texts", "Apart from spacing and Unicode form."),
    "duplicates": Column("Duplicates", "Every copy of a text but the first."),
    "conflicting_texts": Column("Conflicts", "Texts that have more than one gold label."),
    "step": Column("Step", "A step of the build."),
    "rows_in": Column("Rows in", "Before the step."),
    "dropped": Column("Dropped", "Left out by the step."),
    "rows_out": Column("Rows out", "After the step."),
    "reasons": Column("Reasons", "Why rows were left out."),
    "lost_most": Column("Lost most", "The languages that lost the largest share, as dropped/rows."),
    "n_chars": Column("Length", "In characters."),
    "cumulative_accuracy": Column("Accuracy up to it", "Over all texts up to this length.", _SCORE),
    "misses": Column("Misses", "Its rows that the model gets wrong."),
    "false_positives": Column("False positives", "Other rows that the model takes for it."),
    "read_as": Column("Read as", "Its language, with any script and variety."),
    "verdict": Column("Verdict", "The best that fits, one that fits, or one that is out."),
    "why_out": Column("Why it is out", "The limits that it does not meet."),
    "licence": Column("Licence", "As its authors state it."),
    "documents": Column("Documents", "How many the model gave this answer."),
    "bytes": Column("Bytes", "Of their texts, in UTF-8."),
    "share": Column("Share", "Of the corpus's or the host's documents.", _SCORE),
    "host": Column("Host", "From each document's URL."),
    "score": Column("Score", "The model's own.", "%.2f"),
    "score_p10": Column("Low score", "A tenth of the scores are below this.", _SCORE),
    "score_median": Column("Median score", "Half of the scores are below this.", _SCORE),
    "judged": Column("Judged", "Its documents that have a verdict."),
    "purity": Column("Purity", "The share that is truly this language, by the verdicts.", _SCORE),
    "low": Column("95% from", "The low end of purity's interval.", _SCORE),
    "high": Column("95% to", "The high end of purity's interval.", _SCORE),
}

COSTS = (
    *("model", "macro_f1", "samples_per_second", "p50_ms", "p99_ms", "peak_memory_mb"),
    *("load_seconds", "on_speed_frontier", "on_memory_frontier"),
)
DUPLICATES = ("samples", "distinct_texts", "duplicates", "conflicting_texts")
SOURCES = ("source", "samples", "languages", "mean_chars")
FUNNEL = ("step", "rows_in", "dropped", "rows_out", "reasons", "lost_most")
CORPUS = (
    *("name", "documents", "share", "bytes", "score_p10", "score_median"),
    *("judged", "purity", "low", "high"),
)

_CODE = re.compile(r"(?:^|(?<=, )|(?<=,))[a-z]{3}(?![a-z])")


def with_names(codes: str) -> str:
    """Spell out the languages in a list such as `nld 12, und 3`."""

    def name(match: re.Match[str]) -> str:
        if match[0] == "und":
            return "no answer"
        return iso.name_of(match[0]) if iso.is_current_code(match[0]) else match[0]

    return _CODE.sub(name, codes)


def named(row: Mapping[str, Any], *columns: str) -> dict[str, Any]:
    """A row with the language codes in these columns spelt out as names."""
    return {**row, **{column: with_names(row[column] or "") for column in columns}}


def corpus_rows(
    languages: Sequence[Mapping[str, Any]], purities: Sequence[Mapping[str, Any]]
) -> list[dict[str, Any]]:
    """Join a corpus's summary and its purity. A language that was not sampled has none."""
    sampled = {row["language"]: row for row in purities if row["sampled"]}
    return [
        {
            **dict.fromkeys([*CORPUS, "sampled"]),
            **sampled.get(row["language"], {}),
            **row,
            "name": row["name"] or "no answer",
        }
        for row in languages
    ]


def direction(text: str) -> str:
    """Whether a text runs from left to right, or the other way.

    By most of its letters. A browser goes by the first, which may be in a foreign name.
    """
    kinds = Counter(map(unicodedata.bidirectional, text))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def leaderboard_columns(board: Sequence[Mapping[str, Any]]) -> list[str]:
    """The columns worth showing for a ranking."""
    return [
        *("rank", "model", "macro_f1", "macro_f1_low", "macro_f1_high", "tied_with_best"),
        *(["trained_on_dataset"] if any(row["trained_on_dataset"] for row in board) else []),
        *finer_columns(board),
        *("macro_f1_supported", "accuracy", "mean_fpr", "abstention_rate", "languages", "samples"),
    ]


def finer_columns(board: Sequence[Mapping[str, Any]]) -> list[str]:
    """The scores by script and by variety that say something beside macro F1."""
    return [
        f"macro_f1_{kind}"
        for kind in ("script", "variety")
        if any(row[f"macro_f1_{kind}"] is not None and row["classes"] != kind for row in board)
    ]
