-- counts, with the two marks of selected_rows.
-- uses: counts(), selected_rows()
create or replace macro selected_counts(
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets
) as table
with every_count as not materialized (from counts(matching, only_runs, max_length, classes))

from selected_rows(
    'every_count',
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes
);
