-- What each change to a dataset's texts costs each model. One row per (dataset, model, change).
-- uses: internal.stored_robustness
create or replace view robustness as
from internal.stored_robustness
order by dataset, model, difference, change;
