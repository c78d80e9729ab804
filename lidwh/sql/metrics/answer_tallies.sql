-- tallies(), counted from a relation of answers instead of from the stored counts.
-- uses: scorings(), language_tallies()
create or replace macro answer_tallies(answers_of, only_runs, s) as table
with scored as materialized (from scorings(only_runs, s['matching'], s['classes'])),

counted as not materialized (
    select run_id, pass, '' as slice, gold, predicted, count(*) as samples
    from query_table(answers_of)
    group by all
)

from language_tallies('scored', 'counted', s);
