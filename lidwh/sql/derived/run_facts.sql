-- What the leaderboard shows of a run beside its scores. One row per run on a dataset.
-- Speed and memory are null until `lidwh profile` has measured the model.
-- uses: internal.dataset_runs, lineage, costs()
with trained as (
    select run_id
    from (select run_id, dataset_id, lower(unnest(trained_on)) as name from internal.dataset_runs)
    join lineage using (dataset_id, name)
)

select run_id, run_id in (from trained) as trained_on_dataset, samples_per_second, peak_memory_mb
from internal.dataset_runs
left join costs() using (run_id);
