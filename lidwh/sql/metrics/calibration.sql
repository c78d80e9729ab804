-- Whether a score of 0.8 is right 80% of the time. One row per run and tenth of the scale.
-- Abstentions have no score. A run with scores outside 0 to 1 has no rows.
-- uses: selected_predictions(), selection(), selected_runs(), other_scales()
create or replace macro calibration(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with chosen as materialized (from selected_runs(only_runs))

select
    run_id,
    model,
    dataset,
    least(greatest(floor(score * 10), 0), 9)::integer / 10 as score_from,
    count(*) as samples,
    avg(score) as mean_score,
    avg(correct::integer) as accuracy
from selected_predictions(only_runs, selection(
    matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
))
where predicted_selected and gold is not null and predicted is not null and score is not null
    and run_id not in (select run_id from other_scales('chosen'))
group by run_id, model, dataset, score_from
order by dataset, model, score_from;

create or replace view calibration as
select * from calibration();
