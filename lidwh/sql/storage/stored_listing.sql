-- A hash of the names of the stored files. Every commit, correction and removal changes it.
-- uses: stored_files(), derived_version()
create or replace macro stored_listing() as (
    select md5(derived_version() || string_agg(name, ' ' order by name))
    from (
        select regexp_extract(file, '[^/]*/[^/]*$') as name
        from glob(
            stored_files('runs/*/*/*/*.parquet')
            || stored_files('datasets/*/*/*.parquet')
            || stored_files('profiles/*.parquet')
        )
    )
);
