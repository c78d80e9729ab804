-- The runs to score: those in the list only_runs, whatever their status, or else the current ones.
-- uses: dataset_runs
create or replace macro selected_runs(only_runs := null) as table
select *
from dataset_runs
where case
    when only_runs is null then status = 'current'
    else run_id in (select unnest(only_runs::varchar[]))
end;
