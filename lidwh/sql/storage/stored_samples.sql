-- One row per (dataset_id, sample_id), with the columns of every dataset side by side.
-- uses: stored_files(), internal.stored_texts
create or replace view internal.stored_samples as
-- Gives it any column that the files are too old to have.
from (from internal.stored_texts where false)
union all by name
select parse_path(_file, 'forward_slash')[-2] as dataset_id, * exclude (_file)
from read_parquet(
    stored_files('datasets/*/*/samples.parquet'),
    hive_partitioning = false, union_by_name = true, filename = '_file',
    explicit_cardinality = 1000000
);
