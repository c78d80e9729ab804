-- The rows that enter no language average. One row per run.
-- A false alarm is a language named for a non-language (zxx) row.
-- uses: counts(), is_correct()
create or replace macro unscored_rows(only_runs := null, max_length := null) as table
select
    run_id,
    model,
    dataset,
    coalesce(sum(samples) filter (gold is null), 0)::bigint as unlabelled,
    coalesce(sum(samples) filter (gold = 'zxx'), 0)::bigint as non_language,
    sum(samples * (not is_correct(gold, predicted))::integer) filter (gold = 'zxx')
    / non_language as false_alarm_rate
from counts('exact', only_runs, max_length, 'language')
group by run_id, model, dataset;
