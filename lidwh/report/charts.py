"""Every chart of the dashboard and the report. Each only draws the rows of a view."""

from collections import Counter, defaultdict
from typing import Any

import altair as alt
import numpy as np

from lidwh.report.style import BAD, GOOD, NEUTRAL, Palette, Rows, category, chart
from lidwh.warehouse.glossary.columns import COLUMNS

_FEWEST_ROWS = 10

# Further marks on one pixel could not be seen, and tens of thousands take seconds to draw.
_PLACES, _TALLEST_PILE = 1000, 4
_UNIT = alt.Scale(domain=[0, 1])
_ROW = alt.Step(26)
_HEIGHT = 320
_ROWS = alt.X("samples:Q", title="Rows", axis=alt.Axis(tickMinStep=1, tickCount=5))
_LENGTH = alt.X("n_chars:Q", scale=alt.Scale(type="log", nice=False), title="Length in characters")


def intervals(rows: Rows, palette: Palette) -> Any:
    """Chart each model's macro F1 with its interval."""
    scored = [row for row in rows if row["macro_f1"] is not None]
    fields = ["model", "macro_f1", "macro_f1_low", "macro_f1_high"]
    base = chart(scored, fields, "Macro F1, with its 95% interval").encode(
        y=category("model", (row["model"] for row in scored)),
        color=palette.colour(scored, legend=False),
    )
    axis = alt.X("macro_f1:Q", scale=_UNIT, title="Macro F1")
    ends = base.encode(x=alt.X("macro_f1_low:Q", title="Macro F1"), x2="macro_f1_high:Q")
    labels = base.mark_text(align="left", dx=8).encode(
        x="macro_f1_high:Q", text=alt.Text("macro_f1:Q", format=".3f"), color=alt.value("#222")
    )
    bars = base.mark_bar(opacity=0.75, size=16).encode(x=axis)
    whiskers = ends.mark_rule(strokeWidth=3).encode(color=alt.value("#111"))
    return (bars + whiskers + labels).properties(height=_ROW)


def progress(rows: Rows) -> Any:
    """Chart the macro F1 of some checkpoints, in their order."""
    fields = ["model", "macro_f1", "macro_f1_low", "macro_f1_high"]
    order = alt.Scale(domain=[row["model"] for row in rows])
    base = chart(rows, fields, "Macro F1 of each checkpoint, with its 95% interval").encode(
        x=alt.X("model:O", scale=order, title="Checkpoint", axis=alt.Axis(labelAngle=-30))
    )
    scale = alt.Scale(zero=False)
    band = base.mark_area(opacity=0.2, color=GOOD).encode(
        y=alt.Y("macro_f1_low:Q", scale=scale, title="Macro F1"), y2="macro_f1_high:Q"
    )
    line = base.mark_line(color=GOOD, point={"color": GOOD}).encode(
        y=alt.Y("macro_f1:Q", scale=scale, title="Macro F1")
    )
    return (band + line).properties(height=_HEIGHT)


def robustness(rows: Rows, palette: Palette) -> Any:
    """Chart what each change to the texts costs each model."""
    fields = ["model", "change", "difference", "low", "high"]
    worst_first = sorted(rows, key=lambda row: row["difference"])
    title = "What each change to the texts does to macro F1, with its 95% interval"
    base = chart(rows, fields, title).encode(
        y=category("change", (row["change"] for row in worst_first)),
        yOffset="model:N",
        color=palette.colour(rows),
        tooltip=["model:N", "change:N", alt.Tooltip("difference:Q", format="+.3f")],
    )
    axis = "Difference in macro F1"
    bars = base.mark_bar(opacity=0.75).encode(x=alt.X("difference:Q", title=axis))
    whiskers = base.mark_rule().encode(
        x=alt.X("low:Q", title=axis), x2="high:Q", color=alt.value("#111")
    )
    return (bars + whiskers).properties(height=alt.Step(10))


def spread(rows: Rows, palette: Palette, order: list[str]) -> Any:
    """Chart how each model's F1 is spread over the languages."""
    title = "F1 in each language: one mark a language, the middle half boxed"
    scores: dict[str, list[float]] = defaultdict(list)
    piles, seen = Counter[tuple[str, int]](), []
    for row in rows:
        scores[row["model"]].append(row["f1"])
        piles[place := (row["model"], round(row["f1"] * _PLACES))] += 1
        if piles[place] <= _TALLEST_PILE:
            seen.append(row)
    quartiles = [
        {"model": model, "low": low, "middle": middle, "high": high}
        for model, values in scores.items()
        for low, middle, high in [np.quantile(values, [0.25, 0.5, 0.75]).tolist()]
    ]
    ticks = (
        chart(seen, ["model", "name", "f1"], title)
        .mark_tick(opacity=0.45, size=14, aria=False)
        .encode(x=alt.X("f1:Q", scale=_UNIT, title="F1"), color=palette.colour(rows, legend=False))
    )
    boxes = alt.Chart({"values": quartiles})
    box = boxes.mark_bar(filled=False, size=22, color="#333").encode(x="low:Q", x2="high:Q")
    median = boxes.mark_tick(thickness=3, size=22, color="#111").encode(x="middle:Q")
    layers = (each.encode(y=category("model", order)) for each in (ticks, box, median))
    return alt.layer(*layers).properties(height=alt.Step(32))


def confusions(rows: Rows, colour: str) -> Any:
    """Chart a run's largest confusions."""
    pairs = [{**row, "pair": f"{row['gold_name']}\n→ {row['predicted_name']}"} for row in rows[:15]]
    return (
        chart(pairs, ["pair", "gold_name", "predicted_name", "samples"], "The largest confusions")
        .mark_bar(color=colour, size=20)
        .encode(x=_ROWS, y=category("pair", (p["pair"] for p in pairs)))
        .properties(height=alt.Step(32))
    )


def matrix(cells: Rows, golds: list[str], answers: list[str]) -> Any:
    """Chart a confusion matrix. A cell has its count, and the colour of its share of its row."""
    names = {gold: gold for gold in golds}
    names |= {x["gold"]: f"{x['gold']} ‡" for x in cells if x["is_supported"] is False}
    rows = [{**x, "gold": names[x["gold"]], "row_share": x["row_share"] or 0} for x in cells]
    has_marks = any(gold != name for gold, name in names.items())
    title = "Confusion matrix" + (" (‡: the model cannot emit it)" if has_marks else "")
    base = chart(rows, ["gold", "predicted", "samples", "row_share"], title).encode(
        x=alt.X("predicted:N", scale=alt.Scale(domain=answers), title="Answer"),
        y=alt.Y("gold:N", scale=alt.Scale(domain=list(names.values())), title="Gold"),
    )
    scale = alt.Scale(domain=[0, 1], range=["#f4f8fb", GOOD])
    shades = base.mark_rect().encode(
        color=alt.Color("row_share:Q", scale=scale, title="Of its row")
    )
    ink = alt.condition("datum.row_share > 0.6", alt.value("white"), alt.value("#222"))
    counts = base.mark_text(fontSize=10).encode(text="samples:Q", color=ink)
    return (shades + counts).properties(height=alt.Step(22))


def _lines(base: alt.Chart, rows: Rows, palette: Palette, *, points: bool) -> Any:
    coloured = base.encode(color=palette.colour(rows))
    lines = coloured.mark_line(strokeWidth=1.8).encode(strokeDash=palette.dash(rows))
    # Where they are not seen, they are still what gives each point its tooltip.
    marks = coloured.mark_point(filled=True, size=55, opacity=int(points), aria=False)
    shaped = marks.encode(shape=palette.shape(rows)) if points else marks
    return (lines + shaped).properties(height=_HEIGHT)


def _buckets(rows: Rows) -> alt.X:
    order = [row["bucket"] for row in sorted(rows, key=lambda row: row["min_chars"])]
    scale = alt.Scale(domain=list(dict.fromkeys(order)))
    return alt.X(
        "bucket:O", scale=scale, title="Length in characters", axis=alt.Axis(labelAngle=-30)
    )


def _without_thin_points(rows: Rows, count: str) -> Rows:
    """A length that one text has would draw a spike to 0 or 1."""
    return [row for row in rows if row[count] >= _FEWEST_ROWS]


def has_a_point(rows: Rows, count: str) -> bool:
    """A chart by length leaves out thin points, and one with none has no size to be drawn at."""
    return bool(_without_thin_points(rows, count))


def accuracy_by_bucket(rows: Rows, palette: Palette) -> Any:
    """Chart accuracy in each range of lengths."""
    rows = _without_thin_points(rows, "samples")
    base = chart(rows, ["model", "bucket", "samples", "accuracy"], "Accuracy by length").encode(
        x=_buckets(rows), y=alt.Y("accuracy:Q", scale=_UNIT, title="Accuracy")
    )
    return _lines(base, rows, palette, points=True)


def accuracy_by_range(rows: Rows, palette: Palette, target: float) -> Any:
    """Chart accuracy in the ranges of `length_ranges`, each at its shortest length."""
    rows = [{**row, "n_chars": max(row["min_chars"], 1)} for row in rows]
    base = chart(rows, ["model", "n_chars", "samples", "accuracy"], "Accuracy by length").encode(
        x=_LENGTH, y=alt.Y("accuracy:Q", scale=_UNIT, title="Accuracy")
    )
    return _lines(base, rows, palette, points=True) + _goal(target)


def accuracy_up_to_length(rows: Rows, palette: Palette) -> Any:
    """Chart accuracy on all texts up to each length."""
    rows = _without_thin_points(rows, "cumulative_samples")
    fields = ["model", "n_chars", "cumulative_accuracy"]
    base = chart(rows, fields, "Accuracy on all texts up to a length").encode(
        x=_LENGTH, y=alt.Y("cumulative_accuracy:Q", scale=_UNIT, title="Accuracy")
    )
    return _lines(base, rows, palette, points=False)


def _goal(target: float) -> Any:
    return alt.Chart().mark_rule(color="#888", strokeDash=[4, 3]).encode(y=alt.datum(target))


def pareto(rows: Rows, palette: Palette, *, memory: bool) -> Any:
    """Chart macro F1 against speed, or against memory."""
    field = "peak_memory_mb" if memory else "samples_per_second"
    best = "on_memory_frontier" if memory else "on_speed_frontier"
    title = f"Macro F1 against {'memory' if memory else 'throughput'}; the line joins the best"
    axis = "Peak memory in MB" if memory else "Texts a second"
    # The ranges are stated, since those of a single model would be one point.
    costs, scores = ([row[name] or 0 for row in rows] or [1] for name in (field, "macro_f1"))
    span = [max(min(scores) - 0.02, 0), min(max(scores) + 0.02, 1)]
    base = chart(rows, ["model", "macro_f1", field, best], title).encode(
        x=alt.X(
            f"{field}:Q",
            scale=alt.Scale(type="log", domain=[min(costs) / 2, max(costs) * 2], nice=False),
            title=axis,
            axis=alt.Axis(format=".2~s", tickCount=6),
        ),
        y=alt.Y("macro_f1:Q", scale=alt.Scale(domain=span, nice=True), title="Macro F1"),
    )
    frontier = base.transform_filter(f"datum.{best}").mark_line(color="#aaa", strokeDash=[4, 3])
    marks = base.mark_point(filled=True, size=140, opacity=1).encode(
        color=palette.colour(rows), shape=palette.shape(rows)
    )
    return (frontier + marks).properties(height=_HEIGHT)


def latency(rows: Rows, palette: Palette) -> Any:
    """Chart the median latency in each range of lengths."""
    base = chart(rows, ["model", "bucket", "p50_ms", "p99_ms"], "Median latency by length").encode(
        x=_buckets(rows), y=alt.Y("p50_ms:Q", scale=alt.Scale(type="log"), title="Milliseconds")
    )
    return _lines(base, rows, palette, points=True)


def changes(rows: Rows) -> Any:
    """Chart the languages whose F1 moved most between two runs."""
    fields = ["name", "f1_a", "f1_b", "change", "fixed", "broken"]
    return (
        chart(rows, fields, "The languages that moved most")
        .mark_bar()
        .encode(
            x=alt.X("change:Q", title="Change in F1, from A to B"),
            y=category("name", (row["name"] for row in rows)),
            color=alt.condition("datum.change < 0", alt.value(BAD), alt.value(GOOD)),
        )
        .properties(height=alt.Step(20))
    )


def thresholds(rows: Rows, colour: str) -> Any:
    """Chart the recall that is left at each label's threshold."""
    reached = [row for row in rows if row["status"] == "reached"]
    title = "Recall at the threshold, one mark a label"
    return (
        chart(reached, ["name", "threshold", "precision", "recall"], title)
        .mark_circle(size=70, color=colour)
        .encode(
            x=alt.X("threshold:Q", title="Threshold"),
            y=alt.Y("recall:Q", scale=_UNIT, title="Recall"),
        )
        .properties(height=_HEIGHT)
    )


def precision_recall(rows: Rows, colour: str, target: float, language: str) -> Any:
    """Chart one language's precision against its recall."""
    curve = chart(
        rows, ["threshold", "precision", "recall"], f"Precision against recall: {language}"
    ).encode(
        x=alt.X("recall:Q", scale=_UNIT, title="Recall"),
        y=alt.Y("precision:Q", scale=alt.Scale(zero=False, domainMax=1), title="Precision"),
        order="threshold:Q",
    )
    line = curve.mark_line(color=colour, point={"color": colour, "size": 8})
    return (line + _goal(target)).properties(height=_HEIGHT)


def calibration(rows: Rows, palette: Palette) -> Any:
    """Chart how often a model is right at each score."""
    base = chart(rows, ["model", "mean_score", "accuracy", "samples"], "Calibration").encode(
        x=alt.X("mean_score:Q", title="Score"),
        y=alt.Y("accuracy:Q", scale=_UNIT, title="Share right"),
    )
    ideal = chart([{"x": 0}, {"x": 1}], ["x"], "Calibration").mark_line(
        color="#aaa", strokeDash=[4, 3]
    )
    return ideal.encode(x="x:Q", y="x:Q") + _lines(base, rows, palette, points=True)


def language_sizes(rows: Rows) -> Any:
    """A language's scripts are the parts of one bar."""
    sizes = Counter[str]()
    for row in (named := [{**row, "name": row["name"] or "unlabelled"} for row in rows]):
        sizes[row["name"]] += row["samples"]
    largest = [name for name, _ in sizes.most_common(12)]
    shown = [row for row in named if row["name"] in largest]
    return (
        chart(shown, ["name", "script", "samples"], "The languages with the most rows")
        .mark_bar(color=NEUTRAL, stroke="white")
        .encode(x=_ROWS, y=category("name", largest))
        .properties(height=alt.Step(18))
    )


def corpus_scores(rows: Rows, language: str) -> Any:
    """Chart a language's documents by their score."""
    steps = [{**row, "end": row["score"] + 0.05} for row in rows]
    return (
        chart(steps, ["score", "end", "documents"], f"Documents by score: {language}")
        .mark_bar(color=NEUTRAL, stroke="white")
        .encode(
            x=alt.X("score:Q", title="Score", bin="binned"),
            x2="end:Q",
            y=alt.Y("documents:Q", title="Documents"),
        )
        .properties(height=_HEIGHT)
    )


def row_counts(rows: Rows, field: str) -> Any:
    """Chart a dataset's rows by `bucket` or by `script`."""
    named = [{**row, field: row[field] or "not given"} for row in rows[:12]]
    return (
        chart(
            named,
            [field, "samples"],
            f"Rows by {COLUMNS[field].title.lower()}"
            + (" (the largest)" if len(rows) > 12 else ""),
        )
        .mark_bar(color=NEUTRAL)
        .encode(x=_ROWS, y=category(field, (r[field] for r in named)))
        .properties(height=alt.Step(18))
    )
