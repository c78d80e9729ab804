-- The runs to score: those in the list only_runs, whatever their status, or else the current ones.
create or replace macro selected_runs(only_runs := null) as table
select *
from runs
where coalesce(list_contains(only_runs::varchar[], run_id), status = 'current');
