-- Macro and micro averages, as scoring/averaged.sql defines them. One row per run.
-- uses: tallies(), selection(), averaged()
create or replace macro averages(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with tallied as not materialized (
    from tallies(only_runs, selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
)

select * exclude (pass, slice) from averaged('tallied');

create or replace view averages as
select * from averages();
