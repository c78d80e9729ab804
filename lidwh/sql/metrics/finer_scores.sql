-- Macro F1 over script or variety classes. One row for each of the finer_runs.
-- uses: averages(), finer_runs()
create or replace macro finer_scores(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with told as materialized (
    select coalesce(list(run_id), []) as ids from finer_runs(only_runs, classes)
)

select run_id, macro_f1
from averages(
    matching, (select ids from told), max_length,
    scenario, only_languages, min_support, other_rows, classes, sets
);
