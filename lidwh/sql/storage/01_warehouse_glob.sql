-- A glob pattern inside the warehouse folder. No path is stored, so the folder can be moved.
-- lidwh sets lidwh_root. The stock shell keeps its temporary folder beside the file it opened.
-- Wildcards in the folder's own name are escaped, or w[1] would read w1.
create or replace macro warehouse_glob(pattern) as
regexp_replace(
    coalesce(
        getvariable('lidwh_root') || '/',
        regexp_replace(current_setting('temp_directory'), '[^/\\]*$', '')
    ),
    '([\[*?])', '[\1]', 'g'
) || pattern;
