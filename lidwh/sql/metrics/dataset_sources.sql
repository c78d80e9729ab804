-- One row per (dataset, source). A dataset with no source column is its own source.
-- uses: samples
create or replace view dataset_sources as
with sourced as (
    select * from samples
    -- Gives the column to a warehouse in which no dataset has it.
    union all by name
    select null::varchar as source where false
)

select
    dataset,
    coalesce(sourced.source, dataset) as source,
    count(*) as samples,
    coalesce(len(list_distinct(flatten(list(distinct string_split(nullif(gold, 'zxx'), ','))))), 0)
        as languages,
    avg(n_chars) as mean_chars
from sourced
group by dataset, coalesce(sourced.source, dataset)
order by dataset, samples desc, source;
