"""The rows behind the charts and tables that the dashboard and the report share."""

from typing import Any

from lidwh.queries.reader import Reader

Rows = list[dict[str, Any]]

_QUERIES = {
    "overview": """
        select dataset, model, macro_f1 from averages($matching, $runs) join runs using (run_id)
        order by dataset, macro_f1 desc
    """,
    "languages": """
        select * exclude (slice) from language_scores($matching, $runs)
        where support > 0 order by language, model
    """,
    "support": """
        select language, name, list(distinct model) as models
        from run_languages($matching, $runs)
        join runs using (run_id)
        join language_names using (language)
        group by language, name
        order by language
    """,
    "confusions": """
        select model, gold, gold_names.name as gold_name, predicted,
            coalesce(predicted_names.name, 'no answer') as predicted_name, samples
        from confusions($matching, $runs)
        left join language_names as gold_names on gold_names.language = gold
        left join language_names as predicted_names on predicted_names.language = predicted
        where not correct
        order by samples desc, gold, predicted
    """,
    "buckets": "from length_scores($matching, $runs)",
    # Beyond this few texts share a length, and the curve is noise.
    "lengths": "from length_curve($matching, $runs) where n_chars between 1 and 500",
    "pareto": "from pareto($matching, $runs)",
    "latency": """
        select latency.*, $matching as matching
        from latency semi join selected_runs($runs) using (model, dataset)
        where bucket is not null order by model, min_chars
    """,
    "calibration": "from calibration($matching, $runs)",
}

_CURVE = """
    from precision_recall($matching, [$run])
    where language = $language
    qualify row_number() over (order by threshold desc) % (count(*) over () // 300 + 1) = 0
    order by threshold
"""
_ANSWERS = """
    with wrong as (
        select sample_id, text, score
        from predictions($matching, [$run])
        where gold = $gold and coalesce(predicted, 'und') = $predicted
        order by score desc nulls last, sample_id
        limit $limit
    )
    select sample_id, wrong.text,
        list({'model': model, 'name': name, 'score': each.score, 'correct': correct} order by model)
            as answers
    from predictions($matching, $runs) as each
    join wrong using (sample_id)
    left join language_names on language = predicted
    group by sample_id, wrong.text, wrong.score
    order by wrong.score desc nulls last, sample_id
"""


def figure_rows(reader: Reader, name: str, run_ids: list[str], matching: str) -> Rows:
    return reader.rows(_QUERIES[name], {"matching": matching, "runs": run_ids})


def precision_recall(reader: Reader, run_id: str, language: str, matching: str) -> Rows:
    """Up to 300 points of one language's curve."""
    return reader.rows(_CURVE, {"matching": matching, "run": run_id, "language": language})


def confused_texts(
    reader: Reader,
    run_id: str,
    run_ids: list[str],
    pair: tuple[str, str],
    matching: str,
    limit: int,
) -> Rows:
    """The texts of one run's (gold, predicted) pair, each with the answer of every run."""
    which = {"run": run_id, "runs": run_ids, "gold": pair[0], "predicted": pair[1]}
    return reader.rows(_ANSWERS, which | {"matching": matching, "limit": limit})


def models_in_order(reader: Reader) -> list[str]:
    """By their first run, so that a new model never changes another's colour."""
    query = "select model from runs group by model order by min(finished_at), model"
    return [model for (model,) in reader.tuples(query)]
