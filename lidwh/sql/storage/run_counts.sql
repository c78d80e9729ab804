-- One row per (run_id, cell, written_script, raw_label, bucket). derived/run_counts.sql defines it.
-- uses: derived_files(), run_counts_schema(), is_whole()
create or replace view internal.run_counts as
from read_parquet(
    derived_files('run_counts'),
    schema = run_counts_schema(), hive_partitioning = false,
    explicit_cardinality = 100000
)
where is_whole('run_counts');
