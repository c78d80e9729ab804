-- Every verdict that was ever given, replaced ones included.
-- uses: stored_files(), verdicts_schema()
create or replace view internal.stored_verdicts as
select *
from read_parquet(
    stored_files('corpora/*/verdicts/*.parquet'),
    schema = verdicts_schema(), hive_partitioning = false
);
