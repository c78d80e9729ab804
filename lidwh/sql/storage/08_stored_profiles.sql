-- One row per measurement of a model's speed and memory, with the time of each text.
create or replace view stored_profiles as
select *
from read_parquet(warehouse_glob('profiles/*.parquet'), hive_partitioning = false);
