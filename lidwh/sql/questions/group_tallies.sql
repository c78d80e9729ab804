-- What the bootstrap resamples: each run's counts in each group and language. For one dataset.
-- uses: selected_predictions(), sample_groups, group_number(), sides()
with groups as materialized (select sample_id, group_id from sample_groups),

numbered as (
    select sample_id, group_number(group_id, (select count(distinct group_id) from groups)) as number
    from groups
),

cells as (
    select run_id, number, gold, predicted, count(*) as samples
    from selected_predictions(
        $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
        $classes, $sets
    )
    join numbered using (sample_id)
    where gold is not null and (gold_selected or predicted_selected)
    group by run_id, number, gold, predicted
)

select
    run_id,
    number,
    language,
    sum(samples * support)::integer as support,
    sum(samples * predictions)::integer as predictions,
    sum(samples * correct)::integer as correct
from sides('cells', $sets)
group by run_id, number, language;
