-- One row per (dataset, script). script is null where the dataset gives none.
-- uses: dataset_languages
create or replace view dataset_scripts as
select dataset, script, sum(samples)::bigint as samples, count(language) as languages
from dataset_languages
group by dataset, script
order by dataset, samples desc, script;
