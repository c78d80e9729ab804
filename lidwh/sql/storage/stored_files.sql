-- The files in the warehouse that match a pattern. lidwh lists them from its catalog.
-- The stock shell globs, in lidwh_root or else beside the file that it opened, where it keeps its
-- temporary folder. No path is stored, so the warehouse can be moved.
-- Wildcards in the folder's own name are escaped, or w[1] would read w1.
create or replace macro stored_files(pattern, folder := null) as
coalesce(
    getvariable('lidwh ' || pattern)::varchar[],
    [
        regexp_replace(
            coalesce(
                folder::varchar || '/',
                getvariable('lidwh_root') || '/',
                regexp_replace(current_setting('temp_directory'), '[^/]*$', '')
            ),
            '([\[*?])', '[\1]', 'g'
        ) || pattern
    ]
);
