"""Which columns the dashboard and the report show, and codes spelt out for people."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

COSTS = (
    *("model", "macro_f1", "samples_per_second", "p50_ms", "p99_ms", "peak_memory_mb"),
    *("load_seconds", "on_speed_frontier", "on_memory_frontier"),
)
DUPLICATES = ("samples", "distinct_texts", "duplicates", "conflicting_texts")
SOURCES = ("source", "samples", "languages", "mean_chars")
FUNNEL = ("step", "rows_in", "dropped", "rows_out", "reasons", "lost_most")
ROBUSTNESS = (
    *("model", "text_change", "altered", "macro_f1", "difference"),
    *("difference_low", "difference_high", "rows_broken", "rows_fixed", "worst_languages"),
)
CORPUS = (
    *("name", "documents", "share", "bytes", "score_p10", "score_median"),
    *("judged", "purity", "low", "high"),
)

_CODE = re.compile(r"(?:^|(?<=, )|(?<=,))[a-z]{3}(?![a-z])")


def with_names(codes: str) -> str:
    """Spell out the languages in a list such as `nld 12, und 3`."""
    from lidwh.languages import iso  # A leaderboard need not wait for its tables.

    def name(match: re.Match[str]) -> str:
        if match[0] == "und":
            return "no answer"
        return iso.name_of(match[0]) if iso.is_current_code(match[0]) else match[0]

    return _CODE.sub(name, codes)


def named(row: Mapping[str, Any], *columns: str) -> dict[str, Any]:
    """A row with the language codes in these columns spelt out as names."""
    return {**row, **{column: with_names(row[column] or "") for column in columns}}


def robustness_row(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `robustness` for people. Some of its names have other headings elsewhere."""
    return named(row, "worst_languages") | {
        "text_change": row["change"],
        **{f"difference_{end}": row[end] for end in ("low", "high")},
        **{f"rows_{kind}": row[kind] for kind in ("broken", "fixed")},
    }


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
            "name": class_title(row["name"], row["language"]),
        }
        for row in languages
    ]


def next_step(row: Mapping[str, Any]) -> str:
    """What more reading or another model would probably add to a class, by its row of a proof."""
    steps, kept = [], row["kept_share"] if row["status"] == "verified" else 0
    if row["unread"]:
        steps.append(f"{row['unread']:,} blanks hold the proof up until they are read")
    if row["sampled"] is None or kept == 1:
        return "" if not steps else f"{steps[0]}."
    if not row["sampled"]:
        return f"a proof needs at least {row['more_verdicts']:,} verdicts." if not kept else ""
    if row["more_verdicts"] and row["would_keep"] > kept:
        more = f"about {row['more_verdicts']:,} more verdicts"
        steps.append(f"{more} would probably verify {row['would_keep']:.0%} of it")
    else:
        steps.append("more reading would probably add nothing")
    if row["second_opinion"]:
        opinion = f"--second-opinion {row['second_opinion']}"
        steps.append(f"a new plan with {opinion} might keep {row['second_would_keep']:.0%}")
    elif row["ceiling"] >= row["would_keep"] + 0.1:
        steps.append(f"with a further model it could keep up to about {row['ceiling']:.0%}")
    return "; ".join(steps) + "."


def class_title(name: str | None, code: str | None) -> str:
    """A class's language, with its script if its code has one."""
    script = re.search(r"_([A-Z][a-z]{3})$", code or "")
    return f"{name} ({script[1]})" if script else name or "no answer"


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
