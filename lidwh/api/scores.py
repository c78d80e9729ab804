"""The tables that people read. Each selects from the SQL views, and computes nothing."""

import logging
from typing import Any

import pyarrow as pa

from lidwh.api.reader import Names, Reader, as_list, check_matching, language_code
from lidwh.errors import LidwhError, listing

log = logging.getLogger(__name__)

_LEADERBOARD = """
    select * from leaderboard(
        matching := $matching, only_runs := $runs,
        only_languages := $languages, min_support := $min_support
    )
"""
_STALE_MODELS = """
    select dataset, list(distinct model order by model) as models
    from runs
    where status = 'stale'
        and (dataset, model) not in (select (dataset, model) from selected_runs())
    group by dataset
"""
_LANGUAGES = """
    select * exclude (run_id, model, dataset), model, dataset, run_id
    from language_scores(matching := $matching, only_runs := [$run])
    order by support = 0, f1, support desc, predictions desc, language
"""
# Both take the wrong rows of one run, with names for the two languages.
_WRONG = """
    left join language_names as gold_names on gold_names.language = gold
    left join language_names as predicted_names on predicted_names.language = predicted
    where not correct
        and ($gold is null or gold = $gold)
        and ($predicted is null or coalesce(predicted, 'und') = $predicted)
"""
_PAIR = "gold, gold_names.name as gold_name, predicted, predicted_names.name as predicted_name"
_CONFUSIONS = f"""
    select {_PAIR}, samples, example
    from confusions(matching := $matching, only_runs := [$run]) as cells
    left join (
        select gold as example_gold, predicted as example_predicted,
            arg_min(text, sample_id) as example
        from predictions(matching := $matching, only_runs := [$run])
        where not correct
        group by gold, predicted
    ) on example_gold = gold and example_predicted is not distinct from predicted
    {_WRONG}
    order by samples desc, gold, predicted
    limit $limit
"""
_TEXTS = f"""
    select sample_id, {_PAIR}, raw_label, score, text
    from predictions(matching := $matching, only_runs := [$run])
    {_WRONG}
    order by score desc nulls last, sample_id
    limit $limit
"""


def leaderboard(
    reader: Reader,
    dataset: Names | None,
    model: Names | None,
    matching: str,
    languages: Names | None,
    min_support: int,
) -> pa.Table:
    runs = reader.find_runs(model, dataset)
    shown = reader.find_datasets(dataset)
    for row in reader.rows(_STALE_MODELS):
        if row["dataset"] in shown:
            log.warning(
                f"{row['dataset']} has changed, so these models are stale and not ranked until "
                f"you ingest them again: {listing(row['models'])}."
            )
    parameters = {
        "matching": check_matching(matching),
        "runs": [run["run_id"] for run in runs],
        "languages": [known_language(reader, name) for name in as_list(languages)] or None,
        "min_support": min_support,
    }
    return reader.table(_LEADERBOARD, parameters)


def languages(reader: Reader, run: dict[str, Any], matching: str) -> pa.Table:
    return reader.table(_LANGUAGES, {"matching": check_matching(matching), "run": run["run_id"]})


def errors(
    reader: Reader,
    run: dict[str, Any],
    matching: str,
    gold: str | None,
    predicted: str | None,
    texts: bool,
    limit: int | None,
) -> pa.Table:
    parameters = {
        "matching": check_matching(matching),
        "run": run["run_id"],
        "gold": gold and known_language(reader, gold),
        "predicted": predicted and known_language(reader, predicted),
        "limit": limit,
    }
    return reader.table(_TEXTS if texts else _CONFUSIONS, parameters)


def known_language(reader: Reader, name: str) -> str:
    code = language_code(name)
    if code != "und" and not reader.rows("from language_names where language = ?", [code]):
        raise LidwhError(f"No dataset or model in the warehouse has the language {name!r}.")
    return code
