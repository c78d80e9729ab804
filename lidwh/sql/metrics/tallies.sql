-- Steps 1 to 3 of scoring/, for the macros that need nothing in between.
-- uses: scorings(), counts(), language_tallies()
create or replace macro tallies(only_runs, s) as table
with scored as materialized (from scorings(only_runs, s['matching'], s['classes'])),

counted as not materialized (from counts('scored', s['max_length']))

select model, dataset, dataset_id, each.*
from language_tallies('scored', 'counted', s) as each
join scored using (run_id, pass);
