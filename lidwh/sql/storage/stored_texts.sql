-- One row per (dataset_id, sample_id), with the columns that every dataset has.
-- dataset_id is a hash of the file's content, so it names the folder and cannot be a column.
-- uses: stored_files(), samples_schema()
create or replace view internal.stored_texts as
select parse_path(_file, 'forward_slash')[-2] as dataset_id, * exclude (_file)
from read_parquet(
    stored_files('datasets/*/*/samples.parquet'),
    schema = samples_schema(), hive_partitioning = false, filename = '_file',
    explicit_cardinality = 1000000
);
