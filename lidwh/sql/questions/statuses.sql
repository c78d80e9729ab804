-- The status of each run on a dataset.
-- uses: internal.dataset_runs
select run_id, status from internal.dataset_runs;
