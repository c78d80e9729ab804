"""Scores by length, by rank of guess and by column, and the models' agreement."""

from typing import Any

import pyarrow as pa

from lidwh.errors import LidwhError, listing
from lidwh.queries.reader import Reader, check_matching

_BUILT_IN = {"bucket": "length_scores", "length": "length_curve", "top-k": "top_k_scores"}
_NOT_SLICES = {"dataset", "gold", "sample_id", "text"}

_NAMED = """
    select sample_id, gold, gold_names.name as gold_name, consensus,
        consensus_names.name as consensus_name, consensus_votes, models_right, models, text
    from sample_agreement($matching, $runs)
    left join language_names as gold_names on gold_names.language = gold
    left join language_names as consensus_names on consensus_names.language = consensus
"""
_AGREEMENT = {
    "languages": "select * exclude (dataset) from hard_languages($matching, $runs)",
    "samples": f"{_NAMED} order by models_right, length(text) desc, sample_id",
    "against-gold": f"{_NAMED} where against_gold order by consensus_votes desc, length(text) desc",
}
_CONFLICTS = """
    select * exclude (dataset) from label_conflicts
    where dataset = $dataset order by samples desc, text limit $limit
"""


def breakdown(
    reader: Reader, runs: list[dict[str, Any]], by: str, matching: str, max_length: int | None
) -> pa.Table:
    parameters = [check_matching(matching), [run["run_id"] for run in runs]]
    if macro := _BUILT_IN.get(by.lower()):
        if max_length and macro != "length_curve":
            raise LidwhError(f"A maximum length does not apply to a breakdown by {by}.")
        shorter = "where n_chars <= ?" if max_length else ""
        return reader.table(
            f"from {macro}(?, ?) {shorter}", parameters + [max_length] * bool(shorter)
        )
    columns = [
        name
        for name in reader.table("from samples limit 0").column_names
        if name not in _NOT_SLICES
    ]
    if by.lower() not in columns:
        raise LidwhError(f"Cannot break down by {by!r}. Use {listing([*_BUILT_IN, *columns], 40)}.")
    return reader.table("from slice_scores(?, ?, ?, ?)", [by.lower(), *parameters, max_length])


def agreement(
    reader: Reader, runs: list[dict[str, Any]], show: str, matching: str, limit: int | None
) -> pa.Table:
    if show == "conflicts":
        return reader.table(_CONFLICTS, {"dataset": runs[0]["dataset"], "limit": limit})
    if show not in _AGREEMENT:
        raise LidwhError(f"Agreement can show {listing([*_AGREEMENT, 'conflicts'])}.")
    ids = [run["run_id"] for run in runs]
    parameters = {"matching": check_matching(matching), "runs": ids, "limit": limit}
    return reader.table(f"{_AGREEMENT[show]} limit $limit", parameters)
