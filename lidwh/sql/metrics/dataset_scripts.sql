-- One row per (dataset, script). script is null for a text with no letters of a known one.
-- uses: samples
create or replace view dataset_scripts as
select
    dataset,
    script,
    count(*) as samples,
    coalesce(len(list_distinct(flatten(list(distinct string_split(gold, ','))))), 0) as languages
from samples
group by dataset, script
order by dataset, samples desc, script;
