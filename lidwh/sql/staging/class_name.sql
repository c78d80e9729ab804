-- The English name of a class, or of each in a set: Serbian (Latn).
-- uses: language_names
create or replace macro class_name(classes) as (
    select string_agg(
        coalesce(whole.name, plain.name || ' (' || one[5:] || ')', one), ', ' order by one
    )
    from unnest(string_split(classes, ',')) as each (one)
    left join language_names as whole on whole.language = one
    left join language_names as plain on plain.language = one[:3] and one[4] in ('_', '-')
);
