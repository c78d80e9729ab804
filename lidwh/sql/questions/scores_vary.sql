-- Whether a run has two different scores.
-- uses: internal.stored_predictions
select min(score) < max(score) as vary
from internal.stored_predictions
where run_id = $run;
