-- The gold classes one by one, with what a request for a language may call them.
-- One row per (gold_key, scoring) and distinct label of a set.
-- uses: derived_files(), gold_parts_schema(), is_whole()
create or replace view internal.gold_parts as
from read_parquet(
    derived_files('gold_parts'),
    schema = gold_parts_schema(), hive_partitioning = false,
    explicit_cardinality = 5000
)
where is_whole('gold_parts');
