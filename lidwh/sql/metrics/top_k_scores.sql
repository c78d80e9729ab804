-- How often the gold language is among the first k guesses.
-- One row per run and k, up to the k that the run stored.
-- uses: selected_predictions(), selected_runs(), classified(), is_correct(), selection()
create or replace macro top_k_scores(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with scored_rows as materialized (
    select run_id, sample_id, gold_key, label_key, scoring, cell, written_script, correct, top_k
    from selected_predictions(only_runs, selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
    where gold_selected and gold <> 'zxx'
),

guesses as not materialized (
    select
        * exclude (top_k),
        unnest(top_k).label as raw_label,
        generate_subscripts(top_k, 1) as place
    from scored_rows
    where not correct
),

first_right as (
    select run_id, 1 as place from scored_rows where correct
    union all
    select run_id, min(place)
    from classified('guesses')
    where is_correct(gold, predicted, sets)
    group by run_id, sample_id
),

places as (select run_id, place, count(*) as found from first_right group by run_id, place),

totals as (select run_id, count(*) as samples from scored_rows group by run_id)

select
    run_id,
    model,
    dataset,
    k,
    samples,
    coalesce(sum(found) filter (place <= k), 0) / samples as accuracy
from (select run_id, model, dataset, unnest(range(1, top_k + 1)) as k from selected_runs(only_runs))
join totals using (run_id)
left join places using (run_id)
group by run_id, model, dataset, k, samples
order by dataset, model, k;

create or replace view top_k_scores as
select * from top_k_scores();
