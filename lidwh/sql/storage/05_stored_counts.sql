-- One row per (run_id, gold_label, raw_label, bucket), written when the run was committed.
create or replace view stored_counts as
select *
from read_parquet(
    warehouse_glob('runs/*/*/*/counts.parquet'),
    hive_partitioning = false, explicit_cardinality = 1000000
);
