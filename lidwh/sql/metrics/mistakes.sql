-- The wrong rows that bear on a selected language. One row per (run_id, sample_id).
-- only_gold and only_predicted narrow them, each like only_languages. und is an abstention.
-- uses: selected_predictions(), requested_languages(), language_names
create or replace macro mistakes(
    only_gold, only_predicted,
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows
) as table
select
    run_id,
    sample_id,
    gold,
    gold_names.name as gold_name,
    predicted,
    predicted_names.name as predicted_name,
    raw_label,
    score
from selected_predictions(
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows
)
left join language_names as gold_names on gold_names.language = gold
left join language_names as predicted_names on predicted_names.language = predicted
where not correct
    and (gold_selected or predicted_selected)
    and (
        only_gold is null or (dataset_id, gold) in (
            select (dataset_id, language) from requested_languages(matching, only_gold)
        )
    )
    and (
        only_predicted is null or (dataset_id, coalesce(predicted, 'und')) in (
            select (dataset_id, language) from requested_languages(matching, only_predicted)
        )
    );
