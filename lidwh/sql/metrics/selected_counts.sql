-- counts(), with the two marks of selected_rows().
-- uses: scorings(), counts(), selected_rows()
create or replace macro selected_counts(only_runs, s) as table
with scored as materialized (from scorings(only_runs, s['matching'], s['classes'])),

every_count as not materialized (
    select each.*, model, dataset
    from counts('scored', s['max_length'], by_length := true) as each
    join scored using (run_id)
)

from selected_rows('every_count', only_runs, s);
