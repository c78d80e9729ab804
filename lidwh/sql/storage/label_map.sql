-- What each raw label says by itself. One row per (source, raw_label) and label in its set.
-- source is a dataset's gold_key or a run's label_key.
-- uses: derived_files(), label_map_schema(), is_whole()
create or replace view internal.label_map as
from read_parquet(
    derived_files('label_map'),
    schema = label_map_schema(), hive_partitioning = false,
    explicit_cardinality = 5000
)
where is_whole('label_map');
