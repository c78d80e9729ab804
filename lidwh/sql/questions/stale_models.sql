-- The models that a dataset's leaderboard lacks because their runs are stale. One row per dataset.
-- uses: internal.dataset_runs
select dataset, list(distinct model order by model) as models
from internal.dataset_runs
anti join (from internal.dataset_runs where status = 'current') using (dataset, model)
where status = 'stale'
group by dataset
order by dataset;
