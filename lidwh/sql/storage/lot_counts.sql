-- One row per (run_id, cell, written_script, raw_label). derived/lot_counts.sql defines it.
-- uses: derived_files(), lot_counts_schema(), is_whole()
create or replace view internal.lot_counts as
from read_parquet(
    derived_files('lot_counts'),
    schema = lot_counts_schema(), hive_partitioning = false,
    explicit_cardinality = 10000
)
where is_whole('lot_counts');
