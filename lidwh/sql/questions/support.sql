-- The models that can emit each language, by their own codes.
-- uses: run_languages(), runs, language_names
select language, name, list(distinct model) as models
from run_languages('exact', $only_runs)
join runs using (run_id)
join language_names using (language)
group by language, name
order by language;
