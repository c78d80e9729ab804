-- The lowest and the highest score of some runs.
-- uses: stored_predictions
select min(score) as lowest, max(score) as highest
from stored_predictions
where run_id in (select unnest($only_runs));
