-- What questions/edition_changes.sql gave when the warehouse last changed, with the intervals.
-- uses: derived_files(), stored_robustness_schema(), is_whole(), is_published(), stored_listing()
create or replace view internal.stored_robustness as
from read_parquet(
    derived_files('stored_robustness'),
    schema = stored_robustness_schema(), hive_partitioning = false
)
where is_whole('stored_robustness') and is_published(stored_listing());
