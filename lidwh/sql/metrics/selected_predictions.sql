-- predictions, with the two marks of selected_rows.
-- uses: predictions(), selected_rows()
create or replace macro selected_predictions(
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets
) as table
with every_prediction as not materialized (
    from predictions(matching, only_runs, max_length, classes, sets)
)

from selected_rows(
    'every_prediction',
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes
);
