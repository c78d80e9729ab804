-- Ranks a relation in the shape of run_scores. Ranks compare only runs on the same content.
-- Speed and memory are null until `lidwh profile` has measured the model.
-- uses: selected_runs(), lineage, costs()
create or replace macro ranking(relation, only_runs := null) as table
with trained as (
    select run_id
    from (select run_id, dataset_id, lower(unnest(trained_on)) as name from selected_runs(only_runs))
    join lineage using (dataset_id, name)
)

select
    runs.dataset,
    rank() over (
        partition by runs.dataset_id order by round(scores.macro_f1, 12) desc nulls last
    ) as rank,
    runs.model,
    scores.* exclude (run_id),
    run_id in (from trained) as trained_on_dataset,
    costs.samples_per_second,
    costs.peak_memory_mb,
    run_id,
    runs.dataset_id
from selected_runs(only_runs) as runs
join query_table(relation) as scores using (run_id)
left join costs(only_runs) as costs using (run_id)
order by runs.dataset, rank, runs.model;
