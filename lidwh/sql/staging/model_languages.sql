-- One row per current model and language that it can emit, before any matching.
-- uses: run_labels()
create or replace view model_languages as
select distinct model, language, name
from run_labels()
where is_listed and language is not null and not (language = 'zxx' and is_iso);
