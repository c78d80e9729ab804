-- One row per sample that was drawn from a corpus.
-- uses: stored_files(), sheet_schema()
create or replace view internal.stored_sheets as
select *
from read_parquet(
    stored_files('corpora/*/sheets/*.parquet'), schema = sheet_schema(), hive_partitioning = false
);
