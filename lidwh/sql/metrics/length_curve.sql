-- Accuracy at each exact length, and over all texts up to it. One row per (run_id, n_chars).
-- uses: selected_predictions(), selection()
create or replace macro length_curve(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
select
    run_id,
    model,
    dataset,
    n_chars,
    count(*) as samples,
    avg(correct::integer) as accuracy,
    (sum(count(*)) over up_to_here)::bigint as cumulative_samples,
    sum(sum(correct::integer)) over up_to_here / cumulative_samples as cumulative_accuracy
from selected_predictions(only_runs, selection(
    matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
))
where gold_selected and gold <> 'zxx' and n_chars is not null
group by run_id, model, dataset, n_chars
window up_to_here as (partition by run_id order by n_chars)
order by dataset, model, n_chars;

create or replace view length_curve as
select * from length_curve();
