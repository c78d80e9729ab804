-- What each raw label means. One row per (source, raw_label) and label in its set.
-- These files are a copy for the stock shell: lidwh maps the labels anew whenever it connects.
-- uses: stored_files(), labels_schema()
create or replace view label_map as
select * exclude (mapped_at)
from read_parquet(
    stored_files('labels/*.parquet'), schema = labels_schema(), hive_partitioning = false
)
qualify mapped_at = max(mapped_at) over (partition by source, raw_label);
