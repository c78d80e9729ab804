-- The runs of a relation whose scores are not probabilities, such as logarithms or percentages.
-- One row per run_id. fastText's own probabilities can pass 1 by a little.
-- uses: internal.stored_predictions
create or replace macro other_scales(some_runs) as table
select run_id, min(score) as lowest, max(score) as highest
from internal.stored_predictions
semi join query_table(some_runs) using (run_id)
group by run_id
having lowest < 0 or highest > 1.001;
