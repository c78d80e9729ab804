-- True if the manifest, which lidwh writes after all derived tables, has this line and is older
-- than the query. Otherwise it fails, so that the shell never shows what disagrees with the runs.
-- uses: stored_files()
create or replace macro is_published(line) as (
    select case
        when bool_or(
            contains(content::varchar, line)
            and try_cast(regexp_extract(content::varchar, 'time (\d+)', 1) as bigint)
                <= epoch_us(now())
        ) then true
        else error(
            'The tables that lidwh derives for this shell are missing or out of date. If an ingest '
            || 'is running, try again in a moment. Otherwise run `lidwh check`, which mends them.'
        )
    end
    from read_blob(stored_files('catalog/manifest.txt', getvariable('lidwh_catalog')))
);
