-- The models that can emit each language, by their own codes.
-- uses: run_labels()
select language, name, list(distinct model) as models
from run_labels($only_runs)
where is_listed and language is not null and not (language = 'zxx' and is_iso)
group by language, name
order by language;
