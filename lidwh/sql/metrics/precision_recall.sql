-- What a language's filter keeps at each threshold: the rows taken for it with at least that score.
-- One row per (run_id, gold language, threshold). Non-language rows count against precision.
-- uses: selected_predictions(), sides(), tallies(), selection()
create or replace macro precision_recall(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with answers as not materialized (
    select run_id, model, dataset, gold, predicted, score
    from selected_predictions(only_runs, selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
    where predicted_selected and gold is not null and predicted is not null and score is not null
),

steps as (
    select
        run_id,
        model,
        dataset,
        language,
        score as threshold,
        (sum(count(*)) over from_the_top)::bigint as kept,
        sum(sum(correct)) over from_the_top as kept_right
    from sides('answers', sets)
    where predictions = 1
    group by run_id, model, dataset, language, score
    window from_the_top as (partition by run_id, language order by score desc)
)

select
    steps.* exclude (kept_right),
    kept_right / kept as precision,
    kept_right / nullif(support, 0) as recall
from steps
join tallies(only_runs, selection(
    matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
)) using (run_id, language)
where is_gold;

create or replace view precision_recall as
select * from precision_recall();
