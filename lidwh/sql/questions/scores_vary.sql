-- Whether a run has two different scores.
-- uses: stored_predictions
select min(score) < max(score) as vary
from stored_predictions
where run_id = $run;
