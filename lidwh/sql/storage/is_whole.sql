-- True, or an error unless a derived table's files are exactly those that the manifest has.
-- lidwh's own connections check each file as they read it, and replace this macro with true.
-- uses: is_published(), derived_files()
create or replace macro is_whole(name) as
is_published((
    select name || ' ' || md5(coalesce(string_agg(hash, '' order by hash), ''))
    from (
        select md5(content) as hash
        from read_blob(derived_files(name))
        where filename not like '%/0.parquet'
    )
));
