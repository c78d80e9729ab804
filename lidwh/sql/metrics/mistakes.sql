-- The wrong rows that bear on a selected language. One row per (run_id, sample_id).
-- only_gold and only_predicted narrow those of one dataset, each like only_languages.
-- und is an abstention.
-- uses: scorings(), selected_predictions(), requested_languages()
create or replace macro mistakes(only_gold, only_predicted, only_runs, s) as table
with scored as materialized (from scorings(only_runs, s['matching'], s['classes'])),

asked as (
    select
        (select list(language) from requested_languages('scored', only_gold, s['classes']))
            as golds,
        (select list(language) from requested_languages('scored', only_predicted, s['classes']))
            as answers
)

select run_id, sample_id, gold, predicted, raw_label, score
from selected_predictions(only_runs, s)
cross join asked
where not correct
    and (gold_selected or predicted_selected)
    and (only_gold is null or list_has_any(golds, string_split(gold, ',')))
    and (
        only_predicted is null
        -- An answer outside the gold keeps its script or variety, which need not be asked for.
        or list_has_any(answers, string_split(coalesce(predicted, 'und'), ','))
        or list_contains(answers, regexp_extract(predicted, '^([a-z]{3})[_-][A-Z0-9]', 1))
    );
