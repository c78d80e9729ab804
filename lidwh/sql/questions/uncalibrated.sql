-- The runs that calibration() leaves out, with the range of their scores.
-- uses: selected_runs(), other_scales()
with chosen as materialized (from selected_runs($only_runs))

select model, dataset, lowest, highest
from other_scales('chosen')
join chosen using (run_id)
order by dataset, model;
