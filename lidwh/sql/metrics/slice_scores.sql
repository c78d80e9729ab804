-- Scores within each value of a column of `samples`. One row per (run_id, slice).
-- Each slice is scored as if it were the whole dataset.
-- uses: averages(), dataset_runs
create or replace macro slice_scores(
    slice_by, matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
select model, dataset, slice, scores.samples, languages, accuracy, macro_f1, abstention_rate, run_id
from averages(
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets, slice_by
) as scores
join dataset_runs using (run_id)
order by dataset, slice, macro_f1 desc, model;
