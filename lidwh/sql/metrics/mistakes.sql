-- The wrong rows that bear on a selected language. One row per (run_id, sample_id).
-- only_gold and only_predicted narrow those of one dataset, each like only_languages.
-- und is an abstention.
-- uses: selected_predictions(), requested_languages(), selected_runs()
create or replace macro mistakes(
    only_gold, only_predicted,
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets
) as table
with asked as (
    select 'gold' as side, dataset_id, language
    from requested_languages(matching, only_gold, classes)
    union all
    select 'predicted', dataset_id, language
    from requested_languages(matching, only_predicted, classes)
),

wanted as (
    select
        list(language) filter (side = 'gold') as golds,
        list(language) filter (side = 'predicted') as answers
    from asked
    semi join selected_runs(only_runs) using (dataset_id)
)

select run_id, sample_id, gold, predicted, raw_label, score
from selected_predictions(
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets
)
cross join wanted
where not correct
    and (gold_selected or predicted_selected)
    and (only_gold is null or list_has_any(golds, string_split(gold, ',')))
    and (
        only_predicted is null
        -- An answer outside the gold keeps its script or variety, which need not be asked for.
        or list_has_any(answers, string_split(coalesce(predicted, 'und'), ','))
        or list_contains(answers, regexp_extract(predicted, '^([a-z]{3})[_-][A-Z0-9]', 1))
    );
