-- One row per dataset, with its number of languages.
-- uses: datasets, internal.stored_datasets, internal.label_map
with counted as (
    select dataset_id, count(distinct language) as languages
    from internal.stored_datasets
    join internal.label_map on source = gold_key
    where language <> 'zxx'
    group by dataset_id
)

select dataset, samples, origin, revision, coalesce(languages, 0) as languages
from datasets
left join counted using (dataset_id)
order by dataset;
