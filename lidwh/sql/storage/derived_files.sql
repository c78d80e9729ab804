-- The files of a derived table. The pattern also matches an empty file in _empty_catalog, so that a
-- query gets as far as is_whole() after catalog/ has been deleted.
-- uses: stored_files()
create or replace macro derived_files(name) as
stored_files('*catalog/' || name || '/*.parquet', getvariable('lidwh_catalog'));
