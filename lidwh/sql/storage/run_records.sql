-- One row per committed run, for the stock shell.
-- A run gains a record each time that it is chosen again; the newest record counts.
-- uses: stored_files(), run_schema()
create or replace view run_records as
select *
from read_parquet(
    stored_files('runs/*/*/*/run-*.parquet'), schema = run_schema(), hive_partitioning = false
)
qualify row_number() over (partition by run_id order by chosen_at desc) = 1;
