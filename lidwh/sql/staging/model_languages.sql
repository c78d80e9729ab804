-- One row per current model and language that it can emit, before any matching.
-- uses: run_languages(), stored_runs, language_names
create or replace view model_languages as
select distinct model, language, name
from run_languages('exact')
join stored_runs using (run_id)
join language_names using (language);
