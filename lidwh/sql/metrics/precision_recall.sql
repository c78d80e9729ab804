-- What a language's filter keeps at each threshold: the rows taken for it with at least that score.
-- One row per (run_id, gold language, threshold). Non-language rows count against precision.
-- uses: selected_predictions(), confusions()
create or replace macro precision_recall(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true
) as table
with steps as (
    select
        run_id,
        model,
        dataset,
        predicted as language,
        score as threshold,
        (sum(count(*)) over from_the_top)::bigint as kept,
        sum(sum(correct::integer)) over from_the_top as kept_right
    from selected_predictions(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows
    )
    where predicted_selected and gold is not null and predicted is not null and score is not null
    group by run_id, model, dataset, predicted, score
    window from_the_top as (partition by run_id, predicted order by score desc)
)

select steps.* exclude (kept_right), kept_right / kept as precision, kept_right / support as recall
from steps
join (
    select run_id, gold as language, sum(samples) as support
    from confusions(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows
    )
    group by run_id, gold
) using (run_id, language);

create or replace view precision_recall as
select * from precision_recall();
