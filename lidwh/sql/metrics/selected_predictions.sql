-- answers(), with the two marks of selected_rows().
-- uses: answers(), selected_rows()
create or replace macro selected_predictions(only_runs, s) as table
with every_answer as not materialized (
    from answers(only_runs, s['matching'], s['max_length'], s['classes'], s['sets'])
)

from selected_rows('every_answer', only_runs, s);
