"""One run's languages and errors. Each selects from the SQL views, and computes nothing."""

from typing import Any

import pyarrow as pa

from lidwh.errors import LidwhError
from lidwh.queries.reader import Reader, check_matching, language_code

_LANGUAGES = """
    select * exclude (run_id, model, dataset, slice), model, dataset, run_id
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
