-- One row per (run_id, slice, gold, predicted), right answers included.
-- Unlabelled rows are left out. predicted is null for abstentions.
-- uses: counts()
create or replace macro all_cells(matching, only_runs, max_length, classes, slice_by) as table
select run_id, slice, gold, predicted, sum(samples)::bigint as samples
from counts(matching, only_runs, max_length, classes, slice_by)
where gold is not null
group by run_id, slice, gold, predicted;
