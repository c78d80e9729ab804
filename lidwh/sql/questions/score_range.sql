-- The lowest and the highest score of some runs.
-- uses: internal.stored_predictions
select min(score) as lowest, max(score) as highest
from internal.stored_predictions
where run_id in (select unnest($only_runs));
