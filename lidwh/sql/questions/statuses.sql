-- The status of each run on a dataset.
-- uses: dataset_runs
select run_id, status from dataset_runs;
