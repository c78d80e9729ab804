-- One row per (run_id, gold_label, raw_label, bucket), written when the run was committed.
-- uses: stored_files(), counts_schema()
create or replace view internal.stored_counts as
select *
from read_parquet(
    stored_files('runs/*/*/*/counts.parquet'),
    schema = counts_schema(), hive_partitioning = false, explicit_cardinality = 1000000
);
