-- One row per (run_id, slice, gold, predicted), right answers included.
-- Unlabelled rows are left out. predicted is null for abstentions.
-- uses: counts(), is_correct()
create or replace macro all_cells(
    matching := 'aligned', only_runs := null, max_length := null, slice_by := null
) as table
select
    run_id,
    model,
    dataset,
    slice,
    gold,
    predicted,
    is_correct(gold, predicted) as correct,
    sum(samples)::bigint as samples
from counts(matching, only_runs, max_length, slice_by)
where gold is not null
group by run_id, model, dataset, slice, gold, predicted;
