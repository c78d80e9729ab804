-- One row per measurement of a model's speed and memory, with the time of each text.
-- lidwh fills it from its catalog.
-- uses: stored_files(), profile_schema()
create or replace view internal.stored_profiles as
select *
from read_parquet(
    stored_files('profiles/*.parquet'), schema = profile_schema(), hive_partitioning = false
);
